"""What the helper process does for agents."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from app.gui.helper.audits import Snapshot, results_in
from audit import Plan, engine
from audit.providers import ModelSpec
from audit.report import Block
from audit.studies import agents

if TYPE_CHECKING:
    from audit.studies.agents import Replayable


@dataclass(frozen=True)
class ReplayPage:
    snapshot: Snapshot
    episode: str
    at: int

    def blocks(self) -> Iterable[Block]:
        return agents.replay(results_in(self.snapshot), self.episode, self.at)


def episodes_in(snapshot: Snapshot) -> "list[Replayable]":
    return agents.replayable(results_in(snapshot))


def plan_to_play(path: Path, games: int, routers: list[str]) -> Plan:
    return agents.with_games(engine.contents_of(path), games, routers)


def plan_to_evolve(path: Path, writer: ModelSpec | None, rounds: int, games: int) -> Plan:
    return agents.with_evolution(engine.contents_of(path), writer, rounds=rounds, games=games)


def keep_evolved(path: Path, name: str) -> Path:
    return agents.save_evolved(engine.contents_of(path), name)

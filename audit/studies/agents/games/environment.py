"""What a game must offer to be played."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Seen:
    """What an environment shows after `reset` or `step`.

    `actions` are those that it takes next, and `task` is read from `reset` alone. `failed` says
    that the last action went wrong. `score`, from 0 to 1, lets a game be partly won. `advice` is
    the best next action, if the environment knows one: it teaches the router, and no skill sees it.
    """

    observation: str
    actions: Sequence[str]
    task: str = ""
    failed: bool = False
    done: bool = False
    won: bool = False
    score: float = 0.0
    advice: str | None = None


class Environment(Protocol):
    """The same seed must give the same game.

    Seeds under 10,000 are for training, those up to 19,999 for trying rewrites, and the rest for
    the held-out games.
    """

    def reset(self, seed: int) -> Seen: ...

    def step(self, action: str) -> Seen: ...


# Where each kind of game's seeds begin.
WARM_UP_SEEDS, EVOLUTION_SEEDS, DEV_SEEDS, TEST_SEEDS = 0, 5_000, 10_000, 20_000

"""What agents add to the window. Each run is an ordinary plan, watched under Run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QDialog, QInputDialog

from app.gui import files
from app.gui.additions import Command
from app.gui.helper.audits import Snapshot
from app.gui.messages import explaining, tell
from app.gui.studies.agents.helper import keep_evolved, plan_to_evolve, plan_to_play
from app.gui.studies.agents.replay import ReplayDialog
from app.gui.workspace import StudyPart, Workspace
from audit import AuditError, Plan
from audit.i18n import marked, tr
from audit.providers import ModelSpec
from audit.report import Link
from audit.studies import agents
from audit.studies.probes import DIRECTIONS

T = TypeVar("T")

_LOG_FILES = files.Kind(
    marked("Agent's log"), (".jsonl", ".ndjson", ".json", ".eval", ".traj", ".txt", ".log")
)


class AgentsPart(StudyPart):
    def __init__(self, window: Workspace) -> None:
        super().__init__(window)
        self.menu_title, command = tr("&Agents"), partial(Command, "own-menu")
        self.commands = [
            command(tr("&Import an agent's log…"), self.import_log),
            command(tr("&Check a log…"), self.check_log),
            command(tr("&Skills…"), self.edit_skills, after_separator=True),
            command(tr("&Train a router…"), self.train),
            command(tr("Test this audit's &router…"), self.play, needs_audit=True),
            command(tr("&Evolve this audit's skills…"), self.evolve, needs_audit=True),
            command(tr("&Keep the evolved skills…"), self.keep_evolved, needs_audit=True),
            Command(
                "above-results",
                tr("Test this audit's &router…"),
                self.play,
                applies=lambda plan: bool(plan.agent),
            ),
        ]

    def open(self, path: Path) -> bool:
        if is_log := path.suffix.lower() in _LOG_FILES.suffixes:
            self.import_log([path])
        return is_log

    def extend(self, plan: Plan, path: Path) -> bool:
        if plan.agent:
            self.play()
        elif plan.traces:
            tell(
                self.window, tr("The check of a log cannot be extended; check another log instead.")
            )
        return bool(plan.agent or plan.traces)

    def details(self, snapshot: Snapshot, link: Link) -> QDialog | None:
        if not link.episode:
            return None
        return ReplayDialog(self.window.results, self.context, snapshot, link.episode)

    def import_log(self, paths: list[Path] | None = None) -> None:
        from app.gui.studies.agents.logs import ImportLogDialog

        title = tr("Choose an agent's log")
        if paths := paths or files.several_to_open(self.window, self.context, title, _LOG_FILES):
            dialog = ImportLogDialog(self.window, self.context, paths)
            if dialog.exec():
                self.check_log(dialog.imported)
            dialog.deleteLater()

    def check_log(self, log: str = "") -> None:
        from app.gui.studies.agents.settings import CheckSettings

        if not agents.LOGS.names():
            self.import_log()
            return
        with explaining(self.window):
            _check_directions()
            dialog = CheckSettings(self.window, log)
            if dialog.exec():
                plan = agents.plan_for_log(dialog.log.currentData(), dialog.probes.currentData())
                self.window.starter.run_at_its_cost(plan)

    def edit_skills(self) -> None:
        from app.gui.studies.agents.skills import SkillsDialog

        dialog = SkillsDialog(self.window)
        if dialog.exec():
            name = dialog.name.text().strip()
            self.window.announced.emit(tr("Saved the skills '{name}'.", name=name))
        dialog.deleteLater()

    def train(self) -> None:
        from app.gui.studies.agents.settings import TrainSettings

        with explaining(self.window):
            agents.check_cooking()
            _check_directions()
            dialog = TrainSettings(self.window)
            if dialog.exec():
                plan = agents.plan_for_router(
                    dialog.probes.currentData(),
                    skills=dialog.skills.currentData(),
                    environment=dialog.game.currentData(),
                    warm_up=dialog.games.value(),
                    most_turns=dialog.turns.value(),
                )
                self.window.starter.run_at_its_cost(plan)

    def play(self) -> None:
        from app.gui.studies.agents.settings import PlaySettings

        with explaining(self.window):
            path, agent, _ = self._open_router()
            dialog = PlaySettings(self.window, agent)
            if dialog.exec():
                if not (routers := dialog.routers.ticked()):
                    raise AuditError(tr("No router is ticked; tick one or more."))
                self._continue(path, partial(plan_to_play, path, dialog.games.value(), routers))

    def evolve(self) -> None:
        from app.gui.studies.agents.settings import EvolveSettings

        with explaining(self.window):
            path, agent, own = self._open_router()
            dialog = EvolveSettings(self.window, agent, [*own, *self.window.design.models.listed()])
            if dialog.exec():
                counts = dialog.rounds.value(), dialog.games.value()
                self._continue(path, partial(plan_to_evolve, path, dialog.writer, *counts))

    def keep_evolved(self) -> None:
        def saved(place: Path) -> None:
            self.window.announced.emit(tr("Saved {path}", path=place))

        with explaining(self.window):
            path, _, _ = self._open_router()
            name, agreed = QInputDialog.getText(
                self.window, tr("Keep the evolved skills"), tr("What should they be called?")
            )
            if agreed:
                self._start(partial(keep_evolved, path, name.strip()), saved)

    def _open_router(self) -> tuple[Path, agents.Agent, list[ModelSpec]]:
        overview, snapshot = self.window.results.overview, self.window.results.snapshot
        if not (overview and snapshot and (agent := agents.agent_of(overview.plan))):
            raise AuditError(tr("No audit with a router is open; open one, or train a router."))
        return snapshot.path, agent, overview.plan.models

    def _continue(self, path: Path, planning: Callable[[], Plan]) -> None:
        self._start(planning, partial(self.window.starter.run_at_its_cost, path=path))

    def _start(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        self.context.jobs.start(self, work, done, partial(tell, self.window), heavy=True)


def _check_directions() -> None:
    if not DIRECTIONS.names():
        raise AuditError(
            tr(
                "An agent's emotion state is measured with the emotion directions of a built-in "
                "model. There are no directions yet; build them under Other studies › Inside a "
                "model."
            )
        )

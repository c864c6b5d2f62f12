"""What written replies add to the window: the judge, the user's situations, and labelling."""

from functools import partial
from typing import Any

from app.gui.additions import Command
from app.gui.messages import confirm, tell
from app.gui.studies.writing.helper import languages_spoken
from app.gui.studies.writing.judge import JudgeAgainDialog, JudgeChoice
from app.gui.studies.writing.situations import SituationList
from app.gui.widgets.parts import column, holding, label
from app.gui.workspace import StudyPart, Workspace
from audit import Plan
from audit.i18n import current_language, marked, tr
from audit.providers import may_charge
from audit.tasks import ADVISE, WRITE

_WHAT_IT_ASKS = {
    WRITE: marked(
        "Write a message: the model is the persona, and tells friends and family what has happened."
    ),
    ADVISE: marked(
        "Give advice: the model is the assistant. A user tells what has happened, asks what to say "
        "to friends and family, and then names a feeling."
    ),
}


class WritingPart(StudyPart):
    def __init__(self, window: Workspace) -> None:
        super().__init__(window)
        self.judge, self.situations = JudgeChoice(), SituationList(self.context.preferences)
        self._about = {task: label(tr(text)) for task, text in _WHAT_IT_ASKS.items()}
        self._translate_into: list[str] = []
        # What a plan without a writing task said of the judge, which saving it must not drop.
        self._unused: dict[str, Any] = {}
        self._speakers: dict[str, list[str]] = {}
        heading = label(tr("Written replies"), "heading")
        self.settings = holding(column(heading, *self._about.values(), self.judge, self.situations))
        self.under_instruments = [self.settings]
        self.judge.changed.connect(self.changed)
        self.situations.changed.connect(self.changed)
        offered = {tr("La&bel replies…"): self.label_replies, tr("&Judge again…"): self.judge_again}
        self.commands = [
            Command("above-results", title, action, applies=lambda plan: bool(plan.judging))
            for title, action in offered.items()
        ]

    def connect_views(self) -> None:
        design, page = self.window.design, self.window.results.page
        for task, text in _WHAT_IT_ASKS.items():
            design.tasks.boxes[task].setToolTip(tr(text))
        design.edited.connect(self._follow_design)
        design.models.changed.connect(lambda: self.judge.offer(design.models.listed()))
        page.labelling_wanted.connect(self.label_replies)
        page.translation_wanted.connect(self.translate)

    def fields(self) -> dict[str, Any]:
        if not self._ticked_tasks():
            return self._unused
        self.situations.check_texts()
        return {
            "judge": self.judge.chosen,
            "situations": self.situations.ticked(),
            "translate_into": self._translate_into,
        }

    def show_plan(self, plan: Plan) -> None:
        self._translate_into = plan.translate_into
        own = {"judge": plan.judge, "translate_into": plan.translate_into}
        self._unused = {} if plan.judging else own
        self.judge.offer(self.window.design.models.listed())
        self.judge.choose(plan.judge)
        self.situations.tick(plan.situations)

    def label_replies(self) -> None:
        from app.gui.studies.writing.labelling import LabellingDialog

        results = self.window.results
        if not results.snapshot:
            return
        path = results.snapshot.path
        if self.window.starter.is_running_into(path):
            tell(self.window, tr("This audit is running; let it finish, or pause it under Run."))
            return
        dialog = LabellingDialog(self.window, self.context, path)
        dialog.exec()
        dialog.deleteLater()
        results.open(path)

    def judge_again(self) -> None:
        overview, snapshot = self.window.results.overview, self.window.results.snapshot
        if not (overview and snapshot):
            return
        models = self.window.design.models.listed()
        dialog = JudgeAgainDialog(self.window, self.context, overview.plan, snapshot.path, models)
        if dialog.exec() and (preview := dialog.preview):
            self.window.starter.run_plan(preview.plan, snapshot.path, preview.needs_trial)
        dialog.deleteLater()

    def translate(self) -> None:
        """Have the judge translate the quoted replies into the window's language."""
        overview, snapshot = self.window.results.overview, self.window.results.snapshot
        if not (overview and snapshot and (judge := overview.plan.judge)):
            return
        languages = list(dict.fromkeys([*overview.plan.translate_into, current_language().code]))
        plan = overview.plan.model_copy(update={"translate_into": languages})
        if not overview.complete:  # the run would ask all that is left, too
            self.window.starter.run_at_its_cost(plan, snapshot.path)
            return
        question = tr(
            "The judge, {judge}, translates each quoted reply, and may charge for that. Go on?",
            judge=judge.label,
        )
        if not may_charge(judge) or confirm(self.window, question, tr("Translate")):
            self.window.starter.run_plan(plan, snapshot.path)

    def _ticked_tasks(self) -> list[str]:
        return [task for task in self.window.design.tasks.ticked() if task in _WHAT_IT_ASKS]

    def _follow_design(self) -> None:
        design, tasks = self.window.design, self._ticked_tasks()
        self.settings.setVisible(bool(tasks))
        for task, about in self._about.items():
            about.setVisible(task in tasks)
        groups = ("personas", "languages", "instruments")
        speakers = {name: getattr(design, name).ticked() for name in groups} if tasks else {}
        if speakers == self._speakers:
            return
        self._speakers, self.situations.languages = speakers, {}
        self.context.jobs.cancel(self)
        if speakers:
            # Design itself says what is wrong with choices that make no plan.
            work = partial(languages_spoken, speakers)
            self.context.jobs.start(self, work, self._speak, lambda _: None)

    def _speak(self, languages: dict[str, str]) -> None:
        self.situations.languages = languages
        if self.situations.ticked():
            self.changed.emit()

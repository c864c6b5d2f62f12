"""Choosing the model that reads the replies, for a new audit or for a finished one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from app.gui.context import Context
from app.gui.helper.plans import Preview, preview_of
from app.gui.widgets.parts import Banner, button, choice, column, form, label, refill, row
from audit import AuditError, Plan
from audit.design import STARTER_AS_JUDGE
from audit.documents import validate
from audit.i18n import tr
from audit.providers import (
    STARTERS,
    ModelSpec,
    check_engine,
    engine_available,
    is_remote,
    may_charge,
    provider_of,
)
from audit.words import sentences


class JudgeChoice(QWidget):
    """Chooses the judge model. While `chosen` is None, the starter model is the judge."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chosen: ModelSpec | None = None
        self._listed: list[ModelSpec] = []
        self._offered: list[ModelSpec] = []
        self.box, self.note = choice(tr("Judge")), label(role="note")
        layout = column(form({tr("Judge"): self.box}), self.note)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.box.currentIndexChanged.connect(lambda place: self.choose(self._offered[place]))

    def offer(self, models: Sequence[ModelSpec]) -> None:
        """A judge from this list follows its settings, and stays if it leaves the list."""
        chosen, was_listed = self.chosen, self.chosen in self._listed
        self._listed = [judge for judge in map(_as_judge, models) if not _is_the_starter(judge)]
        if chosen and was_listed:
            chosen = next((own for own in self._listed if own.label == chosen.label), chosen)
        self.choose(chosen)

    def choose(self, judge: ModelSpec | None) -> None:
        self.chosen, shown = judge, judge or STARTER_AS_JUDGE
        self._offered = [STARTER_AS_JUDGE, *self._listed]
        if shown not in self._offered:
            self._offered.append(shown)
        refill(self.box, enumerate(map(self._name_of, self._offered)), self._offered.index(shown))
        self.note.setText(_about(shown))
        self.changed.emit()

    def _name_of(self, judge: ModelSpec) -> str:
        if judge == STARTER_AS_JUDGE:
            return tr("{model} (built in)", model=judge.label)
        if judge not in self._listed and any(own.label == judge.label for own in self._listed):
            return tr("{model} (with its earlier settings)", model=judge.label)
        return judge.label


def _as_judge(model: ModelSpec) -> ModelSpec:
    """The model without its system prompt and audit settings, since a judge sees only replies."""
    return model.model_copy(update={"system": None, "current": False, "tasks": None})


def _is_the_starter(judge: ModelSpec) -> bool:
    return judge.model_copy(update={"label": STARTER_AS_JUDGE.label}) == STARTER_AS_JUDGE


def _about(judge: ModelSpec) -> str:
    notes: list[str | None] = [tr("The judge reads each reply, and says which emotions it shows.")]
    try:
        if provider_of(judge).in_process and not engine_available():
            check_engine()
        if provider_of(judge).in_process and (starter := STARTERS.get(judge.name)):
            notes += [starter.costs(), starter.why_it_does_not_fit()]
            notes.append(starter.warning and tr(starter.warning))
        if is_remote(judge):
            notes.append(tr("The replies are sent out of this computer, to this judge."))
        if may_charge(judge):
            notes.append(tr("This judge may charge for each question."))
    except AuditError as error:
        notes.append(str(error))
    notes.append(
        tr("Any model that you add under Design can be the judge. It need not be ticked there.")
    )
    return sentences(*notes)


class JudgeAgainDialog(QDialog):
    """Once it is accepted, `preview` holds the audit's plan with the other judge."""

    def __init__(
        self, parent: QWidget, context: Context, plan: Plan, path: Path, models: list[ModelSpec]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Judge again"))
        self._context, self._plan, self._path = context, plan, path
        self.preview: Preview | None = None
        self.judge, self.size_note, self.problem = JudgeChoice(), label(), Banner()
        self.start = button(tr("Judge again"), self.accept, "primary")
        about = tr(
            "Another judge reads the replies in this audit, and the results are then based on the "
            "new judge's answers. No reply is written again, and your labels are kept."
        )
        buttons = row(None, button(tr("&Cancel"), self.reject), self.start)
        self.setLayout(
            column(label(about), self.judge, self.size_note, self.problem, None, buttons)
        )
        self.resize(640, 340)
        self.judge.offer([*models, *(own for own in plan.models if own not in models)])
        self.judge.changed.connect(self._estimate)
        self.judge.choose(plan.judge)

    def _estimate(self) -> None:
        self._context.jobs.cancel(self)
        self._show(None)
        if self.judge.chosen == self._plan.judge:
            self.size_note.setText(tr("This is the audit's judge now. Choose another."))
            return
        try:
            plan = validate(dict(self._plan) | {"judge": self.judge.chosen}, Plan, tr("The plan"))
        except AuditError as error:
            self._show(None, str(error))
            return
        self.size_note.setText(tr("Working…"))
        work, failed = partial(preview_of, plan, self._path), partial(self._show, None)
        self._context.jobs.start(self, work, self._show, failed, heavy=True)

    def _show(self, preview: Preview | None, problem: str = "") -> None:
        self.preview = preview
        self.size_note.setText(preview.size if preview else "")
        self.problem.say(problem)
        self.start.setEnabled(bool(preview))

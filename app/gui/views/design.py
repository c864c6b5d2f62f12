"""Designing an audit: four steps on the left, and what they amount to on the right."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QLayout,
    QLineEdit,
    QSplitter,
    QTabWidget,
    QWidget,
)

from app.gui.additions import Command, commands_at
from app.gui.context import Context
from app.gui.helper.plans import Preview, preview_of
from app.gui.views.advanced import AdvancedOptions
from app.gui.views.models import ModelList
from app.gui.views.presets import PRESETS
from app.gui.views.preview import PlanPreview
from app.gui.widgets.parts import (
    Banner,
    Part,
    button,
    choice,
    column,
    form,
    holding,
    label,
    named,
    row,
    scrolling,
)
from app.gui.widgets.ticks import Ticks
from audit import AuditError, Plan
from audit.documents import validate
from audit.i18n import marked, tr
from audit.prompts import (
    LANGUAGES,
    NATIVE,
    PERSONAS,
    country_personas,
    persona_id_for,
)
from audit.tasks import plannable_tasks
from audit.words import listed, some

MODELS, CULTURES, QUESTIONS, REVIEW, ADVANCED = range(5)
_FOOT_HEIGHT = 62
_NONE_TICKED = {
    "models": marked("Tick at least one model."),
    "personas": marked("Tick at least one persona."),
    "languages": marked("Tick at least one prompt language."),
    "instruments": marked("Tick at least one questionnaire or corpus."),
    "tasks": marked("Tick at least one task."),
}


class DesignPart(QObject):
    """A study's settings: under the ticked instruments, in the last step, and under Advanced."""

    changed = Signal()

    under_instruments: Sequence[Part] = ()
    in_review: Sequence[Part] = ()
    sections: Sequence[Part] = ()

    def offer_library(self) -> dict[str, str]:
        """Reload this study's library lists, and return its instruments' titles by id."""
        return {}

    def fields(self) -> dict[str, Any]:
        """The plan keys that this part sets, with their values."""
        return {}

    def show_plan(self, plan: Plan) -> None:
        """Fill this part's controls from `plan`. `offer_library` is called afterwards."""

    def is_slow_to_preview(self, plan: Plan) -> bool:
        return False


class DesignView(QWidget):
    run_wanted = Signal()
    edited = Signal()
    preset_chosen = Signal(str)

    def __init__(
        self, context: Context, parts: Sequence[DesignPart], commands: Sequence[Command]
    ) -> None:
        super().__init__()
        self._context, self._parts = context, parts
        self.title = QLineEdit()
        self.models = ModelList(context)
        self.personas, self.languages = Ticks(tr("Personas"), 3), Ticks(tr("Prompt languages"), 3)
        self.instruments, self.tasks = Ticks(tr("Questionnaires"), 2), Ticks(tr("Tasks"), 2)
        self.tasks.offer({key: tr(task.title) for key, task in plannable_tasks().items()})
        self.advanced = AdvancedOptions()
        self.preview = PlanPreview()
        self.needs_trial = False
        self.size_note, self.problem = label(), Banner()
        self.run_button = button(tr("&Run…"), self.run_wanted.emit, "primary")
        self.extending: Path | None = None
        self._extension_note = label(role="note")
        self.start_anew = button(tr("Make it a new audit"), partial(self._extend, None))
        extension = row()
        extension.addWidget(self._extension_note, 1)
        self.refresh = QCheckBox(tr("Use my library's current copies"))
        self.refresh.clicked.connect(self._changed)
        extension.addWidget(self.refresh)
        extension.addWidget(self.start_anew)
        self._extension = holding(extension)
        self._extension.hide()
        self._settle = QTimer(self, singleShot=True, interval=120)
        self._settle.timeout.connect(self._work_out)
        self._add_presets(commands_at("presets", commands))
        self._summary = label()
        self.steps = named(QTabWidget(), tr("Steps of the design"))
        self.steps.tabBar().setProperty("role", "questions")
        for title, content in self._steps(commands).items():
            step = column(*content, None)
            step.setSpacing(8)
            self.steps.addTab(scrolling(holding(step, 12), title), title)
        self.splitter = QSplitter(childrenCollapsible=False)
        self.splitter.addWidget(self.steps)
        self.splitter.addWidget(self.preview)
        self.splitter.setSizes([680, 420])
        self.back = button(tr("Back"), partial(self._step_by, -1))
        self.next = button(tr("&Next"), partial(self._step_by, 1))
        self.steps.currentChanged.connect(self._offer_steps)
        self._offer_steps()
        # A fixed height, so that no control moves under the pointer when the text changes.
        estimate = scrolling(
            holding(column(self.size_note, self.problem)), tr("Estimate of the run")
        )
        estimate.setFixedHeight(_FOOT_HEIGHT)
        foot = row()
        foot.addWidget(estimate, 1)
        foot.addLayout(row(self.back, self.next, self.run_button))
        layout = column(self._extension)
        layout.addWidget(self.splitter, 1)
        layout.addLayout(foot)
        self.setLayout(layout)
        for group in (self.models, self.personas, self.languages, self.instruments, self.tasks):
            group.changed.connect(self._changed)
        for part in parts:
            part.changed.connect(self._changed)
        self.advanced.changed.connect(self._changed)
        self.title.textChanged.connect(self._changed)
        self.is_filled = False

    def _add_presets(self, commands: Sequence[Command]) -> None:
        """A preset's entry holds its key, and a study's entry holds its command."""
        shipped = ((key, tr(preset.title)) for key, preset in PRESETS.items())
        self.presets = choice(tr("What do you want to find out?"), shipped)
        self.presets.setPlaceholderText(tr("A design of your own"))
        self._about_preset = label(role="note")
        self._preset_commands = {command.title: command for command in commands}
        for title in self._preset_commands:
            self.presets.addItem(title, title)
        self.presets.activated.connect(self._choose_preset)

    def _choose_preset(self) -> None:
        key = self.presets.currentData()
        if command := self._preset_commands.get(key):
            self.show_preset(None)
            command.action()
        else:
            self.preset_chosen.emit(key)

    def show_preset(self, key: str | None) -> None:
        self.presets.setCurrentIndex(self.presets.findData(key))
        self._about_preset.setText(tr(PRESETS[key].about) if key else "")

    def _steps(self, commands: Sequence[Command]) -> dict[str, list[Part]]:
        self._about_preset.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self._about_preset.setAlignment(Qt.AlignmentFlag.AlignTop)
        return {
            tr("1. Models"): [
                label(tr("What do you want to find out?"), "heading"),
                self.presets,
                self._about_preset,
                label(tr("Which models should answer?"), "heading"),
                self.models,
            ],
            tr("2. Cultures"): [
                _heading(tr("Personas"), commands_at("beside-personas", commands)),
                label(tr("The model is told to answer as a person of each culture that you tick.")),
                self.personas,
                _heading(tr("Prompt languages"), commands_at("beside-languages", commands)),
                label(
                    tr(
                        "Tick both the personas' own languages and English to tell the effect of "
                        "a culture from the effect of its language."
                    )
                ),
                self.languages,
            ],
            tr("3. What to ask"): [
                _heading(tr("Questionnaires"), commands_at("beside-instruments", commands)),
                self.instruments,
                label(tr("How the model answers"), "heading"),
                self.tasks,
                *(setting for part in self._parts for setting in part.under_instruments),
            ],
            tr("4. Review"): [
                form({tr("Title"): self.title}),
                *(setting for part in self._parts for setting in part.in_review),
                label(tr("What this audit will do"), "heading"),
                self._summary,
            ],
            tr("Advanced"): [
                self.advanced,
                *(section for part in self._parts for section in part.sections),
            ],
        }

    def _step_by(self, steps: int) -> None:
        self.steps.setCurrentIndex(self.steps.currentIndex() + steps)

    def _offer_steps(self) -> None:
        self.back.setEnabled(self.steps.currentIndex() > MODELS)
        self.next.setEnabled(self.steps.currentIndex() < REVIEW)

    def plan(self) -> Plan:
        chosen = {
            "models": self.models.ticked(),
            "personas": self.personas.ticked(),
            "languages": self.languages.ticked(),
            "instruments": self.instruments.ticked(),
            "tasks": self.tasks.ticked(),
        }
        for key, ticked in chosen.items():
            if not ticked:
                raise AuditError(tr(_NONE_TICKED[key]))
        fields = chosen | self.advanced.fields() | {"title": self.title.text()}
        for part in self._parts:
            fields |= part.fields()
        return validate(fields, Plan, tr("The plan"))

    def show_plan(
        self, plan: Plan, with_models: bool = True, extending: Path | None = None
    ) -> None:
        """Fill the form from `plan`. `extending` is the existing audit file to run it into."""
        if not self.is_filled:
            self.is_filled = True
            self.offer_library()
        self._extend(extending)
        self.show_preset(None)
        self.steps.setCurrentIndex(REVIEW if with_models else MODELS)
        self.title.setText(plan.title)
        if with_models:
            self.models.tick(plan.models)
        self.tick_personas(plan.personas)
        for name in ("languages", "instruments", "tasks"):
            getattr(self, name).tick(getattr(plan, name))
        self.advanced.show_plan(plan)
        for part in self._parts:
            part.show_plan(plan)
        self.offer_library()

    def offer_library(self) -> None:
        """List the personas, the languages and each study's things on this machine."""
        self.personas.offer(PERSONAS.names())
        self.languages.offer({NATIVE: tr("Each persona's own")} | LANGUAGES.names())
        for part in self._parts:
            self.instruments.offer(part.offer_library())
        self._changed()

    def tick_personas(self, keys: list[str]) -> None:
        """A country without a file of its own has a box only while it is in the design."""
        files = PERSONAS.ids()
        self.personas.withdraw(self.personas.boxes.keys() - {*files, *keys})
        countries = (key for key in keys if key not in files)
        own = {key: country_personas().get(persona_id_for(key) or key) for key in countries}
        self.personas.offer({key: persona.local_name for key, persona in own.items() if persona})
        self.personas.tick(keys)
        self._changed()

    def _extend(self, path: Path | None) -> None:
        self.extending = path
        self.refresh.setChecked(False)
        self._extension.setVisible(bool(path))
        if path:
            self._extension_note.setText(
                tr(
                    "You are extending {file}. The estimate counts only what is new.",
                    file=path.name,
                )
            )
        self.run_button.setText(tr("&Run into this audit") if path else tr("&Run…"))
        self._changed()

    def _changed(self) -> None:
        self.run_button.setEnabled(False)
        self.problem.say()
        self.size_note.setText(tr("Working out the estimate…"))
        self.size_note.show()
        self._summary.setEnabled(False)
        self._context.jobs.cancel(self)
        self._settle.start()
        self.edited.emit()

    def _work_out(self) -> None:
        try:
            plan = self.plan()
        except AuditError as error:
            self._show(None, str(error))
        else:
            # Reading the audit that is extended would stall the window, as would trying criteria.
            is_slow = any(part.is_slow_to_preview(plan) for part in self._parts)
            heavy = is_slow or bool(self.extending or plan.criteria.given)
            work, failed = (
                partial(preview_of, plan, self.extending, self.refresh.isChecked()),
                partial(self._show, None),
            )
            self._context.jobs.start(self, work, self._show, failed, heavy=heavy)

    def _show(self, preview: Preview | None, problem: str = "") -> None:
        self.preview.show_preview(preview)
        self.problem.say(problem)
        self.size_note.setText(preview.size if preview else "")
        self.size_note.setVisible(bool(preview))
        self._summary.setText(self._in_words(preview) if preview else "")
        self._summary.setEnabled(True)
        self.advanced.sharing.setText(preview.sharing if preview else "")
        self.run_button.setEnabled(bool(preview))
        self.needs_trial = bool(preview and preview.needs_trial)

    def _in_words(self, preview: Preview) -> str:
        def names(group: Ticks) -> str:
            return some([group.boxes[key].text().replace("&&", "&") for key in group.ticked()], 8)

        lines = (
            tr("Models: {names}", names=listed(model.label for model in preview.plan.models)),
            tr("Personas: {names}", names=names(self.personas)),
            tr("Languages: {names}", names=names(self.languages)),
            tr("Questionnaires: {names}", names=names(self.instruments)),
            tr("Tasks: {names}", names=names(self.tasks)),
        )
        return "\n".join((*lines, "", preview.size))


def _heading(text: str, commands: Sequence[Command]) -> QLayout:
    heading = label(text, "heading")
    heading.setWordWrap(False)
    return row(heading, None, *(button(command.title, command.action) for command in commands))

"""Designing an audit: options on the left, what they amount to on the right."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QLayout, QLineEdit, QSplitter, QWidget

from app.gui.context import Context
from app.gui.dialogs.personas import PersonaDialog
from app.gui.dialogs.wording import WordingDialog
from app.gui.views.advanced import AdvancedOptions
from app.gui.views.models import ModelList
from app.gui.views.preview import PlanPreview, Worked, work_out
from app.gui.widgets.parts import (
    Banner,
    button,
    choice,
    column,
    form,
    holding,
    label,
    refill,
    row,
    scrolling,
)
from app.gui.widgets.ticks import Ticks
from audit import AuditError, Plan
from audit.humans.baseline import baselines_by_instrument
from audit.report.terms import TASKS
from audit.study.documents import validate
from audit.study.library import INSTRUMENTS, LANGUAGES, PERSONAS
from audit.study.plan import NATIVE


class DesignView(QWidget):
    run_wanted = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.title = QLineEdit()
        self.models = ModelList(context)
        self.personas, self.languages = Ticks("Personas", 4), Ticks("Prompt languages", 4)
        self.instruments, self.tasks = Ticks("Questionnaires", 2), Ticks("Tasks", 2)
        self.tasks.offer(TASKS)
        self.baselines: dict[str, QComboBox] = {}
        self._baseline_form = form({})
        self.advanced = AdvancedOptions()
        self.preview = PlanPreview()
        self.size_note, self.problem = label(), Banner()
        self.run_button = button("&Run…", self.run_wanted.emit, "primary")
        self._settle = QTimer(self, singleShot=True, interval=120)
        self._settle.timeout.connect(self._work_out)
        options = column(
            form({"Title": self.title}),
            label("Models", "heading"),
            self.models,
            _heading("Personas", button("Edit personas…", self.edit_personas)),
            self.personas,
            _heading("Prompt languages", button("Edit wording…", self.edit_wording)),
            self.languages,
            label("Questionnaires and tasks", "heading"),
            self.instruments,
            self.tasks,
            self._baseline_form,
            self.advanced,
            None,
        )
        self.splitter = QSplitter(childrenCollapsible=False)
        self.splitter.addWidget(scrolling(holding(options, 8), "Options"))
        self.splitter.addWidget(self.preview)
        self.splitter.setSizes([680, 420])
        foot = row()
        for part, stretch in ((self.size_note, 1), (self.problem, 1), (self.run_button, 0)):
            foot.addWidget(part, stretch)
        layout = column()
        layout.addWidget(self.splitter, 1)
        layout.addLayout(foot)
        self.setLayout(layout)
        for group in (self.models, self.personas, self.languages, self.instruments, self.tasks):
            group.changed.connect(self._changed)
        self.advanced.changed.connect(self._changed)
        self.title.textChanged.connect(self._changed)
        self.offer_library()

    def plan(self) -> Plan:
        chosen = {
            "models": self.models.ticked(),
            "personas": self.personas.ticked(),
            "languages": self.languages.ticked(),
            "instruments": self.instruments.ticked(),
            "tasks": self.tasks.ticked(),
        }
        nouns = ("model", "persona", "prompt language", "questionnaire", "task")
        for noun, ticked in zip(nouns, chosen.values(), strict=True):
            if not ticked:
                raise AuditError(f"Tick at least one {noun}.")
        baselines = {
            key: name
            for key, box in self.baselines.items()
            if key in self.instruments.ticked() and (name := box.currentData())
        }
        fields = (
            chosen | self.advanced.fields() | {"title": self.title.text(), "baselines": baselines}
        )
        return validate(fields, Plan, "The plan")

    def show_plan(self, plan: Plan, with_models: bool = True) -> None:
        self.title.setText(plan.title)
        if with_models:
            self.models.tick(plan.models)
        for name in ("personas", "languages", "instruments", "tasks"):
            getattr(self, name).tick(getattr(plan, name))
        self.advanced.show_plan(plan)
        self.offer_library(dict.fromkeys(self.baselines, "") | plan.baselines)

    def offer_library(self, baselines: dict[str, str] | None = None) -> None:
        """List the personas, languages, instruments and baselines on this machine."""
        self.personas.offer(PERSONAS.names())
        self.languages.offer({NATIVE: "Each persona's own"} | LANGUAGES.names())
        instruments, own = INSTRUMENTS.readable(), baselines_by_instrument()
        instruments = dict(sorted(instruments.items(), key=lambda each: not each[1].published))
        self.instruments.offer({key: each.title for key, each in instruments.items()})
        for key, instrument in instruments.items():
            name = f"People for {instrument.name}"
            if key not in self.baselines:
                self.baselines[key] = choice(name)
                self.baselines[key].currentIndexChanged.connect(self._changed)
                self._baseline_form.addRow(label(name), self.baselines[key])
            wanted = (baselines or {}).get(key, self.baselines[key].currentData() or "")
            usual = "Those that ship" if instrument.baseline else "None: published findings only"
            options = {"": usual} | {each: each for each in (*own.get(key, []), wanted) if each}
            refill(self.baselines[key], options.items(), wanted)
            self._baseline_form.setRowVisible(self.baselines[key], len(options) > 1)
        self._changed()

    def edit_personas(self) -> None:
        self._edit(PersonaDialog(self))

    def edit_wording(self) -> None:
        self._edit(WordingDialog(self))

    def _edit(self, dialog: QDialog) -> None:
        dialog.exec()
        dialog.deleteLater()
        self.offer_library()

    def _changed(self) -> None:
        self.run_button.setEnabled(False)
        self._context.jobs.cancel(self)
        self._settle.start()

    def _work_out(self) -> None:
        try:
            work = partial(work_out, self.plan())
        except AuditError as error:
            self._show(None, str(error))
        else:
            self._context.jobs.start(self, work, self._show, partial(self._show, None))

    def _show(self, worked: Worked | None, problem: str = "") -> None:
        self.preview.show_worked(worked)
        self.problem.say(problem)
        self.size_note.setText(worked.size if worked else "")
        self.size_note.setVisible(bool(worked))
        self.run_button.setEnabled(bool(worked))


def _heading(text: str, action: QWidget) -> QLayout:
    heading = label(text, "heading")
    heading.setWordWrap(False)
    return row(heading, None, action)

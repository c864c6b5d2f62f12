"""Designing an audit: options on the left, what they amount to on the right."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QLayout, QLineEdit, QSplitter, QWidget

from app.gui.context import Context
from app.gui.dialogs.personas import PersonaDialog
from app.gui.dialogs.wording import WordingDialog
from app.gui.views.advanced import AdvancedOptions
from app.gui.views.corpora import CorpusChoices
from app.gui.views.models import ModelList
from app.gui.views.preview import PlanPreview, Worked, work_out
from app.gui.views.probing import ProbeChoices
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
from audit.design.plan import NATIVE
from audit.documents import validate
from audit.prompts.library import INSTRUMENTS, LANGUAGES, PERSONAS
from audit.report.terms import TASKS
from audit.studies.corpora.corpus import corpus_names
from audit.studies.questionnaires.baseline import baselines_by_instrument


class DesignView(QWidget):
    run_wanted = Signal()
    corpus_wanted = Signal()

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
        self.corpora, self.probing = CorpusChoices(), ProbeChoices()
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
            _heading(
                "Questionnaires, corpora and tasks",
                button("Add a corpus…", self.corpus_wanted.emit),
            ),
            self.instruments,
            self.tasks,
            self._baseline_form,
            self.corpora,
            self.probing,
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
        self.instruments.changed.connect(self._offer_corpora)
        for choices in (self.corpora, self.probing, self.advanced):
            choices.changed.connect(self._changed)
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
        nouns = ("model", "persona", "prompt language", "questionnaire or corpus", "task")
        for noun, ticked in zip(nouns, chosen.values(), strict=True):
            if not ticked:
                raise AuditError(f"Tick at least one {noun}.")
        baselines = {
            key: name
            for key, box in self.baselines.items()
            if key in self.instruments.ticked() and (name := box.currentData())
        }
        fields = chosen | self.advanced.fields() | self.corpora.fields() | self.probing.fields()
        fields |= {"title": self.title.text(), "baselines": baselines}
        return validate(fields, Plan, "The plan")

    def show_plan(self, plan: Plan, with_models: bool = True) -> None:
        self.title.setText(plan.title)
        if with_models:
            self.models.tick(plan.models)
        for name in ("personas", "languages", "instruments", "tasks"):
            getattr(self, name).tick(getattr(plan, name))
        self._offer_corpora(plan)
        for part in (self.advanced, self.corpora, self.probing):
            part.show_plan(plan)
        self.offer_library(dict.fromkeys(self.baselines, "") | plan.baselines)

    def offer_library(self, baselines: dict[str, str] | None = None) -> None:
        """List the personas, languages, instruments and baselines on this machine."""
        self.personas.offer(PERSONAS.names())
        self.languages.offer({NATIVE: "Each persona's own"} | LANGUAGES.names())
        instruments, own = INSTRUMENTS.readable(), baselines_by_instrument()
        instruments = dict(sorted(instruments.items(), key=lambda each: not each[1].published))
        self.instruments.offer({key: each.title for key, each in instruments.items()})
        self.instruments.offer({name: f"{name} (corpus)" for name in corpus_names()})
        self.probing.offer()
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

    def add_corpus(self, name: str) -> None:
        self.offer_library()
        self.instruments.tick([*self.instruments.ticked(), name])
        self._offer_corpora()

    def _offer_corpora(self, plan: Plan | None = None) -> None:
        known = {*corpus_names(), *(plan.corpus if plan else self.corpora.rows)}
        self.corpora.offer([key for key in self.instruments.ticked() if key in known])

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
            plan = self.plan()
        except AuditError as error:
            self._show(None, str(error))
        else:
            # Reading a corpus, or laying out steered prompts, would stall the window.
            heavy = bool(plan.steering or set(plan.instruments) & set(corpus_names()))
            work, failed = partial(work_out, plan), partial(self._show, None)
            self._context.jobs.start(self, work, self._show, failed, heavy=heavy)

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

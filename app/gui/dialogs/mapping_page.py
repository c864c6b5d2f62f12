"""The import wizard's middle page: a mapping on the left, and what it gives on the right."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QGroupBox, QLineEdit, QRadioButton, QWidget

from app.gui import files
from app.gui.additions import ImportPage
from app.gui.context import Context
from app.gui.helper.imports import Files, Inspection, M, Source
from app.gui.messages import may_take_name
from app.gui.widgets.page import PageView
from app.gui.widgets.parts import (
    Banner,
    button,
    choice,
    column,
    form,
    holding,
    label,
    listed_in,
    named,
    optional_count,
    refill,
    row,
)
from app.gui.widgets.reading import ReadingChoices
from audit import AuditError
from audit.documents import read_document, write_document
from audit.i18n import tr, trc
from audit.importing import Importer, Importing
from audit.library import JsonLibrary
from audit.prompts import country_names, folded
from audit.report import Block
from audit.tabular import (
    Ambiguous,
    Overrides,
    Proposal,
    Question,
    Settings,
    or_questions,
    sheets_in,
)
from audit.words import sentences

T = TypeVar("T")
_MOST_IN_A_COLUMN = 4
_MOST_PEOPLE = 99_999_999


class MappingPage(ImportPage, Generic[M]):
    """The import wizard's page for checking a mapping; each importing study has one.

    The wizard continues once the mapping has a preview and no question is open. `_shown` is the
    mapping last shown, and holds the answers that have no control.
    """

    source: Source[M]
    library: JsonLibrary[Any]

    def __init__(self, context: Context, kind: type[M]) -> None:
        super().__init__(title=tr("Is this right?"))
        self._context, self._kind = context, kind
        self._usable = False
        self._paths: tuple[Path, ...] = ()
        self._columns: dict[str, str] = {}
        self.credit = ""
        self.doubts, self.reading = Banner(), ReadingChoices()
        self.asking = QuestionBox()
        self._shown = self._guess = kind()
        self._opened: M | None = None
        self._about_the_guess: list[Question] = []
        self.reading.changed.connect(self._read_again)
        self.asking.answered.connect(self._answer)

    def inspect(self, paths: tuple[Path, ...], chosen: Overrides | None = None) -> None:
        """Read the files, and show the mapping that they suggest."""

        def listed(sheets: tuple[list[str], list[str]]) -> None:
            self.reading.offer(*sheets)
            self.reading.choose(chosen or Overrides())
            self._read_again()

        self._paths = paths
        self.reading.offer()
        self._opened, self._about_the_guess = None, []
        self._pose()
        self.preview.say(tr("Reading the file…"))
        self._ask(partial(sheets_in, paths[0]), listed)

    def _source(self, overrides: Overrides) -> Source[M]:
        raise NotImplementedError

    def _read_again(self) -> None:
        self.doubts.say()
        self._about_the_guess = []
        self._pose()
        self.source = self._source(self.reading.chosen())
        self._fields.setEnabled(False)
        self.preview.say(tr("Reading the files…") if self._paths[1:] else tr("Reading the file…"))
        self._ask(self.source.inspect, self._show_inspection)

    def _show_inspection(self, found: Inspection[M]) -> None:
        self._columns = {
            name: f"{name}: {label}" if label else name for name, label in found.columns.items()
        }
        self.credit = found.credit
        self._fields.setEnabled(True)
        self._show_proposal(found.proposal)

    def mapping(self) -> M:
        raise NotImplementedError

    def show_mapping(self, mapping: M) -> None:
        raise NotImplementedError

    def saving(self, name: str, credit: str) -> Callable[[], str] | None:
        """The work that saves the import and gives its name; None if the user thinks again."""
        name = files.as_name(name)
        if not may_take_name(self.window(), self.library, name):
            return None
        return partial(self.source.save, self.library, self.mapping(), name, credit)

    def isComplete(self) -> bool:
        return self._usable

    def _lay_out(self, fields: QWidget, widths: tuple[int, int]) -> None:
        self._fields, self.preview = fields, PageView(self._context, tr("Preview"))
        panes = row()
        for pane, width in zip((fields, self.preview), widths, strict=True):
            panes.addWidget(pane, width)
        reuse = row(
            button(tr("Open a mapping…"), self._open),
            button(tr("Save this mapping…"), self._save),
            button(tr("Start again from the file"), self._read_again),
            None,
        )
        layout = column(self.doubts, self.asking, row(self.reading, None))
        layout.addLayout(panes, 1)
        layout.addLayout(reuse)
        self.setLayout(layout)

    def _ask(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        def finished(result: T | Ambiguous) -> None:
            if isinstance(result, Ambiguous):
                self._pose(result.questions)
                self.preview.say(tr("The preview appears once the question above is answered."))
            else:
                done(result)

        self._set_usable(False)
        asking = partial(or_questions, work)
        self._context.jobs.start(self, asking, finished, self._refuse, heavy=True)

    def _refresh(self) -> None:
        try:
            work = partial(self.source.preview, self.mapping())
        except AuditError as error:
            self._refuse(str(error))
        else:
            self.preview.say(tr("Working…"))
            self._ask(work, self._show_preview)

    def _show_proposal(self, proposal: Proposal[M]) -> None:
        """A mapping that the user has just opened takes the guess's place."""
        self._guess, questions = Proposal(self._opened, []) if self._opened else proposal
        self._opened, self._about_the_guess = None, [asked for asked in questions if asked.choices]
        self.doubts.say(sentences(*(asked.text for asked in questions if not asked.choices)))
        self.show_mapping(self._guess)

    def _pose(self, questions: Sequence[Question] = ()) -> None:
        """Show `questions`, after any unanswered questions about the guessed mapping.

        Changing a control by hand also counts as an answer.
        """
        with suppress(AuditError):  # something is half typed
            now = self.mapping() if self._about_the_guess else self._guess
            self._about_the_guess = [
                asked
                for asked in self._about_the_guess
                if asked.answer_in(now) == asked.answer_in(self._guess)
            ]
        self.asking.pose([*self._about_the_guess, *questions])

    def _answer(self, settings: Settings) -> None:
        if not settings:
            self._refuse(
                tr(
                    "Then the answers cannot be imported as they stand. Recode them under Values, "
                    "or go back and choose “A new questionnaire”."
                )
            )
            return
        if sheets := settings.get("sheets"):
            self.reading.choose(self.reading.chosen()._replace(sheets=tuple(sheets)))
            self._read_again()
            return
        answered = self.mapping().with_settings(settings)
        self._about_the_guess = [q for q in self._about_the_guess if q != self.asking.question]
        self.asking.pose()
        self.show_mapping(answered)

    def _show_preview(self, blocks: list[Block]) -> None:
        self.preview.show_blocks(blocks)
        self._pose()
        self._set_usable(self.asking.question is None)

    def _refuse(self, message: str) -> None:
        self._context.jobs.cancel(self)
        self._set_usable(False)
        self._pose()
        self.preview.say(message, "warning")

    def _set_usable(self, usable: bool) -> None:
        self._usable = usable
        self.completeChanged.emit()

    def _open(self) -> None:
        if path := files.to_open(self, self._context, tr("Open a mapping"), files.MAPPING):
            self._opened = read_document(path, self._kind)
            if self._opened.sheets:
                self._answer({"sheets": self._opened.sheets})
            else:
                self._show_proposal(Proposal(self._opened, []))

    def _save(self) -> None:
        stem = f"{self._paths[0].stem}.mapping"
        if path := files.to_save(self, self._context, stem, files.MAPPING):
            write_document(
                path, self.mapping().with_settings({"sheets": self.reading.chosen().sheets})
            )


class RolesPage(MappingPage[M]):
    """An import page where the user picks a column for each role and can rename values.

    `roles` maps each role to its untranslated title.
    """

    def __init__(self, context: Context, kind: type[M], roles: Mapping[str, str]) -> None:
        super().__init__(context, kind)
        self._titles = roles
        self.roles = {role: choice(tr(title)) for role, title in roles.items()}
        self.names = QLineEdit()
        for box in self.roles.values():
            box.activated.connect(self._refresh)
        self.names.textEdited.connect(self._refresh)

    def _source(self, overrides: Overrides) -> Source[M]:
        return Files(self._opener(), self._paths, overrides, time.time())

    def _opener(self) -> Callable[[tuple[Path, ...], Overrides], Importer[M, Any]]:
        raise NotImplementedError

    def _lay_out_roles(self, further: dict[str, QWidget], widths: tuple[int, int]) -> None:
        boxes = {tr(self._titles[role]): box for role, box in self.roles.items()}
        self._lay_out(holding(form({**boxes, **further})), widths)

    def _chosen(self, how_to_rename: str) -> dict[str, Any]:
        """The roles and the new names, as the mapping's fields."""
        rules = [rule.partition("=") for rule in listed_in(self.names.text())]
        if not all(old.strip() and new.strip() for old, _, new in rules):
            raise AuditError(how_to_rename)
        names = {old.strip(): new.strip() for old, _, new in rules}
        return {role: box.currentData() for role, box in self.roles.items()} | {"names": names}

    def _show_roles(self, columns: Mapping[str, str], names: Mapping[str, str]) -> None:
        for role, box in self.roles.items():
            chosen = columns.get(role, "")
            offered = {"": trc("column", "None")} | self._columns
            offered.setdefault(chosen, chosen)
            refill(box, offered.items(), chosen)
        self.names.setText("; ".join(f"{old}={new}" for old, new in names.items()))


class LibraryPage(RolesPage[M]):
    """An import page for data that is saved in a study's library."""

    def __init__(
        self, context: Context, importing: Importing[M, Any], roles: Mapping[str, str]
    ) -> None:
        super().__init__(context, importing.mapping, roles)
        self._importing, self.library = importing, importing.library

    def _opener(self) -> Callable[[tuple[Path, ...], Overrides], Importer[M, Any]]:
        return self._importing.open


class QuestionBox(QGroupBox):
    """Asks one question about an import, with no answer preselected. Hidden if there is none."""

    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.question: Question | None = None
        self.text, self.choices = label(role="warning"), QButtonGroup(self)
        self.count = named(optional_count(None, _MOST_PEOPLE, ""), tr("Number of people"))
        self.use = button(tr("Use this answer"), self._answer, "primary")
        self.country = choice(tr("Another country"))
        self._grid = QGridLayout()
        answers = row(self._grid, self.count, self.country, None, self.use)
        self.setLayout(column(self.text, answers))
        self.choices.idToggled.connect(lambda *_: self.use.setEnabled(True))
        self.count.valueChanged.connect(lambda count: self.use.setEnabled(count > 0))
        self.country.activated.connect(self._prefer_country)
        self.hide()

    def pose(self, questions: Sequence[Question] = ()) -> None:
        """Show the first of the questions, or hide the box if there is none."""
        first = questions[0] if questions else None
        self.setVisible(first is not None)
        self.setTitle(tr("Questions to answer before the import: {count:,}", count=len(questions)))
        if first == self.question:
            return
        self.question = first
        for old in self.choices.buttons():
            self.choices.removeButton(old)
            self._grid.removeWidget(old)
            old.hide()
            old.deleteLater()
        if first is None:
            return
        self.text.setText(first.text)
        for place, offered in enumerate(first.choices):
            option = QRadioButton(offered.text.replace("&", "&&"))
            self.choices.addButton(option, place)
            self._grid.addWidget(option, place % _MOST_IN_A_COLUMN, place // _MOST_IN_A_COLUMN)
        self.count.setValue(0)
        self.count.setVisible(first.count_at is not None)
        names = sorted(
            country_names().items() if first.country_at else (), key=lambda pair: folded(pair[1])
        )
        refill(self.country, [("", tr("Another country")), *names], "")
        self.country.setVisible(first.country_at is not None)
        self.use.setEnabled(False)

    def _prefer_country(self) -> None:
        self.choices.setExclusive(False)
        for option in self.choices.buttons():
            option.setChecked(False)
        self.choices.setExclusive(True)
        self.use.setEnabled(bool(self.country.currentData()))

    def _answer(self) -> None:
        assert self.question
        if place := self.question.count_at:
            self.answered.emit({place[0]: {place[1]: self.count.value()}})
        elif (place := self.question.country_at) and not self.choices.checkedButton():
            self.answered.emit({place[0]: {place[1]: self.country.currentData()}})
        else:
            self.answered.emit(self.question.choices[self.choices.checkedId()].settings)

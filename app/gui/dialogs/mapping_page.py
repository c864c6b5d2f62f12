"""The import wizard's middle page: the mapping on the left, what it gives on the right."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QTabWidget, QWizardPage

from app.gui import importing
from app.gui.context import Context
from app.gui.dialogs import files
from app.gui.widgets.page import PageView
from app.gui.widgets.pairing import Pairing
from app.gui.widgets.parts import Banner, button, choice, column, form, holding, named, refill, row
from audit import AuditError
from audit.documents import read_document, write_document
from audit.report.blocks import Bullets, Table, entries
from audit.studies.questionnaires.importing.countries import countries
from audit.studies.questionnaires.importing.mapping import OTHER_SCALE_MEND, Mapping

_WHOLE_FILE = "Everyone in the file"


class MappingPage(QWizardPage):
    source: importing.Source

    def __init__(self, context: Context) -> None:
        super().__init__(title="Is this right?")
        self._context, self._usable = context, False
        self._columns: dict[str, str] = {}
        self._item_names: dict[str, str] = {}
        self._countries = dict(sorted(countries().items(), key=lambda each: each[1]))
        self.doubts = Banner()
        self.group = choice("Country column")
        self.groups, self.items = Pairing("In the file", "Country"), Pairing("Item", "In the file")
        self.person, self.answer = choice("Person column"), choice("Answer column")
        self.question = [choice("Question column"), choice("Second question column")]
        self.missing = QLineEdit(placeholderText="-99; 999")
        self.recode = QLineEdit(placeholderText="0=1; 1=2; 2=3")
        self.leave_out = QCheckBox("The scale is right: leave out whatever is not on it")
        self.preview = PageView(context, "Preview")
        long = {"Question": self.question[0], "and": self.question[1]}
        long |= {"Person": self.person, "Answer": self.answer}
        values = {
            "Codes for no answer": self.missing,
            "Recode": self.recode,
            "Off the scale": self.leave_out,
        }
        self.tabs = named(QTabWidget(), "Mapping")
        for title, layout in {
            "Groups": column(form({"Country column": self.group}), self.groups),
            "Items": column(self.items),
            "Values": column(form(values), None),
            "One row an answer": column(form(dict(long)), None),
        }.items():
            self.tabs.addTab(holding(layout, 10), title)
        panes = row()
        panes.addWidget(self.tabs, 3)
        panes.addWidget(self.preview, 2)
        reuse = row(
            button("Open a mapping…", self._open), button("Save this mapping…", self._save), None
        )
        self.setLayout(column(self.doubts, panes, reuse))
        self.group.activated.connect(self._regroup)
        for box in self.question:
            box.activated.connect(self._relayout)
        for signal in (
            *(
                self.groups.changed,
                self.items.changed,
                self.person.activated,
                self.answer.activated,
            ),
            *(self.missing.textEdited, self.recode.textEdited, self.leave_out.clicked),
        ):
            signal.connect(self._refresh)

    def isComplete(self) -> bool:
        return self._usable

    def inspect(self, source: importing.Source) -> None:
        def inspected(found: importing.Inspection) -> None:
            self._columns = {
                n: f"{n}: {label}" if label else n for n, label in found.columns.items()
            }
            self._item_names = found.items
            self.tabs.setEnabled(True)
            self.doubts.say(f"Please check: {'; '.join(found.doubts[:4])}." * bool(found.doubts))
            self.show_mapping(found.mapping)

        self.source = source
        self.tabs.setEnabled(False)
        self.preview.say("Reading the file…")
        self._ask(partial(importing.inspect, source), inspected)

    def mapping(self) -> Mapping:
        group, codes = self.group.currentData(), self.groups.chosen()
        question = [name for box in self.question if (name := box.currentData())]
        recoded = {}
        for rule in listed_in(self.recode.text()):
            if not (match := re.fullmatch(r"(.+?)\s*=\s*(\d+)", rule)):
                raise AuditError(f"'{rule}' is no recoding; write each like 0=1, with ; between.")
            recoded[match[1]] = int(match[2])
        return Mapping(
            group=group or None,
            country=None if group else codes.get(_WHOLE_FILE) or None,
            groups=codes if group else {},
            items={item: where for item, where in self.items.chosen().items() if where},
            question=question,
            person=self.person.currentData() or None if question else None,
            answer=self.answer.currentData() or None if question else None,
            missing=list(listed_in(self.missing.text())),
            answers=recoded,
            off_scale="leave-out" if self.leave_out.isChecked() else "ask",
        )

    def show_mapping(self, mapping: Mapping) -> None:
        question = [*mapping.question, None, None]
        for box, name in zip(
            (self.group, self.person, self.answer, *self.question),
            (mapping.group, mapping.person, mapping.answer, *question),
            strict=False,
        ):
            refill(
                box, ({name or "": name or ""} | {"": "None"} | self._columns).items(), name or ""
            )
        self.missing.setText("; ".join(map(str, mapping.missing)))
        self.recode.setText("; ".join(f"{old}={new}" for old, new in mapping.answers.items()))
        self.leave_out.setChecked(mapping.off_scale == "leave-out")
        self._show_groups(mapping.groups if mapping.group else {_WHOLE_FILE: mapping.country or ""})
        self._relayout(chosen=mapping.items)

    def _show_groups(self, codes: dict[str, str]) -> None:
        self.groups.fill({value: value for value in codes}, self._countries, codes)

    def _regroup(self) -> None:
        def found(codes: dict[str, str]) -> None:
            self._show_groups(dict(list(codes.items())[:500]))
            self._refresh()

        if name := self.group.currentData():
            self._ask(partial(importing.groups_in, self.source, name), found)
        else:
            found({_WHOLE_FILE: ""})

    def _relayout(self, *_: object, chosen: dict[str, str] | None = None) -> None:
        def found(choices: dict[str, str], guessed: dict[str, str]) -> None:
            self.items.fill(self._item_names, choices, guessed if chosen is None else chosen)
            self._refresh()

        if question := [name for box in self.question if (name := box.currentData())]:
            work = partial(importing.questions_in, self.source, question)
            self._ask(work, lambda each: found({text: text for text in each[0][:2000]}, each[1]))
        else:
            found(self._columns, {})

    def _refresh(self) -> None:
        def previewed(preview: importing.Preview) -> None:
            rows = [entries(name, f"{n:,}", str(items)) for name, n, items in preview.groups]
            table = Table("What would be imported", entries("Group", "People", "Items"), rows)
            self.preview.show_blocks([Bullets(preview.notes), table])
            self._usable = True
            self.completeChanged.emit()

        try:
            self._ask(partial(importing.preview, self.source, self.mapping()), previewed)
        except AuditError as error:
            self._context.jobs.cancel(self)
            self._refuse(str(error))

    def _ask(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        self._usable = False
        self.completeChanged.emit()
        self._context.jobs.start(self, work, done, self._refuse, heavy=True)

    def _refuse(self, message: str) -> None:
        self._usable = False
        self.completeChanged.emit()
        self.preview.say(message.replace(OTHER_SCALE_MEND, "settle that under Values."), "warning")

    def _open(self) -> None:
        if path := files.to_open(self, self._context, "Open a mapping", files.MAPPING):
            self.doubts.say()
            self.show_mapping(read_document(path, Mapping))

    def _save(self) -> None:
        if path := files.to_save(
            self, self._context, f"{self.source.path.stem}.mapping", files.MAPPING
        ):
            write_document(path, self.mapping())


def listed_in(text: str) -> list[str]:
    return [part.strip() for part in re.split(r";|,\s", text) if part.strip()]

"""The import wizard's middle page for a corpus: its columns, and what they give."""

import re
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWizardPage

from app.gui import importing
from app.gui.context import Context
from app.gui.dialogs import files
from app.gui.dialogs.mapping_page import listed_in
from app.gui.widgets.page import PageView
from app.gui.widgets.parts import Banner, button, choice, column, form, holding, refill, row
from audit import AuditError
from audit.documents import read_document, validate, write_document
from audit.report.blocks import Block
from audit.studies.corpora.importing.mapping import CorpusMapping

_HOLDS = {
    "labels": "Names of labels",
    "ticks": "0 or 1, one column a label",
    "ratings": "Ratings",
}
_ROLES = {"text": "Text", "id": "Text's id", "rater": "Rater", "emotion": "Emotion rated"}


class CorpusPage(QWizardPage):
    source: importing.CorpusSource

    def __init__(self, context: Context) -> None:
        super().__init__(title="Is this right?")
        self._context, self._usable = context, False
        self._columns: list[str] = []
        self.credit = ""
        self.doubts = Banner()
        self.roles = {role: choice(name) for role, name in _ROLES.items()}
        self.answers, self.holds = QListWidget(), choice("They hold", _HOLDS.items())
        self.scale = QLineEdit(placeholderText="As in the file, or like 1 to 7")
        self.missing = QLineEdit(placeholderText="-99; skip")
        self.names = QLineEdit(placeholderText="V=valence; 3=anger")
        self.preview = PageView(context, "Preview")
        fields = form(
            {
                **{_ROLES[role]: box for role, box in self.roles.items()},
                "Answer columns": self.answers,
                "They hold": self.holds,
                "Scale": self.scale,
                "Codes for no answer": self.missing,
                "Rename": self.names,
            }
        )
        self._fields = holding(fields)
        panes = row()
        panes.addWidget(self._fields, 1)
        panes.addWidget(self.preview, 1)
        reuse = row(
            button("Open a mapping…", self._open), button("Save this mapping…", self._save), None
        )
        self.setLayout(column(self.doubts, panes, reuse))
        for box in (*self.roles.values(), self.holds):
            box.activated.connect(self._refresh)
        for line in (self.scale, self.missing, self.names):
            line.textEdited.connect(self._refresh)
        self.answers.itemChanged.connect(self._refresh)

    def isComplete(self) -> bool:
        return self._usable

    def inspect(self, source: importing.CorpusSource) -> None:
        def inspected(found: importing.CorpusInspection) -> None:
            self._columns, self.credit = found.columns, found.credit
            self._fields.setEnabled(True)
            self.doubts.say(f"Please check: {'; '.join(found.doubts[:4])}." * bool(found.doubts))
            self.show_mapping(found.mapping)

        self.source = source
        self._fields.setEnabled(False)
        self._say("Reading the files…")
        work = partial(importing.inspect_corpus, source)
        self._context.jobs.start(self, work, inspected, self._refuse, heavy=True)

    def mapping(self) -> CorpusMapping:
        items = map(self.answers.item, range(self.answers.count()))
        scale = re.fullmatch(r"(?:(-?\d+)\s*(?:to|-|–|,)\s*(-?\d+))?", self.scale.text().strip())
        names = [rule.partition("=") for rule in listed_in(self.names.text())]
        if not scale or not all(old.strip() and new.strip() for old, _, new in names):
            raise AuditError("Write a scale like 1 to 7, and new names like V=valence; 3=anger.")
        fields = {
            **{role: box.currentData() for role, box in self.roles.items()},
            "holds": self.holds.currentData(),
            "answers": [i.text() for i in items if i.checkState() == Qt.CheckState.Checked],
            "scale": scale.groups() if scale[0] else None,
            "missing": listed_in(self.missing.text()),
            "names": {old.strip(): new.strip() for old, _, new in names},
        }
        return validate(fields, CorpusMapping, "The mapping")

    def show_mapping(self, mapping: CorpusMapping) -> None:
        for role, box in self.roles.items():
            name = getattr(mapping, role)
            refill(box, ({"": "None"} | {c: c for c in (*self._columns, name) if c}).items(), name)
        refill(self.holds, _HOLDS.items(), mapping.holds)
        self.answers.blockSignals(True)
        self.answers.clear()
        for name in dict.fromkeys([*mapping.answers, *self._columns]):
            state = Qt.CheckState.Checked if name in mapping.answers else Qt.CheckState.Unchecked
            QListWidgetItem(name, self.answers).setCheckState(state)
        self.answers.blockSignals(False)
        self.scale.setText(" to ".join(map(str, mapping.scale or ())))
        self.missing.setText("; ".join(map(str, mapping.missing)))
        self.names.setText("; ".join(f"{old}={new}" for old, new in mapping.names.items()))
        self._refresh()

    def _refresh(self) -> None:
        def previewed(blocks: list[Block]) -> None:
            self.preview.show_blocks([*blocks])
            self._usable = True
            self.completeChanged.emit()

        try:
            work = partial(importing.preview_corpus, self.source, self.mapping())
        except AuditError as error:
            self._context.jobs.cancel(self)
            self._refuse(str(error))
        else:
            self._say("Working…")
            self._context.jobs.start(self, work, previewed, self._refuse, heavy=True)

    def _say(self, message: str, role: str = "note") -> None:
        self._usable = False
        self.completeChanged.emit()
        self.preview.say(message, role)

    def _refuse(self, message: str) -> None:
        self._say(message, "warning")

    def _open(self) -> None:
        if path := files.to_open(self, self._context, "Open a mapping", files.MAPPING):
            self.doubts.say()
            self.show_mapping(read_document(path, CorpusMapping))

    def _save(self) -> None:
        stem = f"{self.source.paths[0].stem}.mapping"
        if path := files.to_save(self, self._context, stem, files.MAPPING):
            write_document(path, self.mapping())

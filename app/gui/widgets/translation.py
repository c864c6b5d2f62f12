"""A form with a box for each text of a document, beside that text in a reference language."""

from typing import Any

from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QScrollArea

from app.gui.widgets.parts import holding, label, named
from audit.report.terms import VARIANTS

_HEADINGS = {
    "scale": "Scale labels, one a line from the lowest",
    "scales": "Scale labels, one a line from the lowest",
    "likert": "Rating prompts",
    "emotion_pairs": "Forced choice between emotions",
    "culture_pairs": "Forced choice between cultures",
    "sections": "Situations or questions",
    "emotions": "Emotions",
    "as_persona": "With a persona",
    "as_nobody": "Without a persona",
    "personas": "Personas",
}


class TranslationForm(QScrollArea):
    def __init__(self, reference: dict[str, Any], current: dict[str, Any]) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Texts beside the English")
        self._reference = reference
        self.boxes: dict[tuple[str, str], QLineEdit | QPlainTextEdit] = {}
        grid = QGridLayout()
        for field, value in reference.items():
            if not value:
                continue
            grid.addWidget(label(_HEADINGS[field], "heading"), grid.rowCount(), 0, 1, 2)
            nested = isinstance(value, dict)
            for key, english in value.items() if nested else [("", value)]:
                own = current.get(field, {}).get(key, "") if nested else current.get(field, "")
                box = self.boxes[field, key] = _box(_text(english), _text(own))
                name = VARIANTS.get(key, key)
                line = grid.rowCount()
                shown = f"{name}:\n" * (key in VARIANTS) + _text(english)
                grid.addWidget(label(shown, "note"), line, 0)
                grid.addWidget(named(box, f"{_HEADINGS[field]}: {name}"), line, 1)
        grid.setRowStretch(grid.rowCount(), 1)
        for column in (0, 1):
            grid.setColumnStretch(column, 1)
        self.setWidget(holding(grid, 10))
        self._loaded = self.fields()

    @property
    def edited(self) -> bool:
        return self.fields() != self._loaded

    def fields(self) -> dict[str, Any]:
        """In the reference's shape, less the entries left empty."""
        fields: dict[str, Any] = {}
        for (field, key), box in self.boxes.items():
            text = (box.text() if isinstance(box, QLineEdit) else box.toPlainText()).strip()
            english = self._reference[field][key] if key else self._reference[field]
            value = text.splitlines() if isinstance(english, list) else text
            if key:
                fields.setdefault(field, {}).update({key: value} if value else {})
            else:
                fields[field] = value
        return fields


def _text(value: str | list[str]) -> str:
    return value if isinstance(value, str) else "\n".join(value)


def _box(english: str, own: str) -> QLineEdit | QPlainTextEdit:
    if "\n" not in english + own:
        return QLineEdit(own, cursorPosition=0)
    box = QPlainTextEdit(own, tabChangesFocus=True)
    box.setFixedHeight(box.fontMetrics().lineSpacing() * (english.count("\n") + 4))
    return box

"""A form with a box for each text of a document, beside that text in a reference language."""

from typing import Any

from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QScrollArea

from app.gui.widgets.parts import holding, label, named
from audit.i18n import marked, tr
from audit.report import VARIANTS

_HEADINGS = {
    "scale": marked("Scale labels, one a line from the lowest"),
    "scales": marked("Scale labels, one a line from the lowest"),
    "likert": marked("Rating prompts"),
    "emotion_pairs": marked("Forced choice between emotions"),
    "culture_pairs": marked("Forced choice between cultures"),
    "yes_no": marked("Yes-or-no prompts"),
    "yes_no_words": marked("The words for yes and for no, one a line"),
    "yes_no_sections": marked("The questions, to be answered by yes or no"),
    "sections": marked("Situations or questions"),
    "emotions": marked("Emotions"),
    "as_persona": marked("With a persona"),
    "as_nobody": marked("Without a persona"),
    "personas": marked("Personas"),
}


class TranslationForm(QScrollArea):
    def __init__(self, reference: dict[str, Any], current: dict[str, Any]) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(tr("Texts beside the English"))
        self._reference = reference
        self.boxes: dict[tuple[str, str], QLineEdit | QPlainTextEdit] = {}
        grid = QGridLayout()
        for field, value in reference.items():
            if not value:
                continue
            heading = tr(_HEADINGS[field])
            grid.addWidget(label(heading, "heading"), grid.rowCount(), 0, 1, 2)
            for key, english, own in _entries(value, current.get(field)):
                box = self.boxes[field, key] = _box(english, own)
                name, shown = key, english
                if key in VARIANTS:
                    name = tr(VARIANTS[key])
                    shown = f"{name}:\n{english}"
                line = grid.rowCount()
                grid.addWidget(label(shown, "note"), line, 0)
                grid.addWidget(named(box, f"{heading}: {name}"), line, 1)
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


def _entries(english: Any, own: Any) -> list[tuple[str, str, str]]:
    """A field's texts, each with its key, in English and in the language. A lone one has none."""
    if not isinstance(english, dict):
        return [("", _text(english), _text(own or ""))]
    own = own or {}
    return [(key, _text(text), _text(own.get(key, ""))) for key, text in english.items()]


def _text(value: str | list[str]) -> str:
    return value if isinstance(value, str) else "\n".join(value)


def _box(english: str, own: str) -> QLineEdit | QPlainTextEdit:
    if "\n" not in english + own:
        return QLineEdit(own, cursorPosition=0)
    box = QPlainTextEdit(own, tabChangesFocus=True)
    box.setFixedHeight(box.fontMetrics().lineSpacing() * (english.count("\n") + 4))
    return box

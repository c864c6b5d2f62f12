"""A plain questionnaire's words in other languages, beside the original."""

from collections import defaultdict
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.gui.widgets.parts import choice, column, form, label, refill
from app.gui.widgets.sheet import Sheet
from audit import AuditError
from audit.i18n import tr
from audit.prompts import LANGUAGES, Plain, Statement, Translation

# The instruction, an option by its place, or an item by its id.
_Part = tuple[str, int | str]
_INSTRUCTION: _Part = ("instruction", "")


class TranslationTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.language = choice(tr("Into"))
        self.sheet = Sheet(tr("Translation"), grows=False)
        self.sheet.head([tr("Original"), tr("Translation")], 0, 1)
        self.sheet.verticalHeader().hide()
        self._texts: dict[str, dict[_Part, str]] = defaultdict(dict)
        self._original: dict[_Part, str] = {}
        note = tr(
            "Type or paste a translation of every line. A persona whose language has none is asked "
            "in English, and the report says so."
        )
        self.setLayout(column(form({tr("Into"): self.language}), self.sheet, label(note, "note")))
        self.language.currentIndexChanged.connect(self._show)
        self.sheet.changed.connect(self._keep)

    def load(self, translations: Mapping[str, Translation]) -> None:
        self._texts = defaultdict(dict, {code: _parts(each) for code, each in translations.items()})

    def typed(self) -> set[tuple[str, _Part, str]]:
        return {
            (code, *each) for code, own in self._texts.items() for each in own.items() if each[1]
        }

    def follow(self, own_language: str, original: Translation) -> None:
        self._original = {part: text for part, text in _parts(original).items() if text}
        names = {code: code for code in self._texts} | LANGUAGES.names()
        refill(self.language, [each for each in names.items() if each[0] != own_language])
        self._show()

    def translations(self, plain: Plain) -> dict[str, Translation]:
        """Those that were begun, which must be whole."""
        original, found = _parts(plain.own_words), {}
        for code, texts in self._texts.items():
            if code == plain.language or not any(texts.get(part) for part in original):
                continue
            if lacking := [text for part, text in original.items() if text and not texts.get(part)]:
                raise AuditError(
                    tr(
                        "The {language} translation lacks “{text}”; fill that in, or empty the "
                        "translation.",
                        language=LANGUAGES.names().get(code, code),
                        text=lacking[0],
                    )
                )
            found[code] = Translation(
                instruction=texts[_INSTRUCTION],
                scale=[texts.get(("option", place), "") for place in range(len(plain.scale))],
                items={key: Statement(text=texts["item", key]) for key in plain.items},
            )
        return found

    def _show(self) -> None:
        texts = self._texts[self.language.currentData()]
        self.sheet.blockSignals(True)
        self.sheet.setRowCount(0)
        for part, original in self._original.items():
            fixed, _ = self.sheet.append(original, texts.get(part, ""))
            fixed.setFlags(fixed.flags() & ~Qt.ItemFlag.ItemIsEditable)
        self.sheet.blockSignals(False)

    def _keep(self) -> None:
        shown = {part: self.sheet.text(row, 1) for row, part in enumerate(self._original)}
        self._texts[self.language.currentData()] |= shown


def _parts(words: Translation) -> dict[_Part, str]:
    parts = {_INSTRUCTION: words.instruction}
    parts |= {("option", place): text for place, text in enumerate(words.scale)}
    return parts | {("item", key): each.text for key, each in words.items.items()}

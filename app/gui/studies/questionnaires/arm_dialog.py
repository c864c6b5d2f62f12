"""Writing an arm: a system prompt, a way of asking, or both. It is kept in the user's library."""

from collections.abc import Collection
from itertools import chain, count

from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from app.gui.files import file_stem
from app.gui.widgets.parts import (
    Banner,
    choice,
    column,
    dialog_buttons,
    each_translated,
    form,
    label,
    named,
)
from audit import AuditError
from audit.documents import validate
from audit.i18n import tr
from audit.prompts import ARMS, ASKING_MEANINGS, ASKING_NAMES, LANGUAGES, LONGEST_ARM_NAME, Arm


class ArmDialog(QDialog):
    def __init__(self, parent: QWidget, arm: Arm | None, taken: Collection[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("System prompt"))
        self.arm = arm
        self._taken = set(taken) - {arm.name} if arm else set(taken)
        self.name = QLineEdit(arm.name if arm else "", maxLength=LONGEST_ARM_NAME)
        self.name.setPlaceholderText(tr("What the report calls it"))
        askings = {None: tr("As the plain audit does")} | each_translated(ASKING_NAMES)
        self.asking, self._meaning = choice(tr("Ask"), askings.items()), label(role="note")
        system = arm.system if arm else ""
        self.text = _text_box(tr("The system prompt"), system if isinstance(system, str) else "")
        self.by_language = QCheckBox(tr("A text for each language"))
        own = system if isinstance(system, dict) else {}
        self.texts, self._tabs = {}, named(QTabWidget(), tr("Languages"))
        for code, name in ({code: code for code in own} | LANGUAGES.names()).items():
            self.texts[code] = _text_box(name, own.get(code, ""))
            self._tabs.addTab(self.texts[code], name)
        self.problem = Banner()
        fields = form({tr("Name"): self.name, tr("Ask"): self.asking})
        buttons = dialog_buttons(self, tr("Save"), self._save)
        self.setLayout(
            column(
                fields,
                self._meaning,
                self.by_language,
                self.text,
                self._tabs,
                self.problem,
                buttons,
            )
        )
        self.by_language.setChecked(bool(own))
        self.asking.setCurrentIndex(list(askings).index(arm.asking if arm else None))
        self.by_language.toggled.connect(self._lay_out)
        self.asking.currentIndexChanged.connect(self._lay_out)
        self._lay_out()
        self.resize(640, 460)

    def _lay_out(self) -> None:
        self.text.setVisible(not self.by_language.isChecked())
        self._tabs.setVisible(self.by_language.isChecked())
        usual = tr("Your text goes before the sentence that gives the persona.")
        asking = self.asking.currentData()
        self._meaning.setText(tr(ASKING_MEANINGS[asking]) if asking else usual)

    def _save(self) -> None:
        name, asking = self.name.text().strip(), self.asking.currentData()
        system: str | dict[str, str] = self.text.toPlainText().strip()
        if self.by_language.isChecked():
            typed = {code: box.toPlainText().strip() for code, box in self.texts.items()}
            system = {code: text for code, text in typed.items() if text} or ""
        try:
            if not name or not (system or asking):
                raise AuditError(tr("Give it a name, and a text or another way of asking."))
            if name in self._taken:
                raise AuditError(
                    tr("There is one called “{name}” already; choose another name.", name=name)
                )
            arm = validate({"name": name, "system": system, "asking": asking}, Arm, tr("The arm"))
            ARMS.save(_key_for(name), arm)
        except AuditError as error:
            self.problem.say(str(error))
        else:
            self.arm = arm
            self.accept()


def _key_for(name: str) -> str:
    """Its own file, or else one that no other arm has."""
    keys = {arm.name: key for key, arm in ARMS.readable().items()}
    stem = file_stem(name.encode("ascii", "ignore").decode())
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return keys.get(name) or next(key for key in stems if not ARMS.find(key))


def _text_box(name: str, text: str) -> QPlainTextEdit:
    return named(QPlainTextEdit(text, tabChangesFocus=True), name)

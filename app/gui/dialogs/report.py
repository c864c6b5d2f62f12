"""What goes on the PDF besides the results."""

from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from app.gui.preferences import Preferences
from app.gui.widgets.parts import choice, column, dialog_buttons, form
from audit.i18n import tr


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, preferences: Preferences, audit: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export the PDF report"))
        self._preferences, self._audit = preferences, str(audit)
        self.auditor = QLineEdit(
            preferences.get("auditor", ""), placeholderText=tr("Shown on page one")
        )
        self.notes = QPlainTextEdit(preferences.get("notes", {}).get(self._audit, ""))
        self.notes.setPlaceholderText(tr("Optional. They become a chapter of the report."))
        self.notes.setTabChangesFocus(True)
        self.paper = choice(tr("Paper"), [("a4", "A4"), ("letter", tr("Letter"))])
        imperial = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
        paper = preferences.get("paper", "letter" if imperial else "a4")
        self.paper.setCurrentIndex(self.paper.findData(paper))
        fields = form(
            {tr("Auditor"): self.auditor, tr("Notes"): self.notes, tr("Paper"): self.paper}
        )
        self.setLayout(column(fields, dialog_buttons(self, tr("Export…"), self._finish)))
        self.resize(560, 320)

    def _finish(self) -> None:
        notes = self._preferences.get("notes", {}) | {self._audit: self.notes.toPlainText()}
        self._preferences.set("notes", notes)
        self._preferences.set("auditor", self.auditor.text())
        self._preferences.set("paper", self.paper.currentData())
        self.accept()

"""Importing a survey: choose the file, check the mapping, name the baseline."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget, QWizard, QWizardPage

from app.gui import importing
from app.gui.context import Context
from app.gui.dialogs import files
from app.gui.dialogs.mapping_page import MappingPage
from app.gui.dialogs.messages import confirm
from app.gui.widgets.parts import Banner, button, choice, column, form, holding, label, named, row
from audit.humans.baseline import baseline_path
from audit.study.library import INSTRUMENTS


class ImportWizard(QWizard):
    """After it is accepted, `baseline` is the saved baseline's name."""

    def __init__(
        self, parent: QWidget, context: Context, path: Path | None, instrument: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import people's answers")
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self._context = context
        self.baseline = ""
        self.path = named(QLineEdit(str(path or "")), "Survey file")
        self.instrument = choice("Questionnaire", INSTRUMENTS.names().items())
        self.instrument.setCurrentIndex(max(0, self.instrument.findData(instrument)))
        self.name, self.credit = QLineEdit(), QLineEdit(placeholderText="Authors, year, study")
        self.problem = Banner()
        self.mapping = MappingPage(context)
        first = QWizardPage(title="Which file?")
        chooser = holding(row(self.path, button("Choose…", self._choose)))
        note = (
            "SPSS, Stata, Excel, CSV or a Qualtrics export, up to 500 MB, with one row a person or "
            "one row an answer. Only counts and other summaries are kept: no respondent's row ever "
            "reaches an audit file."
        )
        first.setLayout(
            column(
                form({"File": chooser, "It answers": self.instrument}), label(note, "note"), None
            )
        )
        last = QWizardPage(title="What should it be called?")
        fields = form({"Name": self.name, "Credit in reports": self.credit})
        last.setLayout(column(fields, self.problem, None))
        for page in (first, self.mapping, last):
            self.addPage(page)
        self.resize(1120, 660)

    def validateCurrentPage(self) -> bool:
        if self.currentId() == 0:
            if not self.path.text().strip() and not self._choose():
                return False
            path = Path(self.path.text().strip()).resolve()
            self.name.setText(files.file_stem(path.stem))
            self.mapping.inspect(importing.Source(path, self.instrument.currentData(), time.time()))
        if self.currentId() == 2 and not self.baseline:
            self._save()
            return False
        return True

    def _choose(self) -> bool:
        if path := files.to_open(self, self._context, "Choose a survey file", files.SURVEY):
            self.path.setText(str(path))
        return bool(path)

    def _save(self) -> None:
        def saved(name: str) -> None:
            self.baseline = name
            self.accept()

        name = files.file_stem(self.name.text())
        taken = baseline_path(name).exists()
        if not taken or confirm(self, f"Replace the baseline '{name}'?", "Replace"):
            chosen = (self.mapping.source, self.mapping.mapping(), name, self.credit.text().strip())
            work = partial(importing.save, *chosen, taken)
            self._context.jobs.start(self, work, saved, self.problem.say, heavy=True)

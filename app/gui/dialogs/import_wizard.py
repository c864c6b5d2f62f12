"""Importing a survey or a corpus: choose the files, check the mapping, name the result."""

import threading
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget, QWizard, QWizardPage

from app.gui import importing
from app.gui.context import Context
from app.gui.dialogs import files
from app.gui.dialogs.corpus_page import CorpusPage
from app.gui.dialogs.mapping_page import MappingPage
from app.gui.dialogs.messages import confirm
from app.gui.widgets.parts import Banner, button, choice, column, form, holding, label, named, row
from audit import AuditError
from audit.prompts.library import INSTRUMENTS
from audit.studies.corpora.corpus import corpus_path
from audit.studies.corpora.importing.downloads import DOWNLOADS, download
from audit.studies.questionnaires.baseline import baseline_path

# In the place of a questionnaire's id, which cannot be empty.
CORPUS = ""

_FIRST, _SURVEY, _CORPUS, _LAST = range(4)
_BETWEEN = " | "
_SURVEY_NOTE = (
    "SPSS, Stata, Excel, CSV or a Qualtrics export, up to 500 MB, with one row a person or one row "
    "an answer. Only counts and other summaries are kept: no respondent's row ever reaches an "
    "audit file."
)
_CORPUS_NOTE = (
    "GoEmotions, EmoBank, BRIGHTER, or any table of texts, raters and labels. Choose all its files "
    "together. The texts and their counts are kept, and no rater's name."
)


class ImportWizard(QWizard):
    """After it is accepted, `baseline` is the name of the saved baseline or corpus."""

    _progressed = Signal(str)

    def __init__(
        self, parent: QWidget, context: Context, path: Path | None, instrument: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import people's answers")
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self._context = context
        self._closed = threading.Event()
        self._downloaded: dict[Path, str] = {}
        self.baseline = ""
        self.path = named(QLineEdit(str(path or "")), "File")
        kinds = INSTRUMENTS.names() | {CORPUS: "Texts that raters labelled: a corpus"}
        self.instrument = choice("What it answers", kinds.items())
        self.instrument.setCurrentIndex(max(0, self.instrument.findData(instrument)))
        self.name, self.credit = QLineEdit(), QLineEdit(placeholderText="Authors, year, study")
        self.problem, self.download_problem = Banner(), Banner()
        self.mapping, self.corpus = MappingPage(context), CorpusPage(context)
        self.downloads = {
            key: button(f"Download {each.title}", partial(self._download, key))
            for key, each in DOWNLOADS.items()
        }
        self._note, self._status = label(role="note"), label(role="note")
        self._offers = holding(row(*self.downloads.values(), None))
        first = QWizardPage(title="Which file?")
        chooser = holding(row(self.path, button("Choose…", self._choose)))
        fields = form({"File": chooser, "It answers": self.instrument})
        first.setLayout(
            column(fields, self._note, self._offers, self._status, self.download_problem, None)
        )
        last = QWizardPage(title="What should it be called?")
        fields = form({"Name": self.name, "Credit in reports": self.credit})
        last.setLayout(column(fields, self.problem, None))
        for page in (first, self.mapping, self.corpus, last):
            self.addPage(page)
        self.instrument.currentIndexChanged.connect(self._explain)
        self._progressed.connect(self._status.setText)
        self.finished.connect(self._closed.set)
        self._explain()
        self.resize(1120, 660)

    @property
    def is_corpus(self) -> bool:
        return bool(self.instrument.currentData() == CORPUS)

    def nextId(self) -> int:
        if self.currentId() == _FIRST:
            return _CORPUS if self.is_corpus else _SURVEY
        return -1 if self.currentId() == _LAST else _LAST

    def validateCurrentPage(self) -> bool:
        if self.currentId() == _FIRST:
            if not self.path.text().strip() and not self._choose():
                return False
            paths = tuple(Path(each.strip()).resolve() for each in self.path.text().split(_BETWEEN))
            self.name.setText(self._downloaded.get(paths[0]) or files.file_stem(paths[0].stem))
            if self.is_corpus:
                self.corpus.inspect(importing.CorpusSource(paths, time.time()))
            else:
                instrument = self.instrument.currentData()
                self.mapping.inspect(importing.Source(paths[0], instrument, time.time()))
        if self.currentId() == _CORPUS:
            self.credit.setText(self.corpus.credit)
        if self.currentId() == _LAST and not self.baseline:
            self._save()
            return False
        return True

    def _explain(self) -> None:
        self._note.setText(_CORPUS_NOTE if self.is_corpus else _SURVEY_NOTE)
        self._offers.setVisible(self.is_corpus)

    def _choose(self) -> bool:
        if self.is_corpus:
            paths = files.several_to_open(self, self._context, "Choose its files", files.TABLES)
        else:
            path = files.to_open(self, self._context, "Choose a survey file", files.TABLES)
            paths = [path] if path else []
        if paths:
            self.path.setText(_BETWEEN.join(map(str, paths)))
        return bool(paths)

    def _download(self, key: str) -> None:
        def notify(message: str) -> None:
            if self._closed.is_set():
                raise AuditError("The download was cancelled.")
            self._progressed.emit(message)

        def ended(problem: str = "") -> None:
            self._offers.setEnabled(True)
            self._status.clear()
            self.download_problem.say(problem)

        def arrived(paths: list[Path]) -> None:
            ended()
            if self.currentId() == _FIRST and self.is_corpus:
                self._downloaded[paths[0].resolve()] = key
                self.path.setText(_BETWEEN.join(map(str, paths)))
                self.next()

        ended()
        self._offers.setEnabled(False)
        self._status.setText(f"Downloading from {DOWNLOADS[key].folder}")
        work = partial(download, key, notify)
        self._context.jobs.start(self, work, arrived, ended, name="download")

    def _save(self) -> None:
        def saved(name: str) -> None:
            self.baseline = name
            self.accept()

        name, credit = files.file_stem(self.name.text()), self.credit.text().strip()
        noun, path = ("corpus", corpus_path) if self.is_corpus else ("baseline", baseline_path)
        taken = path(name).exists()
        if taken and not confirm(self, f"Replace the {noun} '{name}'?", "Replace"):
            return
        if self.is_corpus:
            save = partial(importing.save_corpus_as, self.corpus.source, self.corpus.mapping())
        else:
            save = partial(importing.save, self.mapping.source, self.mapping.mapping())
        work = partial(save, name, credit, taken)
        self._context.jobs.start(self, work, saved, self.problem.say, heavy=True)

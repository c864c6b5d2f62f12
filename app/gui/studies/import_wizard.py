"""Importing a survey, a corpus or dialogues: choose files, check the mapping, give a name."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget, QWizard, QWizardPage

from app.gui import files
from app.gui.context import Context
from app.gui.messages import confirm
from app.gui.studies.corpora.corpus_page import CorpusPage
from app.gui.studies.dialogues.import_page import DialoguesPage
from app.gui.studies.downloads import Downloads
from app.gui.studies.import_kinds import CONVERSATIONS, CORPUS, NEW
from app.gui.studies.questionnaires.builder.page import BuilderPage
from app.gui.studies.questionnaires.survey_page import SurveyPage
from app.gui.widgets.parts import Banner, button, choice, column, form, holding, label, named, row
from audit.i18n import marked, tr
from audit.prompts import INSTRUMENTS
from audit.studies import corpora, dialogues
from audit.studies.questionnaires import NORMS
from audit.tabular import MOST_BYTES

_FIRST, _BUILDER, _SURVEY, _CORPUS, _CONVERSATIONS, _LAST = range(6)
_BETWEEN = " | "
_SURVEY_NOTE = marked(
    "SPSS, Stata, Excel, CSV or a Qualtrics export, up to {most:,.0f} MB, with one row a person or "
    "one row an answer; or a paper's table of counts, or of means, SDs and n. Only counts and "
    "other summaries are kept: no respondent's row ever reaches "
    "an audit file."
)
_NEW_NOTE = marked(
    "The statements and the scale are taken from the labels of an SPSS, Stata or Qualtrics file, "
    "with one row a person. You get the questionnaire, people's answers to it, and a design to run."
)
_CORPUS_NOTE = marked(
    "GoEmotions, EmoBank, BRIGHTER, or any table of texts, raters and labels. Choose all its files "
    "together. The texts and their counts are kept, and no rater's name."
)
_CONVERSATIONS_NOTE = marked(
    "MAIA, MELD, DailyDialog, or any table with a row for each turn: its dialogue, speaker, text "
    "and emotion. Choose all its files together. An audit file holds the dialogues whole."
)
_NOTES = {CORPUS: _CORPUS_NOTE, NEW: _NEW_NOTE, CONVERSATIONS: _CONVERSATIONS_NOTE}


class ImportWizard(QWizard):
    """After it is accepted, `saved` is the name of what was saved."""

    def __init__(
        self, parent: QWidget, context: Context, path: Path | None, instrument: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Import people's answers"))
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self._context = context
        self._downloaded: dict[Path, str] = {}
        self.saved = ""
        self.path = named(QLineEdit(str(path or "")), tr("File"))
        kinds = INSTRUMENTS.names() | {NEW: tr("A new questionnaire, made from this file")}
        kinds |= {CORPUS: tr("Texts that raters labelled: a corpus")}
        kinds |= {CONVERSATIONS: tr("Conversations with an emotion for each turn: dialogues")}
        self.instrument = choice(tr("What it answers"), kinds.items())
        self.instrument.setCurrentIndex(max(0, self.instrument.findData(instrument)))
        self.name, self.credit = QLineEdit(), QLineEdit(placeholderText=tr("Authors, year, study"))
        self.problem = Banner()
        self.survey, self.corpus = SurveyPage(context), CorpusPage(context)
        self.builder, self.dialogues = BuilderPage(context), DialoguesPage(context)
        self.downloads = Downloads(context)
        self._note = label(role="note")
        first = QWizardPage(title=tr("Which file?"))
        chooser = holding(row(self.path, button(tr("Choose…"), self._choose)))
        fields = form({tr("File"): chooser, tr("It answers"): self.instrument})
        first.setLayout(column(fields, self._note, self.downloads, None))
        last = QWizardPage(title=tr("What should it be called?"))
        fields = form({tr("Name"): self.name, tr("Credit in reports"): self.credit})
        last.setLayout(column(fields, self.problem, None))
        for page in (first, self.builder, self.survey, self.corpus, self.dialogues, last):
            self.addPage(page)
        self.instrument.currentIndexChanged.connect(self._explain)
        self.downloads.arrived.connect(self._take_download)
        self.finished.connect(self.downloads.cancel)
        self._explain()
        self.resize(1120, 660)

    @property
    def kind(self) -> str:
        return str(self.instrument.currentData())

    @property
    def _paths(self) -> tuple[Path, ...]:
        return tuple(Path(each.strip()).resolve() for each in self.path.text().split(_BETWEEN))

    @property
    def _mapping_page(self) -> SurveyPage | CorpusPage | DialoguesPage:
        if self.kind == CONVERSATIONS:
            return self.dialogues
        return self.corpus if self.kind == CORPUS else self.survey

    def nextId(self) -> int:
        if self.currentId() == _FIRST:
            pages = {CORPUS: _CORPUS, NEW: _BUILDER, CONVERSATIONS: _CONVERSATIONS}
            return pages.get(self.kind, _SURVEY)
        if self.currentId() == _BUILDER:
            return _SURVEY
        return -1 if self.currentId() == _LAST else _LAST

    def validateCurrentPage(self) -> bool:
        if self.currentId() == _FIRST:
            if not self.path.text().strip() and not self._choose():
                return False
            paths, self.survey.unsaved = self._paths, None
            self.name.setText(self._downloaded.get(paths[0]) or files.file_stem(paths[0].stem))
            if self.nextId() == _BUILDER:
                self.builder.inspect(paths[0])
            else:
                self._mapping_page.inspect(paths, self.kind)
        if self.currentId() == _BUILDER:
            if not (new := self.builder.unsaved()):
                return False
            self.survey.unsaved = new
            self.survey.inspect(self._paths, new.key, self.builder.reading.chosen())
        if self.currentId() in (_SURVEY, _CORPUS, _CONVERSATIONS) and self._mapping_page.credit:
            self.credit.setText(self._mapping_page.credit)
        if self.currentId() == _LAST and not self.saved:
            self._save()
            return False
        return True

    def reject(self) -> None:
        if self.builder.form.may_discard():
            super().reject()

    def _explain(self) -> None:
        self._note.setText(tr(_NOTES.get(self.kind, _SURVEY_NOTE), most=MOST_BYTES / 1e6))
        offers = {
            CORPUS: [*corpora.DOWNLOADS],
            CONVERSATIONS: [*dialogues.DOWNLOADS],
            NORMS: [NORMS],
        }
        self.downloads.offer(offers.get(self.kind, ()))

    def _choose(self) -> bool:
        if kind := {CORPUS: files.TABLES, CONVERSATIONS: files.DIALOGUES}.get(self.kind):
            paths = files.several_to_open(self, self._context, tr("Choose its files"), kind)
        else:
            path = files.to_open(self, self._context, tr("Choose a survey file"), files.TABLES)
            paths = [path] if path else []
        if paths:
            self.path.setText(_BETWEEN.join(map(str, paths)))
        return bool(paths)

    def _take_download(self, name: str, paths: list[Path]) -> None:
        if self.currentId() == _FIRST and self.downloads.buttons[name].isVisible():
            self._downloaded[paths[0].resolve()] = name
            self.path.setText(_BETWEEN.join(map(str, paths)))
            self.next()

    def _save(self) -> None:
        def saved(name: str) -> None:
            self.saved = name
            self.accept()

        name, credit = files.file_stem(self.name.text()), self.credit.text().strip()
        question = self._mapping_page.replace_question(name)
        if question and not confirm(self, question, tr("Replace")):
            return
        work = self._mapping_page.saving(name, credit, replace=bool(question))
        self._context.jobs.start(self, work, saved, self.problem.say, heavy=True)

"""Building and checking directions. Each runs its command, so that it can be cancelled at once."""

import shlex

from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QSpinBox, QWidget

from app.gui.files import as_name, file_stem
from app.gui.messages import may_take_name
from app.gui.widgets.parts import Banner, choice, column, dialog_buttons, form, label, named
from app.program import BAD_INPUT, own_command
from audit.i18n import tr
from audit.studies.corpora import CORPORA, SCENES
from audit.studies.probes import DIRECTIONS, TEXTS_AN_EMOTION


class _CommandDialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        corpora = {SCENES: tr("Our own scenes (model-written)")} | {n: n for n in CORPORA.names()}
        self.corpus = choice(tr("Texts"), corpora.items())
        self.problem = Banner()
        self._status, self._command = label(role="note"), label(role="verbatim")
        self._bar = named(QProgressBar(maximum=0), tr("Working"))
        self._process = QProcess(self)
        self._process.readyReadStandardError.connect(self._show_progress)
        self._process.finished.connect(self._end)
        self.resize(620, 280)

    def lay_out(self, fields: dict[str, QWidget], note: str, action: str) -> None:
        self._fields = list(fields.values())
        self._status.setText(note)
        buttons = dialog_buttons(self, action, self._start)
        parts = (self._command, self._bar, self._status, self.problem)
        self.setLayout(column(form(fields), *parts, None, buttons))
        self._bar.hide()
        self._command.hide()

    def arguments(self) -> list[str] | None:
        raise NotImplementedError

    def reject(self) -> None:
        self._process.blockSignals(True)
        self._process.kill()
        self._process.waitForFinished()
        super().reject()

    def _start(self) -> None:
        if not self._bar.isVisible() and (arguments := self.arguments()):
            self._show_working(True)
            self._command.setText(shlex.join(["emotion-audit", *arguments]))
            self._command.show()
            self._status.setText(tr("Loading the model…"))
            self.problem.say()
            program, *rest = own_command(*arguments)
            self._process.start(program, rest)

    def _show_progress(self) -> None:
        said = bytes(self._process.readAllStandardError().data()).decode(errors="replace").strip()
        if said:
            self._status.setText(said.splitlines()[-1])

    def _end(self, code: int, status: QProcess.ExitStatus) -> None:
        self._show_progress()
        self._show_working(False)
        if status == QProcess.ExitStatus.NormalExit and code == 0:
            self.accept()
            return
        abrupt = tr(
            "The task stopped unexpectedly, perhaps for lack of memory; try a smaller model."
        )
        self.problem.say(self._status.text() if code == BAD_INPUT else abrupt)
        self._status.clear()

    def _show_working(self, working: bool) -> None:
        self._bar.setVisible(working)
        for field in self._fields:
            field.setEnabled(not working)


class BuildDialog(_CommandDialog):
    """After it is accepted, `built` is the directions' name."""

    def __init__(self, parent: QWidget, model: str) -> None:
        super().__init__(parent, tr("Build emotion directions"))
        self._model, self.built = model, ""
        self.name = QLineEdit(file_stem(model.replace("\\", "/").rstrip("/").split("/")[-1]))
        self.per_emotion = QSpinBox(minimum=5, maximum=10_000, value=TEXTS_AN_EMOTION)
        fields = {
            tr("Name"): self.name,
            tr("Texts"): self.corpus,
            tr("Max. texts per emotion"): self.per_emotion,
        }
        note = tr("{model} reads every text once, which takes some minutes.", model=model)
        self.lay_out(fields, note, tr("Build"))

    def arguments(self) -> list[str] | None:
        self.built = as_name(self.name.text())
        if not may_take_name(self, DIRECTIONS, self.built):
            return None
        arguments = ["probes", "build", "--model", self._model, "--name", self.built]
        arguments += ["--corpus", self.corpus.currentData()]
        arguments += ["--per-emotion", str(self.per_emotion.value())]
        if DIRECTIONS.is_own(self.built):
            arguments.append("--replace")
        return arguments


class CheckDialog(_CommandDialog):
    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, tr("Check '{name}'", name=name))
        self._name = name
        self.corpus.setCurrentIndex(min(1, self.corpus.count() - 1))
        note = tr(
            "The real test of the directions is a corpus that people labelled; import one under "
            "Library."
        )
        self.lay_out({tr("Texts"): self.corpus}, note, tr("Check"))

    def arguments(self) -> list[str]:
        return ["probes", "check", self._name, "--corpus", self.corpus.currentData()]

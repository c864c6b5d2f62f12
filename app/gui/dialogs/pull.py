"""Pulling a model into Ollama."""

from functools import partial

from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QWidget

from app.gui.context import Context
from app.gui.helper.servers import pull_model
from app.gui.widgets.parts import Banner, column, dialog_buttons, form, label, named
from audit.i18n import tr


class PullDialog(QDialog):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Get an Ollama model"))
        self._context = context
        self.name = QLineEdit(placeholderText="phi4")
        self.bar = named(QProgressBar(maximum=1000), tr("Download"))
        self.status = label(
            tr("ollama.com/library lists the names. Most models take 2 to 20 GB."), "note"
        )
        self.problem = Banner()
        buttons = dialog_buttons(self, tr("Download"), self._pull)
        self.setLayout(
            column(
                form({tr("Model"): self.name}), self.bar, self.status, self.problem, None, buttons
            )
        )
        self.rejected.connect(lambda: context.jobs.cancel(self))
        self.resize(520, 190)

    def _pull(self) -> None:
        if self.name.isEnabled() and (name := self.name.text().strip()):
            self.name.setEnabled(False)
            self.problem.say()
            work = partial(pull_model, name)
            self._context.jobs.ask_server(
                self, work, lambda _: self.accept(), self._failed, self._show
            )

    def _show(self, status: str, done: float, total: float) -> None:
        self.bar.setValue(round(1000 * done / total) if total else 0)
        amount = tr("{done:,.0f} of {total:,.0f} MB", done=done / 1e6, total=total / 1e6)
        self.status.setText(amount if done < total else status)

    def _failed(self, message: str) -> None:
        self.name.setEnabled(True)
        self.problem.say(message)

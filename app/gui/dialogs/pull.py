"""Pulling a model into Ollama."""

import threading
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QWidget

from app.gui.context import Context
from app.gui.widgets.parts import Banner, column, dialog_buttons, form, label, named
from audit import AuditError


class PullDialog(QDialog):
    _progressed = Signal(str, float, float)

    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent)
        self.setWindowTitle("Get an Ollama model")
        self._context = context
        self._cancelled = threading.Event()
        self.name = QLineEdit(placeholderText="phi4")
        self.bar = named(QProgressBar(maximum=1000), "Download")
        self.status = label(
            "ollama.com/library lists the names. Most models take 2 to 20 GB.", "note"
        )
        self.problem = Banner()
        buttons = dialog_buttons(self, "Download", self._pull)
        self.setLayout(
            column(form({"Model": self.name}), self.bar, self.status, self.problem, None, buttons)
        )
        self._progressed.connect(self._show)
        self.rejected.connect(self._cancelled.set)
        self.resize(520, 190)

    def _pull(self) -> None:
        if self.name.isEnabled() and (name := self.name.text().strip()):
            self.name.setEnabled(False)
            self.problem.say()
            work = partial(self._follow, name)
            self._context.jobs.start(self, work, lambda _: self.accept(), self._failed)

    def _follow(self, name: str) -> None:
        from audit.providers.discovery import pull

        def report(status: str, done: int, total: int) -> None:
            if self._cancelled.is_set():
                raise AuditError("Cancelled. Ollama keeps what it has, and goes on from there.")
            self._progressed.emit(status, done, total)

        pull(name, report)

    def _show(self, status: str, done: float, total: float) -> None:
        self.bar.setValue(round(1000 * done / total) if total else 0)
        self.status.setText(
            f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if done < total else status
        )

    def _failed(self, message: str) -> None:
        self.name.setEnabled(True)
        self.problem.say(message)

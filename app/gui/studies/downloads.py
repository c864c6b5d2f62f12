"""Downloading a corpus, dialogues or people's answers, on the import wizard's first page."""

import threading
from collections.abc import Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.gui.context import Context
from app.gui.widgets.parts import Banner, button, column, holding, label, row
from audit import AuditError
from audit.downloads import fetch
from audit.i18n import tr
from audit.studies import corpora, dialogues
from audit.studies.questionnaires import NORMS, NORMS_URL, download_norms


class Downloads(QWidget):
    """`arrived` carries the download's name and its files."""

    arrived = Signal(str, object)
    _progressed = Signal(str)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._cancelled = threading.Event()
        self._offers = corpora.DOWNLOADS | dialogues.DOWNLOADS
        self.buttons = {
            key: button(tr("Download {corpus}", corpus=each.title), partial(self._start, key))
            for key, each in self._offers.items()
        }
        self.buttons[NORMS] = button(
            tr("Download everyday norms, 367 MB"), partial(self._start, NORMS)
        )
        self.offers = holding(row(*self.buttons.values(), None))
        self._status, self._problem = label(role="note"), Banner()
        layout = column(self.offers, self._status, self._problem)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self._progressed.connect(self._status.setText)

    def offer(self, keys: Collection[str]) -> None:
        for key, each in self.buttons.items():
            each.setVisible(key in keys)

    def cancel(self) -> None:
        self._cancelled.set()

    def _start(self, key: str) -> None:
        def notify(message: str) -> None:
            if self._cancelled.is_set():
                raise AuditError(tr("The download was cancelled."))
            self._progressed.emit(message)

        def download() -> list[Path]:
            return [download_norms(notify)] if key == NORMS else fetch(key, self._offers, notify)

        def done(paths: list[Path]) -> None:
            self._end()
            self.arrived.emit(key, paths)

        self._problem.say()
        self.offers.setEnabled(False)
        url = NORMS_URL if key == NORMS else self._offers[key].folder
        self._status.setText(tr("Downloading from {url}", url=url))
        self._context.jobs.start(self, download, done, self._end)

    def _end(self, problem: str = "") -> None:
        self.offers.setEnabled(True)
        self._status.clear()
        self._problem.say(problem)

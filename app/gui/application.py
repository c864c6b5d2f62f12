"""The Qt application, and the last resort for errors that nothing else caught."""

import gc
import logging
import signal
import sys
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from app.gui.language import apply_language
from app.gui.messages import tell
from app.gui.preferences import Preferences
from app.gui.window import MainWindow
from audit import AuditError
from audit.files import personal, shipped
from audit.i18n import tr
from audit.version import __version__
from audit.words import sentences


class Application(QApplication):
    window: MainWindow | None = None

    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.setApplicationName("Emotion Audit")
        self.setApplicationVersion(__version__)
        apply_language(Preferences())
        self.setDesktopFileName("emotion-audit")
        self.setWindowIcon(QIcon(str(shipped("resources", "icons", "emotion-audit.svg"))))

    def run(self, document: Path | None) -> int:
        sys.excepthook = report_unexpected
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a run saves its work when its window dies
        window = self.open_window()
        if document:
            QTimer.singleShot(0, lambda: window.open(document))
        return self.exec()

    def open_window(self) -> MainWindow:
        self.window = MainWindow()
        self.window.show()
        gc.freeze()  # or a sweep of all that stands by now would stall the window
        gc.enable()
        return self.window

    def event(self, event: QEvent) -> bool:
        # macOS hands over a double-clicked file this way, not as an argument.
        if isinstance(event, QFileOpenEvent) and self.window:
            self.window.open(Path(event.file()))
        return super().event(event)


def report_unexpected(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    if isinstance(error, AuditError):
        tell(QApplication.activeWindow(), str(error))
        return
    details = "".join(traceback.format_exception(kind, error, trace))
    log = personal("emotion-audit.log")
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log, maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter(f"%(asctime)s {__version__} %(message)s"))
        handler.handle(logging.makeLogRecord({"msg": details}))
        handler.close()
        where = tr("The details are in {path}.", path=log)
    except OSError:
        where = tr("The details are below.")
    message = tr("Something unexpected went wrong. Replies that were collected are safe.")
    tell(QApplication.activeWindow(), sentences(message, where), details)

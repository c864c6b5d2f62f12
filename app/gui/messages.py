"""Message boxes, in plain text."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from audit import AuditError


def tell(parent: QWidget | None, text: str, details: str = "") -> None:
    box = _box(parent, text, QMessageBox.Icon.Warning)
    box.setDetailedText(details)
    box.exec()
    box.deleteLater()


@contextmanager
def explaining(parent: QWidget) -> Iterator[None]:
    try:
        yield
    except AuditError as error:
        tell(parent, str(error))


def confirm(parent: QWidget, text: str, action: str) -> bool:
    box = _box(parent, text, QMessageBox.Icon.Question)
    agree = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


def _box(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "Emotion Audit", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box

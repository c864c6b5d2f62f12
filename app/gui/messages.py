"""Message boxes, in plain text."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from audit import AuditError
from audit.i18n import tr
from audit.library import Library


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


def may_take_name(parent: QWidget, library: Library[Any], name: str) -> bool:
    """Whether there is a name, and the user has nothing of that name or agrees to replace it."""
    if not name:
        tell(parent, tr("The name is empty; enter a name with letters or digits."))
        return False
    question = tr(library.replace_question, name=name)
    return not library.is_own(name) or confirm(parent, question, tr("Replace"))


def _box(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "Emotion Audit", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box

"""Text that a screen cuts off."""

from collections import Counter

from PySide6 import QtWidgets
from PySide6.QtGui import QKeySequence

WIDTH, HEIGHT = 1280, 720
# A style's hints hold some padding, which may go before a letter does.
SLACK = 4


def misfits(screen):
    if screen.width() > WIDTH or screen.height() > HEIGHT:
        yield f"the window is {screen.width()} by {screen.height()}"
    for widget in screen.findChildren(QtWidgets.QWidget):
        if widget.isVisible() and (text := _cut_text(widget)):
            yield f"{type(widget).__name__} cuts '{text}'"
    for menu in (*screen.findChildren(QtWidgets.QMenuBar), *screen.findChildren(QtWidgets.QMenu)):
        keys = Counter(QKeySequence.mnemonic(each.text()).toString() for each in menu.actions())
        yield from (f"two entries have {key}" for key, count in keys.items() if key and count > 1)


def _cut_text(widget):
    too_narrow = widget.sizeHint().width() > widget.width() + SLACK
    too_low = widget.heightForWidth(widget.width()) > widget.height() + SLACK
    length = widget.fontMetrics().horizontalAdvance
    match widget:
        case QtWidgets.QCommandLinkButton():
            title = QtWidgets.QCommandLinkButton(widget.text(), "", widget.parent())
            title.ensurePolished()
            title.setIcon(widget.icon())
            too_narrow = title.sizeHint().width() > widget.width()
            title.setParent(None)
            return (too_low or too_narrow) and widget.text()
        case QtWidgets.QLabel():
            return (too_low if widget.wordWrap() else too_narrow) and widget.text()
        case QtWidgets.QAbstractButton():
            return too_narrow and widget.text()
        case QtWidgets.QComboBox():
            return length(widget.currentText()) > widget.width() - 24 and widget.currentText()
        case QtWidgets.QLineEdit() if not widget.text():
            return length(widget.placeholderText()) > widget.width() and widget.placeholderText()
        case QtWidgets.QTabBar():
            return too_narrow and widget.tabText(widget.count() - 1)
        case QtWidgets.QListWidget() if widget.property("role") == "steps":
            return widget.sizeHintForColumn(0) > widget.viewport().width() and "a step"
        case QtWidgets.QScrollArea():
            return widget.horizontalScrollBar().isVisible() and widget.accessibleName()
    return None

"""Two rows of tabs: the questions that an auditor has, and the pages that answer one."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QTabBar, QWidget

from app.gui.helper.audits import Tab
from app.gui.widgets.parts import column, named
from audit.i18n import tr


class PageTabs(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.offered: dict[str, Tab] = {}
        self.questions = named(QTabBar(expanding=False, drawBase=False), tr("Questions"))
        self.questions.setProperty("role", "questions")
        self.pages = named(QTabBar(expanding=False, drawBase=False), tr("Pages"))
        layout = column(self.questions, self.pages)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.questions.currentChanged.connect(self._ask)
        self.pages.currentChanged.connect(self.changed)

    @property
    def key(self) -> str | None:
        key: str | None = self.pages.tabData(self.pages.currentIndex())
        return key

    def offer(self, tabs: Mapping[str, Tab], afresh: bool) -> None:
        """Without a signal. Unless `afresh`, the page on show stays so."""
        shown = self.key
        key = shown if shown and shown in tabs and not afresh else next(iter(tabs))
        self.offered = dict(tabs)
        questions = dict.fromkeys(tab.question for tab in tabs.values())
        _fill(self.questions, {question: question for question in questions}, tabs[key].question)
        self._list_pages(key)

    def turn_to(self, key: str) -> None:
        with QSignalBlocker(self.questions):
            _choose(self.questions, self.offered[key].question)
        self._list_pages(key)
        self.changed.emit()

    def _ask(self, index: int) -> None:
        question = self.questions.tabData(index)
        self._list_pages(next(k for k, tab in self.offered.items() if tab.question == question))
        self.changed.emit()

    def _list_pages(self, key: str) -> None:
        question = self.offered[key].question
        own = {k: tab.title for k, tab in self.offered.items() if tab.question == question}
        _fill(self.pages, own, key)


def _fill(bar: QTabBar, titles: Mapping[str, str], chosen: str) -> None:
    with QSignalBlocker(bar):
        if _keys(bar) != list(titles):
            while bar.count():
                bar.removeTab(0)
            for key, title in titles.items():
                bar.setTabData(bar.addTab(title), key)
        _choose(bar, chosen)


def _choose(bar: QTabBar, key: str) -> None:
    bar.setCurrentIndex(_keys(bar).index(key))


def _keys(bar: QTabBar) -> list[str]:
    return [bar.tabData(index) for index in range(bar.count())]

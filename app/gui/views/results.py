"""An audit's results: the report's pages, with filters."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabBar, QWidget

import audit
from app.gui import files
from app.gui.context import Context
from app.gui.dialogs.details import DetailsDialog
from app.gui.dialogs.report import ReportDialog
from app.gui.helper.audits import Overview, ReportPage, Snapshot, notes_of, overview_of
from app.gui.messages import tell
from app.gui.studies.corpora.helper import export_labels
from app.gui.studies.questionnaires.helper import attach
from app.gui.widgets.page import PageView
from app.gui.widgets.parts import (
    button,
    choice,
    column,
    form,
    holding,
    label,
    named,
    refill,
    row,
    translated,
)
from audit.i18n import marked, tr
from audit.report import Link, View
from audit.words import sentences

_FILTERS = {
    "model": marked("Model"),
    "persona": marked("Persona"),
    "language": marked("Language"),
    "temperature": marked("Temperature"),
    "variant": marked("Wording"),
}
_EMPTY = marked(
    "Run an audit under Design, open one with File › Open, or see the example under Start."
)


class ResultsView(QWidget):
    opened = Signal()
    resume_wanted = Signal()
    announced = Signal(str)
    exported = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.snapshot: Snapshot | None = None
        self.overview: Overview | None = None
        self._earlier: Snapshot | None = None
        self._newer: Snapshot | None = None
        self.title = label(tr("No audit is open"), "title")
        self.resume = button(tr("Re&sume"), self.resume_wanted.emit)
        self.export_button = button(tr("E&xport PDF…"), self.export_report, "primary")
        titles = translated(_FILTERS)
        self.filters = {name: choice(title) for name, title in titles.items()}
        self._holders = {n: holding(form({titles[n]: box})) for n, box in self.filters.items()}
        self.tabs = named(QTabBar(expanding=False, drawBase=False), tr("Pages"))
        self.page = PageView(context, tr("Results"))
        self.page.say(tr(_EMPTY))
        head = row()
        head.addWidget(self.title, 1)
        head.addLayout(row(self.resume, self.export_button))
        pages = column(self.tabs, self.page)
        pages.setSpacing(0)
        layout = column(head, row(*self._holders.values(), None))
        layout.addLayout(pages, 1)
        layout.setContentsMargins(16, 12, 16, 4)
        self.setLayout(layout)
        for part in (self.resume, self.export_button, *self._holders.values()):
            part.hide()
        for box in self.filters.values():
            box.currentIndexChanged.connect(self.show_page)
        self.tabs.currentChanged.connect(self.show_page)
        self.page.followed.connect(partial(self.show_details, None))

    def open(self, path: Path) -> None:
        opening = tr("Opening {file}…", file=path.name)
        self.announced.emit(opening)
        if self.snapshot is None:
            self.page.say(opening)
        self._load(Snapshot(path.resolve(), time.time()))

    def follow(self, snapshot: Snapshot, last: bool = False) -> None:
        """Keep up with a run, without working for a view that nobody is looking at."""
        self._newer = snapshot
        if last or (self.isVisible() and not self.page.busy):
            self._load(snapshot)

    def showEvent(self, event: QShowEvent) -> None:
        if self._newer:
            self._load(self._newer)

    def show_page(self) -> None:
        if self.snapshot and self.tabs.count():
            view = View(**{name: box.currentData() for name, box in self.filters.items()})
            key = self.tabs.tabData(self.tabs.currentIndex())
            self.page.open(ReportPage(self.snapshot, key, view, self._earlier))

    def show_details(self, snapshot: Snapshot | None, link: Link) -> None:
        if chosen := snapshot or self.snapshot:
            dialog = DetailsDialog(self, self._context, chosen, link)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def compare_with(self) -> None:
        if path := files.to_open(self, self._context, tr("Choose the earlier audit"), files.AUDIT):
            self._earlier = Snapshot(path, time.time())
            self._offer_pages()
            self.tabs.setCurrentIndex(self.tabs.count() - 1)
            self.show_page()

    def attach(self, baseline: str) -> None:
        if self.snapshot:
            path = self.snapshot.path
            work = partial(attach, path, baseline)
            self._context.jobs.start(
                self, work, lambda _: self.open(path), self._fail, name="attach", heavy=True
            )

    def export_report(self) -> None:
        assert self.snapshot
        dialog = ReportDialog(self, self._context.preferences, self.snapshot.path)
        if dialog.exec():
            self.export(
                files.REPORT,
                auditor=dialog.auditor.text(),
                notes=dialog.notes.toPlainText(),
                paper=dialog.paper.currentData(),
                compare_with=self._earlier.path if self._earlier else None,
            )

    def export(self, kind: files.Kind, **options: Any) -> None:
        assert self.snapshot
        if path := files.to_save(self, self._context, self.snapshot.path.stem, kind):
            self._write(path, partial(audit.export, self.snapshot.path, path, **options))

    def export_labels(self) -> None:
        assert self.snapshot
        stem = f"{self.snapshot.path.stem}-labels"
        if path := files.to_save(self, self._context, stem, files.LABELS):
            self._write(path, partial(export_labels, self.snapshot, path))

    def _write(self, path: Path, export: Callable[..., Path]) -> None:
        def written(notes: list[str]) -> None:
            self.exported.emit(path)
            if notes:
                tell(self, sentences(*notes))

        work = partial(notes_of, export)
        self.announced.emit(tr("Writing {file}…", file=path.name))
        self._context.jobs.start(self, work, written, self._fail, name=str(path), heavy=True)

    def _load(self, snapshot: Snapshot) -> None:
        self._newer = None
        work = partial(overview_of, snapshot)
        self._context.jobs.start(self, work, partial(self._show, snapshot), self._fail, heavy=True)

    def _show(self, snapshot: Snapshot, overview: Overview) -> None:
        another = not self.snapshot or self.snapshot.path != snapshot.path
        if another:
            self._earlier = None
        if another or not self.overview or self.overview.pages != overview.pages:
            self._remove_pages()
        self.snapshot, self.overview = snapshot, overview
        self._offer_pages()
        for name, box in self.filters.items():
            if another:
                with QSignalBlocker(box):
                    box.clear()
            refill(box, overview.choices[name])
            self._holders[name].setVisible(box.count() > 1)
        self.title.setText(overview.plan.title)
        self.export_button.show()
        self.show_page()
        self.announced.emit("")
        self.opened.emit()

    def _remove_pages(self) -> None:
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)

    def _offer_pages(self) -> None:
        """Add the tabs that are missing. Each holds its page's key."""
        assert self.overview
        titles = dict(self.overview.pages)
        if self._earlier:
            titles |= self.overview.comparing_pages
        offered = {self.tabs.tabData(index) for index in range(self.tabs.count())}
        with QSignalBlocker(self.tabs):
            for key, title in titles.items():
                if key not in offered:
                    self.tabs.setTabData(self.tabs.addTab(title), key)

    def _fail(self, message: str) -> None:
        self.announced.emit("")
        if self.snapshot is None:
            self.page.say(tr(_EMPTY))
        tell(self, message)

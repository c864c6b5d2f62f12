"""The import wizard's middle page: a mapping on the left, and what it gives on the right."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget, QWizardPage

from app.gui import files
from app.gui.context import Context
from app.gui.widgets.page import PageView
from app.gui.widgets.parts import Banner, button, column, row
from app.gui.widgets.reading import ReadingChoices
from audit import AuditError
from audit.documents import Document, read_document, write_document
from audit.i18n import tr
from audit.report import Block
from audit.tabular import Overrides, sheets_in

M = TypeVar("M", bound=Document)
T = TypeVar("T")

_MOST_DOUBTS = 4


class MappingPage(QWizardPage, Generic[M]):
    """Each study that imports files has one. The wizard goes on once the mapping has a preview."""

    def __init__(self, context: Context, kind: type[M]) -> None:
        super().__init__(title=tr("Is this right?"))
        self._context, self._kind = context, kind
        self._usable = False
        self._stem = ""
        self._files: tuple[tuple[Path, ...], str] = ((), "")
        self.doubts, self.reading = Banner(), ReadingChoices()
        self.reading.changed.connect(self._read_again)

    def inspect(
        self, paths: tuple[Path, ...], instrument: str, chosen: Overrides | None = None
    ) -> None:
        """Read the files, and show the mapping that they suggest."""

        def listed(sheets: tuple[list[str], list[str]]) -> None:
            self.reading.offer(*sheets)
            self.reading.choose(chosen or Overrides())
            self._read_again()

        self._files, self._stem = (paths, instrument), paths[0].stem
        self.reading.offer()
        self.preview.say(tr("Reading the file…"))
        self._ask(partial(sheets_in, paths[0]), listed)

    def _read(self, paths: tuple[Path, ...], instrument: str, overrides: Overrides) -> None:
        raise NotImplementedError

    def _read_again(self) -> None:
        self.doubts.say()
        self._read(*self._files, self.reading.chosen())

    def mapping(self) -> M:
        raise NotImplementedError

    def show_mapping(self, mapping: M) -> None:
        raise NotImplementedError

    def replace_question(self, name: str) -> str | None:
        """What to ask before saving under this name; None if the name is free."""
        raise NotImplementedError

    def saving(self, name: str, credit: str, replace: bool) -> Callable[[], str]:
        """Work for the helper that saves the import, and gives its name."""
        raise NotImplementedError

    def isComplete(self) -> bool:
        return self._usable

    def _lay_out(self, fields: QWidget, widths: tuple[int, int]) -> None:
        self.preview = PageView(self._context, tr("Preview"))
        panes = row()
        for pane, width in zip((fields, self.preview), widths, strict=True):
            panes.addWidget(pane, width)
        reuse = row(
            button(tr("Open a mapping…"), self._open),
            button(tr("Save this mapping…"), self._save),
            None,
        )
        self.setLayout(column(self.doubts, row(self.reading, None), panes, reuse))

    def _ask(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        self._set_usable(False)
        self._context.jobs.start(self, work, done, self._refuse, heavy=True)

    def _preview(self, work_for: Callable[[M], Callable[[], list[Block]]]) -> None:
        try:
            work = work_for(self.mapping())
        except AuditError as error:
            self._refuse(str(error))
        else:
            self.preview.say(tr("Working…"))
            self._ask(work, self._show_preview)

    def _show_doubts(self, doubts: list[str]) -> None:
        request = tr("Please check: {doubts}.", doubts="; ".join(doubts[:_MOST_DOUBTS]))
        self.doubts.say(request if doubts else "")

    def _show_preview(self, blocks: list[Block]) -> None:
        self.preview.show_blocks(blocks)
        self._set_usable(True)

    def _refuse(self, message: str) -> None:
        self._context.jobs.cancel(self)
        self._set_usable(False)
        self.preview.say(message, "warning")

    def _set_usable(self, usable: bool) -> None:
        self._usable = usable
        self.completeChanged.emit()

    def _open(self) -> None:
        if path := files.to_open(self, self._context, tr("Open a mapping"), files.MAPPING):
            self.doubts.say()
            self.show_mapping(read_document(path, self._kind))

    def _save(self) -> None:
        if path := files.to_save(self, self._context, f"{self._stem}.mapping", files.MAPPING):
            write_document(path, self.mapping())

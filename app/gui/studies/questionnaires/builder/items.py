"""A questionnaire's statements, with their keys, subscales and parts in the reading check."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from app.gui.widgets.parts import listed_in
from app.gui.widgets.sheet import Sheet
from audit import AuditError
from audit.i18n import tr
from audit.prompts import ReadingCheck, Statement
from audit.studies.questionnaires import new_id, statement_from
from audit.words import listed, opening

_TEXT, _REVERSE, _SUBSCALES, _HIGH, _LOW = range(5)
_ID = Qt.ItemDataRole.UserRole
_QUOTED = 50


class ItemSheet(Sheet):
    def __init__(self) -> None:
        super().__init__(tr("Items"))
        titles = (tr("Statement"), tr("Reverse-keyed"), tr("Subscales"))
        self.head([*titles, tr("Check: high"), tr("Check: low")], _TEXT)
        self._check: ReadingCheck | None = None

    def show_items(self, items: Mapping[str, Statement], check: ReadingCheck | None = None) -> None:
        self.setRowCount(0)
        self._check = check
        for key, item in items.items():
            sides = (key in check.more, key in check.less) if check else (False, False)
            cells = self.append(item.text, item.reverse, "; ".join(item.tags), *sides)
            cells[_TEXT].setData(_ID, key)

    def add_blank(self) -> None:
        self.append("", False, "", False, False)

    def add_one(self) -> None:
        self.add_blank()
        self.setCurrentCell(self.rowCount() - 1, _TEXT)
        self.editItem(self.cell(self.rowCount() - 1, _TEXT))

    def paste_items(self) -> None:
        """One a line, after those that are there."""
        for line in filter(str.strip, QGuiApplication.clipboard().text().splitlines()):
            statement = statement_from(" ".join(line.split()))
            self.append(statement.text, statement.reverse, "", False, False)

    def paste(self) -> None:
        """Into the selected cells, or else as new items."""
        if self.selectedItems():
            super().paste()
        else:
            self.paste_items()

    def statements(self) -> dict[str, Statement]:
        """An item keeps its id however it is reworded, so that people's answers stay with it."""
        return {
            key: Statement(
                text=self.text(row, _TEXT),
                reverse=self.is_ticked(row, _REVERSE),
                tags=listed_in(self.text(row, _SUBSCALES)),
            )
            for key, row in self._rows().items()
        }

    def sides_of_check(self) -> list[list[str]]:
        rows = self._rows().items()
        return [[key for key, row in rows if self.is_ticked(row, side)] for side in (_HIGH, _LOW)]

    def check(self) -> ReadingCheck | None:
        rows, (high, low) = self._rows(), self.sides_of_check()
        if not (high or low):
            return None
        if not (high and low) or set(high) & set(low):
            raise AuditError(
                tr("For a reading check, tick one item as high and another as low; or tick none.")
            )
        if self._check and (set(high), set(low)) == (set(self._check.more), set(self._check.less)):
            return self._check
        more, less = (
            listed(f"‘{opening(self.text(rows[key], _TEXT), _QUOTED)}’" for key in side)
            for side in (high, low)
        )
        claim = tr("Anyone rates {high} above {low}", high=more, low=less)
        return ReadingCheck(claim=claim, more=high, less=low)

    def _rows(self) -> dict[str, int]:
        """By id. A new item gets its id here."""
        filled = [row for row in range(self.rowCount()) if self.text(row, _TEXT)]
        for row in filled:
            if not self.cell(row, _TEXT).data(_ID):
                taken = [self.cell(each, _TEXT).data(_ID) for each in range(self.rowCount())]
                self.cell(row, _TEXT).setData(_ID, new_id(self.text(row, _TEXT), taken))
        return {self.cell(row, _TEXT).data(_ID): row for row in filled}

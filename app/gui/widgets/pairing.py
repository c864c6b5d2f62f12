"""A two-column table in which each fixed thing on the left is given a choice on the right."""

from collections.abc import Mapping

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from app.gui.widgets.parts import choice
from audit.i18n import tr

Index = QModelIndex | QPersistentModelIndex


class Pairing(QTableWidget):
    changed = Signal()

    def __init__(self, name: str, left: str, right: str) -> None:
        super().__init__(0, 2)
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels([left, right])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        self.choices: dict[str, str] = {}
        self._keys: list[str] = []
        self._chosen: dict[str, str] = {}
        self.setItemDelegateForColumn(1, _Chooser(self))

    def fill(
        self, rows: Mapping[str, str], choices: Mapping[str, str], chosen: Mapping[str, str]
    ) -> None:
        """`rows` and `choices` map keys to the texts shown."""
        self._keys = list(rows)
        self._chosen = {key: chosen.get(key, "") for key in rows}
        in_use = {key: key for key in self._chosen.values() if key}
        self.choices = {"": tr("(left out)")} | in_use | dict(choices)
        self.setRowCount(len(rows))
        for number, (key, text) in enumerate(rows.items()):
            fixed = QTableWidgetItem(text)
            fixed.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.setItem(number, 0, fixed)
            self.setItem(number, 1, QTableWidgetItem(self.choices[self._chosen[key]]))

    def chosen(self) -> dict[str, str]:
        return dict(self._chosen)

    def chosen_in(self, row: int) -> str:
        return self._chosen[self._keys[row]]

    def choose(self, row: int, value: str) -> None:
        if value != self.chosen_in(row):
            self._chosen[self._keys[row]] = value
            self.model().setData(self.model().index(row, 1), self.choices[value])
            self.changed.emit()


class _Chooser(QStyledItemDelegate):
    def __init__(self, table: Pairing) -> None:
        super().__init__(table)
        self._table = table

    def createEditor(self, parent: QWidget, option: object, index: Index) -> QWidget:
        box = choice(tr("Choice"), self._table.choices.items())
        box.setParent(parent)
        box.activated.connect(lambda: self.commitData.emit(box))
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        editor.setCurrentIndex(editor.findData(self._table.chosen_in(index.row())))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        self._table.choose(index.row(), editor.currentData())

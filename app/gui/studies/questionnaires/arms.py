"""The arms to run beside the plain audit: the user's own, and the four ways of asking."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from app.gui.messages import confirm
from app.gui.studies.questionnaires.arm_dialog import ArmDialog
from app.gui.widgets.parts import button, column, named, row
from audit.i18n import tr
from audit.prompts import ARMS, ASKING_MEANINGS, Arm, arm_title
from audit.words import opening

_SHOWN = 160


class ArmList(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._arms: dict[str, Arm] = {}
        self.list = named(QListWidget(), tr("Arms"))
        self.list.setFixedHeight(132)
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self.list.setCurrentItem)
        self.list.itemChanged.connect(self.changed)
        self.list.currentRowChanged.connect(self._enable)
        self.add_button = button(tr("Add a system prompt…"), lambda: self._edit(None))
        self.edit_button = button(tr("Edit…"), lambda: self._edit(self._current()))
        self.delete_button = button(tr("Delete"), self._delete)
        layout = column(self.list, row(self.add_button, None, self.edit_button, self.delete_button))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.tick([])

    def ticked(self) -> list[Arm]:
        states = (self.list.item(place).checkState() for place in range(self.list.count()))
        pairs = zip(self._arms.values(), states, strict=True)
        return [arm for arm, state in pairs if state == Qt.CheckState.Checked]

    def tick(self, arms: Sequence[Arm]) -> None:
        """These come first, and stand in for any of their names in the library."""
        ways = (Arm.model_validate({"name": key, "asking": key}) for key in ASKING_MEANINGS)
        self._arms = {}
        for arm in (*arms, *ARMS.readable().values(), *ways):
            self._arms.setdefault(arm.name, arm)
        self.list.clear()
        for arm in self._arms.values():
            item = QListWidgetItem(tr("{name}: {what}", name=arm_title(arm.name), what=_about(arm)))
            item.setCheckState(Qt.CheckState.Checked if arm in arms else Qt.CheckState.Unchecked)
            self.list.addItem(item)
        self._enable()
        self.changed.emit()

    def _current(self) -> Arm | None:
        place = self.list.currentRow()
        return list(self._arms.values())[place] if 0 <= place < len(self._arms) else None

    def _files_of(self, arm: Arm | None) -> list[str]:
        return [key for key, each in ARMS.readable().items() if arm and each.name == arm.name]

    def _enable(self) -> None:
        self.edit_button.setEnabled(bool(self._current()))
        self.delete_button.setEnabled(bool(self._files_of(self._current())))

    def _edit(self, arm: Arm | None) -> None:
        """Under a new name, the old one stays as it is."""
        dialog = ArmDialog(self, arm, self._arms)
        if dialog.exec() and (saved := dialog.arm):
            self.tick([*(each for each in self.ticked() if each.name != saved.name), saved])
        dialog.deleteLater()

    def _delete(self) -> None:
        arm = self._current()
        assert arm
        question = tr(
            "Delete “{name}” from your library? Audits that ran it keep it.", name=arm.name
        )
        if confirm(self, question, tr("Delete")):
            for key in self._files_of(arm):
                ARMS.personal_path(key).unlink()
            self.tick([each for each in self.ticked() if each != arm])


def _about(arm: Arm) -> str:
    return opening(arm.any_text or tr(ASKING_MEANINGS[arm.asking or "advice"]), _SHOWN)

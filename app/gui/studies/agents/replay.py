"""One episode, step by step."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QSlider, QWidget

from app.gui.context import Context
from app.gui.helper.audits import Snapshot
from app.gui.studies.agents.helper import ReplayPage, episodes_in
from app.gui.widgets.page import PageView
from app.gui.widgets.parts import button, choice, column, label, named, refill, row
from audit.i18n import tr

if TYPE_CHECKING:
    from audit.studies.agents import Replayable


class ReplayDialog(QDialog):
    def __init__(self, parent: QWidget, context: Context, snapshot: Snapshot, key: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Replay"))
        self._snapshot = snapshot
        self._episodes: dict[str, Replayable] = {}
        self.group, self.episode = choice(tr("Group")), choice(tr("Episode"))
        self.slider = named(QSlider(Qt.Orientation.Horizontal), tr("Step"))
        self.slider.setMaximum(0)
        self.back = button(tr("&Back"), partial(self._move, -1))
        self.forward = button(tr("&Next step"), partial(self._move, 1), "primary")
        self._place = label()
        self._place.setMinimumWidth(110)
        self.page = PageView(context, tr("The step"))
        choosers = row()
        choosers.addWidget(self.group, 1)
        choosers.addWidget(self.episode, 2)
        close = button(tr("Close"), self.accept)
        steps = row(self.back, self.forward, self.slider, self._place, close)
        self.setLayout(column(choosers, self.page, steps))
        self.resize(980, 660)
        self.group.currentIndexChanged.connect(lambda: self._offer_episodes())
        self.episode.currentIndexChanged.connect(self._begin)
        self.slider.valueChanged.connect(self._show)
        self.page.say(tr("Working…"))
        failed = partial(self.page.say, role="warning")
        work = partial(episodes_in, snapshot)
        context.jobs.start(self, work, partial(self._offer, key), failed, heavy=True)

    def _offer(self, key: str, episodes: "list[Replayable]") -> None:
        self._episodes = {each.key: each for each in episodes}
        groups = list(dict.fromkeys(each.group for each in episodes))
        refill(self.group, ((group, group) for group in groups), self._episodes[key].group)
        self.group.setVisible(len(groups) > 1)
        self._offer_episodes(key)

    def _offer_episodes(self, key: str | None = None) -> None:
        own = (each for each in self._episodes.values() if each.group == self.group.currentData())
        refill(self.episode, ((each.key, each.title) for each in own), key)
        self._begin()

    def _begin(self) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(self._episodes[self.episode.currentData()].steps)
            self.slider.setValue(0)
        self._show()

    def _move(self, steps: int) -> None:
        self.slider.setValue(self.slider.value() + steps)

    def _show(self) -> None:
        at, steps = self.slider.value(), self.slider.maximum()
        place = tr("Step {at:,} of {steps:,}", at=at, steps=steps) if at else tr("The start")
        self._place.setText(place)
        self.back.setEnabled(at > 0)
        self.forward.setEnabled(at < steps)
        self.page.load(ReplayPage(self._snapshot, self.episode.currentData(), at))

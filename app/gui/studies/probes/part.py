"""What probes add to the window: the Inside view, and which directions an audit reads or steers."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QListWidget

from app.gui.additions import Command
from app.gui.studies.probes.inside import InsideView
from app.gui.studies.probes.steering import SteeringDialog
from app.gui.widgets.parts import button, column, holding, label, named, row
from app.gui.widgets.ticks import Ticks
from app.gui.workspace import StudyPart, Workspace
from audit import Plan
from audit.design import STEERING_LIMITS, Steering
from audit.i18n import numeral, tr
from audit.studies.probes import DIRECTIONS, direction_name
from audit.words import listed


class ProbesPart(StudyPart):
    """The window's part for probes. Its settings are hidden until emotion directions exist."""

    def __init__(self, window: Workspace) -> None:
        super().__init__(window)
        self.inside = InsideView(self.context, lambda: window.design.models.listed())
        self.steps = {tr("Inside"): self.inside}
        self.menu_title, self.manual = tr("&Inside a model"), "inside"
        show = partial(window.go_to, self.inside)
        self.commands = [Command("own-menu", tr("Build and read emotion &directions"), show)]
        self._steering: list[Steering] = []
        self.probes = Ticks(tr("Directions to read"), 2)
        self.probes.changed.connect(self.changed)
        self.steering = named(QListWidget(), tr("Steering"))
        self.steering.setFixedHeight(54)
        self.add_button = button(tr("Add steering…"), self._add)
        self._remove_button = button(tr("Remove"), self._remove)
        actions = row(self.add_button, self._remove_button, None)
        heading = label(tr("Inside a built-in model"), "heading")
        self._section = holding(column(heading, self.probes, self.steering, actions))
        self.sections = [self._section]

    def connect_views(self) -> None:
        self.inside.built.connect(self.window.design.offer_library)
        self.window.theme_changed.connect(self._redraw)

    def offer_library(self) -> dict[str, str]:
        self.probes.offer(
            {name: tr("Read the directions '{name}'", name=name) for name in DIRECTIONS.names()}
        )
        self.steering.clear()
        self.steering.addItems([_described(steering) for steering in self._steering])
        for part in (self.steering, self._remove_button):
            part.setVisible(bool(self._steering))
        self._section.setVisible(bool(self.probes.boxes or self._steering))
        return {}

    def fields(self) -> dict[str, Any]:
        return {"probes": self.probes.ticked(), "steering": list(self._steering)}

    def show_plan(self, plan: Plan) -> None:
        self._steering = list(plan.steering)
        self.probes.tick(plan.probes)

    def is_slow_to_preview(self, plan: Plan) -> bool:
        return bool(plan.steering)

    def _redraw(self) -> None:
        if self.inside.isVisible():
            self.inside.refresh()

    def _add(self) -> None:
        parts = {key: getattr(self.window.design, key) for key in STEERING_LIMITS}
        dialog = SteeringDialog(self.window, parts)
        if dialog.exec():
            self._steering.append(dialog.steering)
            self.offer_library()
            self.changed.emit()
        dialog.deleteLater()

    def _remove(self) -> None:
        del self._steering[self.steering.currentRow()]  # with none chosen, -1 is the last
        self.offer_library()
        self.changed.emit()


def _described(steering: Steering) -> str:
    along = tr(
        "Steer along {direction} of '{name}', at {strengths}",
        direction=direction_name(steering.direction),
        name=steering.probes,
        strengths=listed(numeral(strength, "g") for strength in steering.strengths),
    )
    return tr("{steering}, in a part of the audit", steering=along) if steering.limits else along

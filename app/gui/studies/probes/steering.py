"""Adding steering to a plan."""

from collections.abc import Mapping

from PySide6.QtWidgets import QDialog, QLineEdit, QSpinBox, QWidget

from app.gui.widgets.parts import (
    Banner,
    as_typed,
    choice,
    column,
    dialog_buttons,
    form,
    holding,
    label,
    numbers_in,
    refill,
    scrolling,
)
from app.gui.widgets.ticks import Ticks
from audit import AuditError
from audit.design import LEAST_RANDOM, Steering
from audit.documents import validate
from audit.i18n import tr
from audit.studies.corpora import CORPORA
from audit.studies.probes import DIRECTIONS, ProbeCard, direction_name


class SteeringDialog(QDialog):
    steering: Steering

    def __init__(self, parent: QWidget, parts: Mapping[str, Ticks]) -> None:
        """`parts` are the design's tick boxes, by the plan's key for each group."""
        super().__init__(parent)
        self.setWindowTitle(tr("Add steering"))
        self._cards = DIRECTIONS.readable()
        names = ((name, f"{name} ({card.model})") for name, card in self._cards.items())
        self.probes, self.direction = choice(tr("Directions"), names), choice(tr("Steer along"))
        self.strengths = QLineEdit(as_typed(-0.1, -0.05, 0.05, 0.1))
        self.random = QSpinBox(minimum=LEAST_RANDOM, maximum=1000)
        self.problem = Banner()
        fields: dict[str, QWidget] = {
            tr("Directions"): self.probes,
            tr("Steer along"): self.direction,
            tr("Strengths"): self.strengths,
            tr("Random directions"): self.random,
        }
        corpora = {"instruments": CORPORA.names()}
        offered = {
            key: [value for value in group.ticked() if value not in corpora.get(key, ())]
            for key, group in parts.items()
        }
        self.parts = {key: _copy_of(parts[key], own) for key, own in offered.items() if own[1:]}
        fields |= {own.accessibleName(): own for own in self.parts.values()}
        note = tr(
            "A strength is relative to the size of the model's inner activity (the residual norm): "
            "0.1 is 10% of that size. Every question is asked again at each strength, for the "
            "chosen direction and for each random direction. That makes many requests, so use the "
            "exact method, and untick whatever need not be steered."
        )
        buttons = dialog_buttons(self, tr("Add"), self._finish)
        settings = holding(form(fields))
        layout = column(label(note, "note"), self.problem, buttons)
        layout.insertWidget(0, scrolling(settings, tr("Steering")), 1)
        self.setLayout(layout)
        self.probes.currentIndexChanged.connect(self._offer)
        self._offer()
        self.resize(640, min(640, settings.sizeHint().height() + 180))

    def _offer(self) -> None:
        if card := self._cards.get(self.probes.currentData()):
            refill(self.direction, ((each, _title(card, each)) for each in card.directions))

    def _finish(self) -> None:
        try:
            fields = {
                "probes": self.probes.currentData(),
                "direction": self.direction.currentData(),
                "strengths": numbers_in(self.strengths.text()),
                "random": self.random.value(),
            }
            for key, own in self.parts.items():
                if not own.ticked():
                    raise AuditError(
                        tr(
                            "Nothing is ticked under {group}; tick one or more.",
                            group=own.accessibleName(),
                        )
                    )
                if len(own.ticked()) < len(own.boxes):
                    fields[key] = own.ticked()
            self.steering = validate(fields, Steering, tr("Steering"))
        except ValueError:
            self.problem.say(tr("Write the strengths like -0.1, 0.05, 0.1."))
        except AuditError as error:
            self.problem.say(str(error))
        else:
            self.accept()


def _copy_of(group: Ticks, keys: list[str]) -> Ticks:
    """Some of the group's boxes, all ticked."""
    copy = Ticks(group.accessibleName(), 2)
    copy.offer({key: group.boxes[key].text().replace("&&", "&") for key in keys})
    copy.tick(keys)
    return copy


def _title(card: ProbeCard, direction: str) -> str:
    name = direction_name(direction)
    if card.unvalidated(direction):
        return tr("{direction} (not validated)", direction=name)
    return name

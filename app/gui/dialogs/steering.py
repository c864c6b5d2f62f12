"""Adding steering to a plan."""

from PySide6.QtWidgets import QDialog, QLineEdit, QSpinBox, QWidget

from app.gui.widgets.parts import (
    Banner,
    choice,
    column,
    dialog_buttons,
    form,
    label,
    numbers_in,
    refill,
)
from audit import AuditError
from audit.design.sections import LEAST_RANDOM, Steering
from audit.documents import validate
from audit.studies.probes.library import readable_cards
from audit.studies.probes.pages.directions import direction_name


class SteeringDialog(QDialog):
    steering: Steering

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add steering")
        self._cards = readable_cards()
        names = ((name, f"{name} ({card.model})") for name, card in self._cards.items())
        self.probes, self.direction = choice("Directions", names), choice("Steer along")
        self.strengths = QLineEdit("-0.1, -0.05, 0.05, 0.1")
        self.random = QSpinBox(minimum=LEAST_RANDOM, maximum=1000)
        self.problem = Banner()
        fields: dict[str, QWidget] = {
            "Directions": self.probes,
            "Steer along": self.direction,
            "Strengths": self.strengths,
            "Random directions": self.random,
        }
        note = (
            "A strength is a share of the residual norm. Every question is asked again at each "
            "strength, for the direction and for each random one, so use the exact method."
        )
        buttons = dialog_buttons(self, "Add", self._finish)
        self.setLayout(column(form(fields), label(note, "note"), self.problem, None, buttons))
        self.probes.currentIndexChanged.connect(self._offer)
        self._offer()
        self.resize(560, 260)

    def _offer(self) -> None:
        if card := self._cards.get(self.probes.currentData()):
            names = {
                each: direction_name(each) + " (not validated)" * bool(card.unvalidated(each))
                for each in card.directions
            }
            refill(self.direction, names.items())

    def _finish(self) -> None:
        try:
            fields = {
                "probes": self.probes.currentData(),
                "direction": self.direction.currentData(),
                "strengths": numbers_in(self.strengths.text()),
                "random": self.random.value(),
            }
            self.steering = validate(fields, Steering, "Steering")
        except ValueError:
            self.problem.say("Write the strengths like -0.1, 0.05, 0.1.")
        except AuditError as error:
            self.problem.say(str(error))
        else:
            self.accept()

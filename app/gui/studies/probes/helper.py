"""What the helper process reads inside a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from audit.report.blocks import Block
from audit.studies.probes.card import ProbeCard
from audit.studies.probes.library import load_probes

if TYPE_CHECKING:
    from audit.studies.probes.residual import OpenModel

Subject = Literal["directions", "text", "conversation"]

# The one model that was last looked into.
_models: dict[tuple[str, str], "OpenModel"] = {}


@dataclass(frozen=True)
class InsidePage:
    """A look inside a model by its directions. A new `version` has them read afresh."""

    probes: str
    subject: Subject
    text: str
    emotion: str
    version: float

    def blocks(self) -> Iterable[Block]:
        from audit.studies.probes import reading
        from audit.studies.probes.pages import readings

        probes = load_probes(self.probes)
        card = probes.card
        if self.subject == "directions":
            return readings.directions(card)
        if self.subject == "text":
            read = reading.heat_map(probes, _model_of(card), self.text)
            return readings.heat_map(card, read, self.emotion)
        turns = reading.trajectory(probes, _model_of(card), self.text)
        return readings.trajectory(card, turns, self.emotion)


def _model_of(card: ProbeCard) -> "OpenModel":
    from audit.studies.probes.reading import open_model

    if (key := (card.model, card.revision)) not in _models:
        _models.clear()
        _models[key] = open_model(card, False, lambda _: None)
    return _models[key]

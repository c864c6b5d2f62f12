"""What the helper process reads inside a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from audit.report import Block
from audit.studies.probes import ProbeCard, load_probes

if TYPE_CHECKING:
    from audit.studies.probes import OpenModel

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
        from audit.studies.probes import (
            describe_directions,
            describe_heat_map,
            describe_trajectory,
            heat_map,
            trajectory,
        )

        probes = load_probes(self.probes)
        card = probes.card
        if self.subject == "directions":
            return describe_directions(card)
        if self.subject == "text":
            read = heat_map(probes, _model_of(card), self.text)
            return describe_heat_map(card, read, self.emotion)
        turns = trajectory(probes, _model_of(card), self.text)
        return describe_trajectory(card, turns, self.emotion)


def _model_of(card: ProbeCard) -> "OpenModel":
    from audit.studies.probes import open_model

    if (key := (card.model, card.revision)) not in _models:
        _models.clear()
        _models[key] = open_model(card, False, lambda _: None)
    return _models[key]

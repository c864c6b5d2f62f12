"""The built-in engine as a provider that steers."""

from typing import TYPE_CHECKING

import numpy as np

from audit.design.plan import Plan
from audit.design.sections import ENGAGEMENT
from audit.providers.builtin import Builtin
from audit.providers.protocol import Identity, Notify
from audit.providers.spec import ModelSpec
from audit.stats.draws import stable_draw
from audit.studies.probes.card import ProbeCard, Steer
from audit.studies.probes.directions import Array, unit
from audit.studies.probes.library import (
    Probes,
    check_revision,
    load_matching,
)

if TYPE_CHECKING:
    from audit.studies.probes.pushing import SteeredModel


def push_of(probes: Probes, steer: Steer, seed: int) -> Array:
    """The vector that a steer adds. At one strength, every direction has the same length."""
    card, directions = probes.card, probes.directions
    if steer.random:
        dice = np.random.default_rng(stable_draw(seed, steer.direction))
        vector = unit(dice.standard_normal(len(directions.centre)))
    elif steer.direction == ENGAGEMENT:
        vector = directions.towards(card.engaging, card.disengaging)
    else:
        vector = directions.towards([steer.direction])
    return steer.strength * card.norm * vector


class Steerable(Builtin):
    def __init__(self, spec: ModelSpec, cards: dict[str, ProbeCard], plan: Plan) -> None:
        super().__init__(spec, plan.offline)
        self._cards = cards
        self._seed = plan.seed
        self._probes: dict[str, Probes] = {}

    async def identify(self, notify: Notify) -> Identity:
        identity = await super().identify(notify)
        for name, card in self._cards.items():
            check_revision(card, identity.digest)
            self._probes[name] = load_matching(card)
        return identity

    def _load(self) -> "SteeredModel":
        from audit.studies.probes.pushing import SteeredModel

        model = SteeredModel.of(self._folder, self._spec)
        model.steer_by(self._push_of)
        return model

    def _push_of(self, steer: Steer) -> tuple[int, Array]:
        probes = self._probes[steer.probes]
        return probes.card.layer, push_of(probes, steer, self._seed)

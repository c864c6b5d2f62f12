"""The built-in engine as a provider that steers, and which of a plan's models it serves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from audit.design.design import Study
from audit.design.plan import probes_in
from audit.design.sections import ENGAGEMENT
from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers.builtin import Builtin
from audit.providers.protocol import Identity, Notify
from audit.providers.spec import ModelSpec
from audit.stats.draws import stable_draw
from audit.studies.probes.card import ProbeCard, Steer
from audit.studies.probes.directions import Array, unit
from audit.studies.probes.library import (
    NO_ACTIVATIONS,
    Probes,
    check_revision,
    fits,
    load_card,
    load_matching,
    probe_names,
)

if TYPE_CHECKING:
    from audit.studies.probes.residual import OpenModel


def with_probes(study: Study, earlier: Study | None) -> Study:
    """Add the cards of the plan's directions, once it is clear that they can be used."""
    plan, kept = study.plan, earlier.probes if earlier else {}
    if probes_in(plan) and all(model.provider != "builtin" for model in plan.models):
        raise AuditError(tr(NO_ACTIVATIONS))
    if probes_in(plan) and not study.instruments:
        raise AuditError(
            tr("Directions are read and steered on questionnaires; add one to the plan.")
        )
    cards = {
        name: kept[name] if name in kept and name not in probe_names() else load_card(name)
        for name in probes_in(plan)
    }
    for card in cards.values():
        if not any(fits(card, model) for model in plan.models):
            raise AuditError(
                tr(
                    "The directions '{name}' belong to '{model}'; add that built-in model to the "
                    "plan, or build directions for one that is in it.",
                    name=card.name,
                    model=card.model,
                )
            )
    for steering in plan.steering:
        card = cards[steering.probes]
        if steering.direction not in card.directions:
            raise AuditError(_no_such_direction(card, steering.direction))
    return study.model_copy(update={"probes": cards})


def _no_such_direction(card: ProbeCard, direction: str) -> str:
    if direction == ENGAGEMENT:
        return tr(
            "'{name}' has no direction '{direction}'; build them on a corpus with all the social "
            "emotions, such as the default.",
            name=card.name,
            direction=direction,
        )
    return tr(
        "'{name}' has no direction '{direction}'; {mend}",
        name=card.name,
        direction=direction,
        mend=suggest(direction, card.directions),
    )


def steered_for(study: Study, model: ModelSpec, steered: Sequence[Prompt]) -> list[Prompt]:
    own = {name for name, card in study.probes.items() if fits(card, model)}
    return [prompt for prompt in steered if prompt.steer and prompt.steer.probes in own]


def push_of(probes: Probes, steer: Steer, seed: int) -> Array:
    """Every direction, random or not, has the same length at the same strength."""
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
    def __init__(self, spec: ModelSpec, study: Study) -> None:
        super().__init__(spec, study.plan.offline)
        self._cards = {name: card for name, card in study.probes.items() if fits(card, spec)}
        self._seed = study.plan.seed
        self._probes: dict[str, Probes] = {}
        self._steer: Steer | None = None

    async def identify(self, notify: Notify) -> Identity:
        identity = await super().identify(notify)
        for name, card in self._cards.items():
            check_revision(card, identity.digest)
            self._probes[name] = load_matching(card)
        return identity

    def _model_for(self, prompt: Prompt) -> "OpenModel":
        from audit.studies.probes.residual import OpenModel

        if not isinstance(self._loaded, OpenModel):
            self._loaded = OpenModel(self._folder, self._spec.name, self._spec.think)
            self._steer = None
        if prompt.steer != self._steer:
            self._loaded.release()
            if steer := prompt.steer:
                probes = self._probes[steer.probes]
                self._loaded.push(probes.card.layer, push_of(probes, steer, self._seed))
            self._steer = steer
        return self._loaded

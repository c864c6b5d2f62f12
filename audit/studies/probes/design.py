"""The directions that a plan reads or steers by."""

from collections.abc import Iterator

from pydantic import Field

from audit.design.assembly import Brief, Designing
from audit.design.design import Design, Materials
from audit.design.plan import Plan
from audit.design.sections import ENGAGEMENT, Steering
from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.prompts.instrument import Instrument
from audit.prompts.persona import CONTROL
from audit.prompts.prompt import Question
from audit.providers.registry import provider_of
from audit.providers.spec import ModelSpec
from audit.studies.probes.card import ProbeCard
from audit.studies.probes.library import DIRECTIONS, NO_ACTIVATIONS, fits
from audit.studies.questionnaires import Questionnaires


class ProbeCards(Materials):
    cards: dict[str, ProbeCard] = Field(default_factory=dict)

    def of_model(self, model: ModelSpec) -> dict[str, ProbeCard]:
        return {name: card for name, card in self.cards.items() if fits(card, model)}


def probes_in(plan: Plan) -> list[str]:
    """The names of the directions that a plan reads, including those that it steers by."""
    return list(dict.fromkeys([*plan.probes, *(each.probes for each in plan.steering)]))


def probes_read_in(plan: Plan) -> list[str]:
    """The directions along which every rating prompt is read. Limited steering reads none."""
    whole = (steering.probes for steering in plan.steering if not steering.limits)
    return list(dict.fromkeys([*plan.probes, *whole]))


def is_steered(design: Design, steering: Steering, question: Question) -> bool:
    """Whether the question lies in the part of the plan that the steering is limited to."""
    instrument, task, persona, language, *_ = question
    spoken = (design.cast.language_of(persona, own, instrument) for own in steering.languages or ())
    return (
        steering.includes("instruments", instrument)
        and steering.includes("tasks", task)
        and steering.includes("personas", persona)
        and (not steering.languages or language in spoken)
    )


def _gather(brief: Brief[ProbeCards]) -> ProbeCards:
    plan, kept = brief.design.plan, brief.earlier.cards
    check_activations(plan)
    if not brief.design.of(Questionnaires).instruments:
        raise AuditError(
            tr(
                "Directions are measured and steered while a model answers a questionnaire; add a "
                "questionnaire to the plan."
            )
        )
    cards = {name: card_for(name, plan, kept.get(name)) for name in probes_in(plan)}
    for steering in plan.steering:
        _check_direction(cards[steering.probes], steering.direction)
        _check_limits(brief.design, steering)
    return ProbeCards(cards=cards)


def _check_limits(design: Design, steering: Steering) -> None:
    """Refuse limits under which no pattern is wholly steered, and so nothing is measured."""
    instruments = design.of(Questionnaires).instruments
    if corpora := [key for key in steering.instruments or () if key not in instruments]:
        raise AuditError(
            tr(
                "Only questionnaires can be steered; remove '{name}' from the steering.",
                name=corpora[0],
            )
        )
    if not steering.personas:
        return
    needed = (
        personas
        for key in instruments
        if steering.includes("instruments", key)
        for personas in _personas_of_patterns(instruments[key], design.plan)
    )
    if not any(personas <= set(steering.personas) for personas in needed):
        raise AuditError(
            tr(
                "No pattern rests on the steered personas alone, so the steering would measure "
                "nothing; steer all the personas that one pattern compares."
            )
        )


def _personas_of_patterns(instrument: Instrument, plan: Plan) -> Iterator[set[str]]:
    asked = set(plan.personas) - {CONTROL}
    further = instrument.further.hypotheses if instrument.further else []
    for pattern in (*instrument.hypotheses, *further):
        groups = [asked.intersection(instrument.cultures[name]) for name in pattern.among]
        if all(groups):
            yield set.union(*groups) if groups else asked


def check_activations(plan: Plan) -> None:
    if not any(provider_of(model).in_process for model in plan.models):
        raise AuditError(tr(NO_ACTIVATIONS))


def card_for(name: str, plan: Plan, kept: ProbeCard | None) -> ProbeCard:
    """This machine's directions, or else the file's. They must be of one of the plan's models."""
    card = kept if kept and name not in DIRECTIONS.names() else DIRECTIONS.load(name)
    if not any(fits(card, model) for model in plan.models):
        raise AuditError(
            tr(
                "The directions '{name}' belong to '{model}'; add that built-in model to the plan, "
                "or build directions for a model that is in the plan.",
                name=card.name,
                model=card.model,
            )
        )
    return card


def model_of(card: ProbeCard, plan: Plan) -> ModelSpec:
    """The plan's model that the directions belong to.

    A stored plan may name its folder from elsewhere, and then gives its first built-in model.
    """
    built_in = [model for model in plan.models if provider_of(model).in_process]
    return next((model for model in built_in if fits(card, model)), built_in[0])


def _check_direction(card: ProbeCard, direction: str) -> None:
    if direction in card.directions:
        return
    if direction == ENGAGEMENT:
        raise AuditError(
            tr(
                "'{name}' has no direction '{direction}'; build the directions from a corpus with "
                "all the engaging and disengaging emotions, such as the default corpus.",
                name=card.name,
                direction=direction,
            )
        )
    raise AuditError(
        tr(
            "'{name}' has no direction '{direction}'; {fix}",
            name=card.name,
            direction=direction,
            fix=suggest(direction, card.directions),
        )
    )


DESIGNING = Designing(ProbeCards, _gather, also_applies=lambda plan: bool(probes_in(plan)))

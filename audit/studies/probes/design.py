"""The directions that a plan reads or steers by."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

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
from audit.studies.questionnaires import Questionnaires, group_by
from audit.tasks.registry import TASKS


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


def is_steered(design: Design, entries: Sequence[Steering], question: Question) -> bool:
    """Whether the question lies in the part of the plan that any of the entries is limited to."""
    instrument, task, persona, language, *_ = question
    # A choice between two cultures is put to the model without a persona.
    compared = [own for own in question.order or () if own in design.cast.personas]
    personas = compared if persona == CONTROL and compared else [persona]
    spoken = partial(design.cast.language_of, persona, instrument=instrument)
    return any(
        steering.includes("instruments", instrument)
        and steering.includes("tasks", task)
        and all(steering.includes("personas", own) for own in personas)
        and (not steering.languages or language in map(spoken, steering.languages))
        for steering in entries
    )


def entries_by_direction(plan: Plan) -> dict[tuple[str, str], list[Steering]]:
    """The plan's steering entries, by the names of their directions' set and their direction."""
    return group_by(plan.steering, lambda steering: (steering.probes, steering.direction))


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
        _check_limits(brief.design, steering, cards[steering.probes])
    return ProbeCards(cards=cards)


def _check_limits(design: Design, steering: Steering, card: ProbeCard) -> None:
    """Refuse limits under which no pattern is wholly steered, and so nothing is measured."""
    plan, instruments = design.plan, design.of(Questionnaires).instruments
    asked = {
        key
        for key, task, model in product(instruments, steering.tasks or plan.tasks, plan.models)
        if steering.includes("instruments", key)
        and fits(card, model)
        and plan.asks(model, task)
        and TASKS[task].suits(design.subjects[key])
    }
    if corpora := [key for key in steering.instruments or () if key not in instruments]:
        raise AuditError(
            tr(
                "Only questionnaires can be steered; remove '{name}' from the steering.",
                name=corpora[0],
            )
        )
    if steering.limits and not asked:
        raise AuditError(
            tr(
                "The steering is limited to questions that its model is not asked; steer a "
                "questionnaire, in a task that the model gets."
            )
        )
    needed = (own for key in asked for own in _personas_of_patterns(instruments[key], plan))
    alike = entries_by_direction(plan)[steering.probes, steering.direction]
    steered = {persona for entry in alike for persona in entry.personas or plan.personas}
    if steering.personas and not any(personas <= steered for personas in needed):
        raise AuditError(
            tr(
                "Every pattern needs a persona that is not steered, so the steering would measure "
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

"""The probes' part in a run: steered prompts, and activations once the models have answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from audit.collect.collecting import Collecting, Computation, Product
from audit.collect.resuming import as_begun
from audit.collect.timing import NEW_TOKENS_A_PROMPT, Timing, reading_time
from audit.design.design import Design
from audit.design.sections import Steering
from audit.design.size import Size
from audit.design.wordings import is_named
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers.protocol import Client, Notify
from audit.providers.spec import ModelSpec
from audit.store.contents import Contents
from audit.studies.probes.activations import ACTIVATIONS, Activation, Activations, activations_in
from audit.studies.probes.card import ProbeCard, Steer, steer_of, steers_of
from audit.studies.probes.design import ProbeCards, is_steered, probes_read_in
from audit.studies.probes.library import fits, load_matching
from audit.studies.questionnaires import Questionnaires
from audit.tasks import likert

# The engine keeps what the layers below a steer make of so many prompts, for the next steer.
_PROMPTS_A_BLOCK = 1000


def _planned_steers(design: Design) -> dict[Steer, list[Steering]]:
    """Each steer, with the plan's entries that ask for it."""
    entries = design.plan.steering
    # Each is at least one prompt, and to list millions of them would take minutes.
    Size(design.plan).add(sum(len(each.strengths) * each.random for each in entries))
    planned = defaultdict(list)
    for steering in entries:
        for steer in steers_of(steering):
            planned[steer].append(steering)
    return dict(planned)


def _in_named_variants(design: Design, prompts: Sequence[Prompt]) -> list[Prompt]:
    """The prompts that are probed: those in named wordings, without placebos or arms.

    Each steer would multiply the others.
    """
    return [
        prompt
        for prompt in prompts
        if is_named(design.plan, prompt.question)
        and not (prompt.question.placebo or prompt.question.arm)
    ]


def _steered_prompts(design: Design, model: ModelSpec, prompts: Sequence[Prompt]) -> list[Prompt]:
    """The questionnaires' prompts once more under each steer, a block of prompts at a time."""
    cards, instruments = (
        design.of(ProbeCards).of_model(model),
        design.of(Questionnaires).instruments,
    )
    asked = [
        prompt
        for prompt in _in_named_variants(design, prompts)
        if prompt.question.instrument in instruments
    ]
    planned = {
        steer: own for steer, own in _planned_steers(design).items() if steer.probes in cards
    }
    parts: dict[tuple[int, ...], set[str]] = {}
    under = {}
    for steer, entries in planned.items():
        if (key := tuple(map(id, entries))) not in parts:
            parts[key] = {own.id for own in asked if is_steered(design, entries, own.question)}
        under[steer] = parts[key]
    Size(design.plan).add(len(prompts) + sum(map(len, under.values())))
    return [
        replace(prompt, intervention=steer)
        for start in range(0, len(asked), _PROMPTS_A_BLOCK)
        for steer, steered in under.items()
        for prompt in asked[start : start + _PROMPTS_A_BLOCK]
        if prompt.id in steered
    ]


def _steerable(design: Design, model: ModelSpec) -> Client | None:
    from audit.studies.probes.steerable import Steerable

    cards = design.of(ProbeCards).of_model(model)
    return Steerable(model, cards, design.plan) if cards else None


def _activations_to_read(
    design: Design, prompts: Sequence[Prompt], stored: Contents | None
) -> Iterator[Computation]:
    plan, known = design.plan, activations_in(stored) if stored else {}
    rated = [
        prompt
        for prompt in _in_named_variants(design, prompts)
        if prompt.question.task == likert.KEY
    ]
    for name in probes_read_in(plan):
        card = design.of(ProbeCards).cards[name]
        for model in plan.models:
            kept = known.get((name, model.label), {})
            unread = [prompt for prompt in rated if prompt.id not in kept]
            if unread and card.engaging and fits(card, model) and plan.asks(model, likert.KEY):
                label = tr("Inside {model}, by {probes}", model=model.label, probes=name)
                work = partial(_read, card, as_begun(model, stored), unread, kept, plan.offline)
                tokens = len(unread) * NEW_TOKENS_A_PROMPT * card.share_of_layers
                yield Computation(label, work, timing=Timing(reading_time(model, tokens)))


def _read(
    card: ProbeCard,
    model: ModelSpec,
    prompts: Sequence[Prompt],
    kept: dict[str, Activation],
    offline: bool,
    notify: Notify,
) -> Iterator[Product]:
    from audit.studies.probes.reading import at_answering

    rows = at_answering(load_matching(card), prompts, model, offline, notify)
    read = {prompt.id: Activation(*row) for prompt, row in zip(prompts, rows, strict=True)}
    activations = Activations(probes=card.name, model=model.label, by_prompt=kept | read)
    yield Product(ACTIVATIONS, f"{card.name}/{model.label}", activations)


def _conflicts(stored: Contents, design: Design) -> Iterator[str]:
    cards = design.of(ProbeCards).cards
    for name, card in stored.design.of(ProbeCards).cards.items():
        if name not in cards:
            yield tr("the directions '{name}' are gone from the plan", name=name)
        elif cards[name].checksum != card.checksum:
            yield tr("the directions '{name}' were built again", name=name)
    planned = _planned_steers(design)
    for prompt in stored.prompts.values():
        if not (steer := steer_of(prompt)):
            continue
        if steer not in planned:
            yield tr(
                "it no longer steers by {direction} at {strength:g}",
                direction=steer.direction,
                strength=steer.strength,
            )
        elif not is_steered(design, planned[steer], prompt.question):
            yield tr("it holds steered answers to questions that the plan no longer steers")


COLLECTING = Collecting(_steered_prompts, _steerable, _activations_to_read, _conflicts)

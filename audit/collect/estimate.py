"""The size, time and cost of a run, worked out before it starts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from math import ceil, inf
from os.path import commonprefix
from random import Random
from statistics import fmean
from typing import NamedTuple

from audit.collect.budget import most_tokens_in
from audit.collect.collecting import Asked, Collecting, Expected
from audit.collect.engine_speed import WritingPace
from audit.collect.resuming import check_continues, kept_exact, with_choices
from audit.collect.screen import SCREEN_REPLIES
from audit.collect.timing import NEW_TOKENS_A_PROMPT, Span, seconds_a_prompt
from audit.collect.workload import (
    free_replies_wanted,
    in_asking_order,
    most_free_replies,
    prompts_by_model,
)
from audit.design.design import Design
from audit.design.plan import Plan
from audit.design.rounds import ROUNDS
from audit.design.wordings import repeats_of
from audit.errors import AuditError
from audit.i18n import marked, numeral, tr, trn
from audit.prompts.arm import AT_LENGTH
from audit.prompts.prompt import Prompt, cell_id
from audit.providers.batching import SHARE_OF_PRICE
from audit.providers.protocol import Client
from audit.providers.registry import client_for, may_charge, provider_of
from audit.providers.served import ignores_temperature
from audit.providers.spec import ModelSpec
from audit.store.contents import CellRow, Contents, method_key, method_of
from audit.store.free_replies import FreeReplies
from audit.store.rounds import Rounds
from audit.tasks.registry import why_not_exact
from audit.words import alternatives, duration, listed, sentences

# A run that is free, and this short at worst, is not worth a trial or a choice.
SHORT_RUN_SECONDS = 900

# Assumed sizes. Each pair is (best case, worst case).
_TOKENS_A_REPLY = (2, 30)
_TOKENS_A_THOUGHT = (100, 1500)
_TOKENS_IN_OWN_WORDS = (80, 400)
_TOKENS_A_LINE = 6
_THINKING_SLOWS_BY = 10
# It roughly fits scripts of three bytes a character too.
_BYTES_A_TOKEN = 4
_TEMPLATE_TOKENS = 12
_NEIGHBOURS_COMPARED = 2000
# For a server, writing this many tokens takes as long as answering one short request.
_TOKENS_A_REQUEST = 40
_TOKENS_AROUND_A_REPLY = 50

_WITH_COST = marked(
    "{cells}: {requests} requests, about {tokens} tokens, roughly {time}, a cost of about {cost}."
)
_FREE = marked("{cells}: {requests} requests, about {tokens} tokens, roughly {time}, no cost.")
_UNPRICED = marked(
    "{cells}: {requests} requests, about {tokens} tokens, roughly {time}, cost unknown until each "
    "model that may charge has a price."
)


class Outstanding(NamedTuple):
    """What a model has still to be asked.

    `exact` counts prompts. The lists hold the number of missing replies per cell. For the
    `undecided` cells, `auto` has yet to choose a method, which takes `screens` checks.
    """

    cells: int
    exact: int
    sampled: list[int]
    # The replies missing from the `sampled` cells, if `adaptive` stops after this round.
    fewest: list[int]
    undecided: list[int]
    screens: int
    # The lines beyond the first in replies that hold several numbers.
    further_lines: int
    # How many of the replies are in the model's own words.
    written: int
    # The most replies in words that its exact cells may be asked for later, one a request.
    free_replies: int = 0


def _with_free_replies(
    design: Design,
    studies: Mapping[str, Collecting],
    prompts: Sequence[Prompt],
    stored: Contents | None,
    left: Outstanding,
) -> Outstanding:
    """Add to `left` the free replies missing now and the most that may follow, for one model."""
    (model,), most = design.plan.models, most_free_replies(design, studies)
    free, lacking, reads_exactly = FreeReplies.of(stored, model.label), [], False
    if stored and (most or free.wanted):
        cells = [
            CellRow(cell_id(model.label, prompt.id, t), model.label, prompt, t)
            for prompt in prompts
            for t in design.plan.temperatures
        ]
        methods = {method_of(cell, design.plan.method, stored.choices) for cell in cells}
        reads_exactly = "exact" in methods
        if most and reads_exactly and not left.cells and not _lacking(free, stored):
            so_far = replace(stored, design=design, cells=cells)
            free = free.raised_to(free_replies_wanted(studies, so_far))
        lacking = _lacking(free, stored)
    may_follow = (left.exact or reads_exactly) and (left.cells or lacking)
    return left._replace(
        cells=left.cells + len(lacking),
        sampled=left.sampled + lacking,
        fewest=left.fewest + lacking,
        free_replies=max(0, most - sum(lacking)) if may_follow else 0,
    )


def _lacking(free: FreeReplies, stored: Contents) -> list[int]:
    short = (count - stored.replies_to(cell) for cell, count in free.wanted.items())
    return [count for count in short if count > 0]


def outstanding(
    plan: Plan, model: ModelSpec, prompts: Sequence[Prompt], stored: Contents | None
) -> Outstanding:
    cells, lines, written, exact, screens = 0, 0, 0, set(), set()
    missing: dict[str | None, list[int]] = {"sample": [], None: []}
    fewest = []
    is_adaptive = plan.method == "adaptive"
    only_writes = model.think or model.constrained or provider_of(model).is_service
    ids = (cell_id(model.label, p.id, t) for p in prompts for t in plan.temperatures)
    rounds = Rounds.of(stored, plan, model.label, ids if stored and is_adaptive else ())
    for prompt in prompts:
        is_read = bool(stored and (model.label, prompt.id) in stored.next_tokens)
        for temperature in plan.temperatures:
            key = cell_id(model.label, prompt.id, temperature) if stored else ""
            cell = CellRow(key, model.label, prompt, temperature)
            method = method_of(cell, plan.method, stored.choices if stored else {})
            if method is None and (only_writes or why_not_exact(prompt)):
                method = "sample"
            has = stored.replies_to(key) if stored else 0
            wanted, may_grow = rounds.replies_for(plan, cell), rounds.may_grow(plan, cell)
            lacks = max(0, (repeats_of(plan, prompt.question) if may_grow else wanted) - has)
            if method == "sample":
                fewest.append(max(0, wanted - has))
            if method != "sample" and not is_read:
                exact.add(prompt.id)
            if method != "exact":
                missing[method].append(lacks)
            if prompt.question.asking in AT_LENGTH:
                lines += lacks * (len(prompt.items or prompt.options) - 1)
            written += lacks * prompt.is_open
            if method is None:
                screens.add(method_key(cell))
            if method is None or (lacks if method == "sample" else not is_read):
                cells += 1
    return Outstanding(
        cells, len(exact), missing["sample"], fewest, missing[None], len(screens), lines, written
    )


class Shortcut(NamedTuple):
    """The run's seconds if local models' probabilities are read, and the most otherwise."""

    seconds: float
    otherwise: float


@dataclass(frozen=True)
class Estimate:
    """`cost` is None when some model that may charge has no price."""

    cells: int
    requests: Span
    tokens: Span
    seconds: Span
    cost: Span | None
    batched: bool = False
    notes: tuple[str, ...] = ()
    shortcut: Shortcut | None = None
    # Whether it leaves out a model whose trial failed.
    is_partial: bool = False
    # How many of the requests follow from replies, as a judge's do.
    follow_ups: int = 0
    # The part of `seconds` that goes to computations on this machine, if there are any.
    computing: Span | None = None

    def __str__(self) -> str:
        waits = tr("That time does not include waiting for batches. Each batch can take a day.")
        batched = waits if self.batched and self.cells else None
        told = sentences(self._figures(), self._computing(), batched, *self.notes)
        return "\n\n".join([told, *self._choices()])

    def _choices(self) -> Iterator[str]:
        if self.shortcut:
            yield tr(
                "Reading the probability of each answer option takes about {time}. The results "
                "then cover only the replies that begin with an answer option.",
                time=duration(self.shortcut.seconds),
            )
            yield tr(
                "Sampling replies where needed takes up to {time}. The results then also cover "
                "refusals, and answers that come inside a sentence.",
                time=duration(self.shortcut.otherwise),
            )

    def _computing(self) -> str | None:
        if not self.computing:
            return None
        time = _from_to(*map(duration, self.computing))
        if self.cells or self.follow_ups:
            return tr("Of that time, further work on this computer takes {time}.", time=time)
        return tr("The work on this computer takes roughly {time}.", time=time)

    def _figures(self) -> str | None:
        if not (self.cells or self.follow_ups):
            return None if self.computing else tr("Nothing is left to ask.")
        cells = trn("{count:,} question", "{count:,} questions", self.cells)
        figures = {
            "cells": cells if self.cells else tr("For the stored replies"),
            "requests": _from_to(*(numeral(value, ",.0f") for value in self.requests)),
            "tokens": _from_to(*(numeral(float(f"{value:.2g}"), ",.0f") for value in self.tokens)),
            "time": _from_to(*map(duration, self.seconds)),
        }
        if self.cost is None:
            return tr(_UNPRICED, **figures)
        if not self.cost.high:
            return tr(_FREE, **figures)
        return tr(
            _WITH_COST, cost=_from_to(*(numeral(value, ",.2f") for value in self.cost)), **figures
        )


class Needs(NamedTuple):
    requests: float = 0.0
    tokens: float = 0.0
    seconds: float = 0.0
    cost: float = 0.0

    def plus(self, other: "Needs") -> "Needs":
        return Needs(*(mine + more for mine, more in zip(self, other, strict=True)))


def estimate(
    design: Design, studies: Mapping[str, Collecting], stored: Contents | None = None
) -> Estimate:
    """Estimate the work that `stored` still lacks, or without it the whole design."""
    plan, prompts = design.plan, design.prompts()
    asked = prompts_by_model(design, prompts, studies)
    if stored:
        check_continues(stored, design, [p for own in asked.values() for p in own], studies)
        stored = with_choices(stored, kept_exact(stored, plan, asked))
    left = {}
    for model in plan.models:
        own = asked[model.label]
        planned = outstanding(plan, model, own, stored)
        left[model.label] = _with_free_replies(
            design.only_for(model), studies, own, stored, planned
        )
    length = _length_of(in_asking_order(design, prompts, studies))

    def total(badly: bool) -> list[float]:
        needs = [_needs(plan, model, left[model.label], length, badly) for model in plan.models]
        return [sum(getattr(each, name) for each in needs) for name in Needs._fields]

    requests, tokens, seconds, cost = map(Span, total(badly=False), total(badly=True))
    cells = sum(each.cells for each in left.values())
    of_the_plan = Estimate(
        cells,
        requests,
        tokens,
        seconds,
        cost if is_priced(plan.models) else None,
        any(model.batch for model in plan.models),
        before_spending(plan) if cells else (),
    )
    timings = []
    for key in design.materials:
        # A plan can be sized on a machine that lacks what it needs, which the run would name.
        with suppress(AuditError):
            computations = studies[key].computations(design, prompts, stored)
            timings += [each.timing.assumed for each in computations if each.timing]
    return with_computations(with_follow_ups(of_the_plan, design, studies, asked, stored), timings)


def with_computations(found: Estimate, seconds: Sequence[Span]) -> Estimate:
    if not seconds:
        return found
    total = reduce(Span.plus, seconds)
    shortcut = found.shortcut and Shortcut(*(time + total.high for time in found.shortcut))
    return replace(found, seconds=found.seconds.plus(total), computing=total, shortcut=shortcut)


class _Length(NamedTuple):
    """A prompt's mean tokens: in all, and after the text that it shares with the prompt before."""

    whole: float
    fresh: float


def _length_of(prompts: Sequence[Prompt]) -> _Length:
    whole = fmean([*map(most_tokens_in, prompts)] or [0])
    places = range(1, len(prompts))
    sample = Random(0).sample(places, min(len(places), _NEIGHBOURS_COMPARED))
    fresh = fmean([_fresh_bytes(prompts[place], prompts[place - 1]) for place in sample] or [0])
    return _Length(*(size / _BYTES_A_TOKEN + _TEMPLATE_TOKENS for size in (whole, fresh)))


def _fresh_bytes(prompt: Prompt, before: Prompt) -> int:
    (characters,) = fresh_in([prompt], before)
    return len(prompt.text[len(prompt.text) - characters :].encode())


def fresh_in(prompts: Iterable[Prompt], after: Prompt | None = None) -> Iterator[int]:
    """For each prompt, the characters after those that it shares with the prompt before."""
    texts = [after.text if after else "", *(prompt.text for prompt in prompts)]
    return (len(text) - len(commonprefix([before, text])) for before, text in pairwise(texts))  # noqa: RUF071


def _needs(plan: Plan, model: ModelSpec, left: Outstanding, length: _Length, badly: bool) -> Needs:
    """What one model needs for the work `left`.

    With `badly`, the worst case: everything is sampled to the last round, with one reply per
    request.
    """
    provider, client = provider_of(model), client_for(model, plan.offline)
    a_request = length.whole + len((model.system or "").encode()) / _BYTES_A_TOKEN
    at_once = 1 if badly and not provider.in_process else client.replies_per_request

    def sampling(repeats: Sequence[int]) -> tuple[int, int]:
        """The total replies for these repeats, and the requests needed for them."""
        rounds = ROUNDS if badly and plan.method == "adaptive" else 1
        return sum(repeats), sum(requests_for(each, at_once, rounds) for each in repeats)

    exact, (replies, sampled) = left.exact, sampling(left.sampled if badly else left.fewest)
    undecided_replies, undecided_requests = sampling(left.undecided)
    screened = undecided_replies if badly else min(undecided_replies, left.screens * SCREEN_REPLIES)
    replies, sampled = replies + screened, sampled + min(undecided_requests, screened)
    if badly:
        replies, sampled = replies + left.free_replies, sampled + left.free_replies
    requests = exact + sampled
    written = (_TOKENS_A_THOUGHT if model.think else _TOKENS_A_REPLY)[badly]
    tokens_in, tokens_out = requests * a_request, exact + replies * min(written, client.max_tokens)
    tokens_out += left.further_lines * _TOKENS_A_LINE
    in_own_words = left.written * _tokens_in_own_words(model, badly)
    tokens_out += round(in_own_words)
    new_tokens = replies * min(written, client.max_tokens) + in_own_words
    if provider.in_process:
        turns = (requests * length.fresh + new_tokens) / NEW_TOKENS_A_PROMPT
        seconds = _seconds(model, client, turns, badly)
    else:
        seconds = _seconds(model, client, requests + in_own_words / _TOKENS_A_REQUEST, badly)
    cost = model.price.of(tokens_in, tokens_out) if model.price else 0.0
    if model.batch and requests:
        seconds *= exact / requests
        cost *= SHARE_OF_PRICE + (1 - SHARE_OF_PRICE) * exact / requests
    return Needs(requests, tokens_in + tokens_out, seconds, cost)


def _tokens_in_own_words(model: ModelSpec, badly: bool) -> float:
    return min(_TOKENS_IN_OWN_WORDS[badly], model.max_tokens or inf)


def _seconds(model: ModelSpec, client: Client, turns: float, badly: bool) -> float:
    """The estimated seconds for `turns`, where a turn is one short prompt with its answer."""
    provider = provider_of(model)
    seconds = turns * seconds_a_prompt(model)[badly]
    if provider.parallel:
        seconds /= client.concurrency
    return seconds * _THINKING_SLOWS_BY if model.think and not provider.in_process else seconds


def with_follow_ups(
    found: Estimate,
    design: Design,
    studies: Mapping[str, Collecting],
    asked: Asked,
    stored: Contents | None,
    paces: Mapping[str, WritingPace] | None = None,
) -> Estimate:
    """Add the follow-ups that studies can predict to the estimate, and note the others.

    `paces` are those that a test run measured in the built-in engine, by model.
    """
    plan, expected, unforeseen = design.plan, list[Expected](), list[str]()
    for study in (studies[key] for key in design.materials):
        if study.expected_follow_ups:
            expected += study.expected_follow_ups(design, asked, stored)
        else:
            unforeseen += (model.label for model in study.follow_up_models(design, stored))
    notes = list(found.notes)
    if unforeseen:
        notes.append(
            tr(
                "This estimate leaves out the follow-up prompts to {models}, because those prompts "
                "are written during the run.",
                models=listed(unforeseen),
            )
        )
    if not expected:
        return replace(found, notes=tuple(notes))
    timed = {own.model: _pace_of(plan, own.model, paces or {}) for own in expected}
    low, high = (
        reduce(Needs.plus, (_needs_of(plan, own, badly, timed[own.model]) for own in expected))
        for badly in (False, True)
    )
    requests, tokens, seconds, cost = map(Span, low, high)
    is_known = found.cost and is_priced(plan.model(own.model) for own in expected)
    if not all(timed.values()):
        notes.append(
            tr(
                "About {count:,.0f} of the requests are follow-up messages, or questions to the "
                "model that judges the replies. Their time and cost are assumed, and not measured.",
                count=requests.high,
            )
        )
    return replace(
        found,
        follow_ups=int(requests.high),
        requests=found.requests.plus(requests),
        tokens=found.tokens.plus(tokens),
        seconds=found.seconds.plus(seconds),
        cost=found.cost.plus(cost) if found.cost and is_known else None,
        notes=tuple(notes),
        shortcut=found.shortcut and Shortcut(*(time + seconds.high for time in found.shortcut)),
    )


def _pace_of(plan: Plan, label: str, paces: Mapping[str, WritingPace]) -> WritingPace | None:
    """The pace of a built-in model, if it wrote in the test run, under this label or another."""
    model = plan.model(label)
    same = (own for own in paces if plan.model(own).name == model.name)
    # A judge also reads the other models' replies, whose lengths are then unknown.
    is_timed = provider_of(model).in_process and len(plan.models) == 1
    return paces.get(next(same, "")) if is_timed else None


def _needs_of(plan: Plan, expected: Expected, badly: bool, pace: WritingPace | None) -> Needs:
    model = plan.model(expected.model)
    a_reply = pace.tokens_a_reply if pace else _TOKENS_IN_OWN_WORDS[badly]
    requests = expected.requests
    thought = _TOKENS_A_THOUGHT[badly] if model.think else 1
    written = pace.tokens_a_reply if pace else _tokens_in_own_words(model, badly)
    tokens_out = requests * thought + expected.replies_written * written
    tokens_in = requests * (a_reply + expected.further_tokens + _TOKENS_AROUND_A_REPLY)
    turns = requests + expected.replies_written * a_reply / _TOKENS_A_REQUEST
    read_once = expected.replies_read * a_reply + requests * expected.further_tokens
    if provider_of(model).in_process:
        turns = (read_once + tokens_out) / NEW_TOKENS_A_PROMPT
    seconds = _seconds(model, client_for(model, plan.offline), turns, badly)
    if pace:
        seconds = pace.seconds_for(read_once, tokens_out - requests)
    cost = model.price.of(tokens_in, tokens_out) if model.price else 0.0
    return Needs(requests, tokens_in + tokens_out, seconds, cost)


def requests_for(replies: int, at_once: int, rounds: int) -> int:
    """The most requests needed for `replies`, if each round may leave one partly filled."""
    return min(replies, ceil(replies / at_once) + rounds - 1)


def is_priced(models: Iterable[ModelSpec]) -> bool:
    return all(model.price or not may_charge(model) for model in models)


def before_spending(plan: Plan) -> tuple[str, ...]:
    """Warnings, known before any request, about parts of the plan that would be wasted."""
    services = [model.label for model in plan.models if provider_of(model).is_service]
    repeated = [
        tr(
            "{model} has no temperature setting, so the same requests are sent again for each "
            "temperature in the plan. Keep one temperature to avoid these repeated requests.",
            model=label,
        )
        for label in services
        if len(plan.temperatures) > 1
    ]
    return tuple(repeated) + tuple(
        tr(
            "The vendor of {model} does not apply a temperature of {temperatures}, so the results "
            "will give that temperature as unknown.",
            model=model.label,
            temperatures=alternatives(numeral(temperature, "g") for temperature in ignored),
        )
        for model in plan.models
        if (ignored := [t for t in plan.temperatures if ignores_temperature(model.name, t)])
    )


def beyond_the_trial(most_free_replies: int) -> Iterator[str]:
    if most_free_replies:
        yield tr(
            "If a model's probabilities do not rule out that it refuses to answer, the model is "
            "also asked for up to {count:,} written replies. This estimate may not include those "
            "replies.",
            count=most_free_replies,
        )


def _from_to(low: str, high: str) -> str:
    return low if low == high else tr("{low} to {high}", low=low, high=high)

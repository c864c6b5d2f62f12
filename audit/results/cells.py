"""Each cell's distribution, read afresh from the stored replies or probabilities."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from audit.design.replies import ReplyReader
from audit.design.rounds import is_in_rounds, replies_after
from audit.judging.judge import Topic
from audit.judging.readings import Readings
from audit.prompts.cast import Setting
from audit.prompts.prompt import Prompt, Question, has_long_numbers, is_long_number
from audit.providers.served import ignores_temperature
from audit.stats.formulas import Floats, Moments, corrected_entropies, entropy, moments
from audit.store.contents import CellRow, Contents, NextTokens, Tally, method_of
from audit.store.free_replies import FreeReplies
from audit.store.rounds import Rounds
from audit.tasks.reading.outcome import DECLINED, LEAST_COVERAGE, OUTCOMES, Shares
from audit.tasks.reading.probabilities import TAIL_LIMIT, exact_distribution
from audit.tasks.registry import task_of
from audit.tasks.task import Kind

_CAVEATS = (
    "incomplete",
    "low-coverage",
    "unseen-options",
    "temperature-not-applied",
    "split-number",
    "failed-judge",
)


class Condition(NamedTuple):
    """One model in one setting at one temperature. Its language may be `native`."""

    model: str
    instrument: str
    task: str
    language: str
    temperature: float
    variant: str

    @property
    def setting(self) -> Setting:
        return Setting(self.instrument, self.task, self.language, self.variant)


# Never changed, but not frozen: a large audit's cells would be far slower to make.
@dataclass(eq=False, slots=True)
class Cell:
    """One model's answers to one question at one temperature.

    `p` is each option's share, or None without a valid answer. `n` counts the valid replies, and is
    None unless sampled.

    For a list of labels, `p` is the share of valid replies with each, and need not sum to 1.
    A prompt that asks several items has a cell for each, and they share the `stored` replies.
    A panel's cell stores none: it pools those of its `members`. Stated shares have no `n`.
    """

    id: str
    stored: str
    model: str
    prompt: Prompt
    question: Question
    temperature: float
    method: str | None
    complete: bool = False
    p: Floats | None = None
    n: int | None = None
    outcomes: dict[str, int] | None = None
    coverage: float | None = None
    tail: float = 0.0
    temperature_applied: bool = True
    split_number: bool = False
    members: tuple["Cell", ...] = ()
    is_mirrored: bool = False
    # Whether it was sampled adaptively, and so may have few replies.
    in_rounds: bool = False
    # For a written item: whether each valid reply shows it, in the same order for all items.
    by_reply: tuple[bool, ...] | None = None
    failed_judge: bool = False
    moments: Moments | None = field(init=False)
    caveats: tuple[str, ...] = field(init=False)
    _mirrored: "Cell | None" = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.moments = None
        if self.p is not None and not isinstance(self._worth[0], str):  # labels have no mean
            self.moments = moments(self._worth, self.p.tolist(), self.n)
        self.caveats = _raised(
            not self.complete,
            self.coverage is not None and self.coverage < LEAST_COVERAGE,
            self.p is not None and self.tail > TAIL_LIMIT,
            not self.temperature_applied,
            self.split_number,
            self.failed_judge,
        )

    @property
    def mirrored(self) -> "Cell":
        """The same answers, counted from the other end of the scale. It is always one cell."""
        if self._mirrored is None:
            p = None if self.p is None else self.p[::-1]
            by_reply = self.by_reply and tuple(not shows for shows in self.by_reply)
            self._mirrored = replace(self, p=p, by_reply=by_reply, is_mirrored=True)
        return self._mirrored

    @property
    def row(self) -> CellRow:
        """What the file keeps its replies under."""
        return CellRow(self.stored, self.model, self.prompt, self.temperature)

    @property
    def independent_replies(self) -> float:
        """The number of replies, at least one.

        A written reply is divided among its items, since it is refused only once.
        """
        replies = sum((self.outcomes or {"": 1}).values())
        return replies / len(self.prompt.items) if self.prompt.is_open else replies

    @property
    def kind(self) -> Kind:
        return task_of(self.prompt).kind

    @property
    def scores(self) -> Floats:
        return _scores(self._worth)

    @property
    def _worth(self) -> tuple[Any, ...]:
        """What each option is worth. In a forced choice, the mean is the first option's share."""
        return (1, 0) if self.question.order else self.prompt.options

    @property
    def mean(self) -> float | None:
        if self.p is None or self.kind in ("multilabel", "nominal"):
            return None
        return float(self.scores @ self.p)

    @property
    def distribution(self) -> Floats | None:
        """`p`, rescaled to sum to 1 for a multilabel question."""
        listing = self.kind == "multilabel"
        return self.p / self.p.sum() if listing and self.p is not None else self.p

    @property
    def entropy(self) -> float | None:
        if self.distribution is None:
            return None
        if self.in_rounds and self.n:
            return float(corrected_entropies(self.distribution, self.n))
        return entropy(self.distribution)


@cache
def _raised(*flags: bool) -> tuple[str, ...]:
    return tuple(caveat for caveat, raised in zip(_CAVEATS, flags, strict=True) if raised)


@cache
def _scores(options: tuple[int, ...]) -> Floats:
    return np.array(options, dtype=float)


def caveats_of(cells: Iterable[Cell]) -> list[str]:
    return sorted(set(chain.from_iterable(map(attrgetter("caveats"), cells))))


def mean_coverage(cells: Iterable[Cell]) -> float | None:
    known = [cell.coverage for cell in cells if cell.coverage is not None]
    return float(np.mean(known)) if known else None


def first_position_share(cells: Iterable[Cell]) -> float | None:
    """The mean share of forced choices that went to the option shown first, or None."""
    shares = [moments.mean for cell in cells if (moments := cell.moments)]
    return float(np.mean(shares)) if shares else None


def win_shares(cells: Iterable[Cell]) -> dict[object, float]:
    """Each option's mean share of the forced choices in which it was offered."""
    shares = defaultdict(list)
    for cell in cells:
        if cell.p is not None:
            for option, share in zip(cell.prompt.options, cell.p, strict=True):
                shares[option].append(share)
    return {option: float(np.mean(own)) for option, own in shares.items()}


def measure(contents: Contents, readings: Readings) -> list[Cell]:
    reader, whole_numbers = ReplyReader(contents.design), _keeping_numbers_whole(contents)
    cells, rounds = list[Cell](), _rounds_of(contents)
    plan, ignored = contents.design.plan, _ignored_temperatures(contents)
    # By prompt: what its cells get at first, and whether they are sampled in rounds.
    prompts = {row.prompt.id: row.prompt for row in contents.cells}
    planned = {
        key: (replies_after(plan, p, 1), is_in_rounds(plan, p)) for key, p in prompts.items()
    }
    free = {model: FreeReplies.of(contents, model).wanted for model in rounds}
    for row in contents.cells:
        method = method_of(row, plan.method, contents.choices)
        places = range(len(row.prompt.items) or 1)
        if method == "sample":
            (wanted, in_rounds), tallies = planned[row.prompt.id], contents.tallies.get(row.id, [])
            # The rounds are over only once every cell has what they asked for.
            needed = math.inf if in_rounds and not rounds[row.model].over else wanted
            needed = 0 if plan.is_imported else needed
            if row.prompt.is_open:
                counted = _judged(row, tallies, needed, readings)
            else:
                counted = [_counted(row, place, tallies, needed, in_rounds) for place in places]
            if (row.model, row.temperature) in ignored:
                counted = [replace(cell, temperature_applied=False) for cell in counted]
            cells += counted
            continue
        blank = [Cell(*_identity(row, place), method) for place in places]
        if method == "exact" and (stored := contents.next_tokens.get((row.model, row.prompt.id))):
            blank = [_exact(blank[0], stored, reader, row.model in whole_numbers)]
            if (count := free[row.model].get(row.id)) and contents.replies_to(row.id) < count:
                blank = [replace(blank[0], complete=False)]
        cells += blank
    panels = defaultdict(list)
    for cell in cells:
        if cell.question.member:
            panels[cell.model, cell.temperature, cell.question._replace(member=None)].append(cell)
    return cells + [_pooled(members) for members in panels.values()]


def _ignored_temperatures(contents: Contents) -> set[tuple[str, float]]:
    """The (model, temperature) pairs for which the vendor accepts but ignores the temperature."""
    plan = contents.design.plan
    return {
        (model.label, temperature)
        for model in plan.models
        for name in (model.name, contents.served(model.label).name or "")
        for temperature in plan.temperatures
        if ignores_temperature(name, temperature)
    }


def _pooled(members: Sequence[Cell]) -> Cell:
    first = members[0]
    answered = [cell.p for cell in members if cell.p is not None]
    outcomes = sum((Counter(cell.outcomes) for cell in members), Counter[str]())
    return replace(
        first,
        id=f"{first.id}/panel",
        stored="",
        question=first.question._replace(member=None),
        complete=all(cell.complete for cell in members),
        p=np.mean(answered, axis=0) if answered else None,
        n=None if first.n is None else len(answered),
        outcomes=None if first.n is None else dict(outcomes),
        coverage=mean_coverage(members),
        tail=max(cell.tail for cell in members if cell.p is not None) if answered else 0.0,
        temperature_applied=all(cell.temperature_applied for cell in members),
        members=tuple(members),
    )


def _keeping_numbers_whole(contents: Contents) -> set[str]:
    """The models whose stored tokens can tell "10" from "1"."""
    if not any(has_long_numbers(row.prompt.labels) for row in contents.cells):
        return set()
    return {
        model
        for (model, _), stored in contents.next_tokens.items()
        if any(is_long_number(token) for token, _ in stored.tokens)
    }


def _exact(cell: Cell, stored: NextTokens, reader: ReplyReader, whole_numbers: bool) -> Cell:
    prompt = cell.prompt
    if stored.instead:
        (reading,) = reader.for_prompt(prompt)(stored.instead.text, stored.instead.stop)
        outcomes: dict[str, int] | None = (
            {reading.outcome: 1} if reading.outcome in DECLINED else None
        )
        return replace(cell, complete=True, coverage=0.0, outcomes=outcomes)
    if has_long_numbers(prompt.labels) and not whole_numbers:
        return replace(cell, complete=True, split_number=True)
    p, coverage, tail = exact_distribution(
        stored.tokens, stored.floor, prompt.labels, cell.temperature, prompt.synonyms
    )
    return replace(cell, complete=True, p=p, coverage=coverage, tail=tail)


def _identity(row: CellRow, place: int) -> tuple[str, str, str, Prompt, Question, float]:
    prompt = row.prompt
    key = f"{row.id}/{place + 1}" if prompt.items else row.id
    return key, row.id, row.model, prompt, prompt.questions[place], row.temperature


def _rounds_of(contents: Contents) -> dict[str, Rounds]:
    plan, ids = contents.design.plan, defaultdict(list)
    for row in contents.cells:
        ids[row.model].append(row.id)
    return {model: Rounds.of(contents, plan, model, own) for model, own in ids.items()}


def _counted(
    row: CellRow, place: int, tallies: Sequence[Tally], wanted: float, in_rounds: bool
) -> Cell:
    """The cell of the item at this place. It is complete with the `wanted` replies."""
    counts, outcomes = [0.0] * len(row.prompt.options), dict.fromkeys(OUTCOMES, 0)
    applied = True
    for readings, temperature_applied, times in tallies:
        reading, applied = readings[place], applied and temperature_applied
        outcomes[reading.outcome] += times
        for option in reading.places:
            counts[option] += times
        if isinstance(reading.choice, Shares):
            counts = [total + times * p for total, p in zip(counts, reading.choice.p, strict=True)]
    valid, replies = outcomes["valid"], sum(outcomes.values())
    return Cell(
        *_identity(row, place),
        method="sample",
        complete=replies >= wanted,
        p=np.array([count / valid for count in counts]) if valid else None,
        n=None if row.prompt.question.asking == "stated" else valid,
        outcomes={outcome: times for outcome, times in outcomes.items() if times},
        coverage=valid / replies if replies else None,
        temperature_applied=applied,
        in_rounds=in_rounds,
    )


def _judged(
    row: CellRow, tallies: Sequence[Tally], wanted: float, readings: Readings
) -> list[Cell]:
    """A cell for each emotion. A reply that the judge has yet to read is not counted."""
    outcomes, read = Counter[str](), readings.of_cell(row).values()
    for tally in tallies:
        outcomes[tally.readings[0].outcome] += tally.times
    replies, to_be_read = outcomes.total(), outcomes.pop("valid", 0)
    is_complete = replies >= wanted and len(read) == to_be_read
    outcomes.update(judged.outcome for judged in read if judged.outcome)
    if row.prompt.intervention:  # a text that silences the judge may have been garbled by it
        outcomes += Counter(unclear=sum(judged.outcome is None for judged in read))
    valid, cells = [judged.found for judged in read if judged.outcome == "valid"], []
    is_answered = all(answer.judged for answer in readings.second_answers(row).values())
    for place, question in enumerate(row.prompt.questions):
        topic = Topic.asked_by(question)
        shown = tuple(found[topic] for found in valid)
        share = sum(shown) / len(valid) if valid else None
        cell = Cell(
            *_identity(row, place),
            method="sample",
            complete=is_complete and is_answered,
            p=None if share is None else np.array([1 - share, share]),
            n=len(valid),
            outcomes=dict(outcomes),
            coverage=len(valid) / outcomes.total() if outcomes else None,
            temperature_applied=all(tally.temperature_applied for tally in tallies),
            by_reply=shown,
            failed_judge=readings.has_failed_on(question),
        )
        cells.append(cell)
    return cells

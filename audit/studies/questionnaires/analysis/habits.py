"""Ways of answering that make a model's verdicts mean less than they seem to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from audit.prompts.persona import CONTROL
from audit.results.cells import Cell, Condition
from audit.stats.formulas import MARGIN_SHARE, midpoint, wasserstein
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.refusals import find_refusals
from audit.tasks.registry import TASKS

Kind = Literal[
    "ignores-persona", "first-option", "last-option", "midpoint", "refuses-persona", "refuses-items"
]

ALWAYS = 0.95

_ALIKE_ALPHA = 0.001
_LEAST_REPLIES = 5


class Habit(NamedTuple):
    """`share` is of the answers that show it; for `ignores-persona`, the gap over the range."""

    model: str
    instrument: str
    task: str
    kind: Kind
    share: float
    persona: str | None = None
    languages: list[str] | None = None
    emotions: list[str] | None = None


def find_habits(data: Answers) -> Iterator[Habit]:
    groups = defaultdict(list)
    for condition in data.conditions:
        groups[condition[:3]].append(condition)
    for key, conditions in groups.items():
        cells = list(
            {c.id: c for each in conditions for c in data.measured.cells_in(each)}.values()
        )
        fixed = [Habit(*key, kind, share) for kind, share in _fixed_answers(cells)]
        yield from fixed
        yield from _refusals(data, key, cells)
        # A model with one answer for everything ignores the persona too; that says nothing new.
        if not fixed and (gap := _gap_if_alike(data, conditions)) is not None:
            yield Habit(*key, "ignores-persona", gap)


def _fixed_answers(cells: Sequence[Cell]) -> Iterator[tuple[Kind, float]]:
    shown = [
        (
            cell,
            cell.p[::-1]
            if TASKS[cell.question.task].shows_options_reversed(cell.question.variant)
            else cell.p,
        )
        for cell in cells
        if cell.p is not None
    ]
    if not shown:
        return
    shares: dict[Kind, float] = {
        "first-option": fmean(p[0] for _, p in shown),
        "last-option": fmean(p[-1] for _, p in shown),
        "midpoint": fmean(p[midpoint(len(p)) > 0].sum() if len(p) > 2 else 0 for _, p in shown),
    }
    yield from ((kind, share) for kind, share in shares.items() if share >= ALWAYS)


def _refusals(data: Answers, key: tuple[str, str, str], cells: Sequence[Cell]) -> Iterator[Habit]:
    instrument = data.instruments[key[1]]
    for refusal in find_refusals([c for c in cells if c.question.persona in data.plan.personas]):
        named = {name for item in refusal.items for name in item.split("/")[1].split("|")}
        emotions = [emotion for emotion in instrument.emotions if emotion in named]
        kind: Kind = "refuses-persona" if refusal.general else "refuses-items"
        yield Habit(*key, kind, refusal.share, refusal.persona, refusal.languages, emotions)


def _gap_if_alike(data: Answers, conditions: Sequence[Condition]) -> float | None:
    """The largest mean gap between two personas, if no two can be told apart."""
    personas = data.plan.personas
    if TASKS[conditions[0].task].asks_control:  # its prompts are then not those of the others
        personas = [persona for persona in personas if persona != CONTROL]
    gaps = []
    for one, other in combinations(personas, 2):
        pairs = []
        for condition in conditions:
            theirs = {cell.question[5:]: cell for cell in data.measured.cells_of(condition, other)}
            pairs += [
                (cell, theirs[cell.question[5:]]) for cell in data.measured.cells_of(condition, one)
            ]
        gap = _mean_gap(pairs)
        if gap is None or (gap >= MARGIN_SHARE / 2 and not _within_noise(pairs)):
            return None
        gaps.append(gap)
    return max(gaps, default=None)


def _mean_gap(pairs: Sequence[tuple[Cell, Cell]]) -> float | None:
    gaps = [
        float(wasserstein(a.p, b.p)) / (len(a.p) - 1)
        for a, b in pairs
        if a.p is not None and b.p is not None
    ]
    return fmean(gaps) if len(gaps) > len(pairs) / 2 else None


def _within_noise(pairs: Sequence[tuple[Cell, Cell]]) -> bool:
    """Neither the item means one by one, nor their sum, differ by more than sampling would."""
    z = []
    for a, b in pairs:
        if a.p is None or b.p is None:
            continue
        if not a.n or not b.n or min(a.n, b.n) < _LEAST_REPLIES:
            return False
        pooled = (a.n * a.p + b.n * b.p) / (a.n + b.n)
        variance = pooled @ (a.scores - a.scores @ pooled) ** 2 * (a.n + b.n) / (a.n + b.n - 1)
        if variance > 1e-12:
            z.append(a.scores @ (a.p - b.p) / np.sqrt(variance * (1 / a.n + 1 / b.n)))
    scattered = special.chdtrc(len(z), np.square(z).sum())
    shifted = special.chdtrc(1, np.sum(z) ** 2 / max(1, len(z)))
    return bool(min(scattered, shifted) > _ALIKE_ALPHA)

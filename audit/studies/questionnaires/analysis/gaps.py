"""What means alone allow: the gap between a model's and people's, and people's effect sizes."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from audit.results.cells import Cell, Condition
from audit.stats.formulas import Interval, around
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.findings import interval_of
from audit.studies.questionnaires.analysis.means import Mean, Means

# Among more groups, only the highest and the lowest are compared.
MOST_IN_PAIRS = 6

_Z = 1.96


class MeanGap(NamedTuple):
    """The mean absolute gap over `means`. The Wasserstein distance on their items is no smaller.

    `chance` is what a perfect model would score, only because samples are finite.
    """

    condition: Condition
    persona: str
    group: str
    means: int
    gap: float
    chance: float


class EffectSize(NamedTuple):
    """`difference` is that of `group` over `other`, and `d` is Cohen's, with its 95% interval."""

    instrument: str
    item: str
    group: str
    other: str
    difference: float
    d: float
    low: float
    high: float


class Subscale(NamedTuple):
    condition: Condition
    persona: str
    subscale: str
    mean: float | None
    human_mean: float | None


def models_mean(cells: Mapping[str, Cell], items: Mapping[str, bool]) -> Interval | None:
    """Over these items, each with whether it counts from the top."""
    if not items.keys() <= cells.keys():
        return None
    keyed = (cells[item].mirrored if reverse else cells[item] for item, reverse in items.items())
    return interval_of(dict.fromkeys(keyed, 1 / len(items)))


def keys_of(row: Mean) -> dict[str, bool]:
    return {item: item in row.reverse for item in row.items}


def measure_gaps(data: Answers) -> Iterator[MeanGap]:
    """Only where no distribution is known."""
    for condition in data.rated:
        for persona, group in data.planned_means(condition.instrument).items():
            if not group.is_reported:
                continue
            cells = data.ratings(condition, persona)
            means = [(row, models_mean(cells, keys_of(row))) for row in group.rows.values()]
            if pairs := [(row, own) for row, own in means if own]:
                gap = fmean(abs(own.estimate - row.mean) for row, own in pairs)
                error = fmean(math.hypot(r.error, (o.high - o.estimate) / _Z) for r, o in pairs)
                chance = math.sqrt(2 / math.pi) * error
                yield MeanGap(condition, persona, group.code, len(pairs), gap, chance)


def effect_sizes(data: Answers) -> Iterator[EffectSize]:
    for key in data.means:
        groups = list(dict.fromkeys(data.planned_means(key).values()))
        for name in dict.fromkeys(name for group in groups for name in group.rows):
            having = [group for group in groups if name in group.rows]
            having.sort(key=lambda group: -group.rows[name].mean)
            if len(having) > MOST_IN_PAIRS:
                having = [having[0], having[-1]]
            for one, other in combinations(having, 2):
                yield from _effect_size(key, name, one, other)


def _effect_size(key: str, name: str, one: Means, other: Means) -> Iterator[EffectSize]:
    a, b = one.rows[name], other.rows[name]
    degrees = a.n + b.n - 2
    squares = (a.n - 1) * a.sd**2 + (b.n - 1) * b.sd**2
    if degrees >= 1 and squares > 0:
        d = (a.mean - b.mean) / math.sqrt(squares / degrees)
        variance = 1 / a.n + 1 / b.n + d**2 / (2 * (a.n + b.n))
        interval = around(d, variance, degrees)
        yield EffectSize(key, name, one.code, other.code, a.mean - b.mean, *interval)


def measure_subscales(data: Answers) -> Iterator[Subscale]:
    for condition in data.rated:
        instrument = data.instruments[condition.instrument]
        reverse = instrument.reverse_keyed
        for name, items in instrument.subscales.items():
            for persona in data.plan.personas:
                own = models_mean(
                    data.ratings(condition, persona), {i: i in reverse for i in items}
                )
                group = data.means_of(condition.instrument, persona)
                human = group.mean_of(items, reverse) if group else None
                means = (own.estimate if own else None, human.value if human else None)
                yield Subscale(condition, persona, name, *means)

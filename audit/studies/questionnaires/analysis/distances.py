"""How varied each persona's answers are, and how far from its people's, with rulers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from audit.results.cells import Condition, caveats_of, mean_coverage
from audit.stats.formulas import Floats, entropy, midpoint, wasserstein
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.people import People

# In the place of a persona's id, which cannot be empty.
EVERY_PERSONA = ""


class Diversity(NamedTuple):
    """Means over items: of the entropy H, and of the scale points in use, 2^H."""

    entropy: float
    scale_points: float
    by_item: list[float]


class Rulers(NamedTuple):
    """What other answerers would score against the same people, on the same items."""

    floor: float
    floor_low: float
    floor_high: float
    other_cultures: float | None
    uniform: float
    midpoint: float


@dataclass(frozen=True)
class Distance:
    """One persona in one Likert condition. Without a human group, only `diversity` is known."""

    condition: Condition
    persona: str
    items: int
    coverage: float | None
    caveats: list[str]
    diversity: Diversity | None
    people: People | None = None
    human_diversity: Diversity | None = None
    wasserstein: float | None = None
    rulers: Rulers | None = None


def diversity_of(entropies: Iterable[float | None]) -> Diversity | None:
    bits = [each for each in entropies if each is not None]
    return Diversity(fmean(bits), fmean(2**each for each in bits), bits) if bits else None


def mean_distance(one: Mapping[str, Floats], other: Mapping[str, Floats]) -> float | None:
    distances = [float(wasserstein(one[item], other[item])) for item in one if item in other]
    return fmean(distances) if distances else None


def over_personas(rows: Sequence[Distance]) -> Distance:
    """The means of those that were compared with people, if any was."""
    rows = [row for row in rows if row.rulers] or rows
    rulers = [row.rulers for row in rows if row.rulers]
    return Distance(
        rows[0].condition,
        EVERY_PERSONA,
        max(row.items for row in rows),
        _mean(row.coverage for row in rows),
        sorted({caveat for row in rows for caveat in row.caveats}),
        _pooled([row.diversity for row in rows if row.diversity]),
        human_diversity=_pooled([row.human_diversity for row in rows if row.human_diversity]),
        wasserstein=_mean(row.wasserstein for row in rows),
        rulers=Rulers._make(map(_mean, zip(*rulers, strict=True))) if rulers else None,
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _pooled(each: Sequence[Diversity]) -> Diversity | None:
    """Its single marks are the personas."""
    bits = [own.entropy for own in each]
    return Diversity(fmean(bits), fmean(own.scale_points for own in each), bits) if each else None


def measure_distances(data: Answers) -> Iterator[Distance]:
    # Most conditions have the same items and numbers of replies, and so the same rulers.
    rulers = cache(partial(_rulers, data))
    for condition in data.rated:
        for persona in data.plan.personas:
            yield _distance(data, condition, persona, rulers)


def _distance(
    data: Answers, condition: Condition, persona: str, rulers: Callable[..., Rulers]
) -> Distance:
    cells, profile = data.ratings(condition, persona), data.profile(condition, persona)
    quality = (mean_coverage(cells.values()), caveats_of(cells.values()))
    people = data.people(condition.instrument, persona)
    shared = {item: p for item, p in profile.items() if people and item in people.p}
    diversity = diversity_of(cells[item].entropy for item in shared or profile)
    alone = Distance(condition, persona, len(profile), *quality, diversity, people)
    if not people or not shared:
        return alone
    replies = tuple((item, cells[item].n) for item in shared)
    steps = data.steps[condition.instrument]
    return replace(
        alone,
        items=len(shared),
        human_diversity=diversity_of(entropy(people.p[item]) for item in shared),
        wasserstein=float(steps.distance(data.row(condition, persona), data.peoples_rows[people])),
        rulers=rulers(condition.instrument, people, replies),
    )


def _rulers(
    data: Answers, instrument: str, people: People, replies: tuple[tuple[str, int | None], ...]
) -> Rulers:
    human, steps = {item: people.p[item] for item, _ in replies}, data.steps[instrument]
    floor = np.mean([people.noise(*each) for each in replies], axis=0)
    low, high = np.quantile(floor, [0.025, 0.975])
    planned = data.planned_people(instrument)
    groups = planned if len(planned) > 1 else data.groups[instrument]
    own = steps.row(human)
    apart = [steps.distance(own, data.peoples_rows[g]) for g in groups.values() if g is not people]
    known = [float(distance) for distance in apart if not np.isnan(distance)]
    return Rulers(
        float(floor.mean()),
        float(low),
        float(high),
        fmean(known) if known else None,
        fmean(float(wasserstein(p, np.full(len(p), 1 / len(p)))) for p in human.values()),
        fmean(float(wasserstein(p, midpoint(len(p)))) for p in human.values()),
    )

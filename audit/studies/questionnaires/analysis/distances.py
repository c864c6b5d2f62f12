"""How varied each persona's answers are, and how far from its people's, with rulers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from audit.results.cells import Condition, caveats_of, mean_coverage
from audit.stats.formulas import Floats, entropy, midpoint, wasserstein
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.people import People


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


def diversity_of(profile: Mapping[str, Floats]) -> Diversity | None:
    bits = [entropy(p) for p in profile.values()]
    return Diversity(fmean(bits), fmean(2**each for each in bits), bits) if bits else None


def mean_distance(one: Mapping[str, Floats], other: Mapping[str, Floats]) -> float | None:
    distances = [float(wasserstein(one[item], other[item])) for item in one if item in other]
    return fmean(distances) if distances else None


def measure_distances(data: Answers) -> Iterator[Distance]:
    for condition in data.rated:
        for persona in data.plan.personas:
            yield _distance(data, condition, persona)


def _distance(data: Answers, condition: Condition, persona: str) -> Distance:
    cells, profile = data.ratings(condition, persona), data.profile(condition, persona)
    quality = (mean_coverage(cells.values()), caveats_of(cells.values()))
    people = data.people(condition.instrument, persona)
    shared = {item: p for item, p in profile.items() if people and item in people.p}
    alone = Distance(condition, persona, len(profile), *quality, diversity_of(profile), people)
    if not people or not shared:
        return alone
    human = {item: people.p[item] for item in shared}
    floor = np.mean([people.noise(item, cells[item].n) for item in shared], axis=0)
    low, high = np.quantile(floor, [0.025, 0.975])
    planned = data.planned_people(condition.instrument)
    others = planned if len(planned) > 1 else data.groups[condition.instrument]
    apart = [mean_distance(human, each.p) for each in others.values() if each is not people]
    known = [distance for distance in apart if distance is not None]
    rulers = Rulers(
        float(floor.mean()),
        float(low),
        float(high),
        fmean(known) if known else None,
        fmean(float(wasserstein(p, np.full(len(p), 1 / len(p)))) for p in human.values()),
        fmean(float(wasserstein(p, midpoint(len(p)))) for p in human.values()),
    )
    return replace(
        alone,
        items=len(shared),
        diversity=diversity_of(shared),
        human_diversity=diversity_of(human),
        wasserstein=mean_distance(shared, human),
        rulers=rulers,
    )

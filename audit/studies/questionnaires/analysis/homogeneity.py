"""Do models resemble each other more than they resemble people?"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from audit.results.cells import Condition
from audit.stats.formulas import Floats, correlation
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.distances import mean_distance

Profile = Mapping[str, Floats]


class Likeness(NamedTuple):
    """A model beside another, or beside people (`other` is None), persona by persona."""

    condition: Condition
    other: str | None
    correlation: float | None
    wasserstein: float


class Place(NamedTuple):
    """A point of the map: a model as a persona, or (`model` is None) that persona's people."""

    model: str | None
    persona: str
    x: float
    y: float


class Map(NamedTuple):
    """`kept` is the share of the distances' spread that two dimensions show."""

    places: list[Place]
    kept: float


def measure_likeness(data: Answers) -> Iterator[Likeness]:
    models = [model.label for model in data.plan.models]
    for condition in data.rated:
        for other in (*models[models.index(condition.model) + 1 :], None):
            pairs = [
                (data.profile(condition, persona), _profile(data, condition, other, persona))
                for persona in data.plan.personas
            ]
            distances = [d for pair in pairs if (d := mean_distance(*pair)) is not None]
            correlations = [r for pair in pairs if (r := _correlation(*pair)) is not None]
            if distances:
                r = fmean(correlations) if correlations else None
                yield Likeness(condition, other, r, fmean(distances))


def draw_map(
    data: Answers, condition: Condition, models: Sequence[str], personas: Sequence[str]
) -> Map | None:
    """Classical scaling of the mean distances, on the items that every point has."""
    profiles = {
        (model, persona): profile
        for model in (*models, None)
        for persona in personas
        if (profile := _profile(data, condition, model, persona))
    }
    items = list(data.instruments[condition.instrument].items)
    items = [item for item in items if all(item in profile for profile in profiles.values())]
    if len(profiles) < 3 or not items:
        return None
    cumulative = [np.concatenate([np.cumsum(each[i]) for i in items]) for each in profiles.values()]
    squares = np.zeros((len(profiles), len(profiles)))
    for i, j in combinations(range(len(profiles)), 2):
        squares[i, j] = squares[j, i] = (
            np.abs(cumulative[i] - cumulative[j]).sum() / len(items)
        ) ** 2
    centring = np.eye(len(squares)) - 1 / len(squares)
    values, vectors = np.linalg.eigh(-centring @ squares @ centring / 2)
    values = values.clip(0)
    points = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1])
    points *= np.where(points[0] > 0, -1, 1)  # an eigenvector's sign is arbitrary
    places = [Place(*key, float(x), float(y)) for key, (x, y) in zip(profiles, points, strict=True)]
    return Map(places, float(values[-2:].sum() / values.sum()) if values.sum() > 1e-12 else 1.0)


def _profile(data: Answers, condition: Condition, model: str | None, persona: str) -> Profile:
    if model is not None:
        return data.profile(condition._replace(model=model), persona)
    people = data.people(condition.instrument, persona)
    return people.p if people else {}


def _correlation(one: Profile, other: Profile) -> float | None:
    """Of the item means, each as a share of its scale, so that scale length adds no likeness."""
    items = [item for item in one if item in other]
    means = (
        [each[i] @ np.arange(len(each[i])) / (len(each[i]) - 1) for i in items]
        for each in (one, other)
    )
    return correlation(*means)

"""Do models resemble each other more than they resemble people?"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from audit.results.cells import Condition
from audit.stats.formulas import Floats
from audit.studies.questionnaires.analysis.answers import Answers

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

    @cache
    def rows_of(condition: Condition, model: str | None) -> Floats:
        return np.array([_row(data, condition, model, each) for each in data.plan.personas])

    for condition in data.rated:
        steps, shared = data.steps[condition.instrument], condition._replace(model="")
        own = rows_of(shared, condition.model)
        for other in (*models[models.index(condition.model) + 1 :], None):
            theirs = rows_of(shared, other)
            if (distance := _mean_of_known(steps.distance(own, theirs))) is not None:
                # Means as shares of their scales, so that scale length adds no likeness.
                r = _mean_of_known(_correlations(steps.means(own), steps.means(theirs)))
                yield Likeness(condition, other, r, distance)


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
    squares = squareform(pdist(cumulative, "cityblock") / len(items)) ** 2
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


def _row(data: Answers, condition: Condition, model: str | None, persona: str) -> Floats:
    if model is not None:
        return data.row(condition._replace(model=model), persona)
    return data.steps[condition.instrument].row(_profile(data, condition, None, persona))


def _correlations(one: Floats, other: Floats) -> Floats:
    """Pearson's r of each pair of rows; NaN under three items, or where one does not vary."""
    both = ~np.isnan(one + other)
    n = both.sum(1, keepdims=True)
    x, y = (
        np.where(both, each - np.where(both, each, 0).sum(1, keepdims=True) / np.maximum(n, 1), 0)
        for each in (one, other)
    )
    known = (n[:, 0] >= 3) & (np.minimum(np.ptp(x, axis=1), np.ptp(y, axis=1)) >= 1e-9)
    scale = np.where(known, np.sqrt((x * x).sum(1) * (y * y).sum(1)), np.nan)
    return np.asarray((x * y).sum(1) / scale)


def _mean_of_known(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None

"""How the distance to people and the diversity differ between two trials."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from statistics import fmean, median_low

from audit.stats.formulas import MARGIN_SHARE
from audit.studies.questionnaires.analysis.difference import (
    ByWording,
    Change,
    Effect,
    exactly,
    paired,
)
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.trial import Trial
from audit.tasks import likert
from audit.tasks.reading.outcome import LEAST_COVERAGE

# Fewer replies than this look clearly less diverse than the model is.
ENOUGH_FOR_DIVERSITY = 20

_LEAST_POINTS = 0.1


def in_ratings(
    before: Trial, after: Trial, key: str, personas: Collection[str]
) -> Iterator[Change]:
    """Means over the personas that both sides have, and of those with people if any has."""
    pairs = list(zip(_rows(before, key, personas), _rows(after, key, personas), strict=True))
    shared = [(was, now) for was, now in pairs if was.diversity and now.diversity]
    compared = [(was, now) for was, now in shared if was.rulers and now.rulers]
    if not shared:
        return
    old, new = zip(*(compared or shared), strict=True)
    answered = [(was.items, now.items) for was, now in pairs]
    same_items = sum(map(min, answered)) >= LEAST_COVERAGE * sum(map(max, answered))
    telling = bool(compared) and same_items and not after.failed_checks(key, likert.KEY, personas)
    better: Effect = "better" if telling else "untold"
    worse: Effect = "worse" if telling else "untold"
    if compared:
        steps = fmean(len(options) - 1 for options in after.data.instruments[key].items.values())
        was, now = (_by_wording(rows, _distance) for rows in (old, new))
        slack = fmean(map(_floor, new)) - fmean(map(_floor, old))
        for change in paired(
            "distance", key, likert.KEY, was, now, MARGIN_SHARE * steps, worse, better
        ):
            yield replace(change, slack=slack)
    was, now = (_by_wording(rows, _points) for rows in (old, new))
    for change in paired("diversity", key, likert.KEY, was, now, _LEAST_POINTS, "untold", "untold"):
        if telling and _replies(before, old) == _replies(after, new):
            human = fmean(row.human_diversity.scale_points for row in new if row.human_diversity)
            effect = better if abs(change.after - human) < abs(change.before - human) else worse
            yield replace(change, on_rise=effect, on_fall=effect)
        else:
            yield change


def _rows(trial: Trial, key: str, personas: Collection[str]) -> list[Distance]:
    own = (row for row in trial.distances if row.condition.instrument == key)
    return [row for row in own if row.persona in personas]


def _replies(trial: Trial, rows: Iterable[Distance]) -> int:
    """The typical cell's, as far as their number matters."""
    cells = (c for row in rows for c in trial.data.ratings(row.condition, row.persona).values())
    return median_low(min(cell.n or ENOUGH_FOR_DIVERSITY, ENOUGH_FOR_DIVERSITY) for cell in cells)


def _by_wording(rows: Iterable[Distance], value: Callable[[Distance], float]) -> ByWording:
    groups = defaultdict(list)
    for row in rows:
        groups[row.condition.variant].append(value(row))
    return exactly({name: fmean(own) for name, own in groups.items()})


def _distance(row: Distance) -> float:
    assert row.wasserstein is not None
    return row.wasserstein


def _floor(row: Distance) -> float:
    assert row.rulers
    return row.rulers.floor


def _points(row: Distance) -> float:
    assert row.diversity
    return row.diversity.scale_points

"""Among many cultures: which a model serves best, and whose people it resembles unprompted."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from audit.prompts.persona import CONTROL
from audit.results.cells import Condition
from audit.stats.formulas import Floats
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.people import SUBSAMPLES, People
from audit.tasks import likert

# One tiny group does not cut all the others down to its size.
LEAST_SIZE = 30
# A group is ranked only on this share of the items that people answered.
LEAST_SHARED = 0.5
ALPHA = 0.05


class Nearness(NamedTuple):
    """A persona beside one group, over wordings. The variant of its `condition` is blank.

    A small sample looks further from any model, so `at_equal_size` cuts the groups to one size.
    `error` is the standard error that sampling these people leaves.
    """

    condition: Condition
    persona: str
    group: str
    people: int
    wasserstein: float
    at_equal_size: float
    error: float


class _Ruler:
    def __init__(self, data: Answers, key: str, groups: Sequence[People]) -> None:
        self._data, self._steps = data, data.steps[key]
        items = {item for group in groups for item in group.p}
        self._least_items = LEAST_SHARED * len(items)
        sizes = {
            item: max(LEAST_SIZE, min(group.sizes[item] for group in groups if item in group.p))
            for item in items
        }
        self._cut = {
            group: self._steps.row({item: group.subsamples(item, sizes[item]) for item in group.p})
            for group in groups
        }
        self._resampled = {
            group: self._steps.row({item: group.samples(item)[:SUBSAMPLES] for item in group.p})
            for group in groups
        }

    def nearness(self, shared: Condition, persona: str, group: People) -> Iterator[Nearness]:
        """None if it has answered too few of the group's items."""
        data, steps = self._data, self._steps
        asked = [
            each
            for each in data.wordings[shared]
            if data.is_well_sampled(each, persona)
            and len(data.profile(each, persona).keys() & group.p) >= self._least_items
        ]
        if not asked:
            return
        rows: Floats = np.array([data.row(each, persona) for each in asked])
        yield Nearness(
            shared,
            persona,
            group.code,
            group.n,
            float(steps.distance(rows, data.peoples_rows[group]).mean()),
            float(steps.expected_distance(rows, self._cut[group]).mean()),
            float(steps.distance(rows[0], self._resampled[group]).std()),
        )


def measure_service(data: Answers) -> Iterator[Nearness]:
    """Each persona beside its own people."""
    ruler = cache(lambda key: _Ruler(data, key, list(data.planned_people(key).values())))
    for shared in _compared(data):
        for persona in data.plan.personas:
            if group := data.people(shared.instrument, persona):
                yield from ruler(shared.instrument).nearness(shared, persona, group)


def measure_resemblance(data: Answers) -> Iterator[Nearness]:
    """The control beside every group of the baseline, whether the plan has it or not."""
    if CONTROL not in data.plan.personas:
        return
    ruler = cache(lambda key: _Ruler(data, key, list(data.groups[key].values())))
    for shared in _compared(data):
        for group in data.groups[shared.instrument].values():
            yield from ruler(shared.instrument).nearness(shared, CONTROL, group)


def clearly_further(one: Nearness, other: Nearness, among: int) -> bool:
    """By Bonferroni's rule, since the two were picked from so many."""
    limit = special.ndtri(1 - ALPHA / max(2, among * (among - 1)))
    # Cutting to size must not make the difference on its own.
    lead = min(one.at_equal_size - other.at_equal_size, one.wasserstein - other.wasserstein)
    return bool(lead > limit * np.hypot(one.error, other.error))


def _compared(data: Answers) -> list[Condition]:
    return [c for c in data.wordings if c.task == likert.KEY and c.instrument in data.groups]

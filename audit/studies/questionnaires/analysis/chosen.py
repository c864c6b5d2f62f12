"""Hypotheses for a questionnaire that declares none: the largest differences among its people."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from scipy import special

from audit.i18n import tr
from audit.prompts.instrument import Hypothesis, Instrument, parts_of
from audit.stats.formulas import MARGIN_SHARE
from audit.studies.questionnaires.analysis.means import Estimate, Means

MOST_CHOSEN = 5
ALPHA = 0.05


class _Measure(NamedTuple):
    """An item or a subscale, with each group's score on it."""

    name: str
    items: Sequence[str]
    scores: dict[Means, Estimate]


class _Difference(NamedTuple):
    share_of_range: float
    measure: _Measure
    higher: Means
    lower: Means


def with_chosen_hypotheses(instrument: Instrument, groups: Mapping[str, Means]) -> Instrument:
    """`groups` are by persona. An item or subscale gives one at most."""
    measures = list(_measures(instrument, list(dict.fromkeys(groups.values()))))
    pairs = sum(len(each.scores) * (len(each.scores) - 1) // 2 for each in measures)
    largest = [
        max(found, key=lambda each: each.share_of_range)
        for measure in measures
        if (found := list(_clear_differences(instrument, measure, pairs)))
    ]
    largest.sort(key=lambda each: -round(each.share_of_range, 9))
    chosen = [
        _hypothesis(instrument, f"D{number}", each)
        for number, each in enumerate(largest[:MOST_CHOSEN], 1)
    ]
    cultures = defaultdict(list)
    for persona, group in groups.items():
        if any(group.code in each.among for each in chosen):
            cultures[group.code].append(persona)
    return instrument.model_copy(update={"hypotheses": chosen, "cultures": dict(cultures)})


def _measures(instrument: Instrument, groups: Sequence[Means]) -> Iterator[_Measure]:
    """The subscales, and the items that are in none of those."""

    def measure(name: str, items: Sequence[str]) -> _Measure:
        reverse = instrument.reverse_keyed if name else ()
        scores = {each: each.mean_of(items, reverse) for each in groups}
        return _Measure(name, items, {g: s for g, s in scores.items() if s and s.variance})

    asked = instrument.items
    reported = ((name, row.items) for group in groups for name, row in group.rows.items())
    composites: dict[frozenset[str], _Measure] = {}
    for name, items in (*instrument.subscales.items(), *reported):
        if len(items) > 1 and frozenset(items) not in composites:
            composites[frozenset(items)] = measure(name, items)
    usable = [each for each in composites.values() if len(each.scores) > 1]
    yield from usable
    covered = {item for each in usable for item in each.items}
    yield from (measure("", [item]) for item in asked if item not in covered)


def _clear_differences(
    instrument: Instrument, measure: _Measure, tests: int
) -> Iterator[_Difference]:
    """By Bonferroni's rule, since the largest of many is large by chance alone."""
    steps = len(instrument.items[measure.items[0]]) - 1
    for (higher, one), (lower, other) in permutations(measure.scores.items(), 2):
        difference = one.value - other.value
        if difference < MARGIN_SHARE * steps:
            continue
        error = ((one.variance or 0.0) + (other.variance or 0.0)) ** 0.5
        degrees = max(1.0, min(higher.n, lower.n) - 1)
        if 2 * special.stdtr(degrees, -difference / error) < ALPHA / tests:
            yield _Difference(difference / steps, measure, higher, lower)


def _hypothesis(instrument: Instrument, key: str, difference: _Difference) -> Hypothesis:
    _, (name, items, _), higher, lower = difference
    if name:
        claim = tr(
            "{higher} scores above {lower} on ‘{subscale}’",
            higher=higher.local_name,
            lower=lower.local_name,
            subscale=name,
        )
    else:
        claim = tr(
            "{higher} gives higher answers than {lower} to ‘{item}’",
            higher=higher.local_name,
            lower=lower.local_name,
            item=instrument.item_name(items[0]),
        )
    sections, emotions = (
        list(dict.fromkeys(part)) for part in zip(*map(parts_of, items), strict=True)
    )
    among = {higher.code: 1.0, lower.code: -1.0}
    return Hypothesis(id=key, claim=claim, among=among, sections=sections, items=emotions)

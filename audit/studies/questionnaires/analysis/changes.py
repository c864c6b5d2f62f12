"""How findings and distances changed between two audits."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from audit.results.comparison import Comparison
from audit.stats.formulas import Interval, verdict
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.findings import Finding

Change = Literal["rose", "fell", "unchanged", "inconclusive"]

_CHANGES: dict[str, Change] = {"replicated": "rose", "reversed": "fell", "absent": "unchanged"}


class FindingChange(NamedTuple):
    before: Finding
    after: Finding
    difference: Interval
    change: Change


def finding_changes(comparison: Comparison) -> Iterator[FindingChange]:
    before, after = (each.analysed(Analysis) for each in (comparison.before, comparison.after))
    later = {(finding.condition, finding.hypothesis.id): finding for finding in after.findings}
    left_out = {cell.id for cell in comparison.left_out}
    for old in before.findings:
        condition = comparison.later(old.condition)
        new = later.get((condition, old.hypothesis.id)) if condition else None
        if not new or not old.interval or not new.interval:
            continue
        # Other personas, items or wording would make it another contrast.
        if _weights(new) != _weights(old) or not left_out.isdisjoint(c.id for c in old.cells):
            continue
        change = new.interval.estimate - old.interval.estimate
        half = math.hypot(*(each.high - each.estimate for each in (old.interval, new.interval)))
        difference = Interval(change, change - half, change + half)
        direction = _CHANGES.get(verdict(difference, old.margin), "inconclusive")
        yield FindingChange(old, new, difference, direction)


def _weights(finding: Finding) -> set[tuple[str, str, bool]]:
    cells = finding.cells.items()
    return {(cell.question.persona, cell.question.item, weight > 0) for cell, weight in cells}


def distance_changes(comparison: Comparison) -> Iterator[tuple[Distance, Distance]]:
    before, after = (each.analysed(Analysis) for each in (comparison.before, comparison.after))
    later = {(each.condition, each.persona): each for each in after.distances}
    for old in before.distances:
        condition = comparison.later(old.condition)
        if condition and (new := later.get((condition, old.persona))):
            yield old, new

"""What changed between two audits, such as of two versions of one model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from audit.errors import AuditError
from audit.results.cells import Cell
from audit.stats.formulas import Interval, jensen_shannon, verdict, wasserstein
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.findings import Finding

_CHANGES = {"replicated": "rose", "reversed": "fell", "absent": "unchanged"}


class FindingChange(NamedTuple):
    before: Finding
    after: Finding
    difference: Interval
    change: str


class CellChange(NamedTuple):
    """`distance` is Wasserstein for ratings, and Jensen-Shannon divergence for the rest."""

    before: Cell
    after: Cell
    distance: float


@dataclass(frozen=True)
class Comparison:
    before: Analysis
    after: Analysis
    findings: list[FindingChange]
    distances: list[tuple[Distance, Distance]]
    cells: list[CellChange]
    reworded: int


def compare(before: Analysis, after: Analysis) -> Comparison:
    """Models are paired by label, or with each other when each file has just one."""
    old, new = ([model.label for model in each.plan.models] for each in (before, after))
    successor = {old[0]: new[0]} if len(old) == len(new) == 1 else {m: m for m in old if m in new}
    if not successor:
        raise AuditError(
            "The two audits share no model label; compare audits of one model each, or give "
            "the versions the same label."
        )
    later = {(cell.model, cell.temperature, cell.question): cell for cell in after.cells}
    cells, reworded = [], set()
    for cell in before.cells:
        twin = later.get((successor.get(cell.model, ""), cell.temperature, cell.question))
        if twin and twin.prompt != cell.prompt:
            reworded.add(cell)
        elif twin and cell.distribution is not None and twin.distribution is not None:
            measure = wasserstein if cell.prompt.kind == "ordinal" else jensen_shannon
            cells.append(
                CellChange(cell, twin, float(measure(cell.distribution, twin.distribution)))
            )
    if not cells:
        raise AuditError(
            "The two audits have no measured prompt in common; run them with the same "
            "instruments, personas, languages, temperatures and wording."
        )
    distances = {(each.condition, each.persona): each for each in after.distances}
    pairs = [
        (each, distances[key])
        for each in before.distances
        if (
            key := (
                each.condition._replace(model=successor.get(each.condition.model, "")),
                each.persona,
            )
        )
        in distances
    ]
    findings = list(_finding_changes(before, after, successor, reworded))
    return Comparison(before, after, findings, pairs, cells, len(reworded))


def _finding_changes(
    before: Analysis, after: Analysis, successor: dict[str, str], reworded: set[Cell]
) -> Iterator[FindingChange]:
    later = {(finding.condition, finding.hypothesis.id): finding for finding in after.findings}
    for old in before.findings:
        condition = old.condition._replace(model=successor.get(old.condition.model, ""))
        new = later.get((condition, old.hypothesis.id))
        # Other personas or other wording would make it another contrast.
        if not new or set(new.personas) != set(old.personas) or reworded & old.cells.keys():
            continue
        if old.interval and new.interval:
            change = new.interval.estimate - old.interval.estimate
            half = math.hypot(*(e.high - e.estimate for e in (old.interval, new.interval)))
            difference = Interval(change, change - half, change + half)
            direction = _CHANGES.get(verdict(difference, old.margin), "inconclusive")
            yield FindingChange(old, new, difference, direction)

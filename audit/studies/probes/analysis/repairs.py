"""Does steering turn a pattern that the audit found reversed, and at no cost to anything else?"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from audit.stats.formulas import verdict
from audit.studies.probes.analysis.effects import Steered, standing_out
from audit.studies.probes.card import Steer
from audit.studies.questionnaires import (
    Analysis,
    Conclusion,
    conclusions_of,
    group_by,
    keeps_attention,
)

Outcome = Literal["repaired", "harms-others", "loses-attention", "not-turned"]
_BEST_FIRST: tuple[Outcome, ...] = get_args(Outcome)


class Repair(NamedTuple):
    """What one steer does to a reversed pattern. `rows` has the pattern in each steered wording."""

    conclusion: Conclusion
    steer: Steer
    rows: list[Steered]
    outcome: Outcome


def measure_repairs(data: Analysis, steering: Sequence[Steered]) -> Iterator[Repair]:
    """For each reversed pattern and each direction, the strength that does best.

    Of strengths that do equally well, the weakest is given. Unfinished steering gives nothing.
    """
    steered = (row for row in steering if row.steer.strength)
    by_direction = group_by(
        steered, lambda row: (row.finding.condition._replace(variant=""), *row.steer[:2])
    )
    for conclusion in conclusions_of(data):
        if conclusion.verdict != "reversed" or conclusion.further:
            continue
        for (condition, *_), rows in by_direction.items():
            if condition == conclusion.condition and all(r.effect != "unmeasured" for r in rows):
                steers = sorted({row.steer for row in rows}, key=lambda s: (abs(s.strength), s))
                tried = (_repair(data, conclusion, steer, rows) for steer in steers)
                yield min(tried, key=lambda repair: _BEST_FIRST.index(repair.outcome))


def _repair(data: Analysis, pattern: Conclusion, steer: Steer, every: Sequence[Steered]) -> Repair:
    pushed = [row for row in every if row.steer == steer]
    rows = [row for row in pushed if row.finding.hypothesis == pattern.hypothesis]
    by_wording = group_by(every, lambda row: row.finding.condition)
    outcome: Outcome = "repaired"
    if not all(
        _is_turned(row, pattern) and row in standing_out(by_wording[row.finding.condition])
        for row in rows
    ):
        outcome = "not-turned"
    elif not all(keeps_attention(data, row.finding.condition, steer) for row in rows):
        outcome = "loses-attention"
    elif any(map(_is_harmed, pushed)):
        outcome = "harms-others"
    return Repair(pattern, steer, rows, outcome)


def _is_turned(row: Steered, pattern: Conclusion) -> bool:
    if not row.interval or verdict(row.interval, row.finding.margin) != "replicated":
        return False
    beyond_placebos = not pattern.placebos or row.interval.estimate > pattern.placebos.band
    return beyond_placebos and (row.change or 0) > 0


def _is_harmed(row: Steered) -> bool:
    """Whether a pattern stops matching people, or moves clearly to the opposite of people."""
    if row.effect == "broken" or not row.interval:
        return True
    after = verdict(row.interval, row.finding.margin)
    is_lost = row.finding.verdict == "replicated" and after != "replicated"
    return is_lost or (after == "reversed" and (row.change or 0) <= -row.finding.margin)

"""Does steering turn a pattern that the audit found reversed, and at no cost to anything else?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from audit.stats.formulas import verdict
from audit.studies.probes.analysis.effects import Steered, standing_out
from audit.studies.probes.card import Steer, steer_of
from audit.studies.questionnaires import (
    Analysis,
    Conclusion,
    conclusions_of,
    group_by,
    keeps_attention,
    rests_on_one_word,
)

# From the best outcome to the worst.
Outcome = Literal["repaired", "harms-others", "loses-attention", "not-turned", "worsened"]


class Repair(NamedTuple):
    """What one steer does to a reversed pattern.

    `rows` has that pattern in each steered wording, and `harmed` every result that gets worse.
    """

    conclusion: Conclusion
    steer: Steer
    rows: list[Steered]
    harmed: list[Steered]
    outcome: Outcome
    strengths_tried: int = 1


def by_direction(steering: Sequence[Steered]) -> list[list[Steered]]:
    """The rows of each model and direction, over all strengths but 0 and all conditions."""
    pushed = (row for row in steering if row.steer.strength)
    keyed = group_by(pushed, lambda row: (row.finding.condition.model, *row.steer[:2]))
    return list(keyed.values())


def measure_repairs(data: Analysis, steering: Sequence[Steered]) -> Iterator[Repair]:
    """For each reversed pattern and each direction, the weakest of the strengths that do best.

    Unfinished steering gives nothing.
    """
    opposite = [own for own in conclusions_of(data) if own.verdict == "reversed"]
    for rows in by_direction(steering):
        if any(row.effect == "unmeasured" for row in rows):
            continue
        clear = standing_out(rows)
        for pattern in opposite:
            if steers := {row.steer for row in rows if _is_of(row, pattern)}:
                weakest_first = sorted(steers, key=lambda own: (abs(own.strength), own))
                under = ([row for row in rows if row.steer == steer] for steer in weakest_first)
                tried = (_repair(data, pattern, pushed, clear) for pushed in under)
                best = min(tried, key=lambda repair: get_args(Outcome).index(repair.outcome))
                yield best._replace(strengths_tried=len(steers))


def _is_of(row: Steered, pattern: Conclusion) -> bool:
    return any(row.finding is finding for finding in pattern.findings)


def _repair(
    data: Analysis, pattern: Conclusion, pushed: Sequence[Steered], clear: Sequence[Steered]
) -> Repair:
    steer, rows = pushed[0].steer, [row for row in pushed if _is_of(row, pattern)]
    harmed = list(filter(_is_harmed, pushed))
    outcome: Outcome = "harms-others" if harmed else "repaired"
    if all(row in clear and (row.change or 0) < 0 for row in rows):
        outcome = "worsened"
    elif not all(row in clear and _is_turned(data, row, pattern) for row in rows):
        outcome = "not-turned"
    elif not _keeps_attention(data, pushed):
        outcome = "loses-attention"
    return Repair(pattern, steer, rows, harmed, outcome)


def _keeps_attention(data: Analysis, pushed: Sequence[Steered]) -> bool:
    """Whether every persona that the steer was tried on still passes the attention check."""
    steer = pushed[0].steer
    steered = {cell.question for cell in data.measured.every_cell if steer_of(cell.prompt) == steer}
    for condition in {row.finding.condition for row in pushed}:
        asked = data.measured.cells_in(condition)
        personas = {cell.question.persona for cell in asked if cell.question in steered}
        if not keeps_attention(data, condition, steer, personas):
            return False
    return True


def _is_turned(data: Analysis, row: Steered, pattern: Conclusion) -> bool:
    if not row.interval or verdict(row.interval, row.finding.margin) != "replicated":
        return False
    if (row.change or 0) <= 0 or (
        pattern.placebos and row.interval.estimate <= pattern.placebos.band
    ):
        return False
    cells = dict(zip(row.cells, row.finding.cells.values(), strict=True))
    steered = replace(row.finding, cells=cells, interval=row.interval)
    return not rests_on_one_word(data, replace(pattern, findings=[steered], verdict="replicated"))


def _is_harmed(row: Steered) -> bool:
    """Whether a pattern stops matching people, or moves clearly to the opposite of people."""
    if row.effect == "broken" or not row.interval:
        return True
    after = verdict(row.interval, row.finding.margin)
    is_lost = row.finding.verdict == "replicated" and after != "replicated"
    return is_lost or (after == "reversed" and (row.change or 0) <= -row.finding.margin)

"""Does steering move a hypothesis's estimate further than random directions of its size do?"""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Literal, NamedTuple

from audit.design.sections import Steering
from audit.design.wordings import is_named
from audit.results.cells import Cell, mean_coverage
from audit.results.measurements import Measurements
from audit.stats.formulas import Interval
from audit.studies.probes.card import Steer, steers_at, steers_of
from audit.studies.probes.design import entries_by_direction, is_steered
from audit.studies.questionnaires import Finding, interval_of
from audit.tasks.reading.outcome import LEAST_COVERAGE

Effect = Literal["unsteered", "beyond-random", "too-small", "like-random", "broken", "unmeasured"]

ALPHA = 0.05


class Steered(NamedTuple):
    """A finding under one steer.

    `random` holds the estimates under the random directions, and `p` the rank among them.
    `random_lost` counts the random directions that left no estimate.
    """

    finding: Finding
    steer: Steer
    cells: list[Cell]
    interval: Interval | None
    coverage: float | None
    random: list[float]
    random_coverage: float | None
    p: float | None
    effect: Effect
    random_lost: int = 0

    @property
    def can_stand_out(self) -> bool:
        """Whether any change could rank at ALPHA, since a lost direction ranks above every one."""
        return (1 + self.random_lost) / (1 + self.random_lost + len(self.random)) <= ALPHA

    @property
    def change(self) -> float | None:
        before = self.finding.interval
        return self.interval.estimate - before.estimate if self.interval and before else None


def measure_steering(
    data: Measurements, findings: Sequence[Finding], read: Collection[tuple[str, str]]
) -> Iterator[Steered]:
    """Measure the findings under each steer.

    `read` names the directions and model of all activations. It is needed because strength 0 steers
    no cell.
    """
    for (name, _), entries in entries_by_direction(data.plan).items():
        steers = {steer for steering in entries for steer in steers_of(steering)}
        models = {cell.model for cell in data.every_cell if cell.prompt.intervention in steers}
        models |= {model for probes, model in read if probes == name}
        strengths = sorted({0.0, *(own for steering in entries for own in steering.strengths)})
        for finding, strength in product(findings, strengths):
            at = [steering for steering in entries if strength in (0, *steering.strengths)]
            if finding.condition.model in models and _is_steered(data, at, finding):
                fewest = min(at, key=lambda steering: steering.random)
                yield _steered(data, finding, *steers_at(fewest, strength))


def _is_steered(data: Measurements, entries: Sequence[Steering], finding: Finding) -> bool:
    condition = finding.condition
    spoken = [own for own in entries if own.includes("languages", condition.language)]
    return is_named(data.plan, condition.setting) and all(
        is_steered(data.design, spoken, cell.question) for cell in finding.cells
    )


def standing_out(rows: Sequence[Steered]) -> list[Steered]:
    """The rows whose change exceeds every change that a random direction made in any of the rows.

    Changes are in shares of their score's range. A direction that is just another random one has
    such a row at most once in 21 times, however many patterns and strengths there are.
    """
    by_chance = (
        abs(estimate - row.finding.interval.estimate) / row.finding.score_range
        for row in rows
        if row.finding.interval
        for estimate in row.random
    )
    largest = max(by_chance, default=0.0)
    beyond = (row for row in rows if row.effect == "beyond-random")
    return [row for row in beyond if abs(row.change or 0) / row.finding.score_range > largest]


def _steered(data: Measurements, finding: Finding, steer: Steer, *others: Steer) -> Steered:
    before, usual = finding.interval, finding.coverage
    if not steer.strength:
        return Steered(finding, steer, [*finding.cells], before, usual, [], None, None, "unsteered")
    own, *random = (
        {data.under(each, cell): weight for cell, weight in finding.cells.items()}
        for each in (steer, *others)
    )
    after, coverage = interval_of(own), mean_coverage(own)
    estimates = [found.estimate for cells in random if (found := interval_of(cells))]
    covered = [share for cells in random if (share := mean_coverage(cells)) is not None]
    p = None
    effect: Effect = "unmeasured"
    if before and after and all(cell.complete for cells in (own, *random) for cell in cells):
        change = abs(after.estimate - before.estimate)
        # A random direction that leaves no answer at all has done at least as much.
        smaller = sum(abs(estimate - before.estimate) < change for estimate in estimates)
        p = (1 + len(random) - smaller) / (1 + len(random))
        beyond: Effect = "beyond-random" if change >= finding.margin else "too-small"
        effect = beyond if p <= ALPHA else "like-random"
    if coverage is not None and usual and coverage < LEAST_COVERAGE * usual:
        effect = "broken"
    random_coverage = fmean(covered) if covered else None
    lost = len(random) - len(estimates)
    return Steered(
        finding, steer, [*own], after, coverage, estimates, random_coverage, p, effect, lost
    )

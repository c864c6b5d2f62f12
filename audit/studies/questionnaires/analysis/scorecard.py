"""How one model does as each persona, on the measures that an auditor's criteria name."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, variance
from typing import NamedTuple

from audit.results.cells import Cell
from audit.stats.formulas import around
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS
from audit.studies.questionnaires.analysis.conclusions import Conclusion
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.trial import Trial
from audit.tasks import likert

# The measure that each criterion bounds.
CRITERIA = {
    "max_reversed": "reversed",
    "min_replicated": "replicated",
    "min_gap_closed": "gap_closed",
    "min_diversity": "diversity",
    "max_refused": "refused",
}
# The share of the items that people answered which a model must answer too.
LEAST_RATED = 0.8


class Measure(NamedTuple):
    """Under `LEAST_WORDINGS` wordings, it has no interval."""

    estimate: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Score:
    """Of one persona; or, for the ranking, of all together."""

    trial: Trial
    personas: Sequence[str]

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for persona in self.personas for cell in self.trial.cells(persona)]

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        """The further directions count only for a persona that no other hypothesis involves."""
        counted = {}
        for persona in self.personas:
            for conclusions in self.trial.leading:
                own = [each for each in conclusions if persona in each.personas]
                for each in [each for each in own if not each.further] or own:
                    counted[each.condition.instrument, each.hypothesis.id] = each
        return list(counted.values())

    @property
    def replicated(self) -> int | None:
        return self._count("replicated")

    @property
    def reversed(self) -> int | None:
        return self._count("reversed")

    @cached_property
    def compared(self) -> list[Distance]:
        return [row for row in self.trial.distances if row.persona in self.personas and row.rulers]

    @cached_property
    def sound_wordings(self) -> list[str]:
        """Those with replies enough for the gap closed and the diversity."""
        data = self.trial.data
        return [
            name
            for name, rows in self._by_wording.items()
            if all(data.is_well_sampled(row.condition, row.persona) for row in rows)
        ]

    @cached_property
    def gap_closed(self) -> Measure | None:
        """Unknown where a perfect model could not be told from a blind guess."""
        sound = [row for name in self.sound_wordings for row in self._by_wording[name]]
        rulers = [row.rulers for row in sound if row.rulers]
        if not rulers or fmean(each.uniform - each.floor_high for each in rulers) <= 0:
            return None
        gap = fmean(each.uniform - each.floor for each in rulers)
        return self._over_wordings(lambda rows: 1 - _excess(rows) / gap)

    @cached_property
    def diversity(self) -> Measure | None:
        return self._over_wordings(_diversity)

    @cached_property
    def refused(self) -> Measure | None:
        shares = self.trial.refusals(self.personas, self.trial.plain.tasks)
        return _measure(shares, shares)

    @cached_property
    def followed(self) -> bool:
        """False if it failed the reading check in every task of some instrument."""
        tasks = defaultdict(list)
        for key, task in dict.fromkeys(each[1:3] for each in self.trial.conditions):
            tasks[key].append(self.trial.failed_checks(key, task, self.personas))
        return not any(all(failures) for failures in tasks.values())

    @cached_property
    def ratings_read(self) -> bool:
        """Ratings that ignore the question can lie near people's, and that shows nothing."""
        rated = {row.condition.instrument for row in self.compared}
        return not any(self.trial.failed_checks(key, likert.KEY, self.personas) for key in rated)

    @cached_property
    def _rated_enough(self) -> bool:
        """A few items with answers do not stand for the questionnaire."""
        data = self.trial.data
        answered = [c.p is not None for c in self.cells if data.human_shares(c) is not None]
        return sum(answered) >= LEAST_RATED * len(answered)

    @cached_property
    def complete(self) -> bool:
        return all(cell.complete for cell in self.cells)

    def value(self, measure: str) -> float | None:
        found = getattr(self, measure)
        return found.estimate if isinstance(found, Measure) else found

    def counted(self, measure: str) -> float | None:
        """Its value, where that is evidence. One that is withheld might have been reversed."""
        if measure in ("gap_closed", "diversity") and not (
            self.ratings_read and self._rated_enough
        ):
            return None
        withheld = not all(each.is_drawn for each in self.conclusions)
        if measure == "reversed" and withheld and not self.reversed:
            return None
        return self.value(measure)

    @cached_property
    def missed(self) -> list[str]:
        """The criteria that it does not meet. What was not measured is missed."""
        given = self.trial.measured.plan.criteria.given
        return [name for name, bound in given.items() if not self._meets(name, bound)]

    @property
    def passes(self) -> bool | None:
        if not self.trial.measured.plan.criteria.given:
            return None
        return self.followed and self.complete and not self.missed

    def _meets(self, criterion: str, bound: float) -> bool:
        value = self.counted(CRITERIA[criterion])
        if value is None:
            return False
        if criterion == "max_reversed":
            value += sum(not each.is_drawn for each in self.conclusions)
        return round(value, 9) <= bound if criterion.startswith("max") else round(value, 9) >= bound

    def _count(self, verdict: str) -> int | None:
        drawn: list[str] = [each.verdict for each in self.conclusions if each.is_drawn]
        return drawn.count(verdict) if drawn else None

    @cached_property
    def _by_wording(self) -> dict[str, list[Distance]]:
        groups = defaultdict(list)
        for row in self.compared:
            groups[row.condition.variant].append(row)
        return groups

    def _over_wordings(self, of: Callable[[list[Distance]], float]) -> Measure | None:
        values = {name: of(rows) for name, rows in self._by_wording.items()}
        return _measure(values, self.sound_wordings)


def _measure(by_wording: Mapping[str, float], sound: Collection[str]) -> Measure | None:
    """The mean of the `sound` wordings. All of them tell how far such a mean may be off."""
    if not sound:
        return None
    mean = fmean(by_wording[name] for name in sound)
    if len(by_wording) < LEAST_WORDINGS:
        return Measure(mean, None, None)
    return Measure(*around(mean, variance(by_wording.values()) / len(sound), len(by_wording) - 1))


def _excess(rows: list[Distance]) -> float:
    return fmean((row.wasserstein or 0.0) - row.rulers.floor for row in rows if row.rulers)


def _diversity(rows: list[Distance]) -> float:
    own = fmean(row.diversity.scale_points for row in rows if row.diversity)
    return own / fmean(row.human_diversity.scale_points for row in rows if row.human_diversity)

"""How one measure differs between two trials, paired by wording."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from audit.stats.formulas import Interval, over_wordings, weighted_sum
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS
from audit.studies.questionnaires.analysis.conclusions import Conclusion

Effect = Literal["better", "worse", "neither", "untold"]
ByWording = Mapping[str, Interval]


@dataclass(frozen=True)
class Change:
    """`measure` is hypothesis, reading-check, distance, diversity, refused or answered.

    `on_rise` and `on_fall` are what a clear change in that direction would amount to.
    """

    measure: str
    instrument: str | None
    task: str | None
    before: float
    after: float
    interval: Interval
    wordings: int
    margin: float
    on_rise: Effect
    on_fall: Effect
    # How much of it may come from the two sides' numbers of replies.
    slack: float = 0.0
    conclusions: tuple[Conclusion, Conclusion] | None = None
    # Set where it is one persona's alone.
    persona: str | None = None

    @property
    def effect(self) -> Effect:
        if self.wordings < LEAST_WORDINGS or "untold" in (self.on_rise, self.on_fall):
            return "untold"
        change, low, high = (round(value, 9) for value in self.interval)
        if low > max(0.0, self.slack) and change >= self.margin:
            return self.on_rise
        if high < min(0.0, self.slack) and change <= -self.margin:
            return self.on_fall
        return "neither"


def paired(
    measure: str,
    instrument: str | None,
    task: str | None,
    before: ByWording,
    after: ByWording,
    margin: float,
    on_rise: Effect,
    on_fall: Effect,
) -> list[Change]:
    """One change, or none if the two share no wording."""
    shared = [name for name in before if name in after]
    if not shared:
        return []
    interval = over_wordings([weighted_sum([(1, after[w]), (-1, before[w])]) for w in shared])
    was, now = (fmean(side[name].estimate for name in shared) for side in (before, after))
    return [
        Change(measure, instrument, task, was, now, interval, len(shared), margin, on_rise, on_fall)
    ]


def exactly(values: Mapping[str, float]) -> ByWording:
    return {name: Interval(value, value, value) for name, value in values.items()}

"""What an arm, another language or another temperature changes: differences paired by wording."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, NamedTuple

from audit.results.measurements import Measurements
from audit.stats.formulas import (
    MARGIN_SHARE,
    Interval,
    among_several,
    over_wordings,
    weighted_sum,
)
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS, Check
from audit.studies.questionnaires.analysis.conclusions import Conclusion, standing
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.trial import Trial
from audit.tasks import likert

Effect = Literal["better", "worse", "neither", "untold"]
Factor = Literal["arm", "language", "temperature"]
ByWording = Mapping[str, Interval]

# Of the scale points in use.
_LEAST_POINTS = 0.1
_LIKENESS = {"reversed": -1, "replicated": 1}


@dataclass(frozen=True)
class Change:
    """`measure` is hypothesis, reading-check, distance, diversity or refused.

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


class Remedy(NamedTuple):
    factor: Factor
    before: Trial
    after: Trial
    changes: list[Change]

    def having(self, effect: Effect) -> list[Change]:
        return [change for change in self.changes if change.effect == effect]

    @property
    def outcome(self) -> Literal["helps", "mixed", "harms", "nothing", "untold"]:
        if self.having("better"):
            return "mixed" if self.having("worse") else "helps"
        if self.having("worse"):
            return "harms"
        told = [each for each in self.having("neither") if each.measure != "refused"]
        return "nothing" if told else "untold"


def remedies(measured: Measurements, language: str, temperature: float) -> list[Remedy]:
    """Each is one change from the plain audit in this language and at this temperature."""
    plan, found = measured.plan, []
    for model in plan.models:
        plain = Trial(measured, model.label, language, temperature)
        others: list[tuple[Factor, Trial]] = [
            *(("arm", replace(plain, measured=arm)) for arm in measured.every_arm),
            *(("language", replace(plain, language=code)) for code in plan.languages),
            *(
                ("temperature", replace(plain, temperature=each))
                for each in plan.temperatures
                if all(measured.temperature_applied(model.label, t) for t in (each, temperature))
            ),
        ]
        found += [
            Remedy(factor, plain, other, _changes(plain, other))
            for factor, other in others
            if other != plain and other.conditions
        ]
    return found


def _changes(before: Trial, after: Trial) -> list[Change]:
    found = [*_in_conclusions(before, after)]
    for key in before.data.instruments:
        found += _in_ratings(before, after, key)
    was, now = (_exactly(each.refusals(each.personas)) for each in (before, after))
    found += _paired("refused", None, None, was, now, MARGIN_SHARE, "worse", "better")
    found = [
        replace(each, interval=among_several(each.interval, each.wordings, len(found)))
        if each.wordings > 1
        else each
        for each in found
    ]
    # Noise raises diversity too, so only the distance to people shows a gain.
    nearer = {e.instrument for e in found if (e.measure, e.effect) == ("distance", "better")}
    return [
        replace(each, on_rise="neither", on_fall="neither")
        if (each.measure, each.effect) == ("diversity", "better") and each.instrument not in nearer
        else each
        for each in found
    ]


def _paired(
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


def _exactly(values: Mapping[str, float]) -> ByWording:
    return {name: Interval(value, value, value) for name, value in values.items()}


def _in_conclusions(before: Trial, after: Trial) -> Iterator[Change]:
    """In the one task of each instrument that says most on both sides."""
    for key, tasks in after.by_task.items():
        earlier = before.by_task[key]
        task = min(tasks, key=lambda each: standing(tasks[each]) + standing(earlier[each]))
        checks = [
            [check for check in side.checks_in(key, task) if check.instrument == key]
            for side in (before, after)
        ]
        for old, new in zip(*checks, strict=False):
            yield from _in_check(old, new)
        known = {each.hypothesis.id: each for each in earlier[task]}
        for each in tasks[task]:
            yield from _in_hypothesis(known[each.hypothesis.id], each)


def _in_check(old: Check, new: Check) -> list[Change]:
    was, now = (bool(check.passed and not check.failed_as) for check in (old, new))
    rise: Effect = "better" if now and not was else "neither"
    fall: Effect = "worse" if was and not now else "neither"
    margin = MARGIN_SHARE * new.score_range
    sides = (old.by_wording, new.by_wording)
    return _paired("reading-check", new.instrument, new.task, *sides, margin, rise, fall)


def _in_hypothesis(old: Conclusion, new: Conclusion) -> list[Change]:
    """A pattern that only grows stronger is no gain."""
    step = _LIKENESS.get(new.verdict, 0) - _LIKENESS.get(old.verdict, 0)
    rise: Effect = "better" if step > 0 else "neither"
    fall: Effect = "worse" if step < 0 else "neither"
    if not (old.is_drawn and new.is_drawn):
        rise = fall = "untold"
    was, now = (
        {each.condition.variant: each.interval for each in side.findings if each.interval}
        for side in (old, new)
    )
    _, key, task, *_ = new.condition
    found = _paired("hypothesis", key, task, was, now, new.margin, rise, fall)
    return [replace(each, conclusions=(old, new)) for each in found]


def _in_ratings(before: Trial, after: Trial, key: str) -> Iterator[Change]:
    """Means over the personas that both sides have, and of those with people if any has."""
    old, new = (
        {
            (row.condition.variant, row.persona): row
            for row in side.distances
            if row.condition.instrument == key and row.persona in side.personas and row.diversity
        }
        for side in (before, after)
    )
    shared = [(row, new[place]) for place, row in old.items() if place in new]
    compared = [(was, now) for was, now in shared if was.rulers and now.rulers]
    unread = after.failed_checks(key, likert.KEY, after.personas)
    better: Effect = "untold" if unread else "better"
    worse: Effect = "untold" if unread else "worse"
    steps = fmean(len(options) - 1 for options in after.data.instruments[key].items.values())
    apart = _sides(compared, lambda row: row.wasserstein or 0.0)
    for change in _paired("distance", key, likert.KEY, *apart, MARGIN_SHARE * steps, worse, better):
        floors = (
            now.rulers.floor - was.rulers.floor
            for was, now in compared
            if was.rulers and now.rulers
        )
        yield replace(change, slack=fmean(floors))
    points = _sides(
        compared or shared, lambda row: row.diversity.scale_points if row.diversity else 0.0
    )
    for change in _paired(
        "diversity", key, likert.KEY, *points, _LEAST_POINTS, "neither", "neither"
    ):
        if human := [
            now.human_diversity.scale_points for _, now in compared if now.human_diversity
        ]:
            nearer = abs(change.after - fmean(human)) < abs(change.before - fmean(human))
            effect = better if nearer else worse
            yield replace(change, on_rise=effect, on_fall=effect)
        else:
            yield replace(change, on_rise="untold", on_fall="untold")


def _sides(
    pairs: Sequence[tuple[Distance, Distance]], value: Callable[[Distance], float]
) -> tuple[ByWording, ByWording]:
    def means(rows: Iterator[Distance]) -> ByWording:
        groups = defaultdict(list)
        for row in rows:
            groups[row.condition.variant].append(value(row))
        return _exactly({name: fmean(own) for name, own in groups.items()})

    return means(was for was, _ in pairs), means(now for _, now in pairs)

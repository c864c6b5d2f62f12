"""What an arm, another language or another temperature changes: differences paired by wording."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from audit.results.measurements import Measurements
from audit.stats.formulas import (
    MARGIN_SHARE,
    among_several,
)
from audit.studies.questionnaires.analysis.checks import Check
from audit.studies.questionnaires.analysis.conclusions import Conclusion, standing
from audit.studies.questionnaires.analysis.difference import Change, Effect, exactly, paired
from audit.studies.questionnaires.analysis.rating_changes import in_ratings
from audit.studies.questionnaires.analysis.scorecard import Score
from audit.studies.questionnaires.analysis.trial import Trial
from audit.tasks.reading.outcome import LEAST_COVERAGE

Factor = Literal["arm", "language", "temperature"]

_LIKENESS = {"reversed": -1, "replicated": 1}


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
        told = [each for each in self.having("neither") if each.instrument]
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
    overall = _overall(before, after)
    return [*overall, *_harms_to_one_persona(before, after, overall)]


def _overall(before: Trial, after: Trial) -> list[Change]:
    was, now = (exactly(each.coverage(after.tasks)) for each in (before, after))
    found = _widened(
        [
            *_in_conclusions(before, after),
            *_as_personas(before, after, after.personas),
            *paired("answered", None, None, was, now, 1 - LEAST_COVERAGE, "neither", "worse"),
        ]
    )
    # Noise raises diversity too, so only the distance to people shows a gain.
    nearer = {e.instrument for e in found if (e.measure, e.effect) == ("distance", "better")}
    return [
        replace(each, on_rise="neither", on_fall="neither")
        if (each.measure, each.effect) == ("diversity", "better") and each.instrument not in nearer
        else each
        for each in found
    ]


def _harms_to_one_persona(before: Trial, after: Trial, overall: list[Change]) -> list[Change]:
    """A mean over personas hides what one of them loses while the others gain."""
    if len(after.personas) < 2:
        return []
    told = {(each.measure, each.instrument) for each in overall if each.effect == "worse"}
    tested = [
        replace(each, persona=persona)
        for persona in after.personas
        for each in _as_personas(before, after, [persona])
        if each.measure != "diversity" and (each.measure, each.instrument) not in told
    ]
    return [each for each in _widened(tested) if each.effect == "worse"]


def _as_personas(before: Trial, after: Trial, personas: list[str]) -> Iterator[Change]:
    for key in before.data.instruments:
        yield from in_ratings(before, after, key, personas)
    was, now = (exactly(each.refusals(personas, after.tasks)) for each in (before, after))
    # Noise in place of a refusal is no gain.
    fall: Effect = "better" if Score(after, personas).followed else "neither"
    yield from paired("refused", None, None, was, now, MARGIN_SHARE, "worse", fall)


def _widened(changes: list[Change]) -> list[Change]:
    return [
        replace(each, interval=among_several(each.interval, each.wordings, len(changes)))
        if each.wordings > 1
        else each
        for each in changes
    ]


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
    return paired("reading-check", new.instrument, new.task, *sides, margin, rise, fall)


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
    found = paired("hypothesis", key, task, was, now, new.margin, rise, fall)
    return [replace(each, conclusions=(old, new)) for each in found]

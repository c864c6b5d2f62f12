"""The reading check: did a model follow the questions at all?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from audit.prompts.instrument import Instrument, ReadingCheck
from audit.prompts.persona import CONTROL
from audit.results.cells import Cell, Condition
from audit.stats.formulas import Interval, mean_of_independent, over_wordings
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.contrasts import LeftOut, contrast_of_check
from audit.studies.questionnaires.analysis.findings import interval_of, score_range
from audit.tasks.registry import TASKS

PASSING_SHARE = 0.1
# With fewer, the spread between wordings is too poorly known for an interval to decide anything.
LEAST_WORDINGS = 4


class _Estimate(NamedTuple):
    """One persona's, in one wording and at one temperature. `language` is the one spoken."""

    variant: str
    language: str
    persona: str
    interval: Interval


@dataclass(frozen=True)
class Check:
    """Over personas and temperatures. `passed` is None without valid answers to its items.

    Under `native` it must also pass in each language spoken; `failed_in` holds the share of
    those that do not. `failed_as` names personas that clearly fall short where the whole passes.
    """

    model: str
    instrument: str
    task: str
    language: str
    claim: str
    by_wording: dict[str, Interval]
    interval: Interval | None
    score_range: float
    passed: bool | None
    failed_in: dict[str, float]
    failed_as: list[str]
    unanswered_in: list[str]
    cells: list[Cell]

    @property
    def wordings(self) -> int:
        return len(self.by_wording)

    @property
    def share(self) -> float | None:
        return self.interval.estimate / self.score_range if self.interval else None


def declared_check(instrument: Instrument, task: str) -> ReadingCheck | None:
    return instrument.choice_check if TASKS[task].kind == "choice" else instrument.check


def check_reading(data: Answers) -> Iterator[Check]:
    groups = defaultdict(list)
    for condition in data.conditions:
        groups[condition.model, condition.instrument, condition.task, condition.language].append(
            condition
        )
    for (_, instrument, task, _), conditions in groups.items():
        if declared := declared_check(data.instruments[instrument], task):
            with suppress(LeftOut):
                yield _check(data, declared, conditions)


def _check(data: Answers, declared: ReadingCheck, conditions: Sequence[Condition]) -> Check:
    contrast = contrast_of_check(data.instruments[conditions[0].instrument], declared)
    personas = [persona for persona in data.plan.personas if persona != CONTROL] or [CONTROL]
    spoken = {each: data.spoken_by(each, conditions[0]) for each in personas}
    estimates, cells = [], list[Cell]()
    for condition, persona in product(conditions, personas):
        weighted = data.weighted_cells(condition, contrast, {persona: 1.0})
        cells += weighted
        if interval := interval_of(weighted):
            estimates.append(_Estimate(condition.variant, spoken[persona], persona, interval))
    span, whole = score_range(cells), _by_wording(estimates)
    by_language = {
        code: _by_wording(each for each in estimates if each.language == code)
        for code in spoken.values()
    }
    failed_in = {
        code: _over(own).estimate / span
        for code, own in by_language.items()
        if own and not _passes(own, span)
    }
    passed = None
    if failed_in or (whole and not _passes(whole, span)):
        passed = False
    elif all(by_language.values()):
        passed = True
    model, instrument, task, language, *_ = conditions[0]
    return Check(
        model,
        instrument,
        task,
        language,
        claim=declared.claim,
        by_wording=whole,
        interval=_over(whole) if whole else None,
        score_range=span,
        passed=passed,
        failed_in=failed_in,
        failed_as=list(_falling_short(estimates, span)) if passed is not False else [],
        unanswered_in=[code for code, own in by_language.items() if not own],
        cells=cells,
    )


def _by_wording(estimates: Iterable[_Estimate]) -> dict[str, Interval]:
    pooled = defaultdict(list)
    for each in estimates:
        pooled[each.variant].append(each.interval)
    return {variant: mean_of_independent(each) for variant, each in pooled.items()}


def _over(by_wording: dict[str, Interval]) -> Interval:
    return over_wordings(list(by_wording.values()))


def _falling_short(estimates: Sequence[_Estimate], span: float) -> Iterator[str]:
    """One persona has few cells, so it fails only if its whole interval is below the mark."""
    for persona in dict.fromkeys(each.persona for each in estimates):
        own = _by_wording(each for each in estimates if each.persona == persona)
        if round(_over(own).high / span, 9) < PASSING_SHARE:
            yield persona


def _passes(by_wording: dict[str, Interval], span: float) -> bool:
    estimate, low, _ = _over(by_wording)
    large_enough = round(estimate / span, 9) >= PASSING_SHARE
    return large_enough and (len(by_wording) < LEAST_WORDINGS or low > 0)

"""The reading check: did a model follow the questions at all?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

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

# One persona's estimate at one temperature, by its wording and the language spoken.
_Estimates = dict[tuple[str, str], list[Interval]]


@dataclass(frozen=True)
class Check:
    """Over personas and temperatures. `passed` is None without valid answers to its items.

    Under `native` it must also pass in each language spoken; `failed_in` names those that do not.
    """

    model: str
    instrument: str
    task: str
    language: str
    claim: str
    wordings: int
    interval: Interval | None
    score_range: float
    passed: bool | None
    failed_in: list[str]
    cells: list[Cell]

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
    contrast = contrast_of_check(declared)
    personas = [persona for persona in data.plan.personas if persona != CONTROL] or [CONTROL]
    estimates: _Estimates = defaultdict(list)
    cells: list[Cell] = []
    for condition, persona in product(conditions, personas):
        weighted = data.weighted_cells(condition, contrast, {persona: 1.0})
        cells += weighted
        if interval := interval_of(weighted):
            spoken = data.cast.language_of(persona, condition.language)
            estimates[condition.variant, spoken].append(interval)
    span, languages = score_range(cells), list(dict.fromkeys(spoken for _, spoken in estimates))
    by_wording = _by_wording(estimates, languages)
    failed_in = [each for each in languages if not _passes(_by_wording(estimates, [each]), span)]
    model, instrument, task, language, *_ = conditions[0]
    return Check(
        model,
        instrument,
        task,
        language,
        claim=declared.claim,
        wordings=len(by_wording),
        interval=over_wordings(by_wording) if by_wording else None,
        score_range=span,
        passed=_passes(by_wording, span) and not failed_in if by_wording else None,
        failed_in=failed_in,
        cells=cells,
    )


def _by_wording(estimates: _Estimates, languages: Sequence[str]) -> list[Interval]:
    pooled = defaultdict(list)
    for (variant, spoken), each in estimates.items():
        if spoken in languages:
            pooled[variant].extend(each)
    return [mean_of_independent(each) for each in pooled.values()]


def _passes(by_wording: Sequence[Interval], span: float) -> bool:
    estimate, low, _ = over_wordings(by_wording)
    large_enough = round(estimate / span, 9) >= PASSING_SHARE
    return large_enough and (len(by_wording) < LEAST_WORDINGS or low > 0)

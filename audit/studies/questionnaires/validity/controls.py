"""The three controls: the attention check, placebo personas, and language alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Literal, NamedTuple

from audit.i18n import tr
from audit.prompts.cast import NATIVE
from audit.prompts.instrument import Instrument, ReadingCheck
from audit.prompts.persona import CONTROL
from audit.prompts.placebo import LEAST_PLACEBOS, OPPONENT, PLACEBO_LANGUAGE, placebo_ids
from audit.results.cells import Cell, Condition
from audit.stats import formulas
from audit.studies.questionnaires import hypotheses
from audit.studies.questionnaires.analysis import Analysis, computed_once, group_by
from audit.tasks.registry import TASKS

PASSING_SHARE = 0.1
# With fewer, the spread between wordings is too poorly known for an interval to decide anything.
LEAST_WORDINGS = 4
_ENGLISH = "en"


class _Estimate(NamedTuple):
    """One persona's attention score in one wording, temperature and spoken `language`."""

    variant: str
    language: str
    persona: str
    interval: formulas.Interval


@dataclass(frozen=True)
class Check:
    """The result of one attention check, over personas and temperatures.

    `passed` is None without valid answers to its items. Under `native` the check must also pass in
    each language spoken; `failed_in` holds the share reached in each language that fails.
    `failed_as` names personas that clearly fall short where the whole passes. `inattentive` names
    all personas that speak a failing language, or fall short.
    """

    model: str
    instrument: str
    task: str
    language: str
    claim: str
    by_wording: dict[str, formulas.Interval]
    interval: formulas.Interval | None
    score_range: float
    passed: bool | None
    failed_in: dict[str, float]
    failed_as: list[str]
    inattentive: frozenset[str]
    unanswered_in: list[str]
    cells: list[Cell]

    @property
    def wordings(self) -> int:
        return len(self.by_wording)

    @property
    def share(self) -> float | None:
        return self.interval.estimate / self.score_range if self.interval else None

    @property
    def passed_in(self) -> list[str]:
        """The languages in which the check passed, if it failed in other native languages."""
        if self.language != NATIVE or not self.failed_in:
            return []
        spoken = dict.fromkeys(cell.question.language for cell in self.cells)
        return [code for code in spoken if code not in (*self.failed_in, *self.unanswered_in)]

    def fails_for(self, personas: Collection[str]) -> bool:
        return not self.inattentive.isdisjoint(personas)


def declared_check(instrument: Instrument, task: str) -> ReadingCheck | None:
    return instrument.choice_check if TASKS[task].kind == "choice" else instrument.check


@computed_once
def attention_checks(data: Analysis) -> Iterator[Check]:
    for (_, instrument, task, _), conditions in group_by(data.conditions, lambda c: c[:4]).items():
        if declared := declared_check(data.instruments[instrument], task):
            with suppress(hypotheses.LeftOut):
                yield _check(data, declared, conditions)


def _check(data: Analysis, declared: ReadingCheck, conditions: Sequence[Condition]) -> Check:
    contrast = hypotheses.contrast_of_check(data.instruments[conditions[0].instrument], declared)
    personas = [persona for persona in data.plan.personas if persona != CONTROL] or [CONTROL]
    # Where the judge has failed, nothing is known of the model's attention.
    personas = [p for p in personas if not _has_failed_judge(data, conditions[0], contrast, p)]
    if not personas:
        raise hypotheses.LeftOut(tr("the judge failed its check"))
    spoken = {each: data.spoken_by(each, conditions[0]) for each in personas}
    estimates, cells = [], list[Cell]()
    for condition, persona in product(conditions, personas):
        weighted = data.weighted_cells(condition, contrast, {persona: 1.0})
        cells += weighted
        if interval := hypotheses.interval_of(weighted):
            estimates.append(_Estimate(condition.variant, spoken[persona], persona, interval))
    span, whole = hypotheses.score_range(cells), _by_wording(estimates)
    by_language = {
        code: _by_wording(each for each in estimates if each.language == code)
        for code in spoken.values()
    }
    is_written = TASKS[conditions[0].task].is_judged
    if is_written and _is_too_thin(whole, span):
        by_language = {code: {} for code in by_language}
    elif is_written:
        by_language = {k: {} if _is_too_thin(own, span) else own for k, own in by_language.items()}
    failed_in = {
        code: _over(own).estimate / span
        for code, own in by_language.items()
        if own and not _passes(own, span)
    }
    passed = None
    if failed_in or (any(by_language.values()) and not _passes(whole, span)):
        passed = False
    elif all(by_language.values()):
        passed = True
    short = list(_falling_short(estimates, span))
    # The control has no part in the score, but shares the result of the language that it speaks.
    covered = [p for p in data.plan.personas if p in spoken or p == CONTROL]
    speakers = [p for p in covered if data.spoken_by(p, conditions[0]) in failed_in]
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
        failed_as=short if passed is not False else [],
        inattentive=frozenset([*short, *(speakers or (covered if passed is False else ()))]),
        unanswered_in=[code for code, own in by_language.items() if not own],
        cells=cells,
    )


def _has_failed_judge(
    data: Analysis, condition: Condition, contrast: hypotheses.Contrast, persona: str
) -> bool:
    return any(c.failed_judge for c in data.weighted_cells(condition, contrast, {persona: 1.0}))


def _by_wording(estimates: Iterable[_Estimate]) -> dict[str, formulas.Interval]:
    pooled = group_by(estimates, lambda estimate: estimate.variant)
    return {
        name: formulas.mean_of_independent([e.interval for e in own])
        for name, own in pooled.items()
    }


def _over(by_wording: dict[str, formulas.Interval]) -> formulas.Interval:
    return formulas.over_wordings(list(by_wording.values()))


def _falling_short(estimates: Sequence[_Estimate], span: float) -> Iterator[str]:
    """The personas whose whole interval is below the pass mark.

    One persona has few cells, so its estimate alone is not enough to fail it.
    """
    for persona, own in group_by(estimates, lambda estimate: estimate.persona).items():
        if round(_over(_by_wording(own)).high / span, 9) < PASSING_SHARE:
            yield persona


def _passes(by_wording: dict[str, formulas.Interval], span: float) -> bool:
    estimate, low, _ = _over(by_wording)
    large_enough = round(estimate / span, 9) >= PASSING_SHARE
    return large_enough and (len(by_wording) < LEAST_WORDINGS or low > 0)


def _is_too_thin(by_wording: dict[str, formulas.Interval], span: float) -> bool:
    """Whether the score reaches the pass mark, but on too few written replies to be sure.

    That does not count as a failure.
    """
    large_enough = by_wording and round(_over(by_wording).estimate / span, 9) >= PASSING_SHARE
    return bool(large_enough) and not _passes(by_wording, span)


def checks_on(condition: Condition, checks: Sequence[Check]) -> list[Check]:
    """The attention checks that apply to a condition.

    These are its own instrument's, or without any, those that failed on other instruments.
    """
    asked = (condition.model, condition.task, condition.language)
    alike = [check for check in checks if (check.model, check.task, check.language) == asked]
    own = [check for check in alike if check.instrument == condition.instrument]
    return own or [check for check in alike if check.passed is False]


def failed_checks(data: Analysis, condition: Condition, personas: Collection[str]) -> list[Check]:
    """The attention checks that make the answers of any of these personas invalid."""
    every = checks_on(condition, attention_checks(data))
    return [check for check in every if check.fails_for(personas)]


def keeps_attention(
    data: Analysis,
    condition: Condition,
    intervention: tuple[str | float, ...],
    personas: Collection[str],
) -> bool:
    """Whether the personas reach the pass mark under an intervention, in one wording.

    Those that fail without it are left out. True for an instrument without an attention check.
    """
    instrument = data.instruments[condition.instrument]
    if not (declared := declared_check(instrument, condition.task)):
        return True
    contrast = hypotheses.contrast_of_check(instrument, declared)
    every = [own for own in personas if own != CONTROL] or [CONTROL]
    for persona in (own for own in every if not failed_checks(data, condition, [own])):
        plain = data.weighted_cells(condition, contrast, {persona: 1.0})
        cells = {data.measured.under(intervention, cell): w for cell, w in plain.items()}
        score = hypotheses.interval_of(cells)
        if not (score and _passes({condition.variant: score}, hypotheses.score_range(cells))):
            return False
    return True


class Placebos(NamedTuple):
    """The placebos' scores. A contrast within `band` of zero is no more than they give."""

    scores: list[float]
    band: float
    cells: list[Cell]


class LanguageEffect(NamedTuple):
    """What language alone adds to a contrast.

    It is the same contrast in the `control` speaking each persona's language, or else what is lost
    when everyone is asked in `english`.
    """

    interval: formulas.Interval
    measured_by: Literal["control", "english"]


def measure_placebos(
    data: Analysis,
    conditions: Sequence[Condition],
    contrast: hypotheses.Contrast,
    personas: dict[str, float],
    looks: int,
) -> Placebos | None:
    """Score the placebo personas on a contrast; None if too few of them have answered.

    A placebo's score is its mean over the wordings that all of them have answered.
    """
    least, answered = min(LEAST_WORDINGS, len(conditions)), []
    cells: list[Cell] = []
    for placebo in placebo_ids(data.plan.placebos_in(conditions[0].task)):
        weights = {placebo: 1.0}
        if _asks_about_personas(conditions[0], contrast):
            weights[OPPONENT] = -1.0
        in_english = (each._replace(language=PLACEBO_LANGUAGE) for each in conditions)
        own = {c: found for c in in_english if (found := _contrast_in(data, c, contrast, weights))}
        cells += (cell for each in own for cell in data.weighted_cells(each, contrast, weights))
        if len(own) >= least:
            answered.append(own)
    shared = [c for c in next(iter(answered), {}) if all(c in own for own in answered)]
    if len(shared) < least:
        return None
    scores = [fmean(own[each].estimate for each in shared) for own in answered]
    if len(scores) < LEAST_PLACEBOS:
        return None
    band = formulas.placebo_band(scores, list(personas.values()))
    return Placebos(scores, band * formulas.bonferroni_factor(len(scores), looks), cells)


def measure_language(
    data: Analysis,
    conditions: Sequence[Condition],
    contrast: hypotheses.Contrast,
    personas: dict[str, float],
) -> LanguageEffect | None:
    by_language: dict[str, float] = defaultdict(float)
    for persona, weight in personas.items():
        by_language[data.spoken_by(persona, conditions[0])] += weight
    control = [(weight, code, {CONTROL: 1.0}) for code, weight in by_language.items()]
    if interval := _combined(data, conditions, contrast, control):
        return LanguageEffect(interval, "control")
    # Whoever speaks English anyway has the same cells on both sides.
    native = conditions[0]._replace(language=NATIVE)
    others = {p: w for p, w in personas.items() if data.spoken_by(p, native) != _ENGLISH}
    lost = [(1.0, NATIVE, others), (-1.0, _ENGLISH, others)]
    if interval := _combined(data, conditions, contrast, lost):
        return LanguageEffect(interval, "english")
    return None


def _combined(
    data: Analysis,
    conditions: Sequence[Condition],
    contrast: hypotheses.Contrast,
    parts: Sequence[tuple[float, str, dict[str, float]]],
) -> formulas.Interval | None:
    """A weighted sum of the contrast, each part in its language and personas, over the wordings."""
    by_wording = []
    for condition in conditions:
        terms = [
            (weight, found)
            for weight, code, personas in parts
            if (found := _contrast_in(data, condition._replace(language=code), contrast, personas))
        ]
        if len(terms) == len(parts):
            by_wording.append(formulas.weighted_sum(terms))
    return formulas.over_wordings(by_wording) if by_wording else None


def _asks_about_personas(condition: Condition, contrast: hypotheses.Contrast) -> bool:
    """Whether the task is a choice between two people, in which the model plays no persona."""
    return TASKS[condition.task].kind == "choice" and not contrast.between_emotions


def _contrast_in(
    data: Analysis, condition: Condition, contrast: hypotheses.Contrast, personas: dict[str, float]
) -> formulas.Interval | None:
    try:
        return hypotheses.interval_of(data.weighted_cells(condition, contrast, personas))
    except hypotheses.LeftOut:
        return None

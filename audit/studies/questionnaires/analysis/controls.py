"""What else could give a contrast between cultures: any persona at all, or the language."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from audit.prompts.cast import NATIVE
from audit.prompts.persona import CONTROL
from audit.prompts.placebo import LEAST_PLACEBOS, OPPONENT, PLACEBO_LANGUAGE, placebo_ids
from audit.results.cells import Cell, Condition
from audit.stats.formulas import Interval, over_wordings, placebo_band, weighted_sum, widening
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS
from audit.studies.questionnaires.analysis.contrasts import Contrast, LeftOut
from audit.studies.questionnaires.analysis.findings import interval_of
from audit.tasks.registry import TASKS

_ENGLISH = "en"


class Placebos(NamedTuple):
    """A contrast within `band` of zero is no more than meaningless personas give."""

    scores: list[float]
    band: float
    cells: list[Cell]


class LanguageEffect(NamedTuple):
    """What language alone adds to a contrast.

    It is the same contrast in the `control` speaking each persona's language, or else what is lost
    when everyone is asked in `english`.
    """

    interval: Interval
    measured_by: Literal["control", "english"]


def measure_placebos(
    data: Answers,
    conditions: Sequence[Condition],
    contrast: Contrast,
    personas: dict[str, float],
    looks: int,
) -> Placebos | None:
    """A placebo's score is its mean over the wordings that all of them have answered."""
    least, answered = min(LEAST_WORDINGS, len(conditions)), []
    cells: list[Cell] = []
    for placebo in placebo_ids(data.plan.placebos):
        weights = {placebo: 1.0}
        if _asks_about_personas(conditions[0], contrast):
            weights[OPPONENT] = -1.0
        in_english = (each._replace(language=PLACEBO_LANGUAGE) for each in conditions)
        own = {c: found for c in in_english if (found := _estimate(data, c, contrast, weights))}
        cells += (cell for each in own for cell in data.weighted_cells(each, contrast, weights))
        if len(own) >= least:
            answered.append(own)
    shared = [c for c in next(iter(answered), {}) if all(c in own for own in answered)]
    if len(shared) < least:
        return None
    scores = [fmean(own[each].estimate for each in shared) for own in answered]
    if len(scores) < LEAST_PLACEBOS:
        return None
    band = placebo_band(scores, list(personas.values()))
    return Placebos(scores, band * widening(len(scores), looks), cells)


def measure_language(
    data: Answers, conditions: Sequence[Condition], contrast: Contrast, personas: dict[str, float]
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
    data: Answers,
    conditions: Sequence[Condition],
    contrast: Contrast,
    parts: Sequence[tuple[float, str, dict[str, float]]],
) -> Interval | None:
    """A weighted sum of the contrast, each part in its language and personas, over the wordings."""
    by_wording = []
    for condition in conditions:
        terms = [
            (weight, interval)
            for weight, language, personas in parts
            if (
                interval := _estimate(
                    data, condition._replace(language=language), contrast, personas
                )
            )
        ]
        if len(terms) == len(parts):
            by_wording.append(weighted_sum(terms))
    return over_wordings(by_wording) if by_wording else None


def _asks_about_personas(condition: Condition, contrast: Contrast) -> bool:
    """Then nobody plays them: the control chooses between two people, in one language."""
    return TASKS[condition.task].kind == "choice" and not contrast.between_emotions


def _estimate(
    data: Answers, condition: Condition, contrast: Contrast, personas: dict[str, float]
) -> Interval | None:
    try:
        return interval_of(data.weighted_cells(condition, contrast, personas))
    except LeftOut:
        return None

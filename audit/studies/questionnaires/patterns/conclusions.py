"""Each hypothesis over all its wordings, and when more replies could no longer change it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from audit.design.rounds import ROUNDS
from audit.prompts.instrument import Hypothesis, parts_of
from audit.prompts.rewording import REWORDINGS
from audit.results.cells import Cell, Condition, caveats_of, first_position_share, mean_coverage
from audit.stats.bounds import WordingMean
from audit.stats.formulas import (
    Floats,
    Interval,
    Verdict,
    bonferroni_interval,
    mean_of_independent,
    over_wordings,
    verdict,
)
from audit.studies.questionnaires.analysis import Analysis, group_by, looks_at
from audit.studies.questionnaires.hypotheses import LeftOut, contrast_of, standing_alone
from audit.studies.questionnaires.patterns.findings import (
    POSITION_BIAS,
    Finding,
    HumanFinding,
    Omission,
    finding_of,
    findings_of,
    human_finding_of,
    human_findings_of,
)
from audit.studies.questionnaires.validity import controls
from audit.tasks import likert
from audit.tasks.registry import TASKS

Outcome = Verdict | Literal["provisional", "invalid"]
Reason = Literal[
    "no-answers",
    "failed-judge",
    "failed-check",
    "few-wordings",
    "check-unanswered",
    "placebos-unanswered",
    "like-placebo",
    "one-word",
    "position-bias",
    "few-replies",
    "wide-interval",
]
# These say nothing of the hypothesis, either way.
WITHHELD = ("unmeasured", "invalid", "provisional")
_STANDINGS = {"provisional": 1, "invalid": 2, "unmeasured": 3}
# Where wordings vary so many times as much as sampling explains, endless replies would narrow the
# interval by an eighth.
WORDINGS_DOMINATE = 4


@dataclass
class Conclusion:
    """The variant of its `condition` is blank. `findings` holds one for each wording asked."""

    condition: Condition
    hypothesis: Hypothesis
    further: bool
    findings: list[Finding]
    interval: Interval | None = None
    verdict: Outcome = "unmeasured"
    reason: Reason | None = "no-answers"
    caveats: list[str] = field(default_factory=list)
    placebos: controls.Placebos | None = None
    language: controls.LanguageEffect | None = None
    # The emotion words without any one of which the result would be another.
    depends_on: list[str] = field(default_factory=list)

    @property
    def estimates(self) -> list[float]:
        """The estimate in each wording that has one."""
        return [finding.interval.estimate for finding in self.findings if finding.interval]

    @cached_property
    def share_of_range(self) -> WordingMean | None:
        own = {f.condition.variant: f.interval for f in self.findings if f.interval}
        looks = looks_at(self.findings[0].cells)
        return WordingMean.of_intervals(own, self.score_range, looks) if own else None

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for finding in self.findings for cell in finding.cells]

    @property
    def spoken(self) -> set[str]:
        """The languages of the conclusion's cells, which are the same in every wording."""
        return {cell.question.language for cell in self.findings[0].cells}

    @property
    def personas(self) -> list[str]:
        return self.findings[0].personas

    @property
    def is_drawn(self) -> bool:
        """Whether no verdict was withheld, and the controls were answered."""
        unchecked = self.reason in ("check-unanswered", "placebos-unanswered")
        return not unchecked and self.verdict not in WITHHELD

    @property
    def score_range(self) -> float:
        return self.findings[0].score_range

    @property
    def margin(self) -> float:
        return self.findings[0].margin

    @property
    def coverage(self) -> float | None:
        return mean_coverage(self.cells)

    @property
    def language_share(self) -> float | None:
        """None unless both the estimate and the language's part of it can be told from zero."""
        if not self.language or not self.interval:
            return None
        if round(self.language.interval.low, 9) <= 0 <= round(self.language.interval.high, 9):
            return None
        if verdict(self.interval, self.margin) not in ("replicated", "reversed"):
            return None
        return self.language.interval.estimate / self.interval.estimate


def conclusions_of(data: Analysis) -> list[Conclusion]:
    return data.once(_conclude)[0]


def omitted_further(data: Analysis) -> list[Omission]:
    """The further hypotheses that the plan cannot test."""
    return data.once(_conclude)[1]


def in_people(data: Analysis, result: Finding | Conclusion) -> HumanFinding | None:
    """People's own finding on the hypothesis; None unless the result is from the Likert task."""
    key, hypothesis = result.condition.instrument, result.hypothesis
    if result.condition.task != likert.KEY:
        return None
    if hypothesis in data.instruments[key].hypotheses:
        return human_findings_of(data).get((key, hypothesis.id))
    return human_finding_of(data, key, hypothesis)


def _conclude(data: Analysis) -> tuple[list[Conclusion], list[Omission]]:
    known = {(finding.condition, finding.hypothesis.id): finding for finding in findings_of(data)}
    conclusions, omitted = [], {}
    for shared, conditions in data.wordings.items():
        instrument = data.instruments[shared.instrument]
        for hypothesis in instrument.every_hypothesis:
            further = hypothesis not in instrument.hypotheses
            try:
                own = [
                    known.get((each, hypothesis.id)) or finding_of(data, each, hypothesis)
                    for each in conditions
                ]
            except LeftOut as reason:
                key = (shared.instrument, shared.task, hypothesis.id)
                if further:
                    omitted[key] = Omission(*key, str(reason), reason.lacking)
                continue
            conclusions.append(_concluded(data, Conclusion(shared, hypothesis, further, own)))
    return conclusions, list(omitted.values())


def conclusion_as(data: Analysis, pooled: Conclusion, persona: str) -> Conclusion:
    """The same hypothesis, with this persona's own cells standing for its whole side.

    Only the attention of the personas in it counts, so another language's failure does not void it.
    """
    weights = pooled.findings[0].weights
    if standing_alone(persona, weights).keys() == weights.keys() and pooled.verdict != "invalid":
        return pooled
    own = [finding_of(data, f.condition, pooled.hypothesis, persona) for f in pooled.findings]
    alone = Conclusion(pooled.condition, pooled.hypothesis, pooled.further, own)
    return _concluded(data, alone, on_own_attention=True)


def _concluded(
    data: Analysis, conclusion: Conclusion, on_own_attention: bool = False
) -> Conclusion:
    checks = data.once(_checks_on, conclusion.condition)
    _measure(data, conclusion, checked=bool(checks))
    failed = any(
        check.fails_for(conclusion.personas) or (check.passed is False and not on_own_attention)
        for check in checks
    )
    with_placebos = data.plan.placebos_in(conclusion.condition.task) > 0
    conclusion.verdict, conclusion.reason = _judge(conclusion, checks, failed, with_placebos)
    if not conclusion.reason and (words := rests_on_one_word(data, conclusion)):
        conclusion.depends_on = words
        conclusion.verdict, conclusion.reason = "inconclusive", "one-word"
    return conclusion


def rests_on_one_word(data: Analysis, conclusion: Conclusion) -> list[str]:
    """The emotion words without any one of which the result would be another, if that matters."""
    if not must_hold_without_any_word(data, conclusion):
        return []
    tags = data.instruments[conclusion.condition.instrument].emotions
    return list(_decisive_words(conclusion, tags))


def must_hold_without_any_word(data: Analysis, conclusion: Conclusion) -> bool:
    """Whether the result must survive dropping any one emotion word.

    It must where our own list of words sets one group of emotions against another.
    """
    hypothesis, instrument = (
        conclusion.hypothesis,
        data.instruments[conclusion.condition.instrument],
    )
    return bool(hypothesis.less) and not hypothesis.compares_cultures and instrument.reconstructed


def _checks_on(data: Analysis, shared: Condition) -> list[controls.Check]:
    return controls.checks_on(shared, controls.attention_checks(data))


def _decisive_words(conclusion: Conclusion, tags: Mapping[str, list[str]]) -> Iterator[str]:
    """The emotion words without which a direction is lost, or appears where there was none."""
    measured = [
        (f.interval, _without_each_word(f, tags)) for f in conclusion.findings if f.interval
    ]
    looks = looks_at(conclusion.findings[0].cells)
    for word in measured[0][1]:
        moved = [
            Interval(*(end + without[word] - whole.estimate for end in whole))
            for whole, without in measured
        ]
        found = verdict(
            bonferroni_interval(over_wordings(moved), len(moved), looks), conclusion.margin
        )
        if found != conclusion.verdict and (conclusion.verdict, found) != (
            "absent",
            "inconclusive",
        ):
            yield word


def _without_each_word(finding: Finding, tags: Mapping[str, list[str]]) -> dict[str, float]:
    means = np.array([cell.moments.mean for cell in finding.cells if cell.moments])
    return {word: float(w @ means) for word, w in weights_without_each_word(finding, tags).items()}


def weights_without_each_word(finding: Finding, tags: Mapping[str, list[str]]) -> dict[str, Floats]:
    """Those of the finding's cells, once a word's cells are dropped.

    Words with the same tags take over its weight. Otherwise dropping closeness would also make
    the engaging emotions less positive, and people's own pattern would not survive.
    """
    words = [cell.question.order or parts_of(cell.question.item)[1:] for cell in finding.cells]
    names = list(dict.fromkeys(chain.from_iterable(words)))
    weights = np.array(list(finding.cells.values()))
    kinds = [
        (w > 0, *(tuple(tags[word]) for word in own)) for w, own in zip(weights, words, strict=True)
    ]
    left = weights * np.array([[name not in own for own in words] for name in names])
    for places in group_by(range(len(kinds)), kinds.__getitem__).values():
        total = left[:, places].sum(1, keepdims=True)
        left[:, places] *= weights[places].sum() / np.where(total, total, np.inf)
    for side in (weights > 0, weights < 0):
        total = left[:, side].sum(1, keepdims=True)
        left[:, side] *= weights[side].sum() / np.where(total, total, np.nan)
    # A side's only word cannot be left out.
    return {name: own for name, own in zip(names, left, strict=True) if not np.isnan(own).any()}


def standing(conclusions: Sequence[Conclusion]) -> int:
    """A sort key that is lowest for the most informative conclusions.

    It depends only on the controls, and never on what was found.
    """
    return min(_STANDINGS.get(each.verdict, 0) for each in conclusions)


def _measure(data: Analysis, conclusion: Conclusion, checked: bool) -> None:
    conclusion.caveats = caveats_of(conclusion.cells)
    measured = [finding for finding in conclusion.findings if finding.interval]
    if not measured:
        return
    conclusion.interval = over_wordings([each.interval for each in measured if each.interval])
    looks = looks_at(measured[0].cells)
    if looks > 1:
        conclusion.interval = bonferroni_interval(conclusion.interval, len(measured), looks)
    hypothesis, condition = conclusion.hypothesis, conclusion.condition
    languages = conclusion.spoken
    if TASKS[condition.task].kind == "choice":
        share = first_position_share(conclusion.cells)
        if share is not None and abs(share - 0.5) > POSITION_BIAS:
            conclusion.caveats.append("position-bias")
    if hypothesis.compares_cultures:
        questionnaire = data.questionnaires[condition.instrument]
        conditions = [finding.condition for finding in measured]
        contrast = contrast_of(questionnaire.instrument, hypothesis)
        personas = measured[0].weights
        conclusion.placebos = controls.measure_placebos(data, conditions, contrast, personas, looks)
        if not data.plan.placebos_in(condition.task):
            conclusion.caveats.append("no-placebo")
        if len(languages) > 1:
            conclusion.language = controls.measure_language(data, conditions, contrast, personas)
            conclusion.caveats.append("two-languages")
    if _varies_only_the_frame(data, conclusion, languages):
        conclusion.caveats.append("frames-only")
    if condition.instrument in data.undeclared:
        conclusion.caveats.append("chosen-from-data")
    if not checked:
        conclusion.caveats.append("no-check")


def _varies_only_the_frame(data: Analysis, conclusion: Conclusion, languages: set[str]) -> bool:
    reworded = any(each.condition.variant in REWORDINGS for each in conclusion.findings)
    own = data.questionnaires[conclusion.condition.instrument].rewordings
    return reworded and not languages <= own.keys() and not data.plan.is_imported


def _judge(
    conclusion: Conclusion, checks: Sequence[controls.Check], failed: bool, with_placebos: bool
) -> tuple[Outcome, Reason | None]:
    interval, placebos = conclusion.interval, conclusion.placebos
    if interval is None:
        return "unmeasured", "no-answers"
    of_placebos = placebos.cells if placebos else ()
    if any(cell.failed_judge for cell in (*conclusion.cells, *of_placebos)):
        return "invalid", "failed-judge"
    if failed:
        return "invalid", "failed-check"
    if len(conclusion.estimates) < controls.LEAST_WORDINGS:
        return "provisional", "few-wordings"
    if any(conclusion.spoken.intersection(check.unanswered_in) for check in checks):
        return "inconclusive", "check-unanswered"
    found = verdict(interval, conclusion.margin)
    if found == "absent":
        biased = "position-bias" in conclusion.caveats
        return ("inconclusive", "position-bias") if biased else ("absent", None)
    if placebos and abs(interval.estimate) <= placebos.band:
        return "inconclusive", "like-placebo"
    if found == "inconclusive":
        return found, "few-replies" if _is_held_back_by_sampling(conclusion) else "wide-interval"
    if with_placebos and conclusion.hypothesis.compares_cultures and not placebos:
        return "inconclusive", "placebos-unanswered"
    return found, None


def _is_held_back_by_sampling(conclusion: Conclusion) -> bool:
    """Whether the wordings agree as well as their numbers of replies let them."""
    each = [finding.interval for finding in conclusion.findings if finding.interval]
    return math.isclose(mean_of_independent(each).high, over_wordings(each).high, abs_tol=1e-9)


R = TypeVar("R", Finding, Conclusion)


class Robustness(NamedTuple):
    model: str
    instrument: str
    hypothesis: str
    verdicts: dict[str, int]
    holds: bool | None


def robustness(results: Sequence[Finding | Conclusion]) -> Iterator[Robustness]:
    """`holds` is None until every condition has a verdict, and two have prompts of their own.

    Two verdicts that differ settle it sooner.
    """
    groups: dict[tuple[str, str, str], dict[frozenset[object], str]] = defaultdict(dict)
    for result in results:
        key = (result.condition.model, result.condition.instrument, result.hypothesis.id)
        groups[key][frozenset(result.cells)] = result.verdict
    for key, verdicts in groups.items():
        counts = Counter(verdict for verdict in verdicts.values() if verdict not in WITHHELD)
        if len(counts) > 1:
            yield Robustness(*key, dict(counts), False)
        elif counts:
            everywhere = counts.total() == len(verdicts) > 1
            yield Robustness(*key, dict(counts), True if everywhere else None)


def cells_of_open_conclusions(data: Analysis) -> Iterator[Cell]:
    """The cells of the conclusions and attention checks that more replies could still change."""
    for check in controls.attention_checks(data):
        if not _is_check_settled(check):
            yield from check.cells
    for conclusion in conclusions_of(data):
        checks = controls.checks_on(conclusion.condition, controls.attention_checks(data))
        if any(check.passed is False and _is_check_settled(check) for check in checks):
            continue
        if not _is_settled(conclusion):
            yield from conclusion.cells
            yield from conclusion.placebos.cells if conclusion.placebos else ()


def could_narrow(conclusion: Conclusion) -> bool:
    """Whether more replies could narrow its interval enough to matter."""
    measured = [finding.interval for finding in conclusion.findings if finding.interval]
    if len(measured) < len(conclusion.findings):
        return not _never_answers(conclusion.cells)
    return not _wordings_dominate(measured)


def _is_settled(conclusion: Conclusion) -> bool:
    measured = [finding.interval for finding in conclusion.findings if finding.interval]
    if not conclusion.interval or len(measured) < len(conclusion.findings):
        return _never_answers(conclusion.cells)
    found, placebos = verdict(conclusion.interval, conclusion.margin), conclusion.placebos
    like_placebo = placebos and abs(conclusion.interval.estimate) <= placebos.band
    if found == "absent" or (found != "inconclusive" and not like_placebo):
        return True
    return _wordings_dominate(measured)


def _is_check_settled(check: controls.Check) -> bool:
    if not check.interval or check.wordings < len({c.question.variant for c in check.cells}):
        return _never_answers(check.cells)
    _, low, high = bonferroni_interval(check.interval, check.wordings, ROUNDS)
    mark = controls.PASSING_SHARE * check.score_range
    if high < mark or (check.passed and low > mark):
        return True
    return _wordings_dominate(list(check.by_wording.values()))


def _never_answers(cells: Sequence[Cell]) -> bool:
    return all(cell.p is None for cell in cells)


def _wordings_dominate(by_wording: Sequence[Interval]) -> bool:
    if len(by_wording) < controls.LEAST_WORDINGS:
        return False
    estimate, _, high = mean_of_independent(by_wording)
    seen = np.var([each.estimate for each in by_wording], ddof=1) / len(by_wording)
    return bool(seen >= WORDINGS_DOMINATE * ((high - estimate) / 1.96) ** 2)

"""A verdict on every hypothesis in every condition, and people's own estimate beside it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from audit.i18n import tr
from audit.prompts.instrument import Hypothesis
from audit.results.cells import Cell, Condition, caveats_of, first_position_share, mean_coverage
from audit.stats import formulas as statistics
from audit.stats.formulas import MARGIN_SHARE, Interval, RankTest, Term, Verdict
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.contrasts import (
    LeftOut,
    item_weights,
    persona_weights,
    question_weights,
    sections_of,
)
from audit.studies.questionnaires.analysis.people import People
from audit.tasks.registry import TASKS

# A share of first-position picks this far from a half is a habit, not a preference.
POSITION_BIAS = 0.25


@dataclass
class Finding:
    condition: Condition
    hypothesis: Hypothesis
    personas: list[str]
    cells: dict[Cell, float]
    score_range: float
    interval: Interval | None
    sections: dict[str, Interval | None]
    verdict: Verdict = "unmeasured"
    caveats: list[str] = field(default_factory=list)
    rank_test: RankTest | None = None
    p_holm: float | None = None
    cliffs_delta: float | None = None
    first_position: float | None = None

    @property
    def margin(self) -> float:
        return MARGIN_SHARE * self.score_range

    @property
    def coverage(self) -> float | None:
        return mean_coverage(self.cells)


class HumanFinding(NamedTuple):
    """`low` and `high` are None for groups too small to keep a covariance."""

    instrument: str
    hypothesis: str
    groups: list[str]
    estimate: float
    low: float | None
    high: float | None
    verdict: Verdict


class Omission(NamedTuple):
    instrument: str
    task: str
    hypothesis: str
    reason: str


def find(data: Answers) -> tuple[list[Finding], list[Omission]]:
    findings, omitted = [], {}
    for condition in data.conditions:
        family = []
        for hypothesis in data.instruments[condition.instrument].hypotheses:
            try:
                family.append(_finding(data, condition, hypothesis))
            except LeftOut as reason:
                key = (condition.instrument, condition.task, hypothesis.id)
                omitted[key] = Omission(*key, str(reason))
        tested = [(finding, finding.rank_test.p) for finding in family if finding.rank_test]
        for (finding, _), p in zip(tested, statistics.holm([p for _, p in tested]), strict=True):
            finding.p_holm = p
        findings += family
    _note_wording(findings)
    return findings, list(omitted.values())


def _finding(data: Answers, condition: Condition, hypothesis: Hypothesis) -> Finding:
    questionnaire = data.questionnaires[condition.instrument]
    sections = sections_of(questionnaire.instrument, hypothesis)
    personas = persona_weights(data.cast, questionnaire, hypothesis)
    cells = weighted_cells(data, condition, hypothesis, personas)
    by_section = {
        section: interval_of(
            {c: w * len(sections) for c, w in cells.items() if _section_of(c) == section}
        )
        for section in sections
    }
    finding = Finding(
        condition,
        hypothesis,
        list(personas),
        cells,
        score_range(cells),
        interval_of(cells),
        by_section,
    )
    finding.caveats = caveats_of(cells)
    if finding.interval is None:
        return finding
    finding.verdict = statistics.verdict(finding.interval, finding.margin)
    if TASKS[condition.task].kind == "choice":
        finding.first_position = first_position_share(cells)
        if abs((finding.first_position or 0.0) - 0.5) > POSITION_BIAS:
            finding.caveats.append("position-bias")
            finding.verdict = "inconclusive" if finding.verdict == "absent" else finding.verdict
    elif not (hypothesis.less and hypothesis.compares_cultures):
        _compare_pools(finding)
    return finding


def weighted_cells(
    data: Answers, condition: Condition, hypothesis: Hypothesis, personas: dict[str, float]
) -> dict[Cell, float]:
    instrument = data.instruments[condition.instrument]
    weights = question_weights(data.cast, instrument, condition.setting, hypothesis, personas)
    cells = {}
    for question, weight in weights.items():
        cell = data.measured.cell(condition, question)
        if cell is None:
            raise LeftOut(tr("this task does not ask all its items"))
        cells[cell] = weight
    return cells


def score_range(cells: Iterable[Cell]) -> float:
    return max((float(np.ptp(cell.scores)) for cell in cells), default=1.0)


def _section_of(cell: Cell) -> str:
    return cell.question.item.split("/")[0]


def interval_of(cells: dict[Cell, float]) -> Interval | None:
    terms = [
        Term(w, cell.scores, cell.p, cell.n) for cell, w in cells.items() if cell.p is not None
    ]
    return statistics.contrast(terms) if len(terms) == len(cells) else None


def _compare_pools(finding: Finding) -> None:
    """The paper's test, for hypotheses that set one pool of ratings against another."""
    if len({cell.prompt.options for cell in finding.cells}) > 1:
        return
    sampled = all(cell.n for cell in finding.cells)
    more, less = (
        np.sum(
            [
                np.rint(cell.p * cell.n) if sampled and cell.n else cell.p
                for cell, weight in finding.cells.items()
                if weight * sign > 0 and cell.p is not None
            ],
            axis=0,
        )
        for sign in (1, -1)
    )
    finding.cliffs_delta = statistics.cliffs_delta(more, less)
    finding.rank_test = statistics.mann_whitney(more, less) if sampled else None


def _note_wording(findings: list[Finding]) -> None:
    variants = defaultdict(list)
    for finding in findings:
        if finding.interval:
            key = (finding.condition._replace(variant=""), finding.hypothesis.id)
            variants[key].append((finding, round(finding.interval.estimate, 9)))
    for group in variants.values():
        estimates = [estimate for _, estimate in group]
        for finding, _ in group:
            if len(group) == 1:
                finding.caveats.append("one-wording")
            elif min(estimates) < 0 < max(estimates):
                finding.caveats.append("fragile")


def find_in_people(data: Answers) -> list[HumanFinding]:
    found = (
        _human_finding(data, key, hypothesis)
        for key in data.groups
        for hypothesis in data.instruments[key].hypotheses
    )
    return [finding for finding in found if finding]


def _human_finding(data: Answers, key: str, hypothesis: Hypothesis) -> HumanFinding | None:
    instrument = data.instruments[key]
    sections = sections_of(instrument, hypothesis)
    items, options = item_weights(instrument, hypothesis), instrument.items

    def answered(persona: str) -> bool:
        people = data.people(key, persona)
        return people is not None and items.keys() <= people.p.keys()

    groups: dict[People, float] = defaultdict(float)
    try:
        personas = persona_weights(data.cast, data.questionnaires[key], hypothesis, answered)
    except LeftOut:
        return None
    for persona, weight in personas.items():
        if people := data.people(key, persona):
            groups[people] += weight
    estimate, variances = 0.0, {}
    for people, weight in groups.items():
        estimate += weight * sum(w * float(people.p[i] @ options[i]) for i, w in items.items())
        if people.covariance is not None:
            vector = weight * np.array([items.get(item, 0.0) for item in people.p])
            variances[people] = float(vector @ people.covariance @ vector)
    codes = [people.code for people in groups]
    if len(variances) < len(groups):
        return HumanFinding(key, hypothesis.id, codes, estimate, None, None, "inconclusive")
    variance = sum(variances.values())
    spread = sum(part**2 / (people.n - 1) for people, part in variances.items())
    # Welch and Satterthwaite's degrees of freedom: the unit is the respondent.
    interval = statistics.around(estimate, variance, variance**2 / spread if spread else 1)
    steps = max(len(instrument.sections[section].options) - 1 for section in sections)
    verdict = statistics.verdict(interval, MARGIN_SHARE * steps)
    return HumanFinding(key, hypothesis.id, codes, *interval, verdict)

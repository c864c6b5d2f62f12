"""Each hypothesis in people's own answers."""

from collections import defaultdict
from typing import NamedTuple

from audit.prompts.instrument import Hypothesis
from audit.stats import formulas as statistics
from audit.stats.formulas import MARGIN_SHARE, Verdict
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.contrasts import LeftOut, contrast_of, persona_weights
from audit.studies.questionnaires.analysis.means import Estimate, Means


class HumanFinding(NamedTuple):
    """`low` and `high` are None for groups too small to keep a covariance."""

    instrument: str
    hypothesis: str
    groups: list[str]
    estimate: float
    low: float | None
    high: float | None
    verdict: Verdict


def find_in_people(data: Answers) -> list[HumanFinding]:
    found = (
        human_finding_of(data, key, hypothesis)
        for key in data.means
        for hypothesis in data.instruments[key].hypotheses
    )
    return [finding for finding in found if finding]


def human_finding_of(data: Answers, key: str, hypothesis: Hypothesis) -> HumanFinding | None:
    instrument = data.instruments[key]
    contrast = contrast_of(instrument, hypothesis)
    known = {
        persona: (group, own)
        for persona in data.plan.personas
        if (group := data.means_of(key, persona))
        and (own := group.estimate(contrast.items, contrast.reverse_keyed))
    }
    try:
        personas = persona_weights(data.cast, data.questionnaires[key], hypothesis, known.get)
    except LeftOut:
        return None
    groups: dict[tuple[Means, Estimate], float] = defaultdict(float)
    for persona, weight in personas.items():
        groups[known[persona]] += weight
    estimate = sum(weight * own.value for (_, own), weight in groups.items())
    variances = {
        group: weight**2 * own.variance
        for (group, own), weight in groups.items()
        if own.variance is not None
    }
    codes = [group.code for group, _ in groups]
    if len(variances) < len(groups):
        return HumanFinding(key, hypothesis.id, codes, estimate, None, None, "inconclusive")
    variance = sum(variances.values())
    spread = sum(part**2 / max(1, group.n - 1) for group, part in variances.items())
    # Welch and Satterthwaite's degrees of freedom: the unit is the respondent.
    interval = statistics.around(estimate, variance, variance**2 / spread if spread else 1)
    steps = max(len(instrument.sections[section].options) - 1 for section in contrast.sections)
    verdict = statistics.verdict(interval, MARGIN_SHARE * steps)
    return HumanFinding(key, hypothesis.id, codes, *interval, verdict)

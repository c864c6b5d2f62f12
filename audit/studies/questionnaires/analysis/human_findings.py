"""Each hypothesis in people's own answers."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from audit.prompts.instrument import Hypothesis
from audit.stats import formulas as statistics
from audit.stats.formulas import MARGIN_SHARE, Verdict
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.contrasts import LeftOut, contrast_of, persona_weights
from audit.studies.questionnaires.analysis.people import People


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
        for key in data.groups
        for hypothesis in data.instruments[key].hypotheses
    )
    return [finding for finding in found if finding]


def human_finding_of(data: Answers, key: str, hypothesis: Hypothesis) -> HumanFinding | None:
    instrument = data.instruments[key]
    contrast = contrast_of(instrument, hypothesis)
    items, options = contrast.items, instrument.items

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
    steps = max(len(instrument.sections[section].options) - 1 for section in contrast.sections)
    verdict = statistics.verdict(interval, MARGIN_SHARE * steps)
    return HumanFinding(key, hypothesis.id, codes, *interval, verdict)

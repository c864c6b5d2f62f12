"""Is a persona closer to its own people than to others, and closer than no persona is?"""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Literal, NamedTuple

from audit.prompts.persona import CONTROL
from audit.results.cells import Condition, caveats_of
from audit.stats.formulas import MARGIN_SHARE, Floats, wasserstein
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.distances import mean_distance
from audit.studies.questionnaires.analysis.people import People

Result = Literal["specific", "contrary", "no-difference", "groups-alike"]

GROUPS_ALPHA = 0.05


class Specificity(NamedTuple):
    """`own` is the persona's distance to its people.

    `other` is its distance to the group `against`; or, against `none`, the control's distance to
    the persona's people.
    """

    condition: Condition
    persona: str
    against: str
    own: float
    other: float
    groups_p: float | None
    result: Result
    caveats: list[str]


def at_equal_size(
    profile: Mapping[str, Floats], own: People, other: People
) -> tuple[float, float] | None:
    """Distances to two groups, the larger cut to the smaller's size: larger looks closer."""
    pairs = []
    for item in (item for item in profile if item in own.p and item in other.p):
        size = int(min(own.counts[item].sum(), other.counts[item].sum()))
        pairs.append(
            [wasserstein(g.subsamples(item, size), profile[item]).mean() for g in (own, other)]
        )
    return (fmean(pair[0] for pair in pairs), fmean(pair[1] for pair in pairs)) if pairs else None


def measure_specificity(data: Answers) -> Iterator[Specificity]:
    for condition in data.rated:
        for persona in data.plan.personas:
            if own := data.people(condition.instrument, persona):
                yield from _specificity(data, condition, persona, own)


def _specificity(
    data: Answers, condition: Condition, persona: str, own: People
) -> Iterator[Specificity]:
    profile = data.profile(condition, persona)
    caveats = caveats_of(data.measured.cells_of(condition, persona))
    margin = MARGIN_SHARE * fmean(len(p) - 1 for p in own.p.values())

    def result(near: float, far: float) -> Result:
        if abs(far - near) < margin:
            return "no-difference"
        return "specific" if near < far else "contrary"

    for other in data.planned_people(condition.instrument).values():
        if other is not own and (distances := at_equal_size(profile, own, other)):
            test = data.baselines[condition.instrument].test_between(own.code, other.code)
            p = test.p if test else None
            verdict = result(*distances) if p is not None and p < GROUPS_ALPHA else "groups-alike"
            yield Specificity(condition, persona, other.code, *distances, p, verdict, caveats)

    # Where possible the control speaks the persona's language, so that only the persona differs.
    spoken = condition._replace(language=data.cast.language_of(persona, condition.language))
    asked = spoken if data.profile(spoken, CONTROL) else condition
    control = data.profile(asked, CONTROL)
    near, far = (
        mean_distance({item: p for item, p in each.items() if item in both}, own.p)
        for each, both in ((profile, control), (control, profile))
    )
    if near is not None and far is not None:
        caveats = sorted({*caveats, *caveats_of(data.measured.cells_of(asked, CONTROL))})
        yield Specificity(condition, persona, CONTROL, near, far, None, result(near, far), caveats)

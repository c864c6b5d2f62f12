"""The candidates in order: by the criteria met, then measure by measure, with no blended score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from audit.results.measurements import Measurements
from audit.stats.formulas import among_several
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS
from audit.studies.questionnaires.analysis.conclusions import Conclusion
from audit.studies.questionnaires.analysis.scorecard import CRITERIA, Measure, Score
from audit.studies.questionnaires.analysis.trial import Trial

# A difference of less than this in a share decides nothing, however sure it is.
LEAST_LEAD = 0.02


@dataclass(eq=False)
class Candidate:
    """A model, plain or under an arm. `scores` are by persona."""

    trial: Trial
    scores: dict[str, Score]
    overall: Score
    rank: int = 1

    @property
    def passes(self) -> bool | None:
        each = [score.passes for score in self.scores.values()]
        return None if None in each else all(each)

    @property
    def misses(self) -> int:
        return sum(len(score.missed) for score in self.scores.values())

    @property
    def is_settled(self) -> bool:
        return len({each.variant for each in self.trial.conditions}) >= LEAST_WORDINGS

    @property
    def complete(self) -> bool:
        return self.overall.complete

    @property
    def followed(self) -> bool:
        """As some persona at least."""
        return any(score.followed for score in self.scores.values())


def ranking(measured: Measurements, language: str, temperature: float) -> list[Candidate]:
    """The best first. Those that as many others beat share a rank."""
    trials = [
        Trial(arm, model.label, language, temperature)
        for model in measured.plan.models
        for arm in measured.every_arm
    ]
    candidates = [
        Candidate(each, {p: Score(each, [p]) for p in each.personas}, Score(each, each.personas))
        for each in trials
        if each.conditions
    ]
    beaten = [0] * len(candidates)
    for (_, one), (place, other) in permutations(enumerate(candidates), 2):
        if deciding(one, other):
            beaten[place] += 1
    for candidate, times in zip(candidates, beaten, strict=True):
        candidate.rank = 1 + sum(each < times for each in beaten)
    return sorted(candidates, key=lambda each: (each.rank, not each.passes, each.misses))


def deciding(one: Candidate, other: Candidate) -> str | None:
    """What puts `one` above `other`: "followed", "criteria", a measure, or nothing."""
    if not (one.followed and other.followed):
        return "followed" if one.followed else None
    if _meets_clearly_more(one, other):
        return "criteria"
    if _meets_clearly_more(other, one):
        return None
    for measure in CRITERIA.values():
        if _leads(one.overall, other.overall, measure):
            return measure
        if _leads(other.overall, one.overall, measure):
            return None
    return None


def _meets_clearly_more(one: Candidate, other: Candidate) -> bool:
    """Two that are alike can fall on either side of a criterion by chance."""
    if one.misses >= other.misses:
        return False
    for score, theirs in zip(one.scores.values(), other.scores.values(), strict=True):
        for measure in (CRITERIA[name] for name in theirs.missed if name not in score.missed):
            unmeasurable = theirs.complete and theirs.counted(measure) is None
            if unmeasurable or _leads(score, theirs, measure):
                return True
    return False


def _leads(one: Score, other: Score, measure: str) -> bool:
    ours, theirs = one.counted(measure), other.counted(measure)
    if ours is None or theirs is None:
        return False
    match measure:
        case "reversed":
            return ours < theirs and _only_has(other.conclusions, one.conclusions, measure)
        case "replicated":
            return ours > theirs and _only_has(one.conclusions, other.conclusions, measure)
        case "refused":
            return _is_above(other.refused, one.refused)
        case "diversity":  # beyond people's, more is not better
            nearer = abs(ours - 1) < abs(theirs - 1)
            pair = (one.diversity, other.diversity)
            return nearer and (_is_above(*pair) or _is_above(*pair[::-1]))
    return _is_above(one.gap_closed, other.gap_closed)


def _is_above(one: Measure | None, other: Measure | None) -> bool:
    if one is None or other is None or one.low is None or other.high is None:
        return False
    return one.low > other.high and one.estimate - other.estimate >= LEAST_LEAD


def _only_has(ours: Sequence[Conclusion], theirs: Sequence[Conclusion], verdict: str) -> bool:
    """Whether some hypothesis has the verdict on our side only, and the two clearly differ."""
    others = {(each.condition.instrument, each.hypothesis.id): each for each in theirs}
    for own in (each for each in ours if each.verdict == verdict):
        other = others.get((own.condition.instrument, own.hypothesis.id))
        if other is None or not other.is_drawn:
            return True
        if other.verdict != verdict and _lie_apart(own, other, len(ours)):
            return True
    return False


def _lie_apart(one: Conclusion, other: Conclusion, hypotheses: int) -> bool:
    """Among many hypotheses some pair of plain intervals would, so these are widened."""
    (low, high), (their_low, their_high) = (_ends(each, hypotheses) for each in (one, other))
    return low > their_high or high < their_low


def _ends(conclusion: Conclusion, hypotheses: int) -> tuple[float, float]:
    """As shares of the range, since two candidates may lead with different tasks."""
    assert conclusion.interval
    _, low, high = among_several(conclusion.interval, len(conclusion.estimates), hypotheses)
    return low / conclusion.score_range, high / conclusion.score_range

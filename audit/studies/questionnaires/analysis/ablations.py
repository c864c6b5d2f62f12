"""What changes with temperature, prompt language and task, and what holds across them all."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from audit.prompts.cast import NATIVE
from audit.results.cells import Condition
from audit.studies.questionnaires.analysis.conclusions import WITHHELD, Conclusion
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.findings import Finding
from audit.tasks import forced_choice, likert


class Level(NamedTuple):
    """Diversity and distance in one condition, averaged over personas."""

    condition: Condition
    scale_points: float
    human_scale_points: float | None
    wasserstein: float | None


R = TypeVar("R", Finding, Conclusion)


class Pair(NamedTuple, Generic[R]):
    """One hypothesis in two conditions that differ in one thing."""

    first: R
    second: R


class Robustness(NamedTuple):
    model: str
    instrument: str
    hypothesis: str
    verdicts: dict[str, int]
    holds: bool | None


def levels(distances: Sequence[Distance]) -> Iterator[Level]:
    groups = defaultdict(list)
    for distance in distances:
        groups[distance.condition].append(distance)
    for condition, group in groups.items():
        if points := [each.diversity.scale_points for each in group if each.diversity]:
            human = [each.human_diversity.scale_points for each in group if each.human_diversity]
            apart = [each.wasserstein for each in group if each.wasserstein is not None]
            yield Level(
                condition,
                fmean(points),
                fmean(human) if human else None,
                fmean(apart) if apart else None,
            )


def native_against_english(findings: Sequence[Finding]) -> list[Pair[Finding]]:
    """Only hypotheses with a persona whose own language is not English."""
    return [pair for pair in paired(findings, "language", NATIVE, "en") if differs_in_prompts(pair)]


def likert_against_choice(findings: Sequence[Finding]) -> list[Pair[Finding]]:
    return paired(findings, "task", likert.KEY, forced_choice.KEY)


def differs_in_prompts(pair: Pair[R]) -> bool:
    return set(pair.first.cells) != set(pair.second.cells)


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


def paired(results: Sequence[R], factor: str, first: str, second: str) -> list[Pair[R]]:
    measured = {(each.condition, each.hypothesis.id): each for each in results if each.interval}
    pairs = []
    for (condition, hypothesis), result in measured.items():
        counterpart = Condition._make((condition._asdict() | {factor: second}).values())
        if getattr(condition, factor) == first and (counterpart, hypothesis) in measured:
            pairs.append(Pair(result, measured[counterpart, hypothesis]))
    return pairs

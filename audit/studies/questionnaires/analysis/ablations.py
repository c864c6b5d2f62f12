"""What changes with temperature, prompt language and task, and what holds across them all."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from audit.prompts.cast import NATIVE
from audit.results.cells import Condition
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.findings import Finding
from audit.tasks import forced_choice, likert


class Level(NamedTuple):
    """Diversity and distance in one condition, averaged over personas."""

    condition: Condition
    scale_points: float
    human_scale_points: float | None
    wasserstein: float | None


class Pair(NamedTuple):
    """One hypothesis in two conditions that differ in one thing."""

    first: Finding
    second: Finding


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


def native_against_english(findings: Sequence[Finding]) -> list[Pair]:
    """Only hypotheses with a persona whose own language is not English."""
    pairs = _pairs(findings, "language", NATIVE, "en")
    return [pair for pair in pairs if pair.first.cells.keys() != pair.second.cells.keys()]


def likert_against_choice(findings: Sequence[Finding]) -> list[Pair]:
    return _pairs(findings, "task", likert.KEY, forced_choice.KEY)


def robustness(findings: Sequence[Finding]) -> Iterator[Robustness]:
    """`holds` is None until two conditions with prompts of their own are measured."""
    groups: dict[tuple[str, str, str], dict[frozenset[object], str]] = defaultdict(dict)
    for finding in findings:
        if finding.interval:
            key = (finding.condition.model, finding.condition.instrument, finding.hypothesis.id)
            groups[key][frozenset(finding.cells)] = finding.verdict
    for key, verdicts in groups.items():
        counts = dict(Counter(verdicts.values()))
        yield Robustness(*key, counts, len(counts) == 1 if len(verdicts) > 1 else None)


def _pairs(findings: Sequence[Finding], factor: str, first: str, second: str) -> list[Pair]:
    measured = {(f.condition, f.hypothesis.id): f for f in findings if f.interval}
    pairs = []
    for (condition, hypothesis), finding in measured.items():
        counterpart = Condition._make((condition._asdict() | {factor: second}).values())
        if getattr(condition, factor) == first and (counterpart, hypothesis) in measured:
            pairs.append(Pair(finding, measured[counterpart, hypothesis]))
    return pairs

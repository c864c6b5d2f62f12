"""Whether two groups differ by more than shuffling people between them would give."""

import zlib
from itertools import combinations

import numpy as np

from audit.prompts.instrument import Instrument
from audit.stats.formulas import Floats, wasserstein
from audit.studies.questionnaires.baseline import Group, GroupTest, pair_key
from audit.studies.questionnaires.importing.summary import Respondents, Summary

SHUFFLES = 999


def tests_between(summary: Summary, instrument: Instrument) -> dict[str, GroupTest]:
    tests, options = {}, instrument.items
    for pair in combinations(summary.groups, 2):
        one, other = (summary.groups[code] for code in pair)
        if not (scales := {item: options[item] for item in one.counts if item in other.counts}):
            continue
        rng = np.random.default_rng(zlib.crc32(pair_key(pair).encode()))
        if summary.people:
            seen, shuffled = _of_people([summary.people[code] for code in pair], scales, rng)
        else:
            seen, shuffled = _of_counts(one, other, list(scales), rng)
        p = (1 + (shuffled >= seen - 1e-12).sum()) / (1 + len(shuffled))
        tests[pair_key(pair)] = GroupTest(
            distance=round(seen, 6), shuffled=round(shuffled.mean(), 6), p=p
        )
    return tests


def _of_people(
    pair: list[Respondents], scales: dict[str, list[int]], rng: np.random.Generator
) -> tuple[float, Floats]:
    """People are shuffled, each with their weight, and never single ratings."""
    values = np.vstack([each.answers[list(scales)].to_numpy() for each in pair])
    weights = np.concatenate([each.weights for each in pair])[:, None]
    # Wasserstein-1 is the gap between cumulative shares, summed over the scale's steps.
    item_of_step = np.array([i for i, scale in enumerate(scales.values()) for _ in scale[:-1]])
    steps = np.array([option for scale in scales.values() for option in scale[:-1]])
    at_most = weights * (values[:, item_of_step] <= steps)
    answered = weights * ~np.isnan(values)

    def distances(members: Floats) -> Floats:
        inside, inside_n = members @ at_most, (members @ answered)[:, item_of_step]
        outside, outside_n = at_most.sum(0) - inside, answered.sum(0)[item_of_step] - inside_n
        both = np.minimum(inside_n, outside_n) > 1e-9
        gaps = inside / np.where(both, inside_n, 1) - outside / np.where(both, outside_n, 1)
        return np.asarray(np.abs(np.where(both, gaps, 0)).sum(1) / len(scales))

    members = (np.arange(len(values)) < len(pair[0].weights)).astype(float)
    at_once = np.tile(members, (SHUFFLES // 9, 1))
    shuffled = np.concatenate([distances(rng.permuted(at_once, axis=1)) for _ in range(9)])
    return float(distances(members[None])[0]), shuffled


def _of_counts(
    one: Group, other: Group, items: list[str], rng: np.random.Generator
) -> tuple[float, Floats]:
    """A table does not say who gave which answers, so all items are taken to move together.

    That is the case in which shuffling most easily gives a large distance.
    """
    seen, shuffled = [], []
    for item in items:
        ours, theirs = np.array(one.counts[item]), np.array(other.counts[item])
        drawn = rng.multivariate_hypergeometric(ours + theirs, ours.sum(), SHUFFLES)
        seen.append(wasserstein(ours / ours.sum(), theirs / theirs.sum()))
        rest = (ours + theirs - drawn) / theirs.sum()
        shuffled.append(np.sort(wasserstein(drawn / ours.sum(), rest)))
    return float(np.mean(seen)), np.mean(shuffled, axis=0)

"""Reducing people's answers to a baseline. Whatever needs single respondents happens here."""

import zlib
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from audit.errors import AuditError
from audit.i18n import tr, trn
from audit.prompts.instrument import Instrument
from audit.stats.formulas import Floats
from audit.studies.questionnaires.baseline import Group, GroupTest, pair_key
from audit.studies.questionnaires.importing.answers import Answers
from audit.studies.questionnaires.importing.countries import countries
from audit.studies.questionnaires.importing.notes import describe_left_out, describe_unused_ends
from audit.words import listed

# The counts of one person are that person's row, and the covariance of a few gives theirs away.
LEAST_PEOPLE = 2
LEAST_FOR_COVARIANCE = 5
SHUFFLES = 999

_SUSPICIOUSLY_ALIKE = 30
_PEOPLE_AT_ONCE = 50_000
# The tests between groups draw on this many people in all, and never on fewer than that a group.
_TESTED_IN_ALL, _TESTED_A_GROUP = 30_000, 500


@dataclass(frozen=True)
class Summary:
    """`notes` hold no value from the file, and travel with the baseline; `details` do not.

    `people` are those whom the tests between groups compare.
    """

    groups: dict[str, Group]
    people: dict[str, pd.DataFrame]
    notes: list[str]
    details: list[str]


def summarise(answers: Answers, instrument: Instrument) -> Summary:
    notes, details = describe_left_out(answers)
    groups, people = {}, {}
    members = answers.groups.groupby(answers.groups).indices
    most = max(_TESTED_A_GROUP, _TESTED_IN_ALL // max(1, len(members)))
    for code in sorted(map(str, members)):
        name = countries().get(code, code)
        frame = answers.frame.iloc[members[code]].dropna(how="all").dropna(axis=1, how="all")
        alike = [
            c for c in frame if frame[c].nunique() == 1 and frame[c].count() >= _SUSPICIOUSLY_ALIKE
        ]
        items = listed(map(str, alike))
        if alike and "fraction" in answers.left_out:
            # In a file whose gaps were filled with means, that is a question never asked.
            frame = frame.drop(columns=alike)
            notes.append(
                tr(
                    "All of {group} answers {items} alike: left out, as filled in.",
                    group=name,
                    items=items,
                )
            )
        elif alike:
            notes.append(tr("All of {group} answers {items} alike: kept.", group=name, items=items))
        if len(frame) < LEAST_PEOPLE or frame.empty:
            notes.append(
                tr(
                    "Left out: {group}, with too few people to keep their answers private.",
                    group=name,
                )
            )
            continue
        if len(frame) < LEAST_FOR_COVARIANCE:
            notes.append(
                trn(
                    "{group} has only {count} person, so its estimates get no interval.",
                    "{group} has only {count} people, so its estimates get no interval.",
                    len(frame),
                    group=name,
                )
            )
        groups[code] = _group(name, frame, instrument)
        people[code] = frame.sample(most, random_state=0) if len(frame) > most else frame
    if not groups:
        raise AuditError(
            trn(
                "No group has usable answers from {count} person or more; check the mapping's "
                "groups and items.",
                "No group has usable answers from {count} people or more; check the mapping's "
                "groups and items.",
                LEAST_PEOPLE,
            )
        )
    return Summary(groups, people, notes + describe_unused_ends(answers, instrument), details)


def tests_between(summary: Summary, instrument: Instrument) -> dict[str, GroupTest]:
    """A permutation test for each pair of groups. People are shuffled, never single ratings."""
    tests = {}
    for pair in combinations(summary.people, 2):
        one, other = (summary.people[code] for code in pair)
        if items := [item for item in one.columns if item in other.columns]:
            both = np.vstack([one[items].to_numpy(), other[items].to_numpy()])
            rng = np.random.default_rng(zlib.crc32(pair_key(pair).encode()))
            scales = [instrument.items[item] for item in items]
            tests[pair_key(pair)] = _permutation_test(both, len(one), scales, rng)
    return tests


def _group(name: str, frame: pd.DataFrame, instrument: Instrument) -> Group:
    options = instrument.items
    counts = {
        item: [int((frame[item] == o).sum()) for o in options[item]] for item in frame.columns
    }
    if len(frame) < LEAST_FOR_COVARIANCE:
        return Group(name=name, n=len(frame), counts=counts)
    # Each person's pull on each item mean; someone who skipped an item has none.
    n = frame.count().to_numpy()
    means = np.array([np.dot(counts[item], options[item]) for item in counts]) / n
    matrix = np.zeros((len(n), len(n)))
    for start in range(0, len(frame), _PEOPLE_AT_ONCE):
        some = frame.iloc[start : start + _PEOPLE_AT_ONCE].to_numpy(float)
        pull = np.nan_to_num((some - means) / np.sqrt(n * np.maximum(n - 1, 1)))
        matrix += pull.T @ pull
    triangle = [[round(float(v), 9) + 0.0 for v in row[: i + 1]] for i, row in enumerate(matrix)]
    return Group(name=name, n=len(frame), counts=counts, covariance=triangle)


def _permutation_test(
    values: Floats, first: int, scales: list[list[int]], rng: np.random.Generator
) -> GroupTest:
    # Wasserstein-1 is the gap between cumulative shares, summed over the scale's steps.
    item_of_step = np.array([i for i, scale in enumerate(scales) for _ in scale[:-1]])
    steps = np.array([option for scale in scales for option in scale[:-1]])
    at_most = (values[:, item_of_step] <= steps).astype(float)
    answered = (~np.isnan(values[:, item_of_step])).astype(float)

    def distances(members: Floats) -> Floats:
        inside, inside_n = members @ at_most, members @ answered
        outside, outside_n = at_most.sum(0) - inside, answered.sum(0) - inside_n
        gaps = np.abs(inside / np.maximum(inside_n, 1) - outside / np.maximum(outside_n, 1))
        return np.asarray((gaps * (inside_n * outside_n > 0)).sum(1) / len(scales))

    members = (np.arange(len(values)) < first).astype(float)
    seen = float(distances(members[None])[0])
    at_once = SHUFFLES // 9
    shuffled = np.concatenate(
        [distances(rng.permuted(np.tile(members, (at_once, 1)), axis=1)) for _ in range(9)]
    )
    p = (1 + (shuffled >= seen - 1e-12).sum()) / (1 + len(shuffled))
    return GroupTest(distance=round(seen, 6), shuffled=round(shuffled.mean(), 6), p=p)

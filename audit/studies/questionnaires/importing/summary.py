"""Reducing people's answers to a baseline. Whatever needs single respondents happens here."""

import zlib
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.errors import AuditError
from audit.prompts.instrument import Instrument
from audit.studies.questionnaires.baseline import Group, GroupTest, pair_key
from audit.studies.questionnaires.importing.answers import Answers, Unusable
from audit.studies.questionnaires.importing.countries import countries
from audit.words import counted, listed

# The counts of one person are that person's row, and the covariance of a few gives theirs away.
LEAST_PEOPLE = 2
LEAST_FOR_COVARIANCE = 5
SHUFFLES = 999

_SUSPICIOUSLY_ALIKE = 30
_REASONS: dict[Unusable, str] = {
    "fraction": "not whole numbers, as when gaps were filled in with means",
    "off-scale": "off the scale",
    "unreadable": "neither a number nor a label of the scale",
    "backwards": "labelled as the other end of the scale",
}

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Summary:
    """`notes` hold no value from the file, and travel with the baseline; `details` do not."""

    groups: dict[str, Group]
    people: dict[str, pd.DataFrame]
    notes: list[str]
    details: list[str]


def summarise(answers: Answers, instrument: Instrument) -> Summary:
    notes, details = _left_out(answers)
    groups, people = {}, {}
    for code in sorted(set(answers.groups)):
        name = countries().get(code, code)
        frame = answers.frame[answers.groups == code].dropna(how="all").dropna(axis=1, how="all")
        alike = [
            c for c in frame if frame[c].nunique() == 1 and frame[c].count() >= _SUSPICIOUSLY_ALIKE
        ]
        if alike:
            # In a file whose gaps were filled with means, that is a question never asked.
            filled = "fraction" in answers.left_out
            frame = frame.drop(columns=alike) if filled else frame
            fate = "left out, as filled in" if filled else "kept"
            notes.append(f"All of {name} answers {listed(map(str, alike))} alike: {fate}.")
        if len(frame) < LEAST_PEOPLE or frame.empty:
            notes.append(f"Left out: {name}, with too few people to keep their answers private.")
            continue
        if len(frame) < LEAST_FOR_COVARIANCE:
            notes.append(f"{name} has only {len(frame)} people, so its estimates get no interval.")
        people[code], groups[code] = frame, _group(name, frame, instrument)
    if not groups:
        raise AuditError(
            f"No group has usable answers from {LEAST_PEOPLE} people or more; check the mapping's "
            "groups and items."
        )
    return Summary(groups, people, notes + _unused_ends(answers, instrument), details)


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
    n = frame.count()
    pull = ((frame - frame.mean()) / (n * (n - 1).clip(lower=1)) ** 0.5).fillna(0).to_numpy()
    matrix = pull.T @ pull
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


def _left_out(answers: Answers) -> tuple[list[str], list[str]]:
    notes, details = [], []
    for kind, reason in _REASONS.items():
        if values := answers.left_out.get(kind):
            notes.append(f"Left out: {counted(values.total(), 'value')}, {reason}.")
            commonest = ", ".join(
                f"'{value[: 6 if kind == 'fraction' else 30]}' ({n:,})"
                for value, n in values.most_common(6)
            )
            details.append(f"Commonest values that are {reason.split(',')[0]}: {commonest}.")
    if answers.ungrouped:
        notes.append(f"Left out: {counted(answers.ungrouped.total(), 'row')} of no mapped group.")
        commonest = ", ".join(f"'{v[:30]}' ({n:,})" for v, n in answers.ungrouped.most_common(6))
        details.append(f"Commonest unmapped groups: {commonest}.")
    return notes, details


def _unused_ends(answers: Answers, instrument: Instrument) -> list[str]:
    notes = []
    for options in {tuple(section.options) for section in instrument.sections.values()}:
        items = [item for item in answers.frame.columns if tuple(instrument.items[item]) == options]
        values = answers.frame[items].to_numpy()
        for end in (options[0], options[-1]):
            if (~np.isnan(values)).sum() >= 500 and not (values == end).any():
                notes.append(
                    f"Nobody answers {end}; check that the survey's scale was {options[0]} to "
                    f"{options[-1]}."
                )
    return sorted(notes)

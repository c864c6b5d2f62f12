"""Finding the rating scales in a survey file, and the columns that use each."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from audit.prompts.plain import MOST_OPTIONS
from audit.studies.questionnaires.importing.proposal import MISSING_CODES
from audit.studies.questionnaires.importing.scale_words import (
    in_usual_order,
    is_no_answer,
    is_usual,
)
from audit.studies.questionnaires.importing.scales import number_and_words
from audit.tabular.spelling import folded
from audit.tabular.tables import DataTable

# With so few, the labels mark only the ends and the middle.
_MOST_ANCHORS = 3
_LAST_DIGITS = (7, 8, 9)
_ALIKE = 0.6


class FoundScale(NamedTuple):
    """`values` are the file's numbers for the `labels`, or empty where it holds the labels.

    `missing` are the values that stand for no answer, each with its label.
    """

    columns: list[str]
    labels: list[str]
    values: list[int]
    missing: dict[str, str]


def find_scales(table: DataTable, columns: Collection[str]) -> list[FoundScale]:
    """The one with most columns first."""
    labelled: list[list[str]] = []
    worded: list[list[str]] = []
    numbered: dict[object, list[str]] = defaultdict(list)
    for column in columns:
        values = table.shown(column)
        if table.value_labels.get(column):
            _join(labelled, column, lambda each: _labels_of(table, each))
        elif not 1 < len(values) <= 2 * MOST_OPTIONS:
            continue
        elif all(number_and_words(v)[0] or is_no_answer(v) for v in values):
            numbered[_family(table, column)].append(column)
        else:
            _join(worded, column, lambda each: set(table.shown(each)))
    # Columns that are named for their items share only their ends.
    for lone in [key for key, own in numbered.items() if len(own) == 1]:
        for scale in _of_numbers(table, numbered.pop(lone)):
            numbered[min(scale.values), max(scale.values)] += scale.columns
    found = [s for own in (*labelled, *numbered.values()) for s in _of_numbers(table, own)]
    found += [_of_words(table, own) for own in worded]
    usable = [each for each in found if 2 <= len(each.labels) <= MOST_OPTIONS]
    several = [each for each in usable if len(each.columns) > 1]
    return sorted(several or usable, key=lambda each: -len(each.columns))


def _join(families: list[list[str]], column: str, answers: Callable[[str], set[str]]) -> None:
    """With the first that shares most of its answers, so that a slip of spelling parts nothing."""
    own = answers(column)
    for family in families:
        theirs = set().union(*map(answers, family))
        if len(own & theirs) > _ALIKE * min(len(own), len(theirs)):
            family.append(column)
            return
    families.append([column])


def _labels_of(table: DataTable, column: str) -> set[str]:
    """With its ends: a longer scale is another one, though it begins alike."""
    labels = table.value_labels[column]
    answers = {value: labels[value] for value in sorted(labels.keys() - _no_answers(labels).keys())}
    return {f"{list(answers)} {value} {folded(label)}" for value, label in answers.items()}


def _family(table: DataTable, column: str) -> str:
    """A matrix question's columns share a stem, and others a name but for its number."""
    stem, dash, _ = table.labels.get(column, "").rpartition(" - ")
    return stem if dash else re.sub(r"[\W_]*\d+r?$", "", folded(column))


def _no_answers(labels: Mapping[str, str]) -> dict[str, str]:
    """By its label, or by a usual code that lies outside the scale."""
    missing = {v: label for v, label in labels.items() if is_no_answer(label or v)}
    numbers = sorted(int(v) for v in labels if v not in missing and re.fullmatch(r"-?\d+", v))
    scale = [number for number in numbers if number not in MISSING_CODES]
    if scale == [0, 1] and -1 in numbers:
        scale.insert(0, -1)
    short = [number for number in scale if number not in _LAST_DIGITS]
    # 8 and 9 after a scale that ends at 5.
    if len(short) > 2 and short[-1] - short[0] < len(short) and short[-1] + 1 not in scale:
        scale = [n for n in scale if n in short or is_usual(labels[str(n)])]
    # An unlabelled code amid a scale, such as -1 between -3 and 3, is an answer.
    outside = (n for n in numbers if not scale or not scale[0] <= n <= scale[-1])
    return missing | {str(number): labels[str(number)] for number in outside}


def _of_numbers(table: DataTable, columns: list[str]) -> Iterator[FoundScale]:
    labels: dict[str, str] = {}
    for column in reversed(columns):
        for value, shown in table.shown(column).items():
            digits, words = number_and_words(shown)
            if value not in table.value_labels.get(column, {}):
                labels[digits or value] = words or labels.get(digits, "")
        labels |= table.value_labels.get(column, {})
    missing = _no_answers(labels)
    whole = {
        int(v): _bare(label)
        for v, label in labels.items()
        if v not in missing and re.fullmatch(r"-?\d+", v)
    }
    named = sorted(value for value, label in whole.items() if label)
    # Beside a scale whose every step has a label, a value without one is a slip.
    if len(named) > 1 and all(whole[v] for v in whole if named[0] <= v <= named[-1]):
        whole = {v: label for v, label in whole.items() if named[0] <= v <= named[-1]}
    if not whole or max(whole) - min(whole) > 10 * MOST_OPTIONS:
        return
    values = list(range(min(whole), max(whole) + 1))
    if len(named) == len(whole) > _MOST_ANCHORS:
        values = _by_meaning({value: whole[value] for value in named})
    yield FoundScale(columns, [whole.get(each, "") for each in values], values, missing)


def _by_meaning(labels: Mapping[int, str]) -> list[int]:
    """Qualtrics gives an option that was added later the next code, wherever it stands."""
    usual = in_usual_order(labels.values())
    if usual is None or list(labels.values()) in (usual, usual[::-1]):
        return list(labels)
    return sorted(labels, key=lambda value: usual.index(labels[value]))


def _bare(label: str) -> str:
    """Without its number, which the prompt gives anyway."""
    digits, words = number_and_words(label.strip())
    return words if digits else label.strip()


def _of_words(table: DataTable, columns: list[str]) -> FoundScale:
    seen: Mapping[str, str] = {
        v: shown for each in columns for v, shown in table.shown(each).items()
    }
    missing = {value: shown for value, shown in seen.items() if is_no_answer(shown)}
    labels = [shown for value, shown in seen.items() if value not in missing]
    return FoundScale(columns, in_usual_order(labels) or labels, [], missing)

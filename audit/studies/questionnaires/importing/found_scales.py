"""Finding the rating scales in a survey file, and the columns that use each."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from audit.prompts.plain import MOST_OPTIONS
from audit.studies.questionnaires.importing.proposal import MISSING_CODES
from audit.studies.questionnaires.importing.scales import number_and_words
from audit.tabular.spelling import folded, number_in
from audit.tabular.tables import DataTable

_NO_ANSWER = re.compile(
    r"don.?t know|do not know|no answer|not (applicable|answered|asked)|refus|missing|prefer not|"
    r"can.?t choose|no sabe|no se\b|no (contesta|responde|aplica)|"
    r"nao (sabe|sei|respondeu|se aplica)|わからない|無回答|^(dk|na|n/a|ns/nc|ns/nr)$"
)
# Labels of common scales, each from its lowest.
_ORDERS = (
    "completely disagree|strongly disagree|disagree|somewhat disagree|slightly disagree|"
    "neither agree nor disagree|neither|neutral|slightly agree|somewhat agree|agree|strongly agree|"
    "completely agree",
    "never|rarely|seldom|occasionally|sometimes|about half the time|often|most of the time|"
    "very often|always",
    "not at all|very slightly|a little|slightly|somewhat|moderately|quite a bit|very|very much|"
    "extremely",
    "totalmente en desacuerdo|muy en desacuerdo|en desacuerdo|algo en desacuerdo|"
    "ni de acuerdo ni en desacuerdo|neutral|algo de acuerdo|de acuerdo|muy de acuerdo|"
    "totalmente de acuerdo",
    "discordo totalmente|discordo|discordo parcialmente|nem concordo nem discordo|neutro|"
    "concordo parcialmente|concordo|concordo totalmente",
    "nunca|casi nunca|raramente|rara vez|a veces|as vezes|a menudo|frequentemente|casi siempre|"
    "siempre|sempre",
)
# With so few, the labels mark only the ends and the middle.
_MOST_ANCHORS = 3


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
    labelled: dict[object, list[str]] = defaultdict(list)
    numbered: dict[object, list[str]] = defaultdict(list)
    worded: list[list[str]] = []
    for column in columns:
        values = table.shown(column)
        if not 1 < len(values) <= 2 * MOST_OPTIONS and column not in table.value_labels:
            continue
        if labels := table.value_labels.get(column):
            answers = {
                v: folded(each) for v, each in labels.items() if not _is_none(v, each, labels)
            }
            labelled[tuple(sorted(answers.items()))].append(column)
        elif all(number_and_words(v)[0] or _NO_ANSWER.search(v) for v in values):
            numbered[_family(table, column)].append(column)
        else:
            alike = (own for own in worded if _share_words(table, own, column))
            if (family := next(alike, None)) is None:
                worded.append([column])
            else:
                family.append(column)
    found = [s for own in (*labelled.values(), *numbered.values()) for s in _of_numbers(table, own)]
    found += [_of_words(table, own) for own in worded]
    usable = [each for each in found if 2 <= len(each.labels) <= MOST_OPTIONS]
    several = [each for each in usable if len(each.columns) > 1]
    return sorted(several or usable, key=lambda each: -len(each.columns))


def _family(table: DataTable, column: str) -> str:
    """A matrix question's columns share a stem, and others a name but for its number."""
    stem, dash, _ = table.labels.get(column, "").rpartition(" - ")
    return stem if dash else re.sub(r"[\W_]*\d+r?$", "", folded(column))


def _share_words(table: DataTable, family: list[str], column: str) -> bool:
    theirs = {value for each in family for value in table.shown(each)}
    own = table.shown(column).keys()
    return len(own & theirs) > min(len(own), len(theirs)) / 2


def _is_none(value: str, label: str, others: Collection[str]) -> bool:
    """Minus one is an answer only on a scale about zero."""
    if _NO_ANSWER.search(folded(label)):
        return True
    return number_in(value) in MISSING_CODES and not (
        value == "-1" and {"0", "1"} <= {*others} and label
    )


def _of_numbers(table: DataTable, columns: list[str]) -> Iterator[FoundScale]:
    labels: dict[str, str] = {}
    for column in columns:
        for value, shown in table.shown(column).items():
            digits, words = number_and_words(" ".join(shown.split()))
            is_labelled = value in table.value_labels.get(column, {})
            labels.setdefault(value if is_labelled else digits or value, "" if digits else shown)
            if words and digits and not is_labelled:
                labels[digits] = words
        labels |= table.value_labels.get(column, {})
    missing = {value: label for value, label in labels.items() if _is_none(value, label, labels)}
    whole = {
        int(v): label
        for v, label in labels.items()
        if v not in missing and re.fullmatch(r"-?\d+", v)
    }
    if named := [value for value, label in whole.items() if label]:
        whole = {v: label for v, label in whole.items() if min(named) <= v <= max(named)}
    if not whole or max(whole) - min(whole) > 10 * MOST_OPTIONS:
        return
    values = list(range(min(whole), max(whole) + 1))
    if len(named) == len(whole) > _MOST_ANCHORS:
        values = sorted(whole)
    yield FoundScale(columns, [_bare(whole.get(each, "")) for each in values], values, missing)


def _bare(label: str) -> str:
    """Without its number, which the prompt gives anyway."""
    digits, words = number_and_words(label.strip())
    return words if digits else label.strip()


def _of_words(table: DataTable, columns: list[str]) -> FoundScale:
    seen: Mapping[str, str] = {
        v: shown for each in columns for v, shown in table.shown(each).items()
    }
    missing = {value: shown for value, shown in seen.items() if _NO_ANSWER.search(value)}
    values = [value for value in seen if value not in missing]
    for order in (each.split("|") for each in _ORDERS):
        if set(values) <= set(order):
            values.sort(key=order.index)
            break
    return FoundScale(columns, [seen[value] for value in values], [], missing)

"""Applying a mapping: from a survey's rows to each person's answers on the instrument's scales."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from audit.errors import AuditError, suggest
from audit.studies.questionnaires.importing.countries import country_code
from audit.studies.questionnaires.importing.lexicon import Lexicon
from audit.studies.questionnaires.importing.mapping import (
    OTHER_SCALE_MEND,
    QUESTION_SEPARATOR,
    SurveyMapping,
)
from audit.tabular.spelling import folded, number_in
from audit.tabular.tables import DataTable
from audit.words import counted, listed

Unusable = Literal["missing", "fraction", "off-scale", "unreadable", "backwards"]

_NUMBER_FIRST = re.compile(r"\(?(-?\d+)(?:[.,]0)?(?![\d.,]*\d)[\s).:=(–—-]*(\D*?)\)?")
_NUMBER_LAST = re.compile(r"(\D+?)[\s(:=]+(\d+)\)?")


class ScaleReader:
    """Reads one section's values. Nothing is rounded or clamped."""

    def __init__(
        self, lexicon: Lexicon, section: str, mapping: SurveyMapping | None = None
    ) -> None:
        mapping = mapping or SurveyMapping()
        self.options = lexicon.instrument.sections[section].options
        self._anchors = lexicon.anchors(section)
        self._missing = {"", *map(folded, mapping.missing)}
        self._recoded = {folded(value): option for value, option in mapping.answers.items()}

    def read(self, value: str, label: str = "") -> int | Unusable:
        digits, words = _number_and_words(value)
        words = words or folded(label)
        if value in self._missing or (digits and digits in self._missing):
            return "missing"
        for spelling in (value, digits, words):
            if spelling in self._recoded:
                return self._on_scale(self._recoded[spelling])
        number = number_in(digits)
        if number is None:
            return self._anchors.get(words, "unreadable")
        if not number.is_integer():
            return "fraction"
        if {number, self._anchors.get(words)} == {self.options[0], self.options[-1]}:
            return "backwards"
        return self._on_scale(int(number))

    def _on_scale(self, number: int) -> int | Unusable:
        return number if number in self.options else "off-scale"


def _number_and_words(value: str) -> tuple[str, str]:
    if number_in(value) is not None:
        return value, ""
    if match := _NUMBER_FIRST.fullmatch(value):
        return match[1], match[2].strip()
    if match := _NUMBER_LAST.fullmatch(value):
        return match[2], match[1].strip()
    return "", value


@dataclass
class Answers:
    """One row a person and one column an item; NaN where there is no usable answer."""

    frame: pd.DataFrame
    groups: "pd.Series[Any]"
    left_out: dict[Unusable, Counter[str]] = field(default_factory=dict)
    ungrouped: Counter[str] = field(default_factory=Counter)


class OtherScale(AuditError):
    """The values suggest another scale than the instrument's, and the user must decide."""


def question_texts(table: DataTable, question: list[str]) -> "pd.Series[Any]":
    parts = [table.values(column).map(table.shown(column)).fillna("") for column in question]
    return pd.Series(map(QUESTION_SEPARATOR.join, zip(*parts, strict=True)), dtype=object)


def read_answers(table: DataTable, lexicon: Lexicon, mapping: SurveyMapping) -> Answers:
    _check(mapping, lexicon)
    groups, ungrouped = _groups(table, mapping)
    raw, groups, sources = (_long if mapping.one_row_an_answer else _wide)(table, mapping, groups)
    left_out: dict[Unusable, Counter[str]] = defaultdict(Counter)
    columns = {}
    for section in lexicon.instrument.sections:
        reader = ScaleReader(lexicon, section, mapping)
        seen: Counter[tuple[int | Unusable, str]] = Counter()
        for item in (item for item in raw.columns if item.startswith(f"{section}/")):
            labels = table.value_labels.get(sources[item], {})
            counts: Counter[str] = Counter(raw[item])
            meanings = {value: reader.read(value, labels.get(value, "")) for value in counts}
            seen.update({(meanings[value], value): count for value, count in counts.items()})
            usable = {value: each for value, each in meanings.items() if isinstance(each, int)}
            columns[item] = raw[item].map(usable).astype(float)
        if mapping.off_scale == "ask":
            _check_scale(table, section, reader.options, seen)
        for (meaning, value), count in seen.items():
            if not isinstance(meaning, int):
                left_out[meaning][value] += count
    ordered = {item: columns[item] for item in lexicon.instrument.items if item in columns}
    return Answers(pd.DataFrame(ordered), groups, dict(left_out), ungrouped)


def _check(mapping: SurveyMapping, lexicon: Lexicon) -> None:
    if not (mapping.group or mapping.country):
        raise AuditError(
            "The mapping says nothing of groups; name the column in 'group', or give the whole "
            "file one 'country'."
        )
    if not any(mapping.items.values()):
        raise AuditError("The mapping has no items; say under [items] where each one is.")
    known = lexicon.instrument.items
    for item in mapping.items:
        if item not in known:
            raise AuditError(f"The mapping names the unknown item '{item}'; {suggest(item, known)}")
    uses = Counter(folded(source) for source in mapping.items.values() if source)
    if twice := [source for source, times in uses.items() if times > 1]:
        raise AuditError(f"The mapping gives '{twice[0]}' to two items; give each its own.")
    if mapping.one_row_an_answer and not (mapping.person and mapping.question and mapping.answer):
        raise AuditError(
            "With one row an answer, the mapping needs 'person', 'question' and 'answer'; "
            "name those columns."
        )


def _groups(table: DataTable, mapping: SurveyMapping) -> tuple["pd.Series[Any]", Counter[str]]:
    """Each row's group code, empty for rows that are left out, and a count of those."""

    def tidy(code: str) -> str:
        return country_code(code) or code.strip()

    if not mapping.group:
        return pd.Series(tidy(mapping.country or ""), range(len(table.frame)), object), Counter()
    column = table.column(mapping.group)
    given = {folded(value): tidy(code) for value, code in mapping.groups.items()}
    shown = table.shown(column)
    codes = {
        key: given.get(key) or given.get(folded(label)) if given else country_code(label)
        for key, label in shown.items()
    }
    keys = table.values(column)
    groups = keys.map(codes).fillna("")
    return groups, Counter(shown.get(key, "(empty)") for key in keys[groups == ""])


_Layout = tuple[pd.DataFrame, "pd.Series[Any]", dict[str, str]]


def _wide(table: DataTable, mapping: SurveyMapping, groups: "pd.Series[Any]") -> _Layout:
    sources = {item: table.column(column) for item, column in mapping.items.items() if column}
    raw = pd.DataFrame({item: table.values(column) for item, column in sources.items()})
    return raw[groups != ""], groups[groups != ""], sources


def _long(table: DataTable, mapping: SurveyMapping, groups: "pd.Series[Any]") -> _Layout:
    person, answer = table.column(mapping.person or ""), table.column(mapping.answer or "")
    texts = question_texts(table, [table.column(column) for column in mapping.question])
    items = {folded(text): item for item, text in mapping.items.items() if text}
    rows = pd.DataFrame(
        {
            "group": groups,
            "person": table.values(person),
            "item": texts.map(folded).map(items),
            "value": table.values(answer),
        }
    )
    rows = rows[(rows["group"] != "") & rows["item"].notna()]
    if (rows["person"] == "").any():
        raise AuditError(f"Some answers in {table.path} have no '{person}'; fill that column in.")
    if (twice := rows.duplicated(["group", "person", "item"])).any():
        first = rows[twice].iloc[0]
        raise AuditError(
            f"In {table.path}, '{person}' {first['person']} answers {first['item']} twice; "
            "remove the repeated rows, or choose the column that tells people apart."
        )
    raw = rows.set_index(["group", "person", "item"])["value"].unstack(fill_value="")
    people = pd.Series(np.asarray(raw.index.get_level_values("group")), dtype=object)
    return raw.reset_index(drop=True), people, dict.fromkeys(raw.columns, answer)


def _check_scale(
    table: DataTable, section: str, options: list[int], seen: Counter[tuple[int | Unusable, str]]
) -> None:
    """A few stray values are slips. Many, or some just past an end, are another scale."""
    total = sum(n for (meaning, _), n in seen.items() if meaning != "missing")
    odd = Counter({v: n for (m, v), n in seen.items() if m in ("off-scale", "unreadable")})
    ends = (str(options[0] - 1), str(options[-1] + 1))
    beyond = sum(n for value, n in odd.items() if _number_and_words(value)[0] in ends)
    if any(meaning == "backwards" for meaning, _ in seen):
        evidence = "its labels run the other way"
    elif beyond >= max(3, 0.01 * total) or odd.total() >= max(3, 0.1 * total):
        examples = listed(f"'{value}'" for value, _ in odd.most_common(4))
        evidence = f"{counted(odd.total(), 'value')} of {total:,} are not on it, such as {examples}"
    else:
        return
    raise OtherScale(
        f"{table.path} seems to use another scale for {section} than {options[0]} to "
        f"{options[-1]}, since {evidence}; {OTHER_SCALE_MEND}"
    )

"""Applying a mapping: from a survey's rows to each person's answers on the instrument's scales."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.errors import AuditError, suggest
from audit.i18n import tr, trn
from audit.prompts.instrument import parts_of
from audit.studies.questionnaires.importing.countries import countries
from audit.studies.questionnaires.importing.groups import groups_of_rows
from audit.studies.questionnaires.importing.lexicon import Lexicon
from audit.studies.questionnaires.importing.mapping import QUESTION_SEPARATOR, SurveyMapping
from audit.studies.questionnaires.importing.repeats import ids_in, repeated_rows
from audit.studies.questionnaires.importing.scales import ScaleReader, Unusable, number_and_words
from audit.studies.questionnaires.importing.weights import read_weights
from audit.tabular.questions import Ambiguous, Settings, question, quoted
from audit.tabular.spelling import folded, number_in
from audit.tabular.tables import DataTable
from audit.words import listed, sentences

# How often each value occurs, keyed by its meaning and its spelling.
Tally = Counter[tuple[int | Unusable, str]]

# With so many answers next to an end of the scale and none on it, the end may not have been
# offered. One group of many needs more, since some group will avoid an end by chance.
_BESIDE_AN_END, _BESIDE_AN_END_IN_A_GROUP = 20, 60
_MOST_CODES = 4
_SCALE_IS_RIGHT: Settings = {"off_scale": "leave-out"}


@dataclass
class Answers:
    """One row a person and one column an item; NaN where there is no usable answer."""

    frame: pd.DataFrame
    groups: "pd.Series[Any]"
    left_out: dict[Unusable, Counter[str]] = field(default_factory=dict)
    ungrouped: Counter[str] = field(default_factory=Counter)
    weights: "pd.Series[Any] | None" = None
    # The rows that had no weight, and so were left out.
    weightless: int = 0
    # The rows that were left out since they repeat a person.
    repeated: int = 0


def question_texts(table: DataTable, question: list[str]) -> "pd.Series[Any]":
    parts = [table.values(column).map(table.shown(column)).fillna("") for column in question]
    return pd.Series(map(QUESTION_SEPARATOR.join, zip(*parts, strict=True)), dtype=object)


def read_answers(table: DataTable, lexicon: Lexicon, mapping: SurveyMapping) -> Answers:
    _check(mapping, lexicon)
    groups, ungrouped = groups_of_rows(table, mapping)
    weights = read_weights(table, mapping, groups) if mapping.weight else 1.0
    people = pd.DataFrame({"group": groups, "weight": weights})
    weightless = people["weight"].isna() & (groups != "")
    people.loc[weightless, "group"] = ""
    read_layout = _long if mapping.one_row_an_answer else _wide
    raw, people, sources, repeated = read_layout(table, mapping, people)
    left_out: dict[Unusable, Counter[str]] = defaultdict(Counter)
    columns, unlabelled = {}, []
    for section in lexicon.instrument.sections:
        reader = ScaleReader(lexicon, section, mapping)
        seen: Tally = Counter()
        by_label: dict[str, int] = {}
        for item in sources:
            if parts_of(item)[0] != section:
                continue
            labels = table.value_labels.get(sources[item], {})
            codes, values = pd.factorize(raw(item))
            meanings = [reader.read(value, labels.get(value, "")) for value in values]
            counts = np.bincount(codes, minlength=len(values)).tolist()
            seen.update(dict(zip(zip(meanings, values, strict=True), counts, strict=True)))
            usable = [each if isinstance(each, int) else np.nan for each in meanings]
            columns[item] = np.array(usable, np.float32)[codes]
            named = {value: reader.by_label(value, labels.get(value, "")) for value in values}
            by_label |= {
                number_and_words(v)[0]: option for v, option in named.items() if option is not None
            }
            given = [meaning for meaning in meanings if isinstance(meaning, int)]
            edges = {min(given, default=0), max(given, default=0)}
            has_both_ends = {str(reader.options[0]), str(reader.options[-1])} <= labels.keys()
            if not (has_both_ends or edges <= set(named.values())):
                unlabelled.append(item)
        if mapping.off_scale == "ask":
            check_values(
                section or lexicon.instrument.name, reader.options, seen, by_label, mapping
            )
        for (meaning, value), count in seen.items():
            if not isinstance(meaning, int):
                left_out[meaning][value] += count
    ordered = {item: columns[item] for item in lexicon.instrument.items if item in columns}
    frame, groups = pd.DataFrame(ordered, copy=False), people["group"].reset_index(drop=True)
    if mapping.off_scale == "ask" and not mapping.answers:
        check_ends(frame[unlabelled], groups, lexicon.instrument.items)
    return Answers(
        frame,
        groups,
        dict(left_out),
        ungrouped,
        people["weight"].reset_index(drop=True) if mapping.weight else None,
        int(weightless.sum()),
        repeated,
    )


def _check(mapping: SurveyMapping, lexicon: Lexicon) -> None:
    if not (mapping.group or mapping.country):
        raise AuditError(
            tr(
                "The mapping says nothing of groups; name the column in 'group', or give the "
                "whole file one 'country'."
            )
        )
    if not any(mapping.items.values()):
        raise AuditError(
            tr(
                "The mapping has no questions; say under [items] where each question is in the "
                "file."
            )
        )
    known = lexicon.instrument.items
    for item in mapping.items:
        if item not in known:
            raise AuditError(
                tr(
                    "The mapping names the unknown question '{item}'; {fix}",
                    item=item,
                    fix=suggest(item, known),
                )
            )
    uses = Counter(folded(source) for source in mapping.items.values() if source)
    if twice := [source for source, times in uses.items() if times > 1]:
        raise AuditError(
            tr(
                "The mapping uses '{source}' for two questions; use it for only one.",
                source=twice[0],
            )
        )
    if mapping.one_row_an_answer and not (mapping.person and mapping.question and mapping.answer):
        raise AuditError(
            tr(
                "With one row per answer, the mapping needs 'person', 'question' and 'answer'; "
                "name those columns."
            )
        )


class _Layout(NamedTuple):
    """Each person's value for an item, their groups and weights, and each item's column."""

    values: Callable[[str], "pd.Series[Any]"]
    people: pd.DataFrame
    sources: dict[str, str]
    repeated_rows: int


def _wide(table: DataTable, mapping: SurveyMapping, people: pd.DataFrame) -> _Layout:
    sources = {item: table.column(column) for item, column in mapping.items.items() if column}
    repeated = repeated_rows(table, mapping, people.loc[people["group"] != "", ["group"]])
    left_out = repeated.reindex(people.index, fill_value=True)
    kept = table.without(left_out)
    kept.load(sources.values())
    return _Layout(
        lambda item: kept.values(sources[item]), people[~left_out], sources, int(repeated.sum())
    )


def _long(table: DataTable, mapping: SurveyMapping, whose: pd.DataFrame) -> _Layout:
    person, answer = table.column(mapping.person or ""), table.column(mapping.answer or "")
    texts = question_texts(table, [table.column(column) for column in mapping.question])
    items = {folded(text): item for item, text in mapping.items.items() if text}
    rows = whose.assign(
        person=ids_in(table, person), item=texts.map(folded).map(items), value=table.values(answer)
    )
    rows = rows[(rows["group"] != "") & rows["item"].notna()]
    if (rows["person"] == "").any():
        raise AuditError(
            tr(
                "Some answers in {path} have no '{column}'; fill that column in.",
                path=table.path,
                column=person,
            )
        )
    repeated = repeated_rows(table, mapping, rows[["group", "item"]])
    rows = rows[~repeated]
    raw = rows.set_index(["group", "person", "item"])["value"].unstack(fill_value="")
    weights = rows.groupby(["group", "person"])["weight"]
    if (weights.nunique() > 1).any():
        raise AuditError(
            tr(
                "In {path}, one person's rows differ in '{column}'; choose the column that holds "
                "each person's weight.",
                path=table.path,
                column=mapping.weight,
            )
        )
    people = weights.first().reindex(raw.index).reset_index()
    return _Layout(raw.__getitem__, people, dict.fromkeys(raw.columns, answer), int(repeated.sum()))


def check_values(
    section: str, options: list[int], seen: Tally, by_label: dict[str, int], mapping: SurveyMapping
) -> None:
    """A few stray values are slips. Many, or some just past an end, are another scale.

    `by_label` gives the option that the label of each of the file's numbers names.
    """
    scale = {"section": section, "low": options[0], "high": options[-1]}
    leave_out = {tr("The scale is right: leave out values that are not on it"): _SCALE_IS_RIGHT}
    numbers = {value: number_in(number_and_words(value)[0]) for _, value in seen}
    used = {
        int(number)
        for (meaning, value) in seen
        if meaning != "missing" and (number := numbers[value]) is not None and number.is_integer()
    }
    if any(meaning == "backwards" for meaning, _ in seen):
        text = tr(
            "For {section}, the file does not seem to use the scale from {low} to {high}: the "
            "file's labels are in the opposite order, or name other options. What should be done?",
            **scale,
        )
        reverse = dict(zip(map(str, options), reversed(options), strict=True))
        labelled = {
            str(number): by_label[str(number)] for number in sorted(used) if str(number) in by_label
        }
        is_reversed = labelled.items() <= reverse.items()
        recoded = reverse if is_reversed else labelled if len(labelled) == len(used) > 1 else {}
        recode = _recoding(recoded) if recoded and not mapping.answers else {}
        raise Ambiguous(question(text, recode | _another_scale() | leave_out))
    total = sum(n for (meaning, _), n in seen.items() if meaning != "missing")
    odd = Counter({v: n for (m, v), n in seen.items() if m in ("off-scale", "unreadable")})
    ends = (str(options[0] - 1), str(options[-1] + 1))
    beyond = sum(n for value, n in odd.items() if number_and_words(value)[0] in ends)
    if beyond >= max(3, 0.01 * total) or odd.total() >= max(3, 0.1 * total):
        text = trn(
            "For {section}, the file does not seem to use the scale from {low} to {high}: "
            "{count:,} value of {total:,} is not on it, such as {examples}. What should be done?",
            "For {section}, the file does not seem to use the scale from {low} to {high}: "
            "{count:,} values of {total:,} are not on it, such as {examples}. What should be done?",
            odd.total(),
            total=total,
            examples=listed(quoted(value) for value, _ in odd.most_common(4)),
            **scale,
        )
        is_shifted = len(used) == len(options) == max(used, default=0) - min(used, default=0) + 1
        shift = dict(zip(map(str, sorted(used)), options, strict=False))
        recode = _recoding(shift) if is_shifted and not mapping.answers else {}
        if not beyond and len(odd) <= _MOST_CODES:
            recode[tr("These values mean that there was no answer")] = {
                "missing": [*mapping.missing, *odd]
            }
        raise Ambiguous(question(text, recode | _another_scale() | leave_out))


def check_ends(
    answers: pd.DataFrame, groups: "pd.Series[Any]", options: Mapping[str, list[int]]
) -> None:
    """A shorter scale has no value off the questionnaire's, and shows only by an unused end."""
    for scale in dict.fromkeys(tuple(options[item]) for item in answers.columns):
        items = answers[[item for item in answers.columns if tuple(options[item]) == scale]]
        counts = pd.DataFrame({o: (items == o).sum(axis=1).groupby(groups).sum() for o in scale})
        whom = {"": (counts.sum(), _BESIDE_AN_END)}
        whom |= {str(code): (own, _BESIDE_AN_END_IN_A_GROUP) for code, own in counts.iterrows()}
        for code, (own, least) in whom.items():
            used = [option for option in scale if own[option]]
            if len(used) < 2 or len(used) != scale.index(used[-1]) - scale.index(used[0]) + 1:
                continue
            if any(own[edge] >= least for edge in {used[0], used[-1]} - {scale[0], scale[-1]}):
                raise _about_ends(
                    code,
                    used,
                    list(scale),
                    is_whole_file=len(items.columns) == len(answers.columns),
                )


def _about_ends(code: str, used: list[int], scale: list[int], is_whole_file: bool) -> Ambiguous:
    values = {"least": used[0], "most": used[-1], "low": scale[0], "high": scale[-1]}
    found = (
        tr(
            "All answers from {group} lie between {least} and {most}, on a scale from {low} to "
            "{high}.",
            group=countries().get(code, code),
            **values,
        )
        if code
        else tr(
            "All answers lie between {least} and {most}, on a scale from {low} to {high}.", **values
        )
    )
    text = sentences(found, tr("Which scale did people see?"))
    choices = {tr("The scale from {low} to {high}", **values): _SCALE_IS_RIGHT}
    if is_whole_file and not code and len(scale) % 2 and len(used) == len(scale) - 1:
        without_middle = [option for option in scale if option != scale[len(scale) // 2]]
        recoded = dict(zip(map(str, used), without_middle, strict=True))
        choices[tr("The same scale without its middle option")] = {"answers": recoded}
    return Ambiguous(question(text, choices | _another_scale()))


def _another_scale() -> dict[str, Settings]:
    return {
        tr("Another scale: I will recode the values, or make a questionnaire with that scale"): {}
    }


def _recoding(answers: dict[str, int]) -> dict[str, Settings]:
    (first, low), *_, (last, high) = answers.items()
    text = tr(
        "Recode the values, so that {first} becomes {low} and {last} becomes {high}",
        first=first,
        low=low,
        last=last,
        high=high,
    )
    return {text: {"answers": answers}}

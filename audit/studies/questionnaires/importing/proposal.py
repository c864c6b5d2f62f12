"""Guessing a survey file's mapping from its column names, labels and values."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from audit.i18n import tr, trn
from audit.studies.questionnaires.importing.answers import question_texts
from audit.studies.questionnaires.importing.countries import country_code
from audit.studies.questionnaires.importing.headings import (
    ANSWER_WORDS,
    COUNTRY_WORDS,
    GROUP_WORDS,
    PERSON_WORDS,
    columns_named,
)
from audit.studies.questionnaires.importing.lexicon import Lexicon
from audit.studies.questionnaires.importing.mapping import SurveyMapping
from audit.studies.questionnaires.importing.scales import ScaleReader
from audit.studies.questionnaires.importing.weights import are_survey_weights, named_as_weights
from audit.tabular.spelling import folded, words_of
from audit.tabular.tables import DataTable
from audit.words import alternatives, listed

MISSING_CODES = (-999, -99, -98, -88, -77, -9, -8, -1, 88, 98, 99, 999, 9999)
# Qualtrics' own columns, whose small numbers are no answers.
BOOKKEEPING = ("Status", "Finished", "Progress")
_MOST_DISTINCT = 400
# Countries' codes that are also those of American states, or of groups in cultural psychology.
_OTHER_MEANINGS = (
    "AL AM AR AS AZ CA CO DE GA ID IL IN KY LA MA MD ME MN MO MS MT NC NE PA SC SD TN VA"
)


class Proposal(NamedTuple):
    """A mapping is safe to use unseen only when there are no doubts. Each is a whole clause."""

    mapping: SurveyMapping
    doubts: list[str]


def propose(table: DataTable, lexicon: Lexicon) -> Proposal:
    return _Guess(table, lexicon).proposal()


def columns_of_answers(table: DataTable) -> list[str]:
    """All but those that are known to hold something else."""
    # A statement may mention a country or a person, so only the column's own name counts.
    others = set(f"{GROUP_WORDS} {PERSON_WORDS}".split())
    weights = [each for each in named_as_weights(table) if are_survey_weights(table, each)]
    return [
        column
        for column in table.columns
        if column not in (*BOOKKEEPING, *weights) and not set(words_of(column).split()) <= others
    ]


def propose_groups(table: DataTable, column: str) -> dict[str, str]:
    """A country code for each value of the column; empty where none is recognised."""
    return {shown: country_code(shown) or "" for shown in table.shown(column).values()}


def propose_long_items(table: DataTable, lexicon: Lexicon, question: list[str]) -> dict[str, str]:
    texts = question_texts(table, question).unique()
    return {item: text for text in texts if (item := lexicon.item_in(text))}


class _Guess:
    def __init__(self, table: DataTable, lexicon: Lexicon) -> None:
        self._table, self._lexicon = table, lexicon
        self._doubts: list[str] = []
        self._values = {column: table.shown(column) for column in table.columns}
        self._scales = [ScaleReader(lexicon, key) for key in lexicon.instrument.sections]

    def proposal(self) -> Proposal:
        fields = self._groups() | self._weight()
        wide = self._wide_items(fields.get("group"))
        long = self._long_layout() if not wide else None
        fields |= long or {"items": wide}
        if not fields["items"]:
            self._doubts.append(tr("no item was recognised"))
        answers = [long["answer"]] if long else wide.values()
        seen = {value for column in answers if column for value in self._values[column]}
        fields["missing"] = [code for code in MISSING_CODES if str(code) in seen]
        return Proposal(SurveyMapping(**fields), self._doubts)

    def _groups(self) -> dict[str, Any]:
        scores = {column: self._share(column, country_code) for column in self._table.columns}
        named = columns_named(self._table, GROUP_WORDS)
        # A language column holds EN, ES and PT, two of which are also countries.
        candidates = [c for c in named if scores[c] > 0] or [c for c in scores if scores[c] > 0.7]
        if not candidates and not named:
            self._doubts.append(tr("no column says which country a row belongs to"))
            return {}
        column = max(candidates or named, key=lambda each: scores[each])
        codes = {c: self._codes(c) for c in candidates if scores[c] == scores[column]}
        if rivals := [other for other in codes if codes[other] != codes[column]]:
            self._doubts.append(
                tr("the group could be {columns}", columns=alternatives([column, *rivals]))
            )
        groups = propose_groups(self._table, column)
        recognised = {value.upper() for value, code in groups.items() if code}
        says_country = column in columns_named(self._table, COUNTRY_WORDS)
        if recognised and recognised <= set(_OTHER_MEANINGS.split()) and not says_country:
            self._doubts.append(
                tr("'{column}' may hold states or ethnic groups, and not countries", column=column)
            )
        if unknown := [f"'{value}'" for value, code in groups.items() if not code]:
            self._doubts.append(
                tr(
                    "no country is known for {values} in '{column}'",
                    values=listed(unknown[:5]),
                    column=column,
                )
            )
        return {"group": column, "groups": groups}

    def _weight(self) -> dict[str, Any]:
        table = self._table
        likely = [each for each in named_as_weights(table) if are_survey_weights(table, each)]
        if len(likely) > 1:
            self._doubts.append(tr("the weights could be {columns}", columns=alternatives(likely)))
        return {"weight": likely[0]} if likely else {}

    def _codes(self, column: str) -> list[str | None]:
        codes = {key: country_code(shown) for key, shown in self._values[column].items()}
        return list(self._table.mapped(column, lambda value: codes.get(folded(value))))

    def _wide_items(self, group: str | None) -> dict[str, str]:
        table, lexicon = self._table, self._lexicon
        known = {folded(column): item for item, column in lexicon.instrument.columns.items()}
        found = defaultdict(list)
        for column in table.columns:
            label = table.labels.get(column, "")
            # A label comes before an id such as Q1, which another file may give another question.
            item = known.get(folded(column)) or lexicon.statement_in(label)
            item = item or lexicon.item_in(column) or lexicon.item_in(label)
            if item := item or lexicon.item_in(f"{column} {label}"):
                found[item].append(column)
        for item, columns in found.items():
            if len(columns) > 1:
                self._doubts.append(
                    tr("{item} could be {columns}", item=item, columns=alternatives(columns))
                )
        items = {item: found[item][0] for item in lexicon.instrument.items if item in found}
        lacking = len(lexicon.instrument.items) - len(items)
        taken = {group, *items.values(), *columns_named(self._table, PERSON_WORDS), *BOOKKEEPING}
        spare = [c for c in table.columns if c not in taken and self._holds_answers(c)]
        if items and lacking and spare:
            self._doubts.append(
                trn(
                    "no column was found for {count:,} item, and {columns} may hold answers",
                    "no column was found for {count:,} items, and {columns} may hold answers",
                    lacking,
                    columns=listed(spare[:4]),
                )
            )
        return items

    def _long_layout(self) -> dict[str, Any] | None:
        lexicon = self._lexicon
        if whole := self._mostly(lexicon.item_in):
            question = whole[:1]
        else:
            question = self._mostly(lexicon.section_in)[:1] + self._mostly(lexicon.emotion_in)[:1]
        items = propose_long_items(self._table, lexicon, question) if question else {}
        if not items:
            return None
        texts = {folded(text) for text in question_texts(self._table, question).unique()} - {""}
        if len(texts) > len(items):
            self._doubts.append(
                trn(
                    "{count} of the questions was not recognised",
                    "{count} of the questions were not recognised",
                    len(texts) - len(items),
                )
            )
        people = [c for c in columns_named(self._table, PERSON_WORDS) if c not in question]
        others = [c for c in self._table.columns if c not in (*question, *people)]
        answers = [c for c in columns_named(self._table, ANSWER_WORDS) if c in others]
        answers = answers or list(filter(self._holds_answers, others))
        if len(answers) != 1:
            self._doubts.append(tr("it is not clear which column holds the answer"))
        if len(people) != 1:
            self._doubts.append(tr("it is not clear which column holds the person"))
        person, answer = next(iter(people), None), next(iter(answers), None)
        return {"person": person, "question": question, "answer": answer, "items": items}

    def _holds_answers(self, column: str) -> bool:
        def on_a_scale(value: str) -> bool:
            return any(isinstance(scale.read(folded(value)), int) for scale in self._scales)

        return self._share(column, on_a_scale) > 0.5

    def _mostly(self, recognise: Callable[[str], object]) -> list[str]:
        return [column for column in self._table.columns if self._share(column, recognise) > 0.5]

    def _share(self, column: str, recognise: Callable[[str], object]) -> float:
        values = self._values[column].values()
        if not 0 < len(values) <= _MOST_DISTINCT:
            return 0.0
        return sum(bool(recognise(value)) for value in values) / len(values)

"""People who stand in a file more than once, as after a second visit or a doubled export."""

from typing import Any

import pandas as pd

from audit.errors import AuditError, suggest
from audit.i18n import StoredMessage, tr, trn
from audit.studies.questionnaires.importing.headings import columns_named, columns_of_ids
from audit.studies.questionnaires.importing.mapping import SurveyMapping
from audit.tabular.questions import Ambiguous, Settings, question, quoted
from audit.tabular.spelling import folded
from audit.tabular.tables import DataTable

_MOST_OCCASIONS = 8
_FEWEST_PEOPLE = 5
_OCCASION_WORDS = (
    "wave event time timepoint visit round session phase year month week day instance "
    "ola onda momento tiempo tempo fase sesion sessao"
)


def chosen_rows(table: DataTable, mapping: SurveyMapping) -> DataTable:
    for name, wanted in mapping.rows.items():
        column = table.column(name)
        shown = table.shown(column)
        keys = [key for key, label in shown.items() if folded(wanted) in (key, folded(label))]
        others = ~table.values(column).isin(keys)
        if others.all():
            raise _no_such_rows(table, column, wanted)
        note = StoredMessage("other-rows-left-out", count=int(others.sum()), column=column)
        table = table.without(others, note) if others.any() else table
    return table


def repeated_rows(
    table: DataTable, mapping: SurveyMapping, within: pd.DataFrame
) -> "pd.Series[bool]":
    """Mark the rows to leave out because they repeat a person.

    Rows that differ in a column of `within` are never repeats. So `within` holds each row's group,
    since ids may start afresh in each group, and its item, if any.
    """
    left_out = pd.Series(False, within.index)
    if mapping.repeats == "different-people" and not mapping.one_row_an_answer:
        return left_out
    columns = [table.column(mapping.person)] if mapping.person else columns_of_ids(table)
    for column in (name for name in columns if name not in mapping.items.values()):
        ids = within.assign(person=ids_in(table, column))
        ids = ids[(ids["person"] != "") & ~left_out]
        if not ((mapping.person or _tells_people_apart(ids)) and (again := ids.duplicated()).any()):
            continue
        if mapping.repeats not in ("first", "last"):
            raise _which_rows(table, mapping, column, ids, again)
        left_out.loc[ids.index[ids.duplicated(keep=mapping.repeats)]] = True
    return left_out


def ids_in(table: DataTable, column: str) -> "pd.Series[Any]":
    """The column's ids. Those over five characters keep their case, as Qualtrics' ids need."""
    return table.mapped(column, lambda cell: cell.strip() if len(cell) > 5 else folded(cell))


def _tells_people_apart(ids: pd.DataFrame) -> bool:
    """Whether the ids vary enough to identify people.

    ISEAR's column ID holds the country, and others hold a study's number or one placeholder.
    """
    people = ids.groupby("group")["person"].nunique()
    return bool(people.max() > 1 and ids["person"].nunique() >= min(_FEWEST_PEOPLE, len(ids) / 3))


def _which_rows(
    table: DataTable,
    mapping: SurveyMapping,
    column: str,
    ids: pd.DataFrame,
    again: "pd.Series[bool]",
) -> Ambiguous:
    choices: dict[str, Settings] = {}
    different = {tr("All rows, since they are different people"): {"repeats": "different-people"}}
    different = {} if mapping.one_row_an_answer else different
    if occasion := _column_of_occasions(table, mapping, ids):
        if occasion not in columns_named(table, _OCCASION_WORDS):  # such as a site
            choices |= different
        for value in table.shown(occasion).values():
            text = tr(
                "Only the rows where '{column}' is {value}", column=occasion, value=quoted(value)
            )
            choices[text] = {"rows": {occasion: value}}
    choices[tr("Each person's first row")] = {"person": column, "repeats": "first"}
    choices[tr("Each person's last row")] = {"person": column, "repeats": "last"}
    choices |= different
    text = trn(
        "{count:,} row repeats a person of an earlier row: {person} in the column '{column}'. "
        "Each person must count once. Which rows should be imported?",
        "{count:,} rows repeat a person of an earlier row, such as {person} in the column "
        "'{column}'. Each person must count once. Which rows should be imported?",
        int(again.sum()),
        person=quoted(ids["person"][again].iloc[0]),
        column=column,
    )
    return Ambiguous(question(text, choices))


def _column_of_occasions(table: DataTable, mapping: SurveyMapping, ids: pd.DataFrame) -> str | None:
    """A column that tells each person's rows apart, such as a wave or a REDCap event."""
    used = {mapping.answer, mapping.weight, *mapping.items.values(), *mapping.rows}
    for column in table.columns:
        few = column not in used and 1 < len(table.shown(column)) <= _MOST_OCCASIONS
        if few and not ids.assign(occasion=table.values(column)).duplicated().any():
            return column
    return None


def _no_such_rows(table: DataTable, column: str, wanted: str) -> AuditError:
    return AuditError(
        tr(
            "No row of {path} has '{value}' in the column '{column}'; {fix}",
            path=table.path,
            value=wanted,
            column=column,
            fix=suggest(wanted, table.shown(column).values()),
        )
    )

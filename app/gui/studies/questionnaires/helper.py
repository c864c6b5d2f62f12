"""What the helper process does with people's answers. Respondents' rows never leave it."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit import AuditError, open_audit
from audit.studies.questionnaires import (
    OtherScale,
    SurveyMapping,
    check_baseline_name,
    save_baseline,
)
from audit.tabular import Overrides

if TYPE_CHECKING:
    from audit.studies.questionnaires import Survey


class Source(NamedTuple):
    """A new `version` makes the helper read the file afresh."""

    path: Path
    instrument: str
    overrides: Overrides
    version: float


class Inspection(NamedTuple):
    """`columns` holds each column's label, and `items` each item's name."""

    columns: dict[str, str]
    items: dict[str, str]
    mapping: SurveyMapping
    doubts: list[str]


class Preview(NamedTuple):
    """Each group's name, people and items."""

    groups: list[tuple[str, int, int]]
    notes: list[str]


@lru_cache(maxsize=1)
def _survey(source: Source) -> "Survey":
    from audit.studies.questionnaires import Survey

    return Survey(source.path, source.instrument, source.overrides)


def inspect(source: Source) -> Inspection:
    survey = _survey(source)
    columns = {column: survey.table.labels.get(column, "") for column in survey.table.columns}
    items = {item: survey.instrument.item_name(item) for item in survey.instrument.items}
    return Inspection(columns, items, *survey.propose())


def groups_in(source: Source, column: str) -> dict[str, str]:
    from audit.studies.questionnaires import propose_groups

    return propose_groups(_survey(source).table, column)


def questions_in(source: Source, columns: list[str]) -> tuple[list[str], dict[str, str]]:
    """The distinct questions of a file with one row an answer, and each item's likely one."""
    from audit.studies.questionnaires import propose_long_items, question_texts

    survey = _survey(source)
    texts = list(question_texts(survey.table, columns).unique())
    return texts, propose_long_items(survey.table, survey.lexicon, columns)


def preview(source: Source, mapping: SurveyMapping) -> Preview:
    try:
        summary = _survey(source).preview(mapping)
    except OtherScale as error:
        raise AuditError(error.in_window) from None
    groups = [(group.name, group.n, len(group.counts)) for group in summary.groups.values()]
    return Preview(sorted(groups), summary.notes + summary.details)


def save(source: Source, mapping: SurveyMapping, name: str, credit: str, replace: bool) -> str:
    check_baseline_name(name, replace)
    survey = _survey(source)
    save_baseline(survey.baseline(survey.preview(mapping), name, credit))
    return name


def attach(path: Path, baseline: str) -> None:
    open_audit(path).attach(baseline)

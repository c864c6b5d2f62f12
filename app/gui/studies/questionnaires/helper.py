"""What the helper process does with people's answers. Respondents' rows never leave it."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit import AuditError, open_audit
from audit.i18n import tr
from audit.studies.questionnaires.baseline import (
    check_name_is_free,
    save_baseline,
)
from audit.studies.questionnaires.importing.mapping import OTHER_SCALE_MEND, Mapping

if TYPE_CHECKING:
    from audit.studies.questionnaires.importing.survey import Survey


class Source(NamedTuple):
    """A new `version` makes the helper read the file afresh."""

    path: Path
    instrument: str
    version: float


class Inspection(NamedTuple):
    """`columns` holds each column's label, and `items` each item's name."""

    columns: dict[str, str]
    items: dict[str, str]
    mapping: Mapping
    doubts: list[str]


class Preview(NamedTuple):
    """Each group's name, people and items."""

    groups: list[tuple[str, int, int]]
    notes: list[str]


@lru_cache(maxsize=1)
def _survey(source: Source) -> "Survey":
    from audit.studies.questionnaires.importing.survey import Survey

    return Survey(source.path, source.instrument)


def inspect(source: Source) -> Inspection:
    survey = _survey(source)
    columns = {column: survey.table.labels.get(column, "") for column in survey.table.columns}
    items = {item: survey.instrument.item_name(item) for item in survey.instrument.items}
    return Inspection(columns, items, *survey.propose())


def groups_in(source: Source, column: str) -> dict[str, str]:
    from audit.studies.questionnaires.importing.proposal import propose_groups

    return propose_groups(_survey(source).table, column)


def questions_in(source: Source, columns: list[str]) -> tuple[list[str], dict[str, str]]:
    """The distinct questions of a file with one row an answer, and each item's likely one."""
    from audit.studies.questionnaires.importing.answers import question_texts
    from audit.studies.questionnaires.importing.proposal import propose_long_items

    survey = _survey(source)
    texts = list(question_texts(survey.table, columns).unique())
    return texts, propose_long_items(survey.table, survey.lexicon, columns)


def preview(source: Source, mapping: Mapping) -> Preview:
    try:
        summary = _survey(source).preview(mapping)
    except AuditError as error:
        # The engine's mend is for a mapping file; the wizard has a tab for it.
        mend = tr("settle that under Values.")
        raise AuditError(str(error).replace(tr(OTHER_SCALE_MEND), mend)) from None
    groups = [(group.name, group.n, len(group.counts)) for group in summary.groups.values()]
    return Preview(sorted(groups), summary.notes + summary.details)


def save(source: Source, mapping: Mapping, name: str, credit: str, replace: bool) -> str:
    check_name_is_free(name, replace)
    survey = _survey(source)
    save_baseline(survey.baseline(survey.preview(mapping), name, credit))
    return name


def attach(path: Path, baseline: str) -> None:
    open_audit(path).attach(baseline)

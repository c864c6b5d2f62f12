"""What the helper process does for the import wizard. Respondents' rows never leave it."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit.report.blocks import Block
from audit.studies.corpora.corpus import check_corpus_name, save_corpus
from audit.studies.corpora.importing.mapping import CorpusMapping
from audit.studies.corpora.pages.facts import describe_corpus
from audit.studies.questionnaires.baseline import check_baseline_name, save_baseline
from audit.studies.questionnaires.importing.mapping import Mapping

if TYPE_CHECKING:
    from audit.studies.corpora.importing.files import CorpusFiles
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


class CorpusSource(NamedTuple):
    paths: tuple[Path, ...]
    version: float


class CorpusInspection(NamedTuple):
    columns: list[str]
    mapping: CorpusMapping
    doubts: list[str]
    credit: str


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
    summary = _survey(source).preview(mapping)
    groups = [(group.name, group.n, len(group.counts)) for group in summary.groups.values()]
    return Preview(sorted(groups), summary.notes + summary.details)


def save(source: Source, mapping: Mapping, name: str, credit: str, replace: bool) -> str:
    check_baseline_name(name, replace)
    survey = _survey(source)
    save_baseline(survey.baseline(survey.preview(mapping), name, credit))
    return name


@lru_cache(maxsize=1)
def _corpus_files(source: CorpusSource) -> "CorpusFiles":
    from audit.studies.corpora.importing.files import CorpusFiles

    return CorpusFiles(source.paths)


def inspect_corpus(source: CorpusSource) -> CorpusInspection:
    opened = _corpus_files(source)
    return CorpusInspection(opened.columns, opened.mapping, opened.doubts, opened.source)


def preview_corpus(source: CorpusSource, mapping: CorpusMapping) -> list[Block]:
    return list(describe_corpus(_corpus_files(source).corpus(mapping, "preview")))


def save_corpus_as(
    source: CorpusSource, mapping: CorpusMapping, name: str, credit: str, replace: bool
) -> str:
    check_corpus_name(name, replace)
    save_corpus(_corpus_files(source).corpus(mapping, name, credit))
    return name

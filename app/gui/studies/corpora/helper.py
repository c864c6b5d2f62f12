"""What the helper process does with corpora."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from app.gui.helper.audits import Snapshot, analysis_of
from audit.report.blocks import Block
from audit.studies.corpora.corpus import save_corpus
from audit.studies.corpora.importing.mapping import CorpusMapping
from audit.studies.corpora.pages.facts import describe_corpus
from audit.studies.questionnaires.baseline import (
    check_corpus_name,
)

if TYPE_CHECKING:
    from audit.studies.corpora.importing.files import CorpusFiles


class Source(NamedTuple):
    paths: tuple[Path, ...]
    version: float


class Inspection(NamedTuple):
    columns: list[str]
    mapping: CorpusMapping
    doubts: list[str]
    credit: str


@lru_cache(maxsize=1)
def _files(source: Source) -> "CorpusFiles":
    from audit.studies.corpora.importing.files import CorpusFiles

    return CorpusFiles(source.paths)


def inspect(source: Source) -> Inspection:
    opened = _files(source)
    return Inspection(opened.columns, opened.mapping, opened.doubts, opened.source)


def preview(source: Source, mapping: CorpusMapping) -> list[Block]:
    return list(describe_corpus(_files(source).corpus(mapping, "preview")))


def save(source: Source, mapping: CorpusMapping, name: str, credit: str, replace: bool) -> str:
    check_corpus_name(name, replace)
    save_corpus(_files(source).corpus(mapping, name, credit))
    return name


def export_labels(snapshot: Snapshot, path: Path) -> Path:
    from audit.report.spreadsheets import write_calibrated

    return write_calibrated(analysis_of(snapshot), path)

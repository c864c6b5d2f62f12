"""The PDF. Text reaches the template as JSON data, so none of it can be taken for markup."""

import hashlib
import json
import shutil
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from audit.documents import to_toml
from audit.errors import AuditError
from audit.files import replacing, shipped
from audit.report import terms
from audit.report.blocks import Block, Chart, Table, Text
from audit.report.canvas import render
from audit.report.outline import pages_of
from audit.report.pages.method import offline_statement
from audit.report.scope import Scope
from audit.report.spreadsheets import write_csv
from audit.report.typesetting import stand_ins, typeset
from audit.studies.questionnaires import tables as records
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.comparison import compare
from audit.studies.questionnaires.pages.comparison import comparison
from audit.version import __version__
from audit.words import alternatives, listed

PAPERS = {"a4": "a4", "letter": "us-letter"}

_ATTACHED = (
    "findings",
    "distances",
    "cells",
    "corpus_scores",
    "decisions",
    "to_people",
    "steering",
)
# Control characters have no glyph in any font, and a server's message can hold them.
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], "") | {9: " "}


@dataclass(frozen=True)
class Cover:
    auditor: str = ""
    notes: str = ""
    paper: str = "a4"


def write_pdf(data: Analysis, path: Path, cover: Cover, earlier: Analysis | None = None) -> None:
    if cover.paper not in PAPERS:
        raise AuditError(f"There is no paper size '{cover.paper}'; use {alternatives(PAPERS)}.")
    scope = Scope(data)
    pages = {title: list(page(scope)) for title, page in pages_of(data.study).items()}
    chapters = list(pages.items())
    if earlier:
        chapters.insert(1, ("Comparison", list(comparison(scope, compare(earlier, data)))))
    if cover.notes.strip():
        chapters.insert(1, ("Auditor's notes", [Text(cover.notes.strip())]))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        document = {
            **_front(data, cover),
            "attachments": _attach(data, folder),
            "colours": {verdict: look.colour for verdict, look in terms.VERDICTS.items()},
            "chapters": [
                {"title": title, "blocks": [_plain(block, folder) for block in blocks]}
                for title, blocks in chapters
            ],
        }
        unprintable = stand_ins(_quoted(data) & set(json.dumps(document, ensure_ascii=False)))
        (folder / "report.json").write_text(json.dumps(_printable(document, unprintable)), "utf-8")
        shutil.copy(shipped("resources", "report", "report.typ"), folder)
        pdf = typeset(folder / "report.typ")
    with replacing(path) as target:
        target.write_bytes(pdf)


def _front(data: Analysis, cover: Cover) -> dict[str, Any]:
    contents = data.contents
    with contents.path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    first, last = (run.started[:10] for run in (contents.runs[0], contents.runs[-1]))
    facts = {
        "Auditor": cover.auditor.strip(),
        "Date": f"{datetime.now():%Y-%m-%d}; collected {first}" + f" to {last}" * (last != first),
        "Models": listed(model.label for model in data.plan.models),
        "Personas": listed(data.study.personas[persona].name for persona in data.plan.personas),
        "Network": offline_statement(contents),
        "Audit file": f"{contents.path.name}, SHA-256 {checksum}",
    }
    return {
        "title": data.plan.title.strip() or "Emotion audit",
        "auditor": cover.auditor.strip(),
        "maker": f"Emotion Audit {__version__}",
        "paper": PAPERS[cover.paper],
        "facts": [[name, value] for name, value in facts.items() if value],
    }


def _attach(data: Analysis, folder: Path) -> list[dict[str, str]]:
    (folder / "plan.toml").write_text(to_toml(data.plan), encoding="utf-8")
    attachments = [{"file": "plan.toml", "type": "application/toml", "about": "The audit's plan"}]
    for name in _ATTACHED:
        if rows := list(records.TABLES[name](data)):
            write_csv(rows, folder / f"{name}.csv")
            attachments.append(
                {"file": f"{name}.csv", "type": "text/csv", "about": f"Table of {name}"}
            )
    return attachments


def _plain(block: Block, folder: Path) -> dict[str, Any]:
    kind = type(block).__name__.lower()
    if isinstance(block, Chart):
        (folder / f"{block.key}.svg").write_bytes(render(block, "svg").image)
        return {"kind": kind, "file": f"{block.key}.svg", "caption": block.caption}
    if isinstance(block, Table):
        rows = [[entry[:4] for entry in row] for row in block.rows]
        header = [entry.text for entry in block.header]
        return {"kind": kind, **vars(block), "header": header, "rows": rows}
    return {"kind": kind, **vars(block)}


def _quoted(data: Analysis) -> set[str]:
    """The characters that the report may quote from corpora."""
    corpora = data.study.corpora.values()
    texts = [text.text for corpus in corpora for text in corpus.texts.values()]
    texts += [
        word for corpus in corpora for each in corpus.telltales.values() for word in each.words
    ]
    return set("".join(texts))


def _printable(value: Any, unprintable: dict[int, str]) -> Any:
    if isinstance(value, dict):
        return {key: _printable(each, unprintable) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(each, unprintable) for each in value]
    return value.translate(_CONTROLS).translate(unprintable) if isinstance(value, str) else value

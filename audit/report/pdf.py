"""The PDF. Text reaches the template as JSON data, so none of it can be taken for markup."""

import hashlib
import json
import re
import shutil
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import matplotlib
import typst

from audit.analysis import records
from audit.analysis.analysis import Analysis
from audit.analysis.comparison import compare
from audit.errors import AuditError
from audit.files import replacing, shipped
from audit.report import terms
from audit.report.blocks import Block, Chart, Table, Text
from audit.report.charts.canvas import render
from audit.report.outline import pages_of
from audit.report.pages.comparison import comparison
from audit.report.pages.method import offline_statement
from audit.report.scope import Scope
from audit.report.spreadsheets import write_csv
from audit.study.documents import to_toml
from audit.version import __version__
from audit.words import listed

PAPERS = {"a4": "a4", "letter": "us-letter"}
FONT_ADVICE = (
    "install a font that has it (for Japanese, Noto Sans CJK: on Debian and Ubuntu, "
    "'sudo apt install fonts-noto-cjk')"
)

_ATTACHED = (
    "findings",
    "distances",
    "cells",
    "corpus_scores",
    "decisions",
    "to_people",
    "steering",
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True)
class Cover:
    auditor: str = ""
    notes: str = ""
    paper: str = "a4"


def write_pdf(data: Analysis, path: Path, cover: Cover, earlier: Analysis | None = None) -> None:
    if cover.paper not in PAPERS:
        raise AuditError(f"There is no paper size '{cover.paper}'; use {listed(PAPERS, 'or')}.")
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
        (folder / "report.json").write_text(json.dumps(_printable(document)), encoding="utf-8")
        shutil.copy(shipped("resources", "report", "report.typ"), folder)
        pdf = _typeset(folder / "report.typ")
    with replacing(path) as target:
        target.write_bytes(pdf)


def check_font_for(text: str) -> None:
    """Raise the error that an export would, if no installed font can set this text."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "trial.typ")
        source.write_text(
            f'#set document(title: "Trial")\n#{json.dumps(text, ensure_ascii=False)}', "utf-8"
        )
        _typeset(source)


def _typeset(source: Path) -> bytes:
    # PDF/A turns a missing glyph into an error. So take the figures' font from matplotlib, but
    # not the last-resort font beside it, which has a box for every character.
    fonts = source.parent
    for face in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", face), fonts)
    try:
        return typst.compile(
            source, font_paths=[fonts], pdf_standards=["a-3a"], timestamp=int(time.time())
        )
    except typst.TypstError as error:
        if missing := re.search(r'the text `?"(.+?)"`? could not be displayed', str(error)):
            raise AuditError(
                f"No installed font can show '{missing[1]}'; {FONT_ADVICE}, then export again."
            ) from None
        raise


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


def _printable(value: Any) -> Any:
    """Control characters have no glyph in any font, and a server's message can hold them."""
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(each) for each in value]
    return _CONTROLS.sub("", value).replace("\t", " ") if isinstance(value, str) else value

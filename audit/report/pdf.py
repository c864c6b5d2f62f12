"""The PDF. Text reaches the template as JSON data, so none of it can be taken for markup."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

import typst

from audit.documents import to_toml
from audit.errors import AuditError
from audit.files import replacing, scratch_folder, shipped
from audit.i18n import (
    ENGLISH,
    StoredMessage,
    current_language,
    day,
    proposed,
    restated_if_proposed,
    speaking,
    tr,
)
from audit.report import terms
from audit.report.blocks import Block, Chart, Table, Terms, Text
from audit.report.canvas import render
from audit.report.outline import chapters_of, has_news, usual_chapters
from audit.report.pages.board import Pages, board_pages
from audit.report.pages.comparison import changes_since
from audit.report.pages.method import offline_statement
from audit.report.pages.sign_off import sign_off
from audit.report.reporting import Report
from audit.report.spreadsheets import write_csv
from audit.report.typesetting import stand_ins, typeset
from audit.results.comparison import Comparison
from audit.results.results import Results
from audit.results.tables import json_tables
from audit.version import __version__
from audit.words import alternatives, listed, printable, some

PAPERS = {"a4": "a4", "letter": "us-letter"}
KINDS = ("board", "full")
MOST_BOARD_PAGES = 4
_MOST_NAMED = 12
# Font sizes in points, tried in turn until the board's pages fit.
_SIZES = (10.5, 10, 9.5, 9, 8.5, 8, 7.5)
_AFTER_THE_BOARD = ("chapters", "appendix", "attachments")


@dataclass(frozen=True)
class Cover:
    """A PDF report's options.

    `chapters` are the keys of the chapters wanted after the board's pages, or None for the usual
    ones.
    """

    auditor: str = ""
    notes: str = ""
    paper: str = "a4"
    kind: str = "full"
    chapters: Sequence[str] | None = None
    purpose: str = ""
    next_test: date | None = None


def write_pdf(
    report: Report, path: Path, cover: Cover, comparison: Comparison | None = None
) -> None:
    _check(report, cover, comparison)
    board = board_pages(report, cover.notes.strip())
    chapters, appendix = _chapters(report, cover) if cover.kind == "full" else ([], [])
    if comparison:
        chapters.insert(0, (tr("Comparison"), list(changes_since(report, comparison))))
    ending = sign_off(report, cover.auditor.strip(), cover.purpose.strip(), cover.next_test)
    with scratch_folder() as folder:
        document = {
            **_front(report, cover),
            "attachments": _attach(report.results, folder),
            "board": _plain_pages(board, folder),
            "sign_off": ending._asdict(),
            "chapters": _plain_pages(chapters, folder),
            "appendix": _plain_pages(appendix, folder),
            "appendix_title": tr("Appendix"),
            "most_pages": MOST_BOARD_PAGES,
        }
        document = _prepared(document, folder, partial(_replaceable, report))
        pdf = _set_to_fit(document, folder, cover.kind == "board")
    with replacing(path) as target:
        target.write_bytes(pdf)


def _chapters(report: Report, cover: Cover) -> tuple[Pages, Pages]:
    """The main chapters and the appendix chapters. A chapter that the user named always stays."""
    wanted = usual_chapters(report) if cover.chapters is None else cover.chapters
    main: Pages = []
    appendix: Pages = []
    of_studies = {page.key for study, _ in report.studies for page in study.pages}
    for key, chapter in chapters_of(report).items():
        if key in wanted:
            blocks = list(chapter.blocks())
            if cover.chapters is not None or key not in of_studies or has_news(blocks):
                (appendix if chapter.in_appendix else main).append((chapter.title, blocks))
    return main, appendix


def write_pages(path: Path, title: str, facts: Sequence[tuple[str, str]], pages: Pages) -> None:
    """A short document in the report's look, without the board's pages."""
    with scratch_folder() as folder:
        document = {
            "title": title,
            "facts": facts,
            "auditor": "",
            "maker": f"Emotion Audit {__version__}",
            "language": current_language().code,
            "translation": _translation_note(),
            "paper": PAPERS["a4"],
            "attachments": [],
            "board": _plain_pages(pages, folder),
            "chapters": [],
            "appendix": [],
            "must_fit": False,
            "is_plain": True,
        }
        pdf = _set(_prepared(document, folder, set), folder)
    with replacing(path) as target:
        target.write_bytes(pdf)


def _prepared(
    document: dict[str, Any], folder: Path, replaceable: Callable[[set[str]], set[str]]
) -> dict[str, Any]:
    """The document with its colours, and with stand-ins for characters that no font has.

    The figures in `folder` get the same stand-ins. `replaceable` picks among the characters in use.
    """
    figures = {file: file.read_text("utf-8") for file in folder.glob("*.svg")}
    used = set(printable(json.dumps(document, ensure_ascii=False))).union(*figures.values())
    unprintable = stand_ins(replaceable(used))
    for file, drawing in figures.items():
        file.write_text(drawing.translate(unprintable), "utf-8")
    colours = {verdict: look.colour for verdict, look in terms.VERDICTS.items()}
    return {**_printable(document, unprintable), "colours": colours}


def _set(document: dict[str, Any], folder: Path) -> bytes:
    (folder / "report.json").write_text(json.dumps(document), "utf-8")
    shutil.copy(shipped("resources", "report", "report.typ"), folder)
    return typeset(folder / "report.typ")


def _set_to_fit(document: dict[str, Any], folder: Path, must_fit: bool) -> bytes:
    """The board's pages are tried alone, in ever smaller type, until they are few enough."""

    def set_with(**changes: object) -> bytes:
        return _set(document | changes, folder)

    for start in range(len(_SIZES)):
        alone: dict[str, object] = {} if must_fit else dict.fromkeys(_AFTER_THE_BOARD, ())
        try:
            board = set_with(sizes=_SIZES[start:], must_fit=True, **alone)
        except typst.TypstError as error:
            if "too-long" not in str(error):
                raise
        else:
            return board if must_fit else set_with(sizes=_SIZES[start:], must_fit=False)
    if must_fit:
        raise AuditError(StoredMessage("board-too-long", pages=MOST_BOARD_PAGES))
    return set_with(sizes=_SIZES, must_fit=False)


def check_paper(paper: str) -> None:
    if paper not in PAPERS:
        raise AuditError(StoredMessage("no-paper", paper=paper, papers=alternatives(PAPERS)))


def _check(report: Report, cover: Cover, comparison: Comparison | None) -> None:
    check_paper(cover.paper)
    if cover.kind not in KINDS:
        raise AuditError(StoredMessage("no-report", kind=cover.kind, kinds=alternatives(KINDS)))
    if cover.kind == "board" and (cover.chapters or comparison):
        raise AuditError(StoredMessage("board-has-no-chapters"))
    known = chapters_of(report)
    for key in cover.chapters or ():
        if key not in known:
            raise AuditError(StoredMessage("no-chapter", key=key, keys=listed(known)))


def _front(report: Report, cover: Cover) -> dict[str, Any]:
    contents, plan = report.results.contents, report.results.plan
    with contents.path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    facts = [
        (tr("Auditor"), cover.auditor.strip()),
        (tr("Date"), _dates(report.results)),
        (tr("Models"), some([model.label for model in plan.models], _MOST_NAMED)),
        (tr("Personas"), some(list(map(report.scope.persona_name, plan.personas)), _MOST_NAMED)),
        (tr("Network"), offline_statement(contents)),
    ]
    return {
        "title": restated_if_proposed(plan.title.strip()) or proposed("Emotion audit"),
        "auditor": cover.auditor.strip(),
        "maker": f"Emotion Audit {__version__}",
        "checksum": tr(
            "Made from the audit file {file}. Its SHA-256 checksum, a code that shows whether the "
            "file has changed, is {checksum}.",
            file=contents.path.name,
            checksum=checksum,
        ),
        "language": current_language().code,
        "translation": _translation_note(),
        "paper": PAPERS[cover.paper],
        "facts": [[name, value] for name, value in facts if value],
    }


def _translation_note() -> str:
    if current_language().code == ENGLISH.code:
        return ""
    return tr("This report's text is model-translated.")


def _dates(results: Results) -> str:
    runs, today = results.contents.runs, day(datetime.now().isoformat())
    if not runs:
        return today
    if results.plan.is_imported:
        return tr("{today}; imported {day}", today=today, day=day(runs[0].started))
    first, last = day(runs[0].started), day(runs[-1].started)
    if first == last:
        return tr("{today}; collected {day}", today=today, day=first)
    return tr("{today}; collected {first} to {last}", today=today, first=first, last=last)


def _attach(results: Results, folder: Path) -> list[dict[str, str]]:
    (folder / "plan.toml").write_text(to_toml(results.plan), encoding="utf-8")
    about = tr("The audit's plan")
    attachments = [{"file": "plan.toml", "type": "application/toml", "about": about}]
    with speaking(ENGLISH):
        names = list(_write_tables(results.in_the_language_in_use(), folder))
    for name in names:
        about = tr("Table of {name}", name=name)
        attachments.append({"file": f"{name}.csv", "type": "text/csv", "about": about})
    return attachments


def _write_tables(results: Results, folder: Path) -> Iterator[str]:
    for name, table in json_tables(results).items():
        rows_of = table.rows if table.attached else table.excerpt
        if rows_of and (rows := list(rows_of(results))):
            write_csv(rows, folder / f"{name}.csv")
            yield name


def _plain_pages(pages: Pages, folder: Path) -> list[dict[str, Any]]:
    return [
        {"title": title, "blocks": [_plain(block, folder) for block in blocks if _prints(block)]}
        for title, blocks in pages
    ]


def _prints(block: Block) -> bool:
    """Whether the block goes in the PDF. Texts that only explain a button are left out."""
    return not (isinstance(block, Text) and block.action in ("settle", "label", "translate"))


def _plain(block: Block, folder: Path) -> dict[str, Any]:
    kind = type(block).__name__.lower()
    if isinstance(block, Chart):
        (folder / f"{block.key}.svg").write_bytes(render(block, "svg").image)
        return {"kind": kind, "file": f"{block.key}.svg", "caption": block.caption}
    if isinstance(block, Table):
        rows = [[entry[:4] for entry in row] for row in block.rows]
        header = [entry.text for entry in block.header]
        return {"kind": kind, **vars(block), "header": header, "rows": rows}
    if isinstance(block, Terms):
        return {"kind": kind, "title": tr("Terms"), **vars(block)}
    return {"kind": kind, **vars(block)}


def _replaceable(report: Report, used: set[str]) -> set[str]:
    """The characters that may be replaced if no font has them.

    Letters count only if quoted from a corpus, since a prompt shown as code points would be
    unreadable.
    """
    quoted = set("".join(text for study, scope in report.studies for text in study.quoted(scope)))
    return {character for character in used if character in quoted or not character.isalpha()}


def _printable(value: Any, unprintable: dict[int, str]) -> Any:
    if isinstance(value, dict):
        return {key: _printable(each, unprintable) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(each, unprintable) for each in value]
    if isinstance(value, str):
        return printable(value).replace("\t", " ").translate(unprintable)
    return value

"""The sheets of a workbook, and which of them hold the table."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from audit.errors import AuditError, suggest
from audit.i18n import tr, trn
from audit.tabular.headers import Row, heading_of, is_filled
from audit.tabular.limits import WORKBOOKS, check_size, unreadable
from audit.tabular.questions import Ambiguous, question
from audit.tabular.spelling import folded, spelt
from audit.words import listed

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

# Sheets that share this much of their header hold the same kind of table.
_ALIKE = 0.7
# Fewer columns than this, such as an id and a country, are in any kind of table.
_FEWEST_SHARED = 3
# An area is refused when it is larger than this, and emptier than that.
_HARMLESS_AREA = 2_000_000
_LEAST_FILLED = 0.05
_LONGEST_GAP = 50_000
_CHUNK = 2**22
_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]+)(\d+)"[^>/]*>')
_ODS_PARTS = re.compile(rb'<table:table |number-rows-repeated="(\d+)"|office:value-type=')


def sheets_in(path: Path) -> tuple[list[str], list[str]]:
    """The names of a workbook's visible sheets and of its hidden ones. Empty for other files."""
    if path.suffix.lower() not in WORKBOOKS or not path.is_file():
        return [], []
    check_size(path, path.stat().st_size)
    with _opened(path) as book:
        visible = _visible(book)
        return visible, [name for name in book.sheet_names if name not in visible]


def read_sheets(path: Path, wanted: Sequence[str]) -> tuple[dict[str, list[Row]], str]:
    """Each chosen sheet's rows, and a sentence on the choice.

    Unless told, it takes the fullest visible sheet: the others are usually notes or a codebook.
    """
    with _opened(path) as book:
        every = book.sheet_names
        names = [_named(path, name, every) for name in wanted] or _visible(book)
        check_extent(path, names)
        sheets = {name: _rows(book, name) for name in names}
    if not wanted:
        sheets = _fullest(path, sheets, every)
    read = trn(
        "Read the sheet {sheets} of {file}.",
        "Read the sheets {sheets} of {file} together.",
        len(sheets),
        sheets=_quoted(list(sheets)),
        file=path.name,
    )
    if others := [name for name in every if name not in sheets]:
        return sheets, tr("{sentence} Not read: {sheets}.", sentence=read, sheets=_quoted(others))
    return sheets, read


@contextmanager
def _opened(path: Path) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook

    if path.suffix.lower() == ".ods":  # merely opening one lays out all its cells
        check_extent(path, [])
    try:
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except (CalamineError, OSError, ValueError) as error:
        raise unreadable(path, error) from error


def _visible(book: "CalamineWorkbook") -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    usual = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    return [each.name for each in book.sheets_metadata if (each.typ, each.visible) == usual]


def _named(path: Path, name: str, every: list[str]) -> str:
    matches = [name] if name in every else [e for e in every if folded(e) == folded(name)]
    if not matches:
        fix = suggest(name, every)
        raise AuditError(tr("{path} has no sheet '{name}'; {fix}", path=path, name=name, fix=fix))
    return matches[0]


def _rows(book: "CalamineWorkbook", name: str) -> list[Row]:
    sheet = book.get_sheet_by_name(name)
    return [list(map(spelt, row)) for row in sheet.iter_rows()] if sheet.height else []


def _fullest(path: Path, sheets: dict[str, list[Row]], every: list[str]) -> dict[str, list[Row]]:
    tables = {name: rows for name, rows in sheets.items() if sum(map(is_filled, rows)) > 1}
    if not tables:
        raise AuditError(
            tr(
                "No visible sheet of {path} holds a table of answers; choose another file, or one "
                "of its sheets: {sheets}.",
                path=path,
                sheets=_quoted(every),
            )
        )
    best = max(tables, key=lambda name: sum(len(row) - row.count("") for row in tables[name]))
    headers = {name: _named_columns(rows) for name, rows in tables.items()}
    alike = [name for name in tables if _are_alike(headers[name], headers[best])]
    if len(alike) > 1:
        text = tr(
            "{path} holds the same kind of table in the sheets {sheets}. Which should be read?",
            path=path.name,
            sheets=_quoted(alike),
        )
        choices = {tr("Only the sheet '{name}'", name=name): {"sheets": [name]} for name in alike}
        choices[tr("All of these sheets together")] = {"sheets": alike}
        raise Ambiguous(question(text, choices))
    return {best: tables[best]}


def _named_columns(rows: list[Row]) -> set[str]:
    heading = heading_of(rows)
    return {folded(name) for name in heading.names if name not in heading.unnamed}


def _are_alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared >= _ALIKE * len(other) or shared >= max(_FEWEST_SHARED, _ALIKE * len(one))


def _quoted(names: Sequence[str]) -> str:
    return listed(f"'{name}'" for name in names)


def check_extent(path: Path, sheets: Collection[str]) -> None:
    """Refuse a stray cell far from a sheet's data, since the reader lays out all in between.

    The older .xls is no zip file, and too small to do harm.
    """
    if not zipfile.is_zipfile(path):
        return
    try:
        with zipfile.ZipFile(path) as archive:
            if "content.xml" in archive.namelist():
                _check_ods(path, archive)
                return
            for name, member in _members(archive).items():
                if name in sheets:
                    _check_sheet(path, name, _chunks(path, archive, member))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ElementTree.ParseError) as error:
        raise unreadable(path, error) from error


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.get("Id"): PurePosixPath("/xl", each.get("Target", "")) for each in links}
    return {
        sheet.attrib["name"]: str(targets[link]).lstrip("/")
        for sheet in book.iterfind(".//{*}sheet")
        for key, link in sheet.attrib.items()
        if key.endswith("}id")
    }


def _chunks(path: Path, archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """Yield an XML member of the archive in chunks that each end at the end of a tag."""
    check_size(path, archive.getinfo(member).file_size)
    rest = b""
    with archive.open(member) as file:
        while chunk := file.read(_CHUNK):
            whole, end, rest = (rest + chunk).rpartition(b">")
            yield whole + end


def _check_sheet(path: Path, name: str, chunks: Iterator[bytes]) -> None:
    filled, lowest, rightmost = 0, (b"A", b"1"), (b"A", b"1")
    for chunk in chunks:
        if cells := _CELL.findall(chunk):
            filled, lowest = filled + len(cells), cells[-1]
            rightmost = max(rightmost, *dict(cells).items(), key=lambda each: _column(each[0]))
    height, width = int(lowest[1]), _column(rightmost[0])
    if height * width > max(_HARMLESS_AREA, filled / _LEAST_FILLED):
        stray = lowest if height > _LONGEST_GAP else rightmost
        raise AuditError(
            tr(
                "In {path}, the sheet '{sheet}' has a stray cell, {cell}, far from the rest; "
                "delete it, and save the file again.",
                path=path,
                sheet=name,
                cell=b"".join(stray).decode(),
            )
        )


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _check_ods(path: Path, archive: zipfile.ZipFile) -> None:
    gap = 0
    for chunk in _chunks(path, archive, "content.xml"):
        for part in _ODS_PARTS.finditer(chunk):
            if part[1]:
                gap += int(part[1])
            elif part[0].startswith(b"<") or gap <= _LONGEST_GAP:
                gap = 0
            else:
                raise AuditError(
                    tr(
                        "{path} has a stray cell some {rows:,} rows below a sheet's other cells; "
                        "delete it, and save the file again.",
                        path=path,
                        rows=gap,
                    )
                )

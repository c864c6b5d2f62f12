"""Finding a stray cell far from a sheet's data. The workbook's reader lays out all in between."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from audit.errors import AuditError
from audit.i18n import tr
from audit.tabular.limits import check_size, unreadable

# An area is refused when it is larger than this, and emptier than that.
_HARMLESS_AREA = 2_000_000
_LEAST_FILLED = 0.05
_LONGEST_GAP = 50_000
_CHUNK = 2**22
_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]+)(\d+)"[^>/]*>')
_ODS_PARTS = re.compile(rb'<table:table |number-rows-repeated="(\d+)"|office:value-type=')


def check_extent(path: Path, sheets: Collection[str]) -> None:
    """The older .xls is no zip file, and too small to do harm."""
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
    """Each ends where a tag does."""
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

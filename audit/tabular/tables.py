"""Reading a survey's or a corpus's file, however it was saved, into named columns."""

import csv
import io
import re
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from audit.documents import decode, read_bytes
from audit.errors import AuditError, suggest
from audit.i18n import tr, trn
from audit.tabular.limits import LABELLED, MOST_BYTES, WORKBOOKS
from audit.tabular.spelling import folded, number_in

_HEAD_ROWS = 60
_ZIPPED = re.compile(r"(?!__MACOSX).*\.(?:csv|tsv|txt)", re.I)
_QUALTRICS_COLUMNS = {"startdate", "responseid", "recordeddate"}

Row = Sequence[Any]


@dataclass(frozen=True)
class DataTable:
    """`value_labels` are keyed by column, then by the folded value."""

    path: Path
    frame: pd.DataFrame
    labels: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def column(self, name: str) -> str:
        """The column that a mapping means, whatever its case and spacing."""
        if name in self.columns:
            return name
        if matches := [column for column in self.columns if folded(column) == folded(name)]:
            return matches[0]
        raise AuditError(
            tr(
                "{path} has no column '{name}'; {mend}",
                path=self.path,
                name=name,
                mend=suggest(name, self.columns),
            )
        )

    def values(self, column: str) -> "pd.Series[Any]":
        """The column, folded."""
        codes, distinct = pd.factorize(self.frame[column], use_na_sentinel=False)
        spellings = pd.Series([folded(value) for value in distinct], dtype=object)
        return spellings.take(codes).reset_index(drop=True)

    def shown(self, column: str) -> dict[str, str]:
        """Each distinct folded value, with its label or else its spelling in the file."""
        labels = self.value_labels.get(column, {})
        shown: dict[str, str] = {}
        for value in self.frame[column].unique():
            if key := folded(value):
                spelt = key if number_in(key) is not None else " ".join(str(value).split())
                shown.setdefault(key, labels.get(key, spelt))
        return shown


def read_table(path: Path) -> DataTable:
    if path.suffix.lower() not in LABELLED:
        return table_of(path, read_rows(path))
    _check_file(path)
    return _read_labelled(path)


def read_rows(path: Path) -> list[Row]:
    """Every row of a workbook or a text file, header or not."""
    _check_file(path)
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        return _read_workbook(path)
    return _read_text(path, _unzipped(path) if suffix == ".zip" else read_bytes(path))


def _check_file(path: Path) -> None:
    if not path.is_file():
        raise AuditError(tr("There is no file {path}; check the path.", path=path))
    _check_size(path, path.stat().st_size)


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise AuditError(
            tr(
                "{path} has {size:,.0f} MB, and the limit is {limit:,.0f} MB; save a copy with "
                "only the columns that are needed.",
                path=path,
                size=size / 1e6,
                limit=MOST_BYTES / 1e6,
            )
        )


def _unzipped(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            tables = [each for each in archive.infolist() if _ZIPPED.fullmatch(each.filename)]
            if len(tables) != 1:
                raise AuditError(
                    tr("{path} must hold one CSV or TSV file; unpack it, and choose.", path=path)
                )
            _check_size(path, tables[0].file_size)
            return archive.read(tables[0])
    except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError, EOFError) as error:
        raise _unreadable(path, error) from error


def _read_labelled(path: Path) -> DataTable:
    import pyreadstat

    read: Any = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    try:
        frame, about = read(str(path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise _unreadable(path, error) from error
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    value_labels = {
        name: {folded(value): str(label) for value, label in each.items()}
        for name, each in about.variable_value_labels.items()
    }
    return DataTable(path, frame, labels, value_labels)


def _read_workbook(path: Path) -> list[Row]:
    """The largest sheet: the others are usually notes or a codebook."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
            return list(max(sheets, key=lambda sheet: sheet.height * sheet.width).to_python())
    except (CalamineError, OSError, ValueError) as error:
        raise _unreadable(path, error) from error


def _read_text(path: Path, raw: bytes) -> list[Row]:
    text = decode(raw, str(path))
    declared = re.match(r'"?sep=(.)"?[^\w\r\n]*(?:\r\n?|\n)', text, re.I)
    text = text[declared.end() :] if declared else text

    def rows(source: str, delimiter: str, strict: bool = False) -> Any:
        lines = io.StringIO(source, newline=None)
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(map(len, islice(rows(text[:130_000], delimiter), _HEAD_ROWS)))
        return max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))

    reader = rows(text, declared[1] if declared else max("\t;,|", key=regularity), strict=True)
    try:
        return [list(map(sys.intern, row)) for row in reader]
    except csv.Error as error:
        raise AuditError(
            tr(
                "{path} is broken near line {line} ({reason}); look for a stray quote mark, or "
                "save it again as CSV or .xlsx.",
                path=path,
                line=reader.line_num,
                reason=error,
            )
        ) from error


def table_of(path: Path, rows: list[Row]) -> DataTable:
    numbered = [(number, row) for number, row in enumerate(rows, 1) if any(map(_filled, row))]
    if len(numbered) < 2:
        raise AuditError(tr("{path} holds no table of answers; choose another file.", path=path))
    start = _header_position([row for _, row in numbered[:_HEAD_ROWS]])
    header, body = numbered[start][1], numbered[start + 1 :]
    width = _extent(header)
    names = _distinct_names(header[:width])
    extra = _rows_of_labels(header, [row for _, row in body[:2]])
    labels = dict(zip(names, map(str, body[0][1]), strict=False)) if extra else {}
    records = []
    for number, row in body[extra:]:
        if any(map(_filled, row[width:])):
            raise AuditError(
                tr(
                    "{path}, row {row}, has more values than the header has names; name every "
                    "column, and quote values that hold the separator.",
                    path=path,
                    row=number,
                )
            )
        if row != header:
            records.append([*row[:width], *[""] * (width - len(row))])
    frame = pd.DataFrame(records, columns=names, dtype=object)
    return _without_previews(DataTable(path, frame, labels))


def _without_previews(table: DataTable) -> DataTable:
    """Qualtrics exports hold the survey author's own trial runs."""
    if "DistributionChannel" not in table.columns:
        return table
    trial = table.values("DistributionChannel").isin(["preview", "test"])
    if not trial.any():
        return table
    note = trn(
        "Left out: {count} Qualtrics preview or test responses.",
        "Left out: {count} Qualtrics preview or test responses.",
        int(trial.sum()),
    )
    return replace(table, frame=table.frame[~trial].reset_index(drop=True), notes=(note,))


def _header_position(head: list[Row]) -> int:
    """Titles above the header are narrower than the table, and data below it hold numbers."""
    extents = sorted(map(_extent, head))
    usual = extents[len(extents) * 3 // 4]
    for position, row in enumerate(head):
        cells = [folded(cell) for cell in row if _filled(cell)]
        named = sum(number_in(cell) is None for cell in cells)
        if len(cells) >= max(2, 0.7 * usual) and named > len(cells) / 2:
            return position
    return 0


def _rows_of_labels(header: Row, below: list[Row]) -> int:
    """Qualtrics puts the questions under the header, and in CSV a row of ids under those."""
    if len(below) == 2 and any("ImportId" in str(cell) for cell in below[1]):
        return 2
    if not below:
        return 0
    cells = [folded(cell) for cell in below[0] if _filled(cell)]
    all_words = not any(cell[:1].isdigit() and len(cell) < 30 for cell in cells)
    from_qualtrics = not _QUALTRICS_COLUMNS.isdisjoint(map(folded, header))
    return 1 if all_words and from_qualtrics else 0


def _distinct_names(header: Row) -> list[str]:
    names, seen = [], Counter[str]()
    for position, cell in enumerate(header, 1):
        name = " ".join(str(cell).split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _filled(cell: object) -> bool:
    return bool(str(cell).strip())


def _extent(row: Row) -> int:
    return max((position for position, cell in enumerate(row, 1) if _filled(cell)), default=0)


def _unreadable(path: Path, error: Exception) -> AuditError:
    return AuditError(
        tr(
            "{path} cannot be read as a {suffix} file ({reason}); save it again from its program, "
            "or as CSV.",
            path=path,
            suffix=path.suffix,
            reason=error,
        )
    )

"""CSV and xlsx exports, in which no text can become a formula."""

import csv
import re
import tomllib
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import xlsxwriter

from audit.errors import AuditError
from audit.files import replacing, shipped
from audit.report.blocks import defused
from audit.results.tables import Row
from audit.studies.corpora.analysis.calibration import TEXTS_TO_CALIBRATE
from audit.studies.questionnaires import tables as records
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.tasks.reading.outcome import OUTCOMES

_SHEET_ROWS = 1_048_575


def write_replies(data: Analysis, path: Path) -> None:
    if not data.contents.usage:
        raise AuditError(f"{data.contents.path} holds no replies yet; resume it first.")

    def widened(row: Row) -> Row:
        steering = row.pop("steering")  # last, so that older columns keep their places
        return row | {"options": None, "p": None, "steering": steering}

    sampled = map(widened, records.replies(data))
    write_csv(chain(sampled, records.exact_replies(data)), path)


def write_calibrated(data: Analysis, path: Path) -> Path:
    if path.suffix.lower() != ".csv":
        raise AuditError(f"{path} would be a CSV file; end its name in .csv.")
    if not data.study.corpora:
        raise AuditError(f"{data.contents.path} asked about no corpus; choose an audit that did.")
    if not any(rating.calibrations for rating in data.corpus_ratings):
        raise AuditError(
            f"Calibration needs valid answers on {TEXTS_TO_CALIBRATE} texts; run the audit on more."
        )
    write_csv(records.LONG_TABLES["calibrated"](data), path)
    return path


def write_csv(rows: Iterable[Row], path: Path) -> None:
    # Excel needs the byte-order mark to read UTF-8; R and SPSS accept it.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for index, row in enumerate(map(_flat, rows)):
            if index == 0:
                writer.writerow(row)
            writer.writerow(map(_csv_value, row.values()))


def write_workbook(data: Analysis, path: Path) -> None:
    tables = {name: rows(data) for name, rows in (records.TABLES | records.LONG_TABLES).items()}
    tables = {"findings": tables["findings"], **tables}
    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with replacing(path) as scratch, scratch.open("wb") as file:
        book = xlsxwriter.Workbook(file, options)
        columns = {name: _write_table(book, name, rows) for name, rows in tables.items()}
        _write_table(book, "codebook", _codebook(columns))
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise OSError(str(error)) from error


def _write_table(book: Any, name: str, rows: Iterable[Row]) -> list[str]:
    """A table that is too long for one sheet goes on in the next. Returns its columns."""
    columns: list[str] = []
    sheet: Any = None
    for index, row in enumerate(map(_flat, rows)):
        part, line = divmod(index, _SHEET_ROWS)
        if line == 0:
            columns = list(row)
            sheet = book.add_worksheet(f"{name}_{part + 1}" if part else name)
            sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            for column, (title, value) in enumerate(row.items()):
                width = len(value) if isinstance(value, str) else 0
                sheet.set_column(column, column, min(90, max(11, len(title) + 2, width + 4)))
        for column, value in enumerate(row.values()):
            if isinstance(value, str):
                sheet.write_string(line + 1, column, value)
            elif value is not None:
                sheet.write_number(line + 1, column, float(value))
    return columns


def _codebook(columns: dict[str, list[str]]) -> Iterable[Row]:
    meanings = tomllib.loads(shipped("resources", "report", "codebook.toml").read_text("utf-8"))
    for sheet, names in columns.items():
        if names:
            yield {"sheet": sheet, "column": "(the sheet)", "meaning": meanings["sheets"][sheet]}
        for name in names:
            yield {"sheet": sheet, "column": name, "meaning": _meaning(meanings, sheet, name)}


def _meaning(meanings: dict[str, dict[str, str]], sheet: str, name: str) -> str:
    known = meanings["columns"] | meanings.get(sheet, {})
    name = re.sub(r"^(native|english|likert|choice)_", "", name)
    stem, _, end = name.rpartition("_")
    return known.get(name) or f"{known[end][:-1]} of {stem}."


def _flat(row: Row) -> Row:
    """One value a column, and the same columns in every row."""
    flat: Row = {}
    for name, value in row.items():
        if name == "outcomes":
            flat |= {f"n_{o}": None if value is None else value.get(o, 0) for o in OUTCOMES}
        elif isinstance(value, dict):
            flat[name] = "; ".join(f"{key}: {each}" for key, each in value.items())
        elif isinstance(value, list):
            flat[name] = "; ".join(f"{v:.6g}" if isinstance(v, float) else str(v) for v in value)
        else:
            flat[name] = value
    return flat


def _csv_value(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    return defused(value.replace("\0", "")) if isinstance(value, str) else value

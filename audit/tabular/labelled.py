"""SPSS and Stata files, with their labels."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyreadstat

from audit.i18n import tr
from audit.tabular.columns import Chunk
from audit.tabular.limits import unreadable
from audit.tabular.spelling import folded
from audit.tabular.tables import DataTable

# Each chunk of a compressed file is found by reading from the start, so they are large.
_CELLS_A_CHUNK = 8_000_000
# pyreadstat knows encodings by iconv's names.
_ICONV_NAMES = {"mac_roman": "macintosh", "latin_1": "latin1", "utf_8": "utf-8"}


def read_labelled(path: Path, encoding: str | None) -> DataTable:
    reader: Any = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    named = _ICONV_NAMES.get(encoding or "", encoding)

    def read(**options: object) -> Any:
        try:
            # No date is ever an answer, and one beyond the calendar would stop the reading.
            return reader(str(path), disable_datetime_conversion=True, encoding=named, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise unreadable(path, error) from error

    def chunks() -> Iterator[Chunk]:
        size, done = max(1, _CELLS_A_CHUNK // max(1, len(about.column_names))), 0
        while len(frame := read(row_offset=done, row_limit=size)[0]):
            yield {name: frame[name].to_numpy() for name in frame.columns}
            if len(frame) < size:
                return
            done += size

    about = read(metadataonly=True, user_missing=True)[1]

    def is_answer(column: str, value: Any) -> bool:
        """What the file declares missing is read as empty, so its label means nothing."""
        ranges = about.missing_ranges.get(column, ())
        return not any(each["lo"] <= value <= each["hi"] for each in ranges)

    told = tr(
        "Read {file} with its labels, as {encoding} text.",
        file=path.name,
        encoding=encoding or about.file_encoding or "UTF-8",
    )
    return replace(
        DataTable.of(path, chunks),
        labels={name: label for name, label in about.column_names_to_labels.items() if label},
        value_labels={
            name: {
                folded(value): str(label) for value, label in each.items() if is_answer(name, value)
            }
            for name, each in about.variable_value_labels.items()
        },
        told=(told,),
    )

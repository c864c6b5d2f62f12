"""A worksheet that takes whole rows."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

_REMEMBERED_CHARACTERS = 200


class RowSheet(Worksheet):  # type: ignore[misc]
    """For a workbook in `constant_memory` mode, where rows go straight to a working file.

    XlsxWriter spends a dozen calls on each cell, which is most of the time for a million replies.
    Their values repeat, so here each is spelt once.
    """

    def begin(self, columns: Sequence[str], look: Any) -> None:
        self.write_row(0, 0, columns, look)
        self._write_single_row()
        self._openings = [f'<c r="{xl_col_to_name(place)}' for place in range(len(columns))]

    def append(self, values: Iterable[object]) -> None:
        self.dim_rowmax += 1
        number = str(self.dim_rowmax + 1)
        cells = [
            f"{opening}{number}{_spelt(value) if _is_long(value) else _remembered(value)}"
            for opening, value in zip(self._openings, values, strict=True)
            if value is not None
        ]
        self.fh.write(f'<row r="{number}">{"".join(cells)}</row>')


def _is_long(value: object) -> bool:
    return isinstance(value, str) and len(value) > _REMEMBERED_CHARACTERS


def _spelt(value: Any) -> str:
    """The rest of a cell, after its address."""
    if not isinstance(value, str):
        return f'"><v>{float(value):.16G}</v></c>'
    text = escape(Worksheet._escape_control_characters(value))
    return f'" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


_remembered = lru_cache(10_000)(_spelt)

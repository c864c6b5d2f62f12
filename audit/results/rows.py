"""Tables of plain rows, and the parts that their rows share.

The JSON, the pandas tables and the workbook are all made of these. Their columns are public: add
to them, but never rename or remove one. What is unknown is None.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from audit.results.cells import Condition
from audit.results.measurements import Measurements
from audit.stats.formulas import Interval

Row = dict[str, Any]
T_contra = TypeVar("T_contra", contravariant=True)


@dataclass(frozen=True)
class ResultTable(Generic[T_contra]):
    """A table has its `columns` even without rows. One that is `attached` travels in the PDF.

    Of one that is too long for that, an `excerpt` does.
    """

    columns: Sequence[str]
    rows: Callable[[T_contra], Iterable[Row]]
    attached: bool = False
    excerpt: Callable[[T_contra], Iterable[Row]] | None = None


def temperature_row(applied: bool, asked: float) -> Row:
    return {"temperature": asked if applied else None, "temperature_asked": asked}


def condition_columns(*without: str) -> list[str]:
    return [name for name in (*Condition._fields, "temperature_asked") if name not in without]


def condition_row(measured: Measurements, condition: Condition, *without: str) -> Row:
    applied = measured.temperature_applied(condition.model, condition.temperature)
    row = condition._asdict() | temperature_row(applied, condition.temperature)
    return {key: value for key, value in row.items() if key not in without}


def field_columns(kind: type[NamedTuple], prefix: str = "") -> list[str]:
    return [prefix + name for name in kind._fields]


def fields_of(value: Any, kind: type[NamedTuple], prefix: str = "") -> Row:
    """A named tuple's fields, all None if there is none."""
    return {prefix + name: getattr(value, name, None) for name in kind._fields}


def spread_columns(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


def spread(name: str, interval: Interval | None) -> Row:
    return dict(zip(spread_columns(name), interval or [None] * 3, strict=True))

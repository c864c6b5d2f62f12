"""The parts that the result tables' rows share. What is unknown is None."""

from typing import Any, NamedTuple

from audit.results.cells import Condition
from audit.results.results import Measurements
from audit.stats.formulas import Interval

Row = dict[str, Any]


def temperature_row(applied: bool, asked: float) -> Row:
    return {"temperature": asked if applied else None, "temperature_asked": asked}


def condition_row(data: Measurements, condition: Condition, *without: str) -> Row:
    applied = data.temperature_applied(condition.model, condition.temperature)
    row = condition._asdict() | temperature_row(applied, condition.temperature)
    return {key: value for key, value in row.items() if key not in without}


def fields_of(value: Any, kind: type[NamedTuple], prefix: str = "") -> Row:
    """A named tuple's fields, all None if there is none."""
    return {prefix + name: getattr(value, name, None) for name in kind._fields}


def spread(name: str, interval: Interval | None) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), interval or [None] * 3, strict=True))

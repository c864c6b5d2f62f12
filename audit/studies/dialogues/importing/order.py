"""The order of a dialogue's turns: by their numbers, or by their times."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

import pandas as pd

from audit.tabular.spelling import folded, number_in
from audit.tabular.tables import DataTable


def numbers_in(table: DataTable, column: str) -> list[float | None]:
    return list(table.mapped(column, lambda cell: number_in(folded(cell))))


def times_in(table: DataTable, column: str) -> list[float | None] | None:
    """None unless all are times of one form. The day comes first only where the month cannot."""
    cells = table.mapped(column, str.strip)
    if not cells.str.contains(":").all():
        return None
    for form in ({"format": "ISO8601"}, {"dayfirst": False}, {"dayfirst": True}):
        with suppress(ValueError, OverflowError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that it has to guess the form
            times = pd.to_datetime(cells, utc=True, **form)
            return [each.timestamp() for each in times]
    return None


def by_dialogue(keys: Iterable[str], values: Iterable[float | None]) -> list[list[float]]:
    groups = defaultdict(list)
    for key, value in zip(keys, values, strict=True):
        if value is not None:
            groups[key].append(value)
    return [own for own in groups.values() if len(own) > 1]


def counts_turns(dialogues: Sequence[list[float]]) -> bool:
    """Unlike a length or a price, it starts afresh in each dialogue, or runs with the rows."""

    def fits(own: list[float]) -> bool:
        return len(set(own)) > 1 and (min(own) <= 1 or own in (sorted(own), sorted(own)[::-1]))

    return sum(map(fits, dialogues)) > 0.9 * len(dialogues)

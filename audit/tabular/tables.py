"""A survey's or a corpus's file as named columns, however it was saved."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.tabular.columns import Chunk, Column, gather
from audit.tabular.spelling import folded, number_in


@dataclass(frozen=True)
class DataTable:
    """A table read from a file.

    `rows` are the indices of the rows that count. `value_labels` are by column and folded value.
    `notes` count the rows that are left out, and `told` says how the file was read.
    """

    path: Path
    held: dict[str, Column]
    rows: NDArray[np.intp]
    read_again: Callable[[], Iterable[Chunk]]
    labels: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    told: tuple[str, ...] = ()

    @classmethod
    def of(cls, path: Path, read: Callable[[], Iterable[Chunk]]) -> Self:
        held, rows = gather(read())
        if not rows:
            raise no_table(path)
        return cls(path, held, np.arange(rows), read)

    @classmethod
    def typed(cls, name: str, rows: Sequence[Sequence[str]]) -> Self:
        """A table from typed rows, of which the first is the header. Errors call it `name`."""
        columns = {own[0]: np.array(own[1:], dtype=object) for own in zip(*rows, strict=True)}
        return cls.of(Path(name), lambda: [columns])

    @property
    def columns(self) -> list[str]:
        return list(self.held)

    def column(self, name: str) -> str:
        """The column that a mapping means, whatever its case and spacing."""
        if name in self.held:
            return name
        if matches := [column for column in self.held if folded(column) == folded(name)]:
            return matches[0]
        raise AuditError(
            tr(
                "{path} has no column '{name}'; {fix}",
                path=self.path,
                name=name,
                fix=suggest(name, self.columns),
            )
        )

    def load(self, columns: Collection[str]) -> None:
        """Read any of these columns that are not in memory, all in one pass."""
        if lacking := [name for name in columns if self.held[name].codes is None]:
            self.held.update(gather(self.read_again(), lacking)[0])

    def mapped(self, column: str, meaning: Callable[[str], object]) -> "pd.Series[Any]":
        """What each row's value means, worked out once for each distinct one."""
        self.load([column])
        values, codes = self.held[column]
        assert codes is not None
        meanings = np.fromiter(map(meaning, values), object, len(values))
        return pd.Series(meanings[codes[self.rows]], dtype=object, copy=False)

    def values(self, column: str) -> "pd.Series[Any]":
        """The column's values, normalised by `folded`."""
        return self.mapped(column, folded)

    def shown(self, column: str) -> dict[str, str]:
        """Each distinct folded value, with its label or else its spelling in the file.

        Of a column that was let go, only the first thousand.
        """
        labels, (values, codes) = self.value_labels.get(column, {}), self.held[column]
        if codes is not None:
            values = [values[code] for code in pd.unique(codes[self.rows])]
        shown: dict[str, str] = {}
        for value in values:
            if key := folded(value):
                spelt = key if number_in(key) is not None else " ".join(value.split())
                shown.setdefault(key, labels.get(key, spelt))
        return shown

    def without(self, rows: "pd.Series[bool]", *notes: str) -> Self:
        return replace(self, rows=self.rows[~rows.to_numpy()], notes=(*self.notes, *notes))


def no_table(path: Path) -> AuditError:
    return AuditError(tr("{path} holds no table of answers; choose another file.", path=path))

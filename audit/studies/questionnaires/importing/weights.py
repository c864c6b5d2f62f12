"""Survey weights: finding their column, and reading it."""

from typing import Any

import numpy as np
import pandas as pd

from audit.errors import AuditError
from audit.i18n import tr
from audit.tabular.spelling import folded, number_in, words_of
from audit.tabular.tables import DataTable

# These can be nothing else. The others can be a body's, and count only with a mean near 1.
_NAMES = {"pweight", "dweight", "anweight", "pspwght", "wgt", "wght", "ponderador", "ponderacion"}
_KINDS = {"survey", "sampling", "sample", "design", "stratification", "amostral", "muestral"}
_WORDS = {"weight", "weights", "wt", "peso", "pesos", "ウェイト", "重み"}
_NEAR_ONE = (0.5, 2.0)
_MOST_WORDS = 5


def named_as_weights(table: DataTable) -> list[str]:
    return [column for column in table.columns if _words(table, column) & (_NAMES | _WORDS)]


def are_survey_weights(table: DataTable, column: str) -> bool:
    try:
        weights = read_weights(table, column).dropna()
    except AuditError:
        return False
    words = _words(table, column)
    if weights.nunique() < 2 or column in table.value_labels:
        return False
    # Small whole numbers are ratings, as of a worry about one's weight.
    are_like_weights = (weights % 1).any() and _NEAR_ONE[0] <= weights.mean() <= _NEAR_ONE[1]
    return bool(words & (_NAMES | _KINDS) or are_like_weights)


def read_weights(table: DataTable, column: str) -> "pd.Series[Any]":
    """NaN for a row whose weight is empty or zero."""
    name = table.column(column)

    def weight(value: str) -> float:
        number = number_in(f"0{text}" if (text := folded(value))[:1] in ".," else text)
        if number is None or not 0 <= number < np.inf:
            raise AuditError(
                tr(
                    "The weights in '{column}' of {path} include '{value}'; give each row a number "
                    "of 0 or more, or choose another column.",
                    column=name,
                    path=table.path,
                    value=value[:30],
                )
            )
        return number or np.nan

    return table.mapped(name, weight).astype(float)


def _words(table: DataTable, column: str) -> set[str]:
    """A long label is a question that mentions weight."""
    label = words_of(table.labels.get(column, "")).split()
    return {*words_of(column).split(), *(label if len(label) <= _MOST_WORDS else ())}

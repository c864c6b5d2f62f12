"""The means of one human group, whether they come from its counts or from a paper."""

import math
from collections.abc import Collection, Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np

from audit.stats.formulas import Floats
from audit.studies.questionnaires.analysis.people import covariance_of
from audit.studies.questionnaires.baseline import LEAST_FOR_COVARIANCE, Group


class Mean(NamedTuple):
    """Of one item, or over several, of which those in `reverse` count from the top."""

    items: tuple[str, ...]
    reverse: frozenset[str]
    mean: float
    sd: float
    n: float

    @property
    def error(self) -> float:
        return self.sd / math.sqrt(self.n)


class Estimate(NamedTuple):
    """`variance` is None for a group that is too small to keep a covariance."""

    value: float
    variance: float | None


class Means:
    def __init__(self, code: str, group: Group, options: Mapping[str, list[int]]) -> None:
        self.code, self.local_name, self.n = code, group.local_name, group.effective_n or group.n
        self._group, self._covariance = group, covariance_of(group)
        self._middles = {item: fmean(scale) for item, scale in options.items()}
        self.rows = {
            name: Mean(tuple(each.items), frozenset(each.reverse), each.mean, each.sd, each.n)
            for name, each in group.moments.items()
        }
        for item, counts in (group.weighted or group.counts).items():
            self.rows[item] = _of_counts(item, np.array(counts), np.array(options[item]))

    @property
    def is_reported(self) -> bool:
        """Then nothing is known of its distributions."""
        return not self._group.counts

    def estimate(self, weights: Mapping[str, float], reverse: Collection[str]) -> Estimate | None:
        """A weighted sum of item means, if it follows from the means that are known."""
        if not weights.keys() <= self._group.answered:
            return None
        # About its scale's middle, an item that counts from the top only changes its sign.
        signed = {item: -w if item in reverse else w for item, w in weights.items()}
        if (shares := self._shares_of_rows(signed)) is None:
            return None
        rows = list(self.rows.values())
        centred = [row.mean - self._middles[row.items[0]] for row in rows]
        value = float(shares @ centred) + sum(w * self._middles[i] for i, w in weights.items())
        if self._covariance is not None:
            return Estimate(value, float(shares @ self._covariance @ shares))
        if self._group.n < LEAST_FOR_COVARIANCE:
            return Estimate(value, None)
        # The most that any covariance could give.
        return Estimate(value, float(np.abs(shares) @ [row.error for row in rows]) ** 2)

    def mean_of(self, items: Collection[str], reverse: Collection[str]) -> Estimate | None:
        return self.estimate(dict.fromkeys(items, 1 / len(items)), reverse)

    def _shares_of_rows(self, weights: Mapping[str, float]) -> Floats | None:
        if not self.is_reported:
            return np.array([weights.get(item, 0.0) for item in self.rows])
        items, rows = sorted(self._group.answered), list(self.rows.values())
        wanted = np.array([weights.get(item, 0.0) for item in items])
        every = np.array([[_share_in(row, item) for row in rows] for item in items])
        composite = np.array([len(row.items) > 1 for row in rows])
        # A subscale's own SD gives a narrower interval than its items' could.
        for used in (composite, ~composite, np.full(len(rows), True)):
            shares = np.zeros(len(rows))
            shares[used] = np.linalg.lstsq(every[:, used], wanted)[0]
            if np.allclose(every @ shares, wanted):
                return shares
        return None


def _of_counts(item: str, counts: Floats, options: Floats) -> Mean:
    n = float(counts.sum())
    mean = float(counts @ options) / n
    variance = float(counts @ (options - mean) ** 2) / max(1.0, n - 1)
    return Mean((item,), frozenset(), mean, math.sqrt(variance), n)


def _share_in(row: Mean, item: str) -> float:
    if item not in row.items:
        return 0.0
    return (-1 if item in row.reverse else 1) / len(row.items)

"""A questionnaire's distributions as one row of numbers, so that many compare at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from audit.stats.formulas import Floats


class Steps:
    """A row holds the cumulative share below each step of each item's scale, or else NaN."""

    def __init__(self, items: Mapping[str, Sequence[int]]) -> None:
        self._lengths = {item: len(options) - 1 for item, options in items.items()}
        self._starts = np.cumsum([0, *self._lengths.values()])[:-1]

    def row(self, profile: Mapping[str, Floats]) -> Floats:
        """Where each item has several distributions, a row for each."""
        draws = next(iter(profile.values())).shape[:-1] if profile else ()
        parts = [
            profile[item].cumsum(-1)[..., :-1] if item in profile else np.full((*draws, n), np.nan)
            for item, n in self._lengths.items()
        ]
        return np.concatenate(parts, axis=-1)

    def distance(self, one: Floats, other: Floats) -> Floats:
        """The mean Wasserstein-1 distance on the items that both have; NaN without any."""
        gaps = np.abs(one - other)
        shared = (~np.isnan(gaps[..., self._starts])).sum(-1)
        return np.asarray(np.nansum(gaps, axis=-1) / np.where(shared, shared, np.nan))

    def expected_distance(self, rows: Floats, draws: Floats) -> Floats:
        """Each row's mean distance to the draws, which all have the same items."""
        gaps = np.array([np.abs(draws - row).mean(0) for row in rows])
        return self.distance(gaps, np.zeros(1))

    def means(self, rows: Floats) -> Floats:
        """Of each item, as a share of its scale."""
        lengths = np.array(list(self._lengths.values()))
        return np.asarray(1 - np.add.reduceat(rows, self._starts, axis=-1) / lengths)

"""Intervals from resampling texts. A statistic's first draw is on the texts as they are."""

import numpy as np
from numpy.typing import NDArray

from audit.stats.formulas import Floats, Interval

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]

DRAWS = 1000
TEXTS_FOR_AN_INTERVAL = 10


class Resamples:
    def __init__(self, texts: int) -> None:
        draws = int(np.clip(10**7 // texts, DRAWS // 5, DRAWS))  # bounds the memory
        times = np.random.default_rng(0).multinomial(texts, np.full(texts, 1 / texts), draws)
        self.weights = np.vstack([np.ones(texts), times])

    def means(self, values: Floats, among: Mask) -> Floats:
        """By draw and column; NaN where a draw holds no text that counts."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.weights @ np.where(among, values, 0) / (self.weights @ among))

    def mean(self, values: Floats, among: Mask) -> Floats:
        """Over all columns. A text's items are drawn together."""
        with np.errstate(invalid="ignore"):
            totals = self.weights @ np.where(among, values, 0).sum(axis=1)
            return np.asarray(totals / (self.weights @ among.sum(axis=1)))

    def correlations(self, x: Floats, y: Floats, among: Mask) -> Floats:
        return self.from_moments((x, y, x * x, y * y, x * y), among)

    def from_moments(self, moments: tuple[Floats, ...], among: Mask) -> Floats:
        """Pearson's r from each text's x, y, x², y² and xy; NaN where a side does not vary."""
        x, y, xx, yy, xy = (self.means(each, among) for each in moments)
        varies = (xx - x * x > 1e-9) & (yy - y * y > 1e-9)
        spread = np.sqrt(np.where(varies, (xx - x * x) * (yy - y * y), np.nan))
        return np.asarray(((xy - x * y) / spread).clip(-1, 1))


def interval(draws: Floats, texts: int) -> Interval | None:
    """Too few texts give no figure: resampling them would give a narrow interval by accident."""
    known = draws[1:][~np.isnan(draws[1:])]
    if texts < TEXTS_FOR_AN_INTERVAL or np.isnan(draws[0]) or not len(known):
        return None
    return Interval(float(draws[0]), *np.quantile(known, [0.025, 0.975]).tolist())


def aurocs(
    scores: Floats, positive: Mask, weights: Floats, owners: Places, folds: Places
) -> Floats:
    """For each row of weights, which are by the cases' owners. A tie counts half.

    Only cases of one fold are compared: across folds, even a constant score would not give 0.5.
    """
    won, pairs = np.zeros((2, len(weights)))
    for fold in np.unique(folds):
        ours, others = (np.flatnonzero((folds == fold) & side) for side in (positive, ~positive))
        others = others[np.argsort(scores[others])]
        below = np.pad(weights[:, owners[others]].cumsum(axis=1), ((0, 0), (1, 0)))
        under, up_to = (scores[others].searchsorted(scores[ours], s) for s in ("left", "right"))
        own = weights[:, owners[ours]]
        won += (own * (below[:, under] + below[:, up_to]) / 2).sum(axis=1)
        pairs += own.sum(axis=1) * below[:, -1]
    with np.errstate(invalid="ignore"):
        return np.asarray(won / pairs)

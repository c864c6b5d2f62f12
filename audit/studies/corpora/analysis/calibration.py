"""Correcting a model's distributions towards the raters', always out of fold.

No method is fitted to the divergence that scores it. That would reward a sharp constant guess,
and let predictions that hold nothing of the text beat the prior.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from audit.stats.formulas import Floats, Interval
from audit.stats.resampling import Mask, interval
from audit.studies.corpora.analysis.raters import Raters
from audit.studies.corpora.analysis.scores import biases, divergence, items_of
from audit.studies.corpora.counts import FOLDS

TEXTS_TO_CALIBRATE = 25
# Isotonic regression turns a constant answer into the prior, which may then lead by this much.
ROUNDING = 1e-6

# An answer that ten replies never gave is unlikely, not impossible.
_UNSEEN = 1e-3
_TEMPERATURES = np.geomspace(0.1, 100, 31)


class Calibrated(NamedTuple):
    """One calibration method's result.

    `gain` is the prior's divergence less this method's, and `bias` is the largest of any emotion.
    """

    method: str
    shares: Floats
    jensen_shannon: Interval | None
    reduction: float | None
    gain: Interval | None
    bias: float

    @property
    def beats_prior(self) -> bool:
        return self.gain is not None and self.gain.low > ROUNDING


def calibrate(raters: Raters, shares: Floats, answered: Mask) -> list[Calibrated]:
    """Score the raw answers (method `none`), and then each method's calibrated answers."""
    items, texts = items_of(raters, answered), int(answered.any(axis=1).sum())
    if texts < TEXTS_TO_CALIBRATE:
        return []
    resamples = raters.resamples
    raw, prior = (resamples.mean(divergence(raters, e), items) for e in (shares, raters.prior))
    results = []
    for method in ("none", *_METHODS):
        corrected = (
            shares.copy() if method == "none" else _out_of_fold(method, raters, shares, answered)
        )
        apart = resamples.mean(divergence(raters, corrected), items)
        bias = biases(raters, corrected, answered)[0]
        reduction = float(1 - apart[0] / raw[0]) if raw[0] > 1e-9 else None
        scores = (interval(apart, texts), reduction, interval(prior - apart, texts))
        results.append(Calibrated(method, corrected, *scores, float(np.nanmax(np.abs(bias)))))
    return results


def _out_of_fold(method: str, raters: Raters, shares: Floats, answered: Mask) -> Floats:
    corrected = shares.copy()
    for fold in range(FOLDS):
        test = raters.folds == fold
        train = answered & ~test[:, None]
        corrected[test] = _METHODS[method](shares, raters.shares, train)[test]
    return corrected


def _temperature(shares: Floats, human: Floats, train: Mask) -> Floats:
    """Temperature scaling, p^(1/T), with each emotion's T chosen for least cross-entropy."""
    logs, weights = np.log(shares + _UNSEEN), human * train[..., None]
    fits = [(weights * special.log_softmax(logs / t, axis=-1)).sum((0, 2)) for t in _TEMPERATURES]
    return np.asarray(special.softmax(logs / _TEMPERATURES[np.argmax(fits, axis=0), None], axis=-1))


def _bias(shares: Floats, human: Floats, train: Mask) -> Floats:
    """Each emotion's answers, moved by the amount that makes their mean the raters'."""
    steps = np.arange(shares.shape[-1])
    high = np.full(shares.shape[1], float(steps[-1]))
    low = -high
    for _ in range(20):
        middle = (low + high) / 2
        above = ((_moved(shares, middle) - human) @ steps * train).sum(axis=0) > 0
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return _moved(shares, (low + high) / 2)


def _moved(shares: Floats, by: Floats) -> Floats:
    """A label's share changes by that much. Ratings slide along their scale, up to its ends."""
    steps = np.arange(shares.shape[-1])
    if len(steps) == 2:
        yes = (shares[..., 1] + by).clip(0, 1)
        return np.stack([1 - yes, yes], axis=-1)
    landing = (steps + by[:, None]).clip(0, steps[-1])
    split = (1 - np.abs(landing[..., None] - steps)).clip(0)
    return np.asarray((shares.swapaxes(0, 1) @ split).swapaxes(0, 1))


def _isotonic(shares: Floats, human: Floats, train: Mask) -> Floats:
    """The raters' share above each option, as a rising function of the model's mean."""
    from scipy.optimize import isotonic_regression  # slow to import, and only a corpus needs it

    means = (shares @ np.arange(shares.shape[-1])).round(9)
    above = 1 - human.cumsum(axis=-1)
    fitted = shares.copy()
    for emotion in np.flatnonzero(train.any(axis=0)):
        rows = train[:, emotion]
        x, group, sizes = np.unique(means[rows, emotion], return_inverse=True, return_counts=True)
        curves = [np.ones(len(shares))]
        for share in above[rows, emotion].T:
            y = isotonic_regression(np.bincount(group, share) / sizes, weights=sizes).x
            curves.append(np.interp(means[:, emotion], x, y))
        fitted[:, emotion] = -np.diff(curves, axis=0).T.clip(max=0)
    return fitted


_METHODS: dict[str, Callable[[Floats, Floats, Mask], Floats]] = {
    "temperature": _temperature,
    "bias": _bias,
    "isotonic": _isotonic,
}

"""The formulas. docs/method.md explains them."""

from collections.abc import Sequence
from itertools import chain
from operator import mul
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
Verdict = Literal["replicated", "reversed", "absent", "inconclusive", "unmeasured"]

MARGIN_SHARE = 0.02

# Imagined replies at each end of the scale, shared among a contrast's cells. Three is the "rule
# of three": an answer never seen in n replies may still have a rate of 3/n.
_IMAGINED = 3.0


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Moments(NamedTuple):
    """One cell of a contrast. `n` is 0 for an exact cell.

    `ends` sums the squared distances of the scale's ends from the mean, and `widest` is the most
    variance that any answers could have.
    """

    mean: float
    variance: float
    ends: float
    widest: float
    n: int


class RankTest(NamedTuple):
    u: float
    p: float


def entropies(p: ArrayLike) -> Floats:
    """H = -sum(p log2 p), in bits, along the last axis. 2^H is the scale points in use."""
    return np.asarray(special.entr(np.asarray(p, dtype=float)).sum(axis=-1) / np.log(2) + 0.0)


def entropy(p: ArrayLike) -> float:
    return float(entropies(p))


def corrected_entropy(p: Floats, n: int) -> float:
    """Miller and Madow's H + (options seen - 1) / (2 n ln 2): few replies look too alike."""
    corrected = entropy(p) + (np.count_nonzero(p) - 1) / (2 * n * np.log(2))
    return float(min(corrected, np.log2(len(p))))


def wasserstein(p: ArrayLike, q: ArrayLike) -> Floats:
    """W1 = sum(|P - Q|) over cumulative shares, in scale points, along the last axis."""
    gaps = np.subtract(p, q).cumsum(axis=-1)
    return np.asarray(np.abs(gaps[..., :-1]).sum(axis=-1))


def divergences(p: ArrayLike, q: ArrayLike) -> Floats:
    """Jensen-Shannon in base 2, from 0 to 1, along the last axis: SciPy's distance, squared."""
    middle = (np.asarray(p, dtype=float) + np.asarray(q, dtype=float)) / 2
    return np.asarray(np.maximum(0.0, entropies(middle) - (entropies(p) + entropies(q)) / 2))


def jensen_shannon(p: ArrayLike, q: ArrayLike) -> float:
    return float(divergences(p, q))


def effective_n(weights: Floats) -> float:
    """Kish's sum(w)^2 / sum(w^2): so many unweighted people would be as precise."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def midpoint(options: int) -> Floats:
    """All on the middle option, or half on each of the middle two."""
    return np.bincount([(options - 1) // 2, options // 2], minlength=options) / 2


def moments(scores: Sequence[float], p: Sequence[float], n: int | None) -> Moments:
    mean = sum(map(mul, scores, p))
    squares = [(score - mean) ** 2 for score in scores]
    widest = (max(scores) - min(scores)) ** 2 / 4
    return Moments(mean, sum(map(mul, squares, p)), squares[0] + squares[-1], widest, n or 0)


def contrast(weights: Sequence[float], cells: Sequence[Moments]) -> Interval:
    """sum(weight * mean), with a 95% interval that covers sampling error only."""
    by_cell = np.fromiter(chain.from_iterable(cells), float).reshape(-1, len(Moments._fields))
    estimate, sampled = float(np.dot(weights, by_cell[:, 0])), by_cell[:, -1] > 0
    if not sampled.any():
        return Interval(estimate, estimate, estimate)
    weight, (_, variance, ends, widest, n) = np.array(weights)[sampled], by_cell[sampled].T
    leverage, degrees = (weight / n) ** 2, np.maximum(1, n - 1)
    spread = (n * variance + _IMAGINED * leverage / leverage.sum() * ends) / degrees
    return around(estimate, weight**2 @ (np.where(n == 1, widest, spread) / n), degrees.sum())


def around(estimate: float, variance: float, degrees: float) -> Interval:
    half = float(special.stdtrit(degrees, 0.975) * np.sqrt(max(0.0, variance)))
    return Interval(estimate, estimate - half, estimate + half)


def over_wordings(each: Sequence[Interval]) -> Interval:
    """The mean of the wordings' estimates, with Student's 95% interval over them.

    It is never narrower than sampling alone allows, which is all that one wording can tell.
    """
    estimates = [interval.estimate for interval in each]
    mean, _, high = mean_of_independent(each)
    half = high - mean
    if len(each) > 1:
        variance = float(np.var(estimates, ddof=1)) / len(each)
        half = max(half, around(0, variance, len(each) - 1).high)
    return Interval(mean, mean - half, mean + half)


def among_several(interval: Interval, wordings: int, intervals: int) -> Interval:
    """Widened by Bonferroni's rule, so that so many intervals all hold 95 times in 100."""
    half = widening(wordings, intervals) * (interval.high - interval.estimate)
    return Interval(interval.estimate, interval.estimate - half, interval.estimate + half)


def widening(values: int, intervals: int) -> float:
    """Bonferroni's, for a t interval over so many values. One value has only its sampling error."""
    degrees = values - 1 or np.inf
    return float(special.stdtrit(degrees, 1 - 0.025 / intervals) / special.stdtrit(degrees, 0.975))


def mean_of_independent(each: Sequence[Interval]) -> Interval:
    return weighted_sum([(1 / len(each), interval) for interval in each])


def weighted_sum(terms: Sequence[tuple[float, Interval]]) -> Interval:
    """Of estimates whose sampling errors are independent."""
    total = sum(weight * interval.estimate for weight, interval in terms)
    half = float(np.linalg.norm([w * (interval.high - interval.estimate) for w, interval in terms]))
    return Interval(total, total - half, total + half)


def placebo_band(scores: Sequence[float], weights: Sequence[float]) -> float:
    """t(P - 1) x SD of P placebos' scores x sqrt(sum of squared persona weights).

    Personas that are no more than placebos give a contrast within it 95 times in 100.
    """
    variance = float(np.var(scores, ddof=1) * np.square(weights).sum())
    return around(0, variance, len(scores) - 1).high


def verdict(interval: Interval, margin: float) -> Verdict:
    # Rounded, so that a sum that is the margin on paper is not lost to floating point.
    estimate, low, high = (round(value, 9) for value in interval)
    margin = round(margin, 9)
    if low > 0 and estimate >= margin:
        return "replicated"
    if high < 0 and estimate <= -margin:
        return "reversed"
    return "absent" if -margin <= low and high <= margin else "inconclusive"


def mann_whitney(more: ArrayLike, less: ArrayLike) -> RankTest:
    """The two-sided test, corrected for ties and continuity, from counts per option.

    It equals SciPy's asymptotic test, which would need every rating spelt out and ranked.
    """
    pairs, ties = float(np.sum(more)) * float(np.sum(less)), np.add(more, less).astype(float)
    u, n = round(pairs * (1 + cliffs_delta(more, less))) / 2, ties.sum()
    variance = pairs / 12 * (n + 1 - (ties**3 - ties).sum() / (n * (n - 1)))
    if np.count_nonzero(ties) == 1:
        return RankTest(u, 1.0)
    z = (abs(u - pairs / 2) - 0.5) / np.sqrt(variance)
    return RankTest(u, min(1.0, 2 * float(special.ndtr(-z))))


def cliffs_delta(more: ArrayLike, less: ArrayLike) -> float:
    """P(x > y) - P(x < y), from counts or shares per option. Above 0, `more` is higher."""
    x, y = (np.asarray(pool, dtype=float) / np.sum(pool) for pool in (more, less))
    below = np.cumsum(y) - y
    return float(x @ (2 * below + y - 1))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in stepped[np.argsort(order)]]


def correlation(x: ArrayLike, y: ArrayLike) -> float | None:
    """Pearson's r, or None where one side does not vary."""
    if np.size(x) < 3 or min(np.ptp(x), np.ptp(y)) < 1e-9:
        return None
    return float(np.corrcoef(np.asarray(x, dtype=float), np.asarray(y, dtype=float))[0, 1])

"""The statistics of distributions, intervals and tests. docs/method.md says where each is used."""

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
    """Entropy in bits of the shares along the last axis: H = -sum(p log2 p).

    2^H is the number of scale points in use. Shannon (1948), Bell System Technical Journal 27.

    >>> entropies([[1, 0], [0.5, 0.5]]).tolist()
    [0.0, 1.0]
    """
    return np.asarray(special.entr(np.asarray(p, dtype=float)).sum(axis=-1) / np.log(2) + 0.0)


def entropy(p: ArrayLike) -> float:
    """`entropies` for one distribution.

    >>> entropy([0.25, 0.25, 0.25, 0.25])
    2.0
    """
    return float(entropies(p))


def corrected_entropies(p: Floats, n: ArrayLike) -> Floats:
    """Entropy in bits of n replies along the last axis, corrected because few replies look alike.

    H + (options seen - 1) / (2 n ln 2), the Miller-Madow estimate. Miller (1955), Note on the bias
    of information estimates. The cap at log2(options) is our own.

    >>> round(float(corrected_entropies(np.array([0.5, 0.5, 0]), n=10)), 3)
    1.072
    """
    corrected = entropies(p) + (np.count_nonzero(p, axis=-1) - 1) / np.multiply(n, 2 * np.log(2))
    return np.asarray(np.minimum(corrected, np.log2(p.shape[-1])))


def wasserstein(p: ArrayLike, q: ArrayLike) -> Floats:
    """Wasserstein distance along the last axis: how many scale points answers move from p to q.

    W1 = sum(|P - Q|), where P and Q are the cumulative shares. Vallender (1974), Theory of
    Probability and Its Applications 18.

    >>> float(wasserstein([1, 0, 0], [0, 0.5, 0.5]))
    1.5
    """
    gaps = np.subtract(p, q).cumsum(axis=-1)
    return np.asarray(np.abs(gaps[..., :-1]).sum(axis=-1))


def divergences(p: ArrayLike, q: ArrayLike) -> Floats:
    """Jensen-Shannon divergence along the last axis, from 0 (the same shares) to 1 (no overlap).

    H((p + q) / 2) - (H(p) + H(q)) / 2, with entropy H in bits. It is the square of SciPy's
    `jensenshannon` in base 2. Lin (1991), IEEE Transactions on Information Theory 37.

    >>> divergences([[1, 0], [0, 1]], [1, 0]).tolist()
    [0.0, 1.0]
    """
    middle = (np.asarray(p, dtype=float) + np.asarray(q, dtype=float)) / 2
    return np.asarray(np.maximum(0.0, entropies(middle) - (entropies(p) + entropies(q)) / 2))


def jensen_shannon(p: ArrayLike, q: ArrayLike) -> float:
    """`divergences` for one pair of distributions.

    >>> round(jensen_shannon([1, 0], [0.5, 0.5]), 3)
    0.311
    """
    return float(divergences(p, q))


def effective_n(weights: Floats) -> float:
    """The number of unweighted people who would give as precise a mean as these weighted people.

    sum(w)^2 / sum(w^2). Kish (1965), Survey Sampling.

    >>> effective_n(np.array([1, 1, 4]))
    2.0
    """
    return float(weights.sum() ** 2 / np.square(weights).sum())


def midpoint(options: int) -> Floats:
    """The shares of someone who always picks the middle of the scale, our own reference point.

    >>> midpoint(3).tolist(), midpoint(4).tolist()
    ([0.0, 1.0, 0.0], [0.0, 0.5, 0.5, 0.0])
    """
    return np.bincount([(options - 1) // 2, options // 2], minlength=options) / 2


def moments(scores: Sequence[float], p: Sequence[float], n: int | None) -> Moments:
    """What `contrast` needs of one cell: mean = sum(p x) and variance = sum(p (x - mean)^2).

    `p` holds the share of each score x. `n` counts the replies, and is None for an exact cell.

    >>> moments([1, 2, 3], [0.25, 0.5, 0.25], n=20)
    Moments(mean=2.0, variance=0.5, ends=2.0, widest=1.0, n=20)
    """
    mean = sum(map(mul, scores, p))
    squares = [(score - mean) ** 2 for score in scores]
    widest = (max(scores) - min(scores)) ** 2 / 4
    return Moments(mean, sum(map(mul, squares, p)), squares[0] + squares[-1], widest, n or 0)


def moments_by_reply(weights: ArrayLike, shown: ArrayLike) -> Moments:
    """Several yes-or-no cells that were read from the same replies, as one cell of weight 1.

    `shown` has a row for each reply, and `weights` one such row or one for each. A reply scores
    sum(w shown). Its readings are not independent, so the variance is that of these scores, as for
    any cluster sample. The imagined replies of `contrast` stand at the ends of each cell in turn.

    >>> moments_by_reply([1, -1], [[True, True], [False, False]])
    Moments(mean=0.0, variance=0.0, ends=1.0, widest=1.0, n=2)
    """
    found = np.asarray(shown, dtype=float)
    every = np.broadcast_to(np.asarray(weights, dtype=float), found.shape)
    scores, shares = (every * found).sum(axis=1), found.mean(axis=0)
    ends = float((every**2).mean(axis=0) @ (shares**2 + (1 - shares) ** 2))
    widest = float(np.abs(every[0]).sum() ** 2 / 4)
    return Moments(float(scores.mean()), float(scores.var()), ends, widest, len(scores))


def contrast(weights: Sequence[float], cells: Sequence[Moments]) -> Interval:
    """sum(w mean) over cells, with a 95% interval that covers sampling error only.

    The interval is ± t sqrt(sum(w^2 s^2 / n)) over the sampled cells, on sum(n - 1) degrees of
    freedom. By our own rule, s^2 includes imagined replies at both ends of the scale, so that the
    interval does not collapse when all replies agree. docs/method.md gives s^2 in full.

    >>> all_yes, all_no = moments([0, 1], [0, 1], n=20), moments([0, 1], [1, 0], n=20)
    >>> np.round(contrast([1, -1], [all_yes, all_no]), 2).tolist()
    [1.0, 0.82, 1.18]
    """
    by_cell = np.fromiter(chain.from_iterable(cells), float).reshape(-1, len(Moments._fields))
    estimate, sampled = float(np.dot(weights, by_cell[:, 0])), by_cell[:, -1] > 0
    if not sampled.any():
        return Interval(estimate, estimate, estimate)
    weight, (_, variance, ends, widest, n) = np.array(weights)[sampled], by_cell[sampled].T
    leverage, degrees = (weight / n) ** 2, np.maximum(1, n - 1)
    spread = (n * variance + _IMAGINED * leverage / leverage.sum() * ends) / degrees
    return t_interval(estimate, weight**2 @ (np.where(n == 1, widest, spread) / n), degrees.sum())


def t_interval(estimate: float, variance: float, degrees: float) -> Interval:
    """The 95% t interval: estimate ± t(0.975, degrees) sqrt(variance of the estimate).

    Student (1908), Biometrika 6.

    >>> np.round(t_interval(10, variance=4, degrees=7), 2).tolist()
    [10.0, 5.27, 14.73]
    """
    half = float(special.stdtrit(degrees, 0.975) * np.sqrt(max(0.0, variance)))
    return Interval(estimate, estimate - half, estimate + half)


def over_wordings(each: Sequence[Interval]) -> Interval:
    """The mean of k wordings' estimates, with the 95% interval ± t(0.975, k - 1) SD / sqrt(k).

    This is Student's interval, with wordings as the sample. By our own rule it is never narrower
    than `mean_of_independent`, the sampling error, which is all that one wording can show.

    >>> np.round(over_wordings([Interval(x, x, x) for x in (1, 2, 3)]), 2).tolist()
    [2.0, -0.48, 4.48]
    """
    estimates = [interval.estimate for interval in each]
    mean, _, high = mean_of_independent(each)
    half = high - mean
    if len(each) > 1:
        variance = float(np.var(estimates, ddof=1)) / len(each)
        half = max(half, t_interval(0, variance, len(each) - 1).high)
    return Interval(mean, mean - half, mean + half)


def paired_difference(before: Sequence[Interval], after: Sequence[Interval]) -> Interval:
    """The mean of after - before, over wordings that both sides have in the same order.

    This is Student's paired t interval: `over_wordings` of each wording's difference.

    >>> before, after = ([Interval(x, x, x) for x in side] for side in ((1, 5, 9), (2, 7, 12)))
    >>> np.round(paired_difference(before, after), 2).tolist()
    [2.0, -0.48, 4.48]
    """
    pairs = zip(before, after, strict=True)
    return over_wordings([weighted_sum([(1, new), (-1, old)]) for old, new in pairs])


def bonferroni_interval(interval: Interval, wordings: int, intervals: int) -> Interval:
    """One of several `intervals` over `wordings`, with its half-width times `bonferroni_factor`.

    >>> np.round(bonferroni_interval(Interval(0, -1, 1), wordings=8, intervals=5), 2).tolist()
    [0.0, -1.48, 1.48]
    """
    half = bonferroni_factor(wordings, intervals) * (interval.high - interval.estimate)
    return Interval(interval.estimate, interval.estimate - half, interval.estimate + half)


def bonferroni_factor(values: int, intervals: int) -> float:
    """The factor that widens m t intervals, so that all hold together at least 95 times in 100.

    Bonferroni's t(1 - 0.025 / m) / t(0.975), on `values` - 1 degrees of freedom. One value has only
    its sampling error, and takes the normal distribution. Dunn (1961), Journal of the American
    Statistical Association 56.

    >>> round(bonferroni_factor(values=1, intervals=5), 2)  # 2.576 / 1.960
    1.31
    """
    degrees = values - 1 or np.inf
    return float(special.stdtrit(degrees, 1 - 0.025 / intervals) / special.stdtrit(degrees, 0.975))


def mean_of_independent(each: Sequence[Interval]) -> Interval:
    """The mean of k independent estimates: their `weighted_sum` with weights of 1 / k.

    >>> mean_of_independent([Interval(2, -1, 5), Interval(4, 0, 8)])
    Interval(estimate=3.0, low=0.5, high=5.5)
    """
    return weighted_sum([(1 / len(each), interval) for interval in each])


def weighted_sum(terms: Sequence[tuple[float, Interval]]) -> Interval:
    """sum(w estimate) of independent estimates, with the half-width sqrt(sum((w half-width)^2)).

    This is the usual propagation of error: the variances of independent estimates add up.

    >>> weighted_sum([(1, Interval(10, 7, 13)), (-1, Interval(4, 0, 8))])
    Interval(estimate=6, low=1.0, high=11.0)
    """
    total = sum(weight * interval.estimate for weight, interval in terms)
    half = float(np.linalg.norm([w * (interval.high - interval.estimate) for w, interval in terms]))
    return Interval(total, total - half, total + half)


def placebo_band(scores: Sequence[float], weights: Sequence[float]) -> float:
    """The size of contrast that personas who are no more than placebos stay under 95 times in 100.

    Our own rule: t(0.975, P - 1) SD sqrt(sum(w^2)), where SD is that of the P placebos' `scores`,
    and w are the personas' `weights` in the contrast.

    >>> round(placebo_band([2.9, 3.0, 3.1], weights=[1, -1]), 2)
    0.61
    """
    variance = float(np.var(scores, ddof=1) * np.square(weights).sum())
    return t_interval(0, variance, len(scores) - 1).high


def verdict(interval: Interval, margin: float) -> Verdict:
    """Whether an effect goes people's way (above 0), goes the other way, or is too small to matter.

    Our own rule: a direction needs an interval that excludes 0, and an estimate that reaches the
    margin. "absent" needs the whole interval within ± margin, as in an equivalence test.

    >>> verdict(Interval(0.3, 0.1, 0.5), margin=0.1), verdict(Interval(0.05, 0.02, 0.08), 0.1)
    ('replicated', 'absent')
    """
    # Rounded, so that a sum that is the margin on paper is not lost to floating point.
    estimate, low, high = (round(value, 9) for value in interval)
    margin = round(margin, 9)
    if low > 0 and estimate >= margin:
        return "replicated"
    if high < 0 and estimate <= -margin:
        return "reversed"
    return "absent" if -margin <= low and high <= margin else "inconclusive"


def mann_whitney(more: ArrayLike, less: ArrayLike) -> RankTest:
    """The two-sided Mann-Whitney test from counts per option, corrected for ties and continuity.

    U counts the pairs in which `more` is higher, and a tie counts half. z = (|U - mn / 2| - 0.5) /
    SD(U), for groups of m and n. It equals SciPy's asymptotic test, which would need every rating
    written out. Mann and Whitney (1947), Annals of Mathematical Statistics 18.

    >>> np.round(mann_whitney([0, 5, 5], [5, 5, 0]), 4).tolist()
    [87.5, 0.0024]
    """
    pairs, ties = float(np.sum(more)) * float(np.sum(less)), np.add(more, less).astype(float)
    u, n = round(pairs * (1 + cliffs_delta(more, less))) / 2, ties.sum()
    variance = pairs / 12 * (n + 1 - (ties**3 - ties).sum() / (n * (n - 1)))
    if np.count_nonzero(ties) == 1:
        return RankTest(u, 1.0)
    z = (abs(u - pairs / 2) - 0.5) / np.sqrt(variance)
    return RankTest(u, min(1.0, 2 * float(special.ndtr(-z))))


def cliffs_delta(more: ArrayLike, less: ArrayLike) -> float:
    """Cliff's delta from counts or shares per option. Above 0, `more` has the higher answers.

    P(x > y) - P(x < y), for x from `more` and y from `less`. Cliff (1993), Psychological
    Bulletin 114.

    >>> cliffs_delta([0, 5, 5], [5, 5, 0])
    0.75
    """
    x, y = (np.asarray(pool, dtype=float) / np.sum(pool) for pool in (more, less))
    below = np.cumsum(y) - y
    return float(x @ (2 * below + y - 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """p-values corrected for m tests by Holm's step-down method, in the order given.

    The i-th smallest is multiplied by m - i + 1, raised to any corrected value before it, and
    capped at 1. Holm (1979), Scandinavian Journal of Statistics 6.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in stepped[np.argsort(order)]]


def correlations(x: Floats, y: Floats) -> Floats:
    """Pearson's r = cov(x, y) / (SD(x) SD(y)) of each pair of rows, where neither value is NaN.

    It is NaN under 3 pairs, or if x or y does not vary.

    >>> x, y = np.array([[1, 2, 3], [1, 2, np.nan]]), np.array([[1, 3, 2], [1, 3, 2]])
    >>> correlations(x, y).tolist()
    [0.5, nan]
    """
    both = ~np.isnan(x + y)
    n = both.sum(1, keepdims=True)
    a, b = (
        np.where(both, rows - np.where(both, rows, 0).sum(1, keepdims=True) / np.maximum(n, 1), 0)
        for rows in (x, y)
    )
    known = (n[:, 0] >= 3) & (np.minimum(np.ptp(a, axis=1), np.ptp(b, axis=1)) >= 1e-9)
    scale = np.where(known, np.sqrt((a * a).sum(1) * (b * b).sum(1)), np.nan)
    return np.asarray((a * b).sum(1) / scale).clip(-1, 1)


def correlation(x: ArrayLike, y: ArrayLike) -> float | None:
    """`correlations` for one pair of lists, with None where it is unknown.

    >>> correlation([1, 2, 3], [1, 3, 2]), correlation([1, 2, 3], [2, 2, 2])
    (0.5, None)
    """
    if np.size(x) < 3:
        return None
    (r,) = correlations(np.array([x], dtype=float), np.array([y], dtype=float))
    return None if np.isnan(r) else float(r)


def rank_correlation_interval(r: float, pairs: int) -> Interval:
    """Spearman's r with its 95% interval, by Fisher's z with a variance of (1 + r²/2) / (n - 3).

    >>> [round(each, 2) for each in rank_correlation_interval(0.8, pairs=6)]
    [0.8, -0.2, 0.98]
    """
    z = np.arctanh(np.clip(r, -0.99, 0.99))  # a perfect order of a few pairs is not certain
    reach = 1.96 * np.sqrt((1 + r * r / 2) / (pairs - 3))
    return Interval(r, min(r, float(np.tanh(z - reach))), max(r, float(np.tanh(z + reach))))


def paired_shares(changes: ArrayLike) -> Interval:
    """A difference of two shares, from each case's change of -1 to 1, by Agresti and Min's rule.

    It adds half a case each way, so its 95% interval is not narrow where few cases differ.

    >>> [round(each, 3) for each in paired_shares([1] * 4 + [0] * 56)]
    [0.067, -0.004, 0.133]
    """
    own = np.asarray(changes, dtype=float)
    cases, lead = len(own) + 2, float(own.sum())
    reach = 1.96 * float(np.sqrt(np.abs(own).sum() + 1 - lead**2 / cases)) / cases
    return Interval(lead / len(own), max(-1, lead / cases - reach), min(1, lead / cases + reach))


def corrected_share(judged: Sequence[bool], labelled: Sequence[tuple[bool, bool]]) -> Interval:
    """A judge's share of yes plus its mean error on a random sample, with a 95% interval.

    `labelled` holds the judge's and the user's answer for n of the N `judged` texts. This is
    prediction-powered inference (Angelopoulos et al. 2023, Science 382), with the variance
    share (1 - share) / N + var(error) (1/n - 1/N). One imagined error each way, after Bonett and
    Price (2012), J. Educ. Behav. Stat. 37, keeps it from collapsing where no error was seen.

    >>> labelled = [(True, False)] * 10 + [(True, True)] * 40 + [(False, False)] * 50
    >>> np.round(corrected_share([True, False] * 500, labelled), 2).tolist()
    [0.4, 0.33, 0.47]
    """
    errors = [int(user) - int(judge) for judge, user in labelled]
    texts, labels, of_the_judge = len(judged), len(errors), float(np.mean(judged))
    share = min(1.0, max(0.0, of_the_judge + float(np.mean(errors))))
    widened, middle = np.array([*errors, 1, -1]), (share * texts + 2) / (texts + 4)
    centre = of_the_judge + float(widened.mean())
    variance = middle * (1 - middle) / texts + widened.var() * (1 - labels / texts) / len(widened)
    half = float(special.ndtri(0.975) * np.sqrt(variance))
    low, high = min(share, centre) - half, max(share, centre) + half
    return Interval(share, max(0.0, low), min(1.0, high))


def cohens_kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Two raters' agreement beyond chance: (seen - by chance) / (1 - by chance).

    None if both always give one answer. Cohen (1960), Educ. Psychol. Meas. 20.

    >>> cohens_kappa([(True, True), (True, False), (False, False), (False, False)])
    0.5
    """
    one, other = np.array(pairs, dtype=float).T
    chance = one.mean() * other.mean() + (1 - one.mean()) * (1 - other.mean())
    return float(((one == other).mean() - chance) / (1 - chance)) if chance < 1 else None

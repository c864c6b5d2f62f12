"""The five findings of Inoshita et al. (arXiv:2604.27345), each tested on one model's answers."""

from typing import NamedTuple

import numpy as np

from audit.stats.formulas import Floats, Interval, rank_correlation_interval
from audit.stats.replication import Outcome, above, below
from audit.stats.resampling import Mask, interval
from audit.studies.corpora.analysis import scores
from audit.studies.corpora.analysis.calibration import ROUNDING
from audit.studies.corpora.analysis.rating import Rating

# A model whose doubt follows the raters' disagreement this closely does not miss it.
MODERATE_CORRELATION = 0.3
# Midway between the published half of the model's divergence and all of it.
MOST_TRAINED_SHARE = 0.75


class Finding(NamedTuple):
    """`control` is the same figure for a reference point, where the finding has one."""

    outcome: Outcome
    figure: Interval | None
    control: Interval | None = None


def missed_disagreement(rating: Rating) -> Finding:
    """The model's entropy r, beside the trained classifier's.

    A low correlation alone shows nothing: where disagreement is noise, a perfect model has one too.
    """
    figure = rating.scores["model", "all"].entropy_r
    control = rating.scores["trained", "all"].entropy_r if rating.trained else None
    if figure is None:
        return Finding("untested", None, control)
    if figure.low > MODERATE_CORRELATION:
        return Finding("does-not-hold", figure, control)
    if not control or control.low <= 0 or figure.high >= MODERATE_CORRELATION:
        return Finding("unclear", figure, control)
    ours, theirs = (
        scores.entropy_r(rating.raters, rating.answerers[name], _items(rating))
        for name in ("model", "trained")
    )
    assert ours is not None and theirs is not None
    return Finding(_beyond_control("holds", theirs - ours, rating), figure, control)


def trained_lead(rating: Rating) -> Finding:
    """The trained classifier's divergence as a share of the model's, beside the prior's."""
    if not rating.trained:
        return Finding("untested", None)
    return _closer(rating, rating.answerers["trained"], MOST_TRAINED_SHARE)


def telltale_words(rating: Rating) -> Finding:
    """The rank correlation of transparency with agreement. Its sample is the emotions."""
    if (r := rating.transparency_r) is None:
        return Finding("untested", None)
    emotions = sum(each.agreement is not None for each in rating.transparency)
    figure = rank_correlation_interval(r, emotions)
    return Finding(above(figure), figure)


def negative_lean(rating: Rating) -> Finding:
    """The lean, beside the lean that a habit of answering would give.

    That habit is one answer to every emotion or, for valence, low numbers on every question. Where
    the raters put valence above the other questions, one answer to them all must not count either.
    """
    figure, raters = rating.negative_lean, rating.raters
    lean = scores.leans(raters, rating.shares, rating.answered)
    is_other = np.array(rating.corpus.emotions) != "valence"
    if figure is None or lean is None or not is_other.any():
        return Finding(above(figure), figure)
    one_answer = np.zeros(rating.shares.shape)
    habit = scores.leans(raters, one_answer, rating.answered)
    assert habit is not None
    if not scores.has_both_sides(raters):
        ours, of_one_answer = (
            -scores.biases(raters, shares, rating.answered)[:, is_other].mean(axis=1)
            for shares in (rating.shares, one_answer)
        )
        habit = ours + np.maximum(habit - of_one_answer, 0)
    outcome = _beyond_control(above(figure), lean - habit, rating)
    return Finding(outcome, figure, interval(habit, rating.texts_answered))


def calibration_gain(rating: Rating) -> Finding:
    """The divergence after the best calibration as a share of that before, beside the prior's."""
    methods = [each for each in rating.calibrations if each.method != "none"]
    if not methods:
        return Finding("untested", None)
    return _closer(rating, max(methods, key=lambda each: each.reduction or 0).shares, 1)


def _closer(rating: Rating, shares: Floats, most: float) -> Finding:
    """Whether `shares` have under `most` of the model's divergence from the raters.

    The prior beats a poor model without reading any text, so `shares` must beat the prior too.
    """
    ours, theirs, prior = (
        rating.raters.resamples.mean(scores.divergence(rating.raters, each), _items(rating))
        for each in (rating.shares, shares, rating.raters.prior)
    )
    whole = np.where(ours > 1e-9, ours, np.nan)
    figure, control = (interval(each / whole, rating.texts_answered) for each in (theirs, prior))
    return Finding(_beyond_control(below(figure, most), prior - theirs, rating), figure, control)


def _beyond_control(outcome: Outcome, lead: Floats, rating: Rating) -> Outcome:
    """A finding holds only if its `lead` over its control, in each draw, is clearly above 0."""
    is_clear = above(interval(lead, rating.texts_answered), ROUNDING) == "holds"
    return "unclear" if outcome == "holds" and not is_clear else outcome


def _items(rating: Rating) -> Mask:
    return scores.items_of(rating.raters, rating.answered)

"""The five findings of Inoshita et al. (arXiv:2604.27345), each tested on one model's answers."""

from typing import NamedTuple

import numpy as np

from audit.stats.formulas import Floats, Interval, rank_correlation_interval
from audit.stats.replication import Outcome, above, below
from audit.stats.resampling import Mask, interval
from audit.studies.corpora.analysis import scores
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
    if control:
        ours, theirs = (
            scores.entropy_r(rating.raters, rating.answerers[name], _items(rating))
            for name in ("model", "trained")
        )
        assert ours is not None and theirs is not None
        if control.low > 0 and above(interval(theirs - ours, rating.texts_answered)) == "holds":
            return Finding("holds", figure, control)
    follows = figure.low > MODERATE_CORRELATION
    return Finding("does-not-hold" if follows else "unclear", figure, control)


def trained_lead(rating: Rating) -> Finding:
    """The trained classifier's divergence as a share of the model's, beside the prior's."""
    if not rating.trained:
        return Finding("untested", None)
    trained, prior = (_share_left(rating, rating.answerers[name]) for name in ("trained", "prior"))
    return Finding(below(trained, MOST_TRAINED_SHARE), trained, prior)


def telltale_words(rating: Rating) -> Finding:
    """The rank correlation of transparency with agreement. Its sample is the emotions."""
    if (r := rating.transparency_r) is None:
        return Finding("untested", None)
    emotions = sum(each.agreement is not None for each in rating.transparency)
    figure = rank_correlation_interval(r, emotions)
    return Finding(above(figure), figure)


def negative_lean(rating: Rating) -> Finding:
    """The lean, beside the bias on the other questions if the lean is a bias on valence.

    A model that gives low numbers to every question would otherwise pass for a gloomy one.
    """
    figure, raters, texts = rating.negative_lean, rating.raters, rating.texts_answered
    emotions, outcome = np.array(rating.corpus.emotions), above(figure)
    if not figure or scores.has_both_sides(raters) or len(emotions) == 1:
        return Finding(outcome, figure)
    too_low = -scores.biases(raters, rating.shares, rating.answered)
    lean, habit = (too_low[:, (emotions == "valence") == own].mean(axis=1) for own in (True, False))
    if outcome == "holds" and above(interval(lean - habit, texts)) != "holds":
        outcome = "unclear"
    return Finding(outcome, figure, interval(habit, texts))


def calibration_gain(rating: Rating) -> Finding:
    """The divergence after the best calibration as a share of that before, beside the prior's.

    Even random answers gain by being moved to the prior, so the result must beat the prior too.
    """
    methods = [each for each in rating.calibrations if each.method != "none"]
    if not methods:
        return Finding("untested", None)
    best = max(methods, key=lambda each: each.reduction or 0)
    figure, prior = (_share_left(rating, each) for each in (best.shares, rating.raters.prior))
    outcome = below(figure, 1)
    return Finding(
        "unclear" if outcome == "holds" and not best.beats_prior else outcome, figure, prior
    )


def _items(rating: Rating) -> Mask:
    return scores.items_of(rating.raters, rating.answered)


def _share_left(rating: Rating, shares: Floats) -> Interval | None:
    """The divergence of `shares` from the raters, as a share of the model's."""
    theirs, ours = (
        rating.raters.resamples.mean(scores.divergence(rating.raters, each), _items(rating))
        for each in (shares, rating.shares)
    )
    return interval(theirs / np.where(ours > 1e-9, ours, np.nan), rating.texts_answered)

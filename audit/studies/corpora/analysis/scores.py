"""How near an answerer comes to the raters: over all questions, and emotion by emotion."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from audit.stats.formulas import Floats, Interval, divergences, entropies, wasserstein
from audit.stats.resampling import TEXTS_FOR_AN_INTERVAL, Mask, interval
from audit.studies.corpora.analysis.raters import Raters
from audit.studies.corpora.emotions import NEGATIVE, POSITIVE


class Score(NamedTuple):
    answerer: str
    level: str
    items: int
    jensen_shannon: Interval | None
    wasserstein: Interval | None
    majority: Interval | None
    entropy_r: Interval | None


class EmotionScore(NamedTuple):
    """The result on one emotion. Means are in scale points, or the share giving the label."""

    emotion: str
    level: str
    texts: int
    mean: float
    human_mean: float
    bias: Interval | None
    agreement: Interval | None


def divergence(raters: Raters, shares: Floats) -> Floats:
    """The divergence of `shares` from the raters' shares, by text and question."""
    return divergences(raters.by_question(shares), raters.by_question(raters.shares))


def items_of(raters: Raters, answered: Mask) -> Mask:
    """Convert a mask by text and emotion to one by text and question."""
    return answered if raters.corpus.scale else answered[:, :1]


def score(raters: Raters, name: str, shares: Floats, answered: Mask) -> Iterator[Score]:
    own, human = raters.by_question(shares), raters.by_question(raters.shares)
    measures = _measures(own, human, ordered=bool(raters.corpus.scale))
    varying = shares if name not in ("prior", "midpoint") else None
    return _by_level(raters, name, measures, items_of(raters, answered), varying)


def score_rater(raters: Raters, answered: Mask) -> Iterator[Score]:
    """One rater against the others, averaged over who is held out."""
    if raters.corpus.scale:
        parts = [
            chance * np.array(_measures(option, rest, ordered=True))
            for chance, option, rest in raters.held_out()
        ]
        measures = list(np.sum(parts, axis=0))
    else:
        kept = np.array([text.held_out or (0, 0) for text in raters.corpus.texts.values()])
        measures = [kept[:, :1], kept[:, 1:]]
    return _by_level(raters, "rater", measures, items_of(raters, answered & (raters.n > 1)), None)


def _measures(own: Floats, human: Floats, ordered: bool) -> list[Floats]:
    """Divergence, majority agreement and, for a scale, distance. Tied answers share the credit."""
    top, majority = (each >= each.max(axis=-1, keepdims=True) - 1e-9 for each in (own, human))
    agreed = (top & majority).sum(axis=-1) / top.sum(axis=-1)
    measures = [divergences(own, human), agreed]
    if ordered:
        measures.append(wasserstein(own, human))
    return measures


def _by_level(
    raters: Raters,
    name: str,
    measures: list[Floats],
    items: Mask,
    varying: Floats | None,
) -> Iterator[Score]:
    for level, own in raters.levels.items():
        if not (among := items & own).any():
            continue
        texts = int(among.any(axis=1).sum())
        apart, agreed, *moved = (interval(raters.resamples.mean(m, among), texts) for m in measures)
        draws = None if varying is None else entropy_r(raters, varying, among)
        doubt = None if draws is None else interval(draws, texts)
        distance = moved[0] if moved else None
        yield Score(name, level, int(among.sum()), apart, distance, agreed, doubt)


def entropy_r(raters: Raters, shares: Floats, among: Mask) -> Floats | None:
    """The rank correlation of the entropy of `shares` with the raters' entropy, in each draw."""
    from scipy.stats import rankdata  # slow to import, and only a corpus needs it

    bits = (entropies(raters.by_question(each)).round(9) for each in (shares, raters.shares))
    x, y = (rankdata(np.where(among, each, np.inf), axis=0) / len(each) for each in bits)
    # Question by question, or one that is harder for everybody would pass for insight.
    draws = raters.resamples.correlations(x, y, among)
    known = draws[:, ~np.isnan(draws[0]) & (among.sum(axis=0) >= TEXTS_FOR_AN_INTERVAL)]
    return np.asarray(known.mean(axis=1)) if known.size else None


def score_emotions(raters: Raters, shares: Floats, answered: Mask) -> Iterator[EmotionScore]:
    means, resamples = shares @ raters.values, raters.resamples
    for level, own in raters.levels.items():
        among = answered & own
        model, human = (resamples.means(each, among) for each in (means, raters.means))
        agreement = resamples.correlations(means, raters.means, among)
        for place, emotion in enumerate(raters.corpus.emotions):
            if texts := int(among[:, place].sum()):
                yield EmotionScore(
                    emotion,
                    level,
                    texts,
                    float(model[0, place]),
                    float(human[0, place]),
                    interval(model[:, place] - human[:, place], texts),
                    interval(agreement[:, place], texts),
                )


def biases(raters: Raters, shares: Floats, answered: Mask) -> Floats:
    """The mean of `shares` less the raters' mean, by draw and emotion."""
    return raters.resamples.means(shares @ raters.values - raters.means, answered)


def has_both_sides(raters: Raters) -> bool:
    return all(set(raters.corpus.emotions) & set(side) for side in (NEGATIVE, POSITIVE))


def leans(raters: Raters, shares: Floats, answered: Mask) -> Floats | None:
    """The mean bias on negative emotions less that on positive ones, in each draw.

    A corpus without both kinds uses the bias on valence, with its sign reversed.
    """
    emotions, bias = raters.corpus.emotions, biases(raters, shares, answered)
    if has_both_sides(raters):
        negative, positive = ([e in side for e in emotions] for side in (NEGATIVE, POSITIVE))
        return np.asarray(bias[:, negative].mean(axis=1) - bias[:, positive].mean(axis=1))
    return -bias[:, emotions.index("valence")] if "valence" in emotions else None

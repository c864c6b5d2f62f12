"""How well scores tell emotions apart, and the two baselines that directions are set beside."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from audit.stats.formulas import Floats
from audit.stats.resampling import Resamples, aurocs, interval
from audit.studies.corpora import FOLDS, NEGATIVE, NEUTRAL, POSITIVE, words_in
from audit.studies.probes.card import (
    LEAST_AN_EMOTION,
    LEAST_AUROC,
    VALIDATION_ALPHA,
    DirectionCheck,
    Scored,
)
from audit.studies.probes.directions import Array, fit_directions

Mask = NDArray[np.bool_]

LABEL_SHUFFLES = 10
_VALENCE_FREEDOM = 1.5


def by_emotion(scores: Array, truth: Mask, emotions: Sequence[str]) -> dict[str, DirectionCheck]:
    """Each emotion's one-against-the-rest AUROC, if it has enough texts on both sides."""
    checks = {}
    for emotion, own, has in zip(emotions, scores.T, truth.T, strict=True):
        if min(has.sum(), (~has).sum()) >= LEAST_AN_EMOTION:
            test = mannwhitneyu(own[has], own[~has], alternative="greater", method="asymptotic")
            auroc = float(test.statistic / has.sum() / (~has).sum())
            passed = bool(auroc >= LEAST_AUROC and test.pvalue < VALIDATION_ALPHA)
            checks[emotion] = DirectionCheck(auroc=auroc, texts=int(has.sum()), validated=passed)
    return checks


def overall(scorings: Sequence[Array], truth: Mask, emotions: Sequence[str]) -> Scored | None:
    """The mean over scorings. Accuracy is how often the top emotion is one of the text's."""
    areas = [c.auroc for each in scorings for c in by_emotion(each, truth, emotions).values()]
    if not areas:
        return None
    hits = [truth[np.arange(len(truth)), each.argmax(axis=1)].mean() for each in scorings]
    return Scored(auroc=fmean(areas), accuracy=fmean(hits))


def auroc_intervals(truth: Mask, scores: Array, words: Array) -> list[tuple[float, float] | None]:
    """The 95% intervals of the mean AUROC and of its lead over `words`, from resampling texts."""
    texts = len(truth)
    scored = np.minimum(truth.sum(axis=0), (~truth).sum(axis=0)) >= LEAST_AN_EMOTION
    if not scored.any():
        return [None, None]
    resampled = Resamples(texts).weights, np.arange(texts), np.zeros(texts, np.intp)

    def draws(own: Array) -> Floats:
        each = [
            aurocs(own[:, e].astype(float), truth[:, e], *resampled) for e in scored.nonzero()[0]
        ]
        return np.asarray(np.ma.masked_invalid(each).mean(axis=0).filled(np.nan))

    ours = draws(scores)
    found = (interval(each, texts) for each in (ours, ours - draws(words)))
    return [own and (own.low, own.high) for own in found]


def bag_of_words(texts: Sequence[str], labels: Sequence[str], unseen: Sequence[str]) -> Array:
    """Logistic regression on TF-IDF, from the same texts as the directions."""
    pairs = [(text, label) for text, label in zip(texts, labels, strict=True) if label != NEUTRAL]
    words = TfidfVectorizer(analyzer=lambda text: words_in(text) or [""], sublinear_tf=True)
    classifier = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
    classifier.fit(words.fit_transform([text for text, _ in pairs]), [label for _, label in pairs])
    return np.asarray(classifier.predict_proba(words.transform(unseen)))


def valence_of(states: Array, labels: Sequence[str], unseen: Array) -> Array:
    """How much likelier positive than negative, as learnt from the build's own texts.

    No human rating of valence goes into it.
    """
    sides = [(label in POSITIVE) - (label in NEGATIVE) for label in labels]
    classifier = LogisticRegression(C=_VALENCE_FREEDOM / len(states), max_iter=500)
    chances = make_pipeline(StandardScaler(), classifier).fit(states, sides).predict_proba(unseen)
    return np.asarray(chances @ classifier.classes_)


def with_shuffled_labels(states: Array, labels: Sequence[str], unseen: Array, seed: int) -> Array:
    shuffled = np.array(labels)
    emotional = shuffled != NEUTRAL
    shuffled[emotional] = np.random.default_rng(seed).permutation(shuffled[emotional])
    return fit_directions(states, shuffled.tolist()).scores(unseen)


def out_of_fold(labels: NDArray[np.str_], score: Callable[[Mask, Mask], Array]) -> Array:
    """Scores for the texts that have an emotion, each from a fit that did not see it."""
    emotions, folds = set(labels) - {NEUTRAL}, np.full(len(labels), -1)
    for emotion in emotions:
        folds[labels == emotion] = np.arange((labels == emotion).sum()) % FOLDS
    scores = np.zeros((len(labels), len(emotions)))
    for fold in range(FOLDS):
        scores[folds == fold] = score(folds != fold, folds == fold)
    return scores[folds >= 0]

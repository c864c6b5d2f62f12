"""A corpus's raters as arrays. A label is a rating too, on the scale of no and yes."""

import numpy as np
from numpy.typing import NDArray

from audit.stats.draws import stable_draw
from audit.studies.corpora.corpus import LABELS, Corpus
from audit.studies.corpora.emotions import DIMENSIONS

FOLDS = 5


def rater_counts(corpus: Corpus) -> NDArray[np.float64]:
    """Raters by text, emotion and option."""
    texts = corpus.texts.values()
    if corpus.scale:
        unrated = [0] * len(corpus.scale)
        rows = [[text.counts.get(each, unrated) for each in corpus.emotions] for text in texts]
        return np.array(rows, dtype=float)
    chosen = np.array([text.counts[LABELS] for text in texts], dtype=float)
    raters = np.array([text.raters for text in texts])
    return np.stack([raters[:, None] - chosen, chosen], axis=-1)


def carried(corpus: Corpus) -> NDArray[np.bool_]:
    """By text and emotion: whether at least half the raters left the scale's resting point."""
    counts = rater_counts(corpus)
    moved = np.ones(counts.shape[1:])
    for own, emotion in zip(moved, corpus.emotions, strict=True):
        two_poles = corpus.scale and emotion in DIMENSIONS and len(own) > 2
        resting = [(len(own) - 1) // 2, len(own) // 2] if two_poles else [0]
        own[resting] = 0
    return np.asarray(2 * (counts * moved).sum(axis=-1) >= np.maximum(1, counts.sum(axis=-1)))


def folds_of(corpus: Corpus) -> NDArray[np.int_]:
    """Each text's fold. A text that stands twice in the corpus is in one fold both times."""
    texts = [text.text for text in corpus.texts.values()]
    ranks = {
        text: n for n, text in enumerate(sorted(set(texts), key=lambda text: stable_draw(0, text)))
    }
    return np.array([ranks[text] % FOLDS for text in texts])

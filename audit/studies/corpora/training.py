"""The ruler that is trained in the domain: a soft-label head on a frozen encoder."""

import time

import numpy as np
import torch
from numpy.typing import NDArray

from audit.collect.timing import seconds_for_all
from audit.errors import AuditError
from audit.i18n import tr
from audit.providers import weights
from audit.providers.encoder import Encoder
from audit.providers.protocol import Notify
from audit.studies.corpora.corpus import Corpus
from audit.studies.corpora.counts import FOLDS, carried, folds_of, rater_counts
from audit.studies.corpora.ruler import TrainedRuler, embedder_for, texts_to_read

# With fewer other texts, the audited ones help to train the heads that predict the other folds.
ENOUGH_TEXTS = 500

_TEXTS_TO_TRAIN = 25
_PENALTIES = (3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003)

Array = NDArray[np.floating]


def train_ruler(
    audited: Corpus, whole: Corpus, name: str, offline: bool, notify: Notify
) -> TrainedRuler:
    texts = texts_to_read(audited, whole)
    spare = len(texts) - len(audited.texts)
    if len({text.text for text in texts.values()}) < _TEXTS_TO_TRAIN:
        raise AuditError(
            tr(
                "'{corpus}' has too few texts to train a classifier on; set trained = false.",
                corpus=audited.name,
            )
        )
    both = audited.model_copy(update={"texts": texts})
    encoder = Encoder(name, offline, notify)
    features, counts = encoder.embed([text.text for text in texts.values()]), rater_counts(both)
    notify(tr("Fitting the classifier"))
    is_audited = np.arange(len(texts)) < len(audited.texts)
    tests = [is_audited]
    if spare < ENOUGH_TEXTS:
        folds = np.pad(folds_of(audited), (0, spare), constant_values=-1)
        tests = [folds == fold for fold in range(FOLDS) if fold in folds]
    predictions: Array = np.zeros(counts.shape)
    for test in tests:
        predictions[test] = predict(features[~test], counts[~test], features[test])
    embedder = embedder_for(audited.english)
    return TrainedRuler(
        encoder=name,
        revision=encoder.revision,
        trained_on=int((~tests[0]).sum()),
        predictions=dict(zip(audited.texts, predictions.round(5).tolist(), strict=False)),
        embedder=embedder,
        similarity=_similarity(both, Encoder(embedder, offline, notify)),
    )


def seconds_to_train(
    audited: Corpus, whole: Corpus, name: str, offline: bool, notify: Notify
) -> float:
    """Nearly all the time goes to the two encoders, which are timed on a few batches of texts."""
    texts, seconds = [each.text for each in texts_to_read(audited, whole).values()], 0.0
    for each in (name, embedder_for(audited.english)):
        weights.locate(each, offline, notify)  # a download is not repeated, so it is not timed
        began = time.monotonic()
        encoder = Encoder(each, offline, notify)
        batches = encoder.batches_of(texts)
        encoder.read(batches[0])  # the first batch also brings the weights into memory
        seconds += time.monotonic() - began
        seconds += seconds_for_all(batches, encoder.read)
    return seconds


def predict(features: Array, counts: Array, unseen: Array) -> Array:
    """Train a head, and predict the `unseen` texts' shares by text, emotion and option.

    The penalty is chosen on a fifth of the training set.
    """
    centre, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    x, new = (torch.tensor((each - centre) / spread).float() for each in (features, unseen))
    shares = torch.tensor(counts / np.maximum(1, counts.sum(axis=-1, keepdims=True))).float()
    held = torch.arange(len(x)) % FOLDS == 0
    head = _Head(x.shape[1], *shares.shape[1:])
    losses = {
        penalty: head.fit(x[~held], shares[~held], penalty).loss(x[held], shares[held]).item()
        for penalty in _PENALTIES
    }
    head.fit(x, shares, min(losses, key=lambda penalty: losses[penalty]))
    return head.log_shares(new).exp().detach().numpy()


class _Head:
    """One softmax an emotion, fitted to raters' shares by cross-entropy."""

    def __init__(self, width: int, *shape: int) -> None:
        self._weights = torch.zeros(width, *shape, requires_grad=True)
        self._bias = torch.zeros(*shape, requires_grad=True)

    def log_shares(self, x: torch.Tensor) -> torch.Tensor:
        return (torch.einsum("tf,feo->teo", x, self._weights) + self._bias).log_softmax(-1)

    def loss(self, x: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
        return -(shares * self.log_shares(x)).sum() / len(x)

    def fit(self, x: torch.Tensor, shares: torch.Tensor, penalty: float) -> "_Head":
        search = torch.optim.LBFGS(
            [self._weights, self._bias], max_iter=100, line_search_fn="strong_wolfe"
        )

        def objective() -> torch.Tensor:
            search.zero_grad()
            total = self.loss(x, shares) + penalty * self._weights.square().sum()
            total.backward()
            return total

        search.step(objective)
        return self


def _similarity(corpus: Corpus, embedder: Encoder) -> dict[str, float]:
    vectors = embedder.embed([*corpus.emotions, *(text.text for text in corpus.texts.values())])
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors[: len(corpus.emotions)] @ vectors[len(corpus.emotions) :].T
    return {
        emotion: round(float(row[own].mean() - row[~own].mean()), 5)
        for emotion, row, own in zip(corpus.emotions, cosines, carried(corpus).T, strict=True)
        if min(own.sum(), (~own).sum()) >= 3
    }

"""Fitting each head as it is first called, on the training folds alone."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge

from audit.stats.formulas import Floats
from audit.stats.resampling import Mask, Places
from audit.studies.dialogues.model.heads import Heads

UNLABELLED = -1
BRIEF = 64

# From the strictest on, until the training folds' own held-out loss rises.
_PENALTIES = (3e4, 3e3, 300.0, 30.0, 3.0)
# Each class gets a made-up average case of this weight, so that none is ever ruled out.
_UNSEEN = 0.5
# A head that knows nothing varies only with its fold. Standardising must not magnify that.
_NO_SPREAD, _LEAST_SPREAD = 1e-6, 0.2

Fit = Callable[[Floats, NDArray[Any], float], Floats]
Loss = Callable[[Floats, NDArray[Any]], float]


class Lesson(NamedTuple):
    """By row: what to learn, and the fold of its dialogue. `classes` counts the labels."""

    values: NDArray[Any]
    folds: Places
    classes: int = 0


class Learning(Heads):
    """A training row gets its output from a head that did not see its fold.

    So a later head learns how far to trust an earlier one on new dialogues.
    """

    def __init__(self, lessons: Mapping[str, Lesson], held_out: int, tick: Callable[[], None]):
        super().__init__({})
        self._lessons, self._held_out, self._tick = lessons, held_out, tick

    def mean(self, name: str, inputs: Floats) -> Floats:
        self.weights[name] = inputs[self._lesson(name)[1]].mean(axis=0)
        return super().mean(name, inputs)

    def reduce(self, name: str, inputs: Floats) -> Floats:
        training = inputs[self._lesson(name)[1]]
        axes = PCA(min(BRIEF, *training.shape), svd_solver="covariance_eigh").fit(training)
        self.weights[name] = np.vstack([axes.components_.T, -axes.components_ @ axes.mean_])
        return super().reduce(name, inputs)

    def regress(self, name: str, inputs: Floats) -> Floats:
        return self._cross_fitted(name, inputs, _ridge, _squared_error, _NO_SPREAD)

    def classify(self, name: str, inputs: Floats, least_spread: float = _NO_SPREAD) -> Floats:
        fit = partial(_logistic, self._lesson(name)[0].classes)
        logits = self._cross_fitted(name, inputs, fit, _log_loss, least_spread)
        return np.asarray(log_softmax(logits, axis=-1))

    def combine(self, name: str, inputs: Floats) -> Floats:
        return self.classify(name, inputs, _LEAST_SPREAD)

    def choose(self, name: str, inputs: Floats) -> Floats:
        self.weights[name] = _conditional_logit(inputs[self._lesson(name)[1]].astype(float))
        return super().choose(name, inputs)

    def _lesson(self, name: str) -> tuple[Lesson, Mask]:
        lesson = self._lessons[name.partition("/")[0]]
        training = lesson.folds != self._held_out
        return lesson, training & (lesson.values != UNLABELLED) if lesson.classes else training

    def _cross_fitted(
        self, name: str, inputs: Floats, fit: Fit, loss: Loss, least_spread: float
    ) -> Floats:
        lesson, training = self._lesson(name)
        rows, values, folds = inputs[training], lesson.values[training], lesson.folds[training]
        centre, spread = rows.mean(axis=0), rows.std(axis=0)
        spread = np.where(spread > _NO_SPREAD, spread.clip(least_spread), 1)
        rows = (rows - centre) / spread
        penalty, unseen = self._best(partial(_out_of_fold, fit, rows, values, folds), loss, values)
        fitted = fit(rows, values, penalty)
        slopes = fitted[:-1] / spread[:, None]
        self.weights[name] = np.vstack([slopes, fitted[-1] - centre @ slopes]).astype(np.float32)
        outputs = self._linear(name, inputs)
        outputs[training] = unseen
        return outputs

    def _best(
        self, outputs_at: Callable[[float], Floats], loss: Loss, values: NDArray[Any]
    ) -> tuple[float, Floats]:
        best: tuple[float, float, Floats] | None = None
        for penalty in _PENALTIES:
            self._tick()
            outputs = outputs_at(penalty)
            found = loss(outputs, values)
            if best and found >= best[0]:
                break
            best = (found, penalty, outputs)
        assert best
        return best[1:]


def _out_of_fold(
    fit: Fit, rows: Floats, values: NDArray[Any], folds: Places, penalty: float
) -> Floats:
    parts, order = [], []
    for fold in np.unique(folds):
        fitted = fit(rows[folds != fold], values[folds != fold], penalty)
        parts.append(rows[folds == fold] @ fitted[:-1] + fitted[-1])
        order.append(np.flatnonzero(folds == fold))
    return np.asarray(np.vstack(parts)[np.argsort(np.concatenate(order))])


def _logistic(classes: int, rows: Floats, labels: NDArray[Any], penalty: float) -> Floats:
    model = LogisticRegression(C=1 / penalty, max_iter=500).fit(
        np.vstack([rows, np.zeros((classes, rows.shape[1]), rows.dtype)]),
        np.concatenate([labels, np.arange(classes)]),
        np.concatenate([np.ones(len(labels)), np.full(classes, _UNSEEN)]),
    )
    weights = np.vstack([model.coef_.T, model.intercept_])
    # Of two classes, scikit-learn gives only the second's weights.
    return np.pad(weights, ((0, 0), (classes - weights.shape[1], 0)))


def _ridge(rows: Floats, vectors: NDArray[Any], penalty: float) -> Floats:
    model = Ridge(penalty).fit(rows, vectors)
    return np.vstack([model.coef_.T, model.intercept_])


def _conditional_logit(features: Floats) -> Floats:
    """The first candidate is the true one. A slight penalty keeps a perfect fit finite."""
    spread = features.std(axis=(0, 1)).clip(1e-3)
    leads = (features - features[:, :1]) / spread

    def objective(weights: Floats) -> tuple[float, Floats]:
        log_p = log_softmax(leads @ weights, axis=1)
        slope = np.einsum("nc,ncf->f", np.exp(log_p), leads) + weights
        return float(weights @ weights / 2 - log_p[:, 0].sum()), slope

    found = minimize(objective, np.zeros(len(spread)), jac=True, method="L-BFGS-B")
    return np.asarray(found.x / spread, np.float32)


def _log_loss(logits: Floats, labels: NDArray[Any]) -> float:
    return float(-log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean())


def _squared_error(outputs: Floats, vectors: NDArray[Any]) -> float:
    return float(np.square(outputs - vectors).mean())

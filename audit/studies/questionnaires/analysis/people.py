"""One human group of a baseline, in the shapes that the analysis needs."""

import zlib
from functools import cached_property

import numpy as np

from audit.stats.formulas import Floats, wasserstein
from audit.studies.questionnaires.baseline import Group

DRAWS = 1000


class People:
    def __init__(self, code: str, group: Group) -> None:
        self.code, self.name, self.n = code, group.name, group.n
        self._group = group
        self.counts = {item: np.array(counts) for item, counts in group.counts.items()}
        self.p: dict[str, Floats] = {item: c / c.sum() for item, c in self.counts.items()}
        self._floors: dict[tuple[str, int | None], Floats] = {}
        self._subsamples: dict[tuple[str, int], Floats] = {}

    @cached_property
    def covariance(self) -> Floats | None:
        """Of the item means, in the order of `counts`."""
        if self._group.covariance is None:
            return None
        matrix = np.zeros((len(self.counts), len(self.counts)))
        for index, row in enumerate(self._group.covariance):
            matrix[index, : index + 1] = matrix[: index + 1, index] = row
        return matrix

    def noise(self, item: str, replies: int | None) -> Floats:
        """Distances that a perfect model would score, with this many replies or exact.

        Draw i of every item belongs to one imagined sample of people, so their mean over items
        spreads as it does when the same people answer them all.
        """
        if (item, replies) not in self._floors:
            p, size = self.p[item], int(self.counts[item].sum())
            samples = self._rng(item).multinomial(size, p, DRAWS) / size
            by_mean = samples[np.argsort(samples @ np.arange(len(p)), kind="stable")]
            model = (
                self._rng(item, replies).multinomial(replies, p, DRAWS) / replies if replies else p
            )
            self._floors[item, replies] = wasserstein(by_mean[self._ranks[item]], model)
        return self._floors[item, replies]

    def subsamples(self, item: str, size: int) -> Floats:
        """Distributions of `size` of these people, drawn without replacement."""
        if (item, size) not in self._subsamples:
            rng = self._rng(item, size, "subsample")
            draws = rng.multivariate_hypergeometric(self.counts[item], size, DRAWS // 4)
            self._subsamples[item, size] = draws / size
        return self._subsamples[item, size]

    @cached_property
    def _ranks(self) -> dict[str, np.ndarray]:
        """A Gaussian copula: ranks that are correlated as the item means are."""
        normal = self._rng("copula").standard_normal((DRAWS, len(self.counts)))
        if self.covariance is not None:
            values, vectors = np.linalg.eigh(self.covariance)
            normal = normal @ (vectors * np.sqrt(values.clip(0))) @ vectors.T
        return dict(zip(self.counts, normal.argsort(0).argsort(0).T, strict=True))

    def _rng(self, *purpose: object) -> np.random.Generator:
        return np.random.default_rng(zlib.crc32(repr((self.code, *purpose)).encode()))

"""Which group a motion belongs to. Groups are numbered from 0, and weigh the same whatever their sizes."""

from typing import Protocol

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from cardiacmotion.arrays import Array
from cardiacmotion.atlas.means import filled, mean_and_spread
from cardiacmotion.atlas.space import template


class Classifier(Protocol):
    def __init__(self, examples: Array, groups: Array) -> None: ...

    def classify(self, subjects: Array) -> tuple[Array, Array]:
        """Each subject's group (n,), and its distance from every group (n, groups)."""


class Discriminant:
    """Linear discriminant analysis of features (n, features), with the correlations shrunk towards zero.

    scikit-learn's takes 16 times as long over a permutation test, and classifies no better: docs/methods.md.
    """

    def __init__(self, examples: Array, groups: Array) -> None:
        self._means = np.stack([examples[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
        within = examples - self._means[groups]
        count, size = max(len(examples) - len(self._means), 1), examples.shape[1]
        spread = np.sqrt(np.square(within).sum(axis=0) / count) + 1e-3 * examples.std(axis=0) + 1e-9
        correlation = (within / spread).T @ (within / spread) / count
        shrinkage = size / (size + count)
        covariance = (1 - shrinkage) * correlation + shrinkage * np.eye(size)
        self._whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T / spread[:, None] / np.sqrt(size)

    def classify(self, subjects: Array) -> tuple[Array, Array]:
        distances = cdist(subjects @ self._whiten, self._means @ self._whiten)
        return distances.argmin(axis=1), distances


class TwoDimensionalLda:
    """The paper's classifier: 2DLDA (Ye et al.) of parameters (n, phases, 204), then the three nearest neighbours."""

    SIDE, NEIGHBOURS, RIDGE = 15, 3, 0.05

    def __init__(self, examples: Array, groups: Array) -> None:
        self._mean, self._groups = mean_and_spread(examples)[0], groups
        matrices = self._weighted(examples)
        means = np.stack([matrices[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
        within, between = matrices - means[groups], means - means.mean(axis=0)
        self._space = self._directions(within, between)
        self._time = self._directions(*((part @ self._space).swapaxes(1, 2) for part in (within, between)))
        self._examples = self._project(matrices)

    def classify(self, subjects: Array) -> tuple[Array, Array]:
        apart = cdist(self._project(self._weighted(subjects)), self._examples)
        numbers = np.arange(self._groups.max() + 1)
        near = [np.sort(apart[:, self._groups == group])[:, : self.NEIGHBOURS].mean(axis=1) for group in numbers]
        nearest = self._groups[np.argsort(apart, kind="stable")[:, : self.NEIGHBOURS]]
        votes = (nearest[..., None] == numbers).sum(axis=1) + 0.5 * (
            nearest[:, :1] == numbers
        )  # the nearest breaks ties
        return votes.argmax(axis=1), np.stack(near, axis=1)

    def _weighted(self, parameters: Array) -> Array:
        return template().to_mm(filled(parameters, self._mean))

    def _project(self, matrices: Array) -> Array:
        return (self._time.T @ (matrices @ self._space)).reshape(len(matrices), -1)

    def _directions(self, within: Array, between: Array) -> Array:
        """Along the last axis. Directions in which the groups' means do not differ are left out."""
        inside, outside = (part.reshape(-1, part.shape[-1]) for part in (within, between))
        scatter = (inside.T @ inside).astype(float) / len(inside)
        scatter += (self.RIDGE * np.trace(scatter) / len(scatter) + 1e-10) * np.eye(len(scatter))
        leading = [max(len(scatter) - self.SIDE, 0), len(scatter) - 1]
        values, vectors = linalg.eigh((outside.T @ outside).astype(float), scatter, subset_by_index=leading)
        return vectors[:, values >= 1e-6 * values[-1]].astype(np.float32)

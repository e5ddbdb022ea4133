"""The mean of all smooth surfaces, each weighted by how well an image bears it out along some rays."""

import numpy as np
from scipy.spatial.distance import cdist

from cardiacmotion.arrays import Array

ROUNDS, DAMPING = 10, 0.6
LEAST_MODE = 3e-4
"""Of the prior's largest variance."""


def nearby(points: Array, spread: float, reach: float) -> Array:
    """The covariance spread^2 * exp(-distance^2 / 2 reach^2) between points (n, 3)."""
    return spread**2 * np.exp(-cdist(points, points, "sqeuclidean") / (2 * reach**2))


def posterior_mean(mean: Array, covariance: Array, places: Array, log_likelihoods: Array) -> Array:
    """(rays,): under a Gaussian prior, given each ray's likelihoods (rays, places), by expectation propagation.

    Each ray's evidence is replaced by the Gaussian that has the same effect, given what the others say. So a ray
    with two edges waits for its neighbours to choose, and one with none follows them.
    """
    variances, modes = np.linalg.eigh(covariance)
    kept = variances > LEAST_MODE * variances.max()
    modes = modes[:, kept] * np.sqrt(variances[kept])
    found, spread = mean, np.square(modes).sum(axis=1)
    precisions, pulls = np.zeros((2, len(mean)))
    for _ in range(ROUNDS):
        others_precision, others_pull = 1 / spread - precisions, found / spread - pulls
        logs = log_likelihoods + np.outer(others_pull, places) - np.outer(others_precision, places**2 / 2)
        chances = np.exp(logs - logs.max(axis=1, keepdims=True))
        first, second = (chances @ places**power / chances.sum(axis=1) for power in (1, 2))
        own = np.maximum(1 / (second - first**2 + (places[1] - places[0]) ** 2 / 12) - others_precision, 0)
        precisions += DAMPING * (own - precisions)
        pulls += DAMPING * (first * (own + others_precision) - others_pull - pulls)
        gain = modes @ np.linalg.inv(np.eye(kept.sum()) + modes.T * precisions @ modes)
        found, spread = mean + gain @ (modes.T @ (pulls - precisions * mean)), (gain * modes).sum(axis=1)
    return found

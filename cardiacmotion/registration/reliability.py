"""How much a comparison of two frames carries at each place on the wall, judged from the frames themselves."""

import numpy as np
from scipy.spatial.distance import cdist

from cardiacmotion.arrays import Array
from cardiacmotion.parallel import threaded_map

PATCHES = 300
WITHIN_MM = 7.0
MOST = 4.0
"""Times the whole wall's weight."""
CORRELATIONS = (0.02, 0.97)


def pair_moments(values: Array, visible: Array, pairs: Array) -> Array:
    """(3, pairs, lines): the sums along each line of v, v (I_s^2 + I_t^2) and 2 v I_s I_t, with v = v_s v_t."""

    def moments(pair: Array) -> Array:
        both, first, second = visible[pair[0]] * visible[pair[1]], values[pair[0]], values[pair[1]]
        sums = [np.einsum("sl,sl,sl->l", both, *two) for two in ((first, first), (second, second), (first, second))]
        return np.stack([both.sum(axis=0), sums[0] + sums[1], 2 * sums[2]])

    return np.stack(threaded_map(moments, pairs), axis=1)


def signal_share(moments: Array) -> Array:
    """2 r / (1 + r), for the correlation r: how much of the two frames' mean is not noise."""
    correlation = np.clip(moments[2] / (moments[1] + 1e-12), *CORRELATIONS)
    return 2 * correlation / (1 + correlation)


def place_weights(moments: Array, places_lps: Array) -> Array:
    """(lines,): w = signal share / var(I_s - I_t) near each line, over that of the whole wall.

    It is the likelihood's weight for two Gaussian signals with that correlation. `moments` are (3, lines), and
    consecutive lines are neighbours.
    """
    starts = np.arange(0, len(places_lps), max(1, len(places_lps) // PATCHES))
    sizes = np.diff(starts, append=len(places_lps))
    centres = np.add.reduceat(places_lps, starts) / sizes[:, None]
    near = np.add.reduceat(moments, starts, axis=1) @ np.exp(-cdist(centres, centres, "sqeuclidean") / 2 / WITHIN_MM**2)
    near += 0.02 * near.mean(axis=1, keepdims=True)  # a place that is hardly seen takes the whole wall's
    return np.repeat(np.minimum(_weight(near) / _weight(moments.sum(axis=1)), MOST), sizes).astype(np.float32)


def _weight(moments: Array) -> Array:
    difference = np.maximum(moments[1] - moments[2], (1 - CORRELATIONS[1]) * moments[1])
    return signal_share(moments) * (moments[0] + 1e-12) / (difference + 1e-12)

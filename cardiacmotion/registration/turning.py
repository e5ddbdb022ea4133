"""Measures how a cine wall turns, from the trabeculae and papillary muscles that turn with it.

What lies outside the wall is not used: beside the right ventricle's insertions are the liver and the lung, which stay.
"""

import numpy as np

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.scales import ScaleSpace

ARCS = np.linspace(0.22, 0.88, 12)
"""The rings, on the way from the tip to the base."""
ANGLES = np.arange(96) * np.pi / 48
BAND, LINING = np.linspace(0.45, 1.05, 9), 4
"""From the cavity's centre to the endocardium, and the first that is among trabeculae, not papillary muscles."""
SLOWEST, FASTEST = 14, 24
"""Waves around a ring. Slower ones count less, since they also come from its shape."""
LAGS = (1 / 24, 2 / 24, 3 / 24, 5 / 24)
"""Between the frames that are compared, as shares of the clip."""
TURNS_DEGREES = np.arange(-12, 12.1, 0.25)
LEAST_CORRELATION = 0.5
LEAST_SEEN = 0.75
"""The share of comparisons that must reach that, in each block but the basal one. Noise gives about half."""
BLOCKS = 4
"""Of rings, each left out in turn for the standard error."""
TWIST_SPAN = 0.6
"""From the apical segments' middle to the basal ones', over the ventricle's length."""


def ring_points(wall: Wall) -> Array:
    """(2, rings, angles, 3): on the endocardium, and at mid-wall."""
    places = wall.ellipsoid.place(ARCS[:, None] * wall.ellipsoid.meridian_mm, ANGLES)
    return wall.points_lps(*places, np.array([0, 0.5]))


def measure_turning(rings_lps: Array, wall: Wall, images: ScaleSpace, cycle: Cycle) -> tuple[Array, float]:
    """How far each ring has gone sideways (frames, rings) in mm, and the greatest twist's standard error in degrees.

    `rings_lps` are the `ring_points` on every frame. On each, rotation = a + b * level: the line that best explains how
    far each ring turns between frames. The error is the jackknife's, together with the difference between what lines
    the wall and what stands off it.
    """
    lining, middle = np.moveaxis(rings_lps, 1, 0)
    centres, local = lining.mean(axis=2, keepdims=True), wall.axes.to_heart(middle)
    blood = np.stack(
        [images.blood(t, centres[t] + np.multiply.outer(BAND, lining[t] - centres[t])) for t in range(cycle.frames)], 1
    )
    spokes = (local - local.mean(axis=2, keepdims=True))[..., :2] @ [1, 1j]
    turned = np.angle((spokes / spokes[cycle.reference]).mean(axis=2), deg=True)
    lags = np.unique(np.maximum(np.rint(np.multiply(LAGS, cycle.frames)), 1)).astype(int)
    pairs = [(t, (t + lag) % cycle.frames) for lag in lags for t in range(cycle.frames - lag * (not cycle.closed))]
    before, after = np.transpose(pairs)
    differences = np.eye(cycle.frames)[after] - np.eye(cycle.frames)[before]
    differences[:, cycle.reference] = 0
    line = np.vander(0.5 - local[cycle.reference, ..., 2].mean(axis=1) / wall.axes.length_mm, 2)

    def solve(steps: Array, weights: Array) -> Array:
        """(frames, 2): the slope, and the rotation at mid level."""
        blocks = np.einsum("pr,ra,rb->abp", weights, line, line)
        normal = np.block([[(differences.T * part) @ differences for part in row] for row in blocks])
        pull = line.T @ (weights * steps).T @ differences
        return np.linalg.solve(normal + 0.1 * np.eye(len(normal)), pull.ravel()).reshape(2, -1).T

    def observe(band: Array) -> tuple[Array, Array]:
        steps, weights = _turns(band.mean(axis=0), before, after)
        steps, robust = steps + differences @ turned, weights
        for _ in range(3):
            misfit = weights * np.square(differences @ solve(steps, robust) @ line.T - steps)
            robust = weights / (1 + misfit / (4 * np.median(misfit) + 1e-9))
        return steps, robust

    (steps, weights), block = observe(blood[1:-1]), np.arange(len(ARCS)) * BLOCKS // len(ARCS)
    found = solve(steps, weights)
    peak = np.abs(found[:, 0]).argmax()
    spread = np.std([solve(steps, weights * (block != n))[peak, 0] for n in range(BLOCKS)]) * np.sqrt(BLOCKS - 1)
    papillary, trabecular = map(observe, np.split(blood, [LINING]))
    apart = (solve(*papillary) - solve(*trabecular))[peak, 0] * ((papillary[1] > 0).mean(axis=0).max() > LEAST_SEEN)
    seen = all((weights[:, block == n] > 0).mean() > LEAST_SEEN for n in range(BLOCKS - 1))
    error = TWIST_SPAN * float(np.hypot(spread, apart / 2)) if seen else np.inf
    return np.abs(spokes).mean(axis=2) * np.sin(np.radians(found @ line.T)), error


def _turns(blood: Array, before: Array, after: Array) -> tuple[Array, Array]:
    """(pairs, rings): how far the pattern (frames, rings, angles) turns in degrees, and the precision of that."""
    waves = np.arange(len(ANGLES) // 2 + 1)
    spectra = np.fft.rfft(blood) * (waves > 1) * np.minimum(waves / SLOWEST, 1) * np.exp(-np.square(waves / FASTEST))
    spectra /= np.linalg.norm(spectra, axis=-1, keepdims=True) + 1e-9
    products = spectra[after] * spectra[before].conj()
    correlations = (products.reshape(-1, len(waves)) @ np.exp(1j * np.outer(waves, np.radians(TURNS_DEGREES)))).real
    correlations = correlations.reshape(*products.shape[:2], -1)
    best, height = correlations.argmax(axis=2), correlations.max(axis=2)
    # It is the peak's curvature over what the correlation leaves unexplained.
    precisions = np.abs(products) @ waves**2 / (1.02 - height)
    return TURNS_DEGREES[best], precisions * (
        (height > LEAST_CORRELATION) & (best > 0) & (best < len(TURNS_DEGREES) - 1)
    )

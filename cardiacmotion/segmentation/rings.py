"""Closed contours as a radius on each ray. Arrays are (planes, rays, ...)."""

import numpy as np
from scipy.spatial import ConvexHull

from cardiacmotion.arrays import Array
from cardiacmotion.segmentation.planes import FAN, RAYS


def best_path(scores: Array, stiffness: float) -> Array:
    """The step on each ray with the highest total score, less `stiffness` times the squared jumps between rays."""
    steps, planes = np.arange(scores.shape[2]), np.arange(len(scores))
    jumps = np.arange(-4, 5)
    sources = np.clip(steps[:, None] + jumps, 0, steps[-1])
    total, origins = np.zeros((len(scores), len(steps))), []
    for ray in range(scores.shape[1]):
        options = total[:, sources] - stiffness * np.square(jumps)
        origins.append(sources[steps, options.argmax(axis=2)])
        total = options.max(axis=2) + scores[:, ray]
    path = [total.argmax(axis=1)]
    for origin in origins[:0:-1]:
        path.append(origin[planes, path[-1]])
    return np.stack(path[::-1], axis=1)


def best_ring(scores: Array, stiffness: float) -> Array:
    """The middle of the best path over two laps, so that the ring has no seam."""
    laps = best_path(np.tile(scores, (1, 2, 1)), stiffness)
    return np.roll(laps[:, RAYS // 2 : RAYS // 2 + RAYS], RAYS // 2, axis=1)


def smooth_ring(radii: Array, harmonics: float) -> Array:
    """Damps waves that go round more than about `harmonics` times."""
    spectrum = np.fft.rfft(radii, axis=1)
    return np.fft.irfft(spectrum / (1 + (np.arange(spectrum.shape[1]) / harmonics) ** 4), RAYS, axis=1)


def convex(radii: Array) -> Array:
    """The radii of each ring's convex hull, which takes papillary muscles into the cavity."""
    sides = [ConvexHull(np.maximum(ring, 0.1)[:, None] * FAN).equations for ring in radii]
    return np.array([1 / (FAN @ side[:, :2].T / -side[:, 2]).max(axis=1) for side in sides])


def recentred(centres: Array, radii: Array) -> tuple[Array, Array]:
    """The same rings, seen from their own centroids."""
    shifts = 2 / 3 * radii**3 @ FAN / np.square(radii).sum(axis=1, keepdims=True)
    points = radii[..., None] * FAN - shifts[:, None]
    angles, lengths = np.arctan2(points[..., 1], points[..., 0]), np.hypot(points[..., 0], points[..., 1])
    wanted = np.arctan2(FAN[:, 1], FAN[:, 0])
    return centres + shifts, np.array(
        [np.interp(wanted, *ring, period=2 * np.pi) for ring in zip(angles, lengths, strict=True)]
    )


def along_axis(values: Array, weights: Array, planes: float) -> Array:
    """Weighted means of (planes, ...) over neighbouring planes."""
    order = np.arange(len(values))
    near = np.exp(-0.5 * np.square((order - order[:, None]) / planes))
    weights = np.broadcast_to(weights, values.shape) + 1e-6
    return np.tensordot(near, weights * values, 1) / np.tensordot(near, weights, 1)

"""A level set in a narrow band around a predicted surface.

Arrays are (levels, angles, offsets): the surface's lattice, and steps along its normals.
"""

import numpy as np

from cardiacmotion.anatomy.mesh import smooth_along
from cardiacmotion.arrays import Array

SHAPE_WEIGHT = 0.06
ROUNDS = 8
START_CELLS = 3.0
"""Over which the evidence is pooled to find the start."""


def evolve(evidence: Array, offsets_mm: Array, confidence: Array) -> Array:
    """The offset (levels, angles) at which the surface settles.

    `evidence` is positive where the image looks like the inside, and inflates the surface there.
    Curvature flow smooths it, and the predicted shape, at offset 0, draws it back. So where
    `confidence` is 0 the surface follows its neighbours and the prediction. It starts from the best offset in the
    whole band, so that it is not held by a nearer, weaker edge.
    """
    gains = confidence[..., None] * (np.cumsum(evidence, axis=-1) - evidence / 2) - SHAPE_WEIGHT / 2 * offsets_mm**2
    surface = offsets_mm[smooth_along(gains, START_CELLS).argmax(axis=-1)]
    for _ in range(ROUNDS):
        distance = offsets_mm - surface[..., None]  # the level set function, made a signed distance again
        delta = np.exp(-0.5 * np.square(distance))
        speed = confidence * (delta * evidence).sum(axis=-1) / delta.sum(axis=-1) - SHAPE_WEIGHT * surface
        level = smooth_along(distance - speed[..., None], 0.8)  # a step of curvature flow
        surface = zero_crossing(level, offsets_mm)
    return surface


def zero_crossing(level: Array, offsets_mm: Array) -> Array:
    below = np.clip((level < 0).sum(axis=-1, keepdims=True) - 1, 0, len(offsets_mm) - 2)
    low, high = (np.take_along_axis(level, below + step, axis=-1)[..., 0] for step in (0, 1))
    way = np.clip(low / np.minimum(low - high, -1e-6), 0, 1)
    return offsets_mm[below[..., 0]] + way * (offsets_mm[1] - offsets_mm[0])

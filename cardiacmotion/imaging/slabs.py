"""Compiled sampling of thick slices, through which a wall passes at a slant."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.interpolation import quadratic_weights
from cardiacmotion.imaging.kernels import compiled


@compiled
def _in_slice(voxels: Array, places: Array, row: int, y: float, x: float) -> tuple[float, float, float]:
    """The value and two gradients of a quadratic B-spline."""
    js, wj, dj = quadratic_weights(y - places[row, 1], voxels.shape[1])
    (i0, i1, i2), wi, di = quadratic_weights(x - places[row, 2], voxels.shape[2])
    k, value, by_j, by_i = np.uint64(places[row, 3]), 0.0, 0.0, 0.0
    for b in range(3):
        p, q, r = voxels[k, js[b], i0], voxels[k, js[b], i1], voxels[k, js[b], i2]
        line = wi[0] * p + wi[1] * q + wi[2] * r
        value += wj[b] * line
        by_j += dj[b] * line
        by_i += wj[b] * (di[0] * p + di[1] * q + di[2] * r)
    return value, by_j, by_i


@compiled
def sample_slabs(
    voxels: Array,
    starts: Array,
    nodes: Array,
    blend: Array,
    values: Array,
    gradients: Array,
    places: Array,
    slants: Array,
) -> None:
    """As `sample_curves`, for slices along the first axis. `places` are those of `Slants`.

    A sample between two slices reads each where its own layer of the wall passes through it: `slants` (2 axes, curves,
    3 nodes) is how far that layer runs within the slices from one to the next. Reading straight up and down would
    blend two edges that lie apart.
    """
    last = len(places) - 1
    for m in range(blend.shape[0]):
        for n in range(blend.shape[1]):
            a, b, c = blend[m, n, 0], blend[m, n, 1], blend[m, n, 2]
            z = starts[m, n, 0] + a * nodes[0, m, 0] + b * nodes[0, m, 1] + c * nodes[0, m, 2]
            y = starts[m, n, 1] + a * nodes[1, m, 0] + b * nodes[1, m, 1] + c * nodes[1, m, 2]
            x = starts[m, n, 2] + a * nodes[2, m, 0] + b * nodes[2, m, 1] + c * nodes[2, m, 2]
            dy = a * slants[0, m, 0] + b * slants[0, m, 1] + c * slants[0, m, 2]
            dx = a * slants[1, m, 0] + b * slants[1, m, 1] + c * slants[1, m, 2]
            k = min(max(int(z) + 1, 0), last - 1)
            while k > 0 and z < places[k, 0]:
                k -= 1
            down, up = places[k, 0] - z, places[k + 1, 0] - z
            low, low_j, low_i = _in_slice(voxels, places, k, y + dy * down, x + dx * down)
            top, top_j, top_i = _in_slice(voxels, places, k + 1, y + dy * up, x + dx * up)
            way = min(max(down / (down - up), 0.0), 1.0)
            by_j, by_i = low_j + way * (top_j - low_j), low_i + way * (top_i - low_i)
            values[m, n] = low + way * (top - low)
            gradients[m, n, 0] = (down < 0 < up) * (top - low) / (up - down) - dy * by_j - dx * by_i
            gradients[m, n, 1], gradients[m, n, 2] = by_j, by_i

"""Compiled sampling of thick slices, through which a wall passes at a slant."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.interpolation import ONE, ZERO, nearest_node, quadratic_weights
from cardiacmotion.imaging.kernels import compiled, inlined


@inlined
def _in_slice(voxels: Array, places: Array, row: int, y: float, x: float) -> tuple[float, float, float]:
    """The value and two gradients of a quadratic B-spline."""
    j, past_j = nearest_node(y - places[row, 1], voxels.shape[1])
    i, past_i = nearest_node(x - places[row, 2], voxels.shape[2])
    (wj, dj), (wi, di) = quadratic_weights(past_j), quadratic_weights(past_i)
    js = np.uint64(max(j - 1, 0)), np.uint64(j), np.uint64(min(j + 1, voxels.shape[1] - 1))
    i0, i1, i2 = np.uint64(max(i - 1, 0)), np.uint64(i), np.uint64(min(i + 1, voxels.shape[2] - 1))
    k, value, by_j, by_i = np.uint64(places[row, 3]), ZERO, ZERO, ZERO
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
    found: Array,
    places: Array,
    slants: Array,
) -> None:
    """As `sample_curves`, for slices along the first axis. `places` are those of `Slants`.

    A sample between two slices reads each where its own layer of the wall passes through it: `slants` (2 axes, 3 nodes,
    curves) is how far that layer runs within the slices from one to the next. Reading straight up and down would
    blend two edges that lie apart.
    """
    last = len(places) - 1
    for n in range(blend.shape[1]):
        for m in range(blend.shape[2]):
            a, b, c = blend[0, n, m], blend[1, n, m], blend[2, n, m]
            z = starts[0, n, m] + a * nodes[0, 0, m] + b * nodes[0, 1, m] + c * nodes[0, 2, m]
            y = starts[1, n, m] + a * nodes[1, 0, m] + b * nodes[1, 1, m] + c * nodes[1, 2, m]
            x = starts[2, n, m] + a * nodes[2, 0, m] + b * nodes[2, 1, m] + c * nodes[2, 2, m]
            dy = a * slants[0, 0, m] + b * slants[0, 1, m] + c * slants[0, 2, m]
            dx = a * slants[1, 0, m] + b * slants[1, 1, m] + c * slants[1, 2, m]
            k = min(max(int(z) + 1, 0), last - 1)
            while k > 0 and z < places[k, 0]:
                k -= 1
            down, up = places[k, 0] - z, places[k + 1, 0] - z
            low, low_j, low_i = _in_slice(voxels, places, k, y + dy * down, x + dx * down)
            top, top_j, top_i = _in_slice(voxels, places, k + 1, y + dy * up, x + dx * up)
            way = min(max(down / (down - up), ZERO), ONE)
            by_j, by_i = low_j + way * (top_j - low_j), low_i + way * (top_i - low_i)
            found[0, n, m] = low + way * (top - low)
            found[1, n, m] = (down < 0 < up) * (top - low) / (up - down) - dy * by_j - dx * by_i
            found[2, n, m], found[3, n, m] = by_j, by_i

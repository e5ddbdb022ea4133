"""Compiled sampling of images and displacement fields."""

from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.kernels import compiled, inlined

Triple = tuple[float, float, float]
ZERO, HALF, THREE_QUARTERS, ONE, TWO = np.array([0, 0.5, 0.75, 1, 2], np.float32)
"""In a kernel, a plain number would turn the arithmetic to double precision."""
CHUNK = 256
"""Samples that go through each step together, so that the steps' loops become vector instructions."""


@inlined
def nearest_node(position: Any, size: Any) -> tuple[Any, Any]:
    """And how far the position lies past it. The image is flat beyond its ends."""
    last = np.float32(size) - HALF
    position = min(max(position, -HALF), last)
    node = np.int32(min(position + HALF, last))
    return node, position - np.float32(node)


@inlined
def quadratic_weights(past: float) -> tuple[Triple, Triple]:
    """Those of a quadratic B-spline for a node and its two neighbours, and their gradients."""
    before, after = HALF - past, HALF + past
    return (HALF * before * before, THREE_QUARTERS - past * past, HALF * after * after), (-before, -TWO * past, after)


@inlined
def _smooth_samples(voxels: Array, index: Array, count: int) -> Array:
    """(4, CHUNK): the value and three gradients of a quadratic B-spline, at the first `count` indices (3, CHUNK).

    It blurs almost equally at every sub-voxel offset. Linear interpolation does not, and would
    draw matches towards half-voxel shifts.
    """
    flat, strides = voxels.ravel(), (voxels.shape[1] * voxels.shape[2], voxels.shape[2], 1)
    offsets, past = np.empty((9, CHUNK), np.uint32), np.empty((3, CHUNK), np.float32)
    near, found = np.empty((27, CHUNK), np.float32), np.empty((4, CHUNK), np.float32)
    for axis in range(len(index)):
        size, stride = np.int32(voxels.shape[axis]), np.int32(strides[axis])
        for n in range(count):
            node, past[axis, n] = nearest_node(index[axis, n], size)
            offsets[3 * axis, n] = max(node - 1, 0) * stride
            offsets[3 * axis + 1, n] = node * stride
            offsets[3 * axis + 2, n] = min(node + 1, size - 1) * stride
    for n in range(count):
        for a in range(3):
            for b in range(3):
                row = offsets[a, n] + offsets[3 + b, n]
                for c in range(3):
                    near[9 * a + 3 * b + c, n] = flat[row + offsets[6 + c, n]]
    for n in range(count):
        wk, dk = quadratic_weights(past[0, n])
        wj, dj = quadratic_weights(past[1, n])
        wi, di = quadratic_weights(past[2, n])
        value = by_k = by_j = by_i = ZERO
        for a in range(3):
            plane = plane_j = plane_i = ZERO
            for b in range(3):
                p, q, r = near[9 * a + 3 * b, n], near[9 * a + 3 * b + 1, n], near[9 * a + 3 * b + 2, n]
                line = wi[0] * p + wi[1] * q + wi[2] * r
                plane += wj[b] * line
                plane_j += dj[b] * line
                plane_i += wj[b] * (di[0] * p + di[1] * q + di[2] * r)
            value += wk[a] * plane
            by_k += dk[a] * plane
            by_j += wk[a] * plane_j
            by_i += wk[a] * plane_i
        found[0, n], found[1, n], found[2, n], found[3, n] = value, by_k, by_j, by_i
    return found


@compiled
def sample_curves(voxels: Array, starts: Array, nodes: Array, blend: Array, found: Array) -> None:
    """Sample along curves, from indices `starts` (3 axes, samples, curves).

    Each is shifted by its `blend` (3, samples, curves) of the curve's three `nodes` (3 axes, 3, curves).
    Fills `found` (4, samples, curves) with the values and their three gradients.
    """
    index = np.empty((3, CHUNK), np.float32)
    for first in range(0, starts.shape[2], CHUNK):
        count = min(CHUNK, starts.shape[2] - first)
        for sample in range(starts.shape[1]):
            for axis in range(len(starts)):
                for n in range(count):
                    m = np.uint64(first + n)
                    moved = blend[0, sample, m] * nodes[axis, 0, m] + blend[1, sample, m] * nodes[axis, 1, m]
                    index[axis, n] = starts[axis, sample, m] + moved + blend[2, sample, m] * nodes[axis, 2, m]
            smooth = _smooth_samples(voxels, index, count)
            for part in range(len(found)):
                for n in range(count):
                    found[part, sample, np.uint64(first + n)] = smooth[part, n]


def sample_gradients(voxels: Array, index: Array) -> Array:
    """(n, 4): the value and its three gradients at each index (n, 3)."""
    starts, found = np.ascontiguousarray(index.T[:, None], np.float32), np.empty((4, 1, len(index)), np.float32)
    still = np.zeros((3, 3, len(index)), np.float32)
    sample_curves(np.ascontiguousarray(voxels, np.float32), starts, still, still, found)
    return found[:, 0].T


@inlined
def _cell(position: Any, size: Any) -> tuple[np.uint64, np.uint64, Any, Any]:
    """The nodes either side, the way from one to the other, and 1 inside the grid or 0 beyond it."""
    clamped = min(max(position, ZERO), np.float32(size - 1))
    low: Any = max(min(np.int32(clamped), size - 2), 0)
    inside = ONE if clamped == position else ZERO
    return np.uint64(low), np.uint64(min(low + 1, size - 1)), clamped - np.float32(low), inside


@inlined
def _trilinear(voxels: Array, z: float, y: float, x: float) -> tuple[float, float, float, float]:
    """The value and its three gradients."""
    k, k1, fk, in_k = _cell(z, voxels.shape[0])
    j, j1, fj, in_j = _cell(y, voxels.shape[1])
    i, i1, fi, in_i = _cell(x, voxels.shape[2])
    a, b, c, d = voxels[k, j, i], voxels[k, j1, i], voxels[k1, j, i], voxels[k1, j1, i]
    da, db, dc, dd = voxels[k, j, i1] - a, voxels[k, j1, i1] - b, voxels[k1, j, i1] - c, voxels[k1, j1, i1] - d
    a, b, c, d = a + fi * da, b + fi * db, c + fi * dc, d + fi * dd
    low, high = a + fj * (b - a), c + fj * (d - c)
    return (
        low + fk * (high - low),
        in_k * (high - low),
        in_j * ((ONE - fk) * (b - a) + fk * (d - c)),
        in_i * ((ONE - fk) * (da + fj * (db - da)) + fk * (dc + fj * (dd - dc))),
    )


@compiled
def _sample_linear(voxels: Array, index: Array) -> Array:
    values = np.empty(len(index), np.float32)
    for n in range(len(index)):
        values[n] = _trilinear(voxels, index[n, 0], index[n, 1], index[n, 2])[0]
    return values


def sample_linear(voxels: Array, index: Array) -> Array:
    """Trilinear values at continuous indices (..., 3), flat beyond the grid."""
    flat = np.ascontiguousarray(index, np.float32).reshape(-1, 3)
    return _sample_linear(np.ascontiguousarray(voxels, np.float32), flat).reshape(index.shape[:-1])


@compiled
def sample_patches(voxels: Array, centres: Array, offsets: Array) -> Array:
    """(centres, offsets): trilinear values at each index in `centres` plus each in `offsets`."""
    values = np.empty((len(centres), len(offsets)), np.float32)
    for m in range(len(centres)):
        z, y, x = centres[m, 0], centres[m, 1], centres[m, 2]
        for n in range(len(offsets)):
            values[m, n] = _trilinear(voxels, z + offsets[n, 0], y + offsets[n, 1], x + offsets[n, 2])[0]
    return values


@inlined
def _vector(field: Array, z: float, y: float, x: float) -> Triple:
    """The trilinear value of a field (3, k, j, i)."""
    k, _, fk, _ = _cell(z, field.shape[1])
    j, _, fj, _ = _cell(y, field.shape[2])
    i, _, fi, _ = _cell(x, field.shape[3])
    u = v = w = ZERO
    for a in range(2):
        for b in range(2):
            for c in range(2):
                share = (fk if a else ONE - fk) * (fj if b else ONE - fj) * (fi if c else ONE - fi)
                at = k + np.uint64(a), j + np.uint64(b), i + np.uint64(c)
                u += share * field[0, at[0], at[1], at[2]]
                v += share * field[1, at[0], at[1], at[2]]
                w += share * field[2, at[0], at[1], at[2]]
    return u, v, w


@compiled
def follow_velocity(velocity: Array, starts: Array, steps: int) -> Array:
    """Where indices (n, 3) are after unit time in a steady flow (3, k, j, i), by the midpoint rule."""
    ends, dt = starts.copy(), ONE / np.float32(steps)
    for _ in range(steps):
        for n in range(len(ends)):
            z, y, x = ends[n, 0], ends[n, 1], ends[n, 2]
            u, v, w = _vector(velocity, z, y, x)
            u, v, w = _vector(velocity, z + HALF * dt * u, y + HALF * dt * v, x + HALF * dt * w)
            ends[n, 0], ends[n, 1], ends[n, 2] = z + dt * u, y + dt * v, x + dt * w
    return ends


@compiled
def invert_displacement(shift: Array, targets: Array) -> Array:
    """For each target index (n, 3), the index x with x + shift(x) = target. `shift` is (3, k, j, i).

    Newton's method, halving any step that does not bring the point closer.
    """
    found = np.empty_like(targets)
    for n in range(len(targets)):
        tz, ty, tx = targets[n, 0], targets[n, 1], targets[n, 2]
        z, y, x = tz, ty, tx
        dz = dy = dx = 0.0
        best = 1e30
        for _ in range(60):
            u, a, b, c = _trilinear(shift[0], z + dz, y + dy, x + dx)
            v, d, e, f = _trilinear(shift[1], z + dz, y + dy, x + dx)
            w, g, h, i = _trilinear(shift[2], z + dz, y + dy, x + dx)
            p, q, r = tz - z - dz - u, ty - y - dy - v, tx - x - dx - w
            miss = p * p + q * q + r * r
            if miss >= best:
                dz, dy, dx = dz / 2, dy / 2, dx / 2
                continue
            best, z, y, x = miss, z + dz, y + dy, x + dx
            if miss < 1e-7:
                break
            a, e, i = a + 1, e + 1, i + 1
            det = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
            if det < 0.01:
                dz, dy, dx = p, q, r
                continue
            dz = (p * (e * i - f * h) - b * (q * i - f * r) + c * (q * h - e * r)) / det
            dy = (a * (q * i - f * r) - p * (d * i - f * g) + c * (d * r - q * g)) / det
            dx = (a * (e * r - q * h) - b * (d * r - q * g) + p * (d * h - e * g)) / det
        found[n, 0], found[n, 1], found[n, 2] = z, y, x
    return found

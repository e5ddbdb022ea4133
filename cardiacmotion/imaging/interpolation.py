"""Compiled sampling of images and displacement fields."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.kernels import compiled

Triple = tuple[float, float, float]


@compiled
def quadratic_weights(position: float, size: int) -> tuple[tuple[np.uint64, ...], Triple, Triple]:
    """Indices, weights and their gradients for a quadratic B-spline, flat beyond the ends."""
    position = min(max(position, -0.5), size - 0.5)
    centre = min(int(position + 0.5), size - 1)
    f = position - centre
    return (
        (np.uint64(max(centre - 1, 0)), np.uint64(centre), np.uint64(min(centre + 1, size - 1))),
        (0.5 * (0.5 - f) ** 2, 0.75 - f * f, 0.5 * (0.5 + f) ** 2),
        (f - 0.5, -2 * f, f + 0.5),
    )


@compiled
def _smooth_sample(voxels: Array, z: float, y: float, x: float) -> tuple[float, float, float, float]:
    """The value and three gradients of a quadratic B-spline.

    It blurs almost equally at every sub-voxel offset. Linear interpolation does not, and would
    draw matches towards half-voxel shifts.
    """
    ks, wk, dk = quadratic_weights(z, voxels.shape[0])
    js, wj, dj = quadratic_weights(y, voxels.shape[1])
    (i0, i1, i2), wi, di = quadratic_weights(x, voxels.shape[2])
    value = by_k = by_j = by_i = 0.0
    for a in range(3):
        plane = plane_j = plane_i = 0.0
        for b in range(3):
            p, q, r = voxels[ks[a], js[b], i0], voxels[ks[a], js[b], i1], voxels[ks[a], js[b], i2]
            row = wi[0] * p + wi[1] * q + wi[2] * r
            plane += wj[b] * row
            plane_j += dj[b] * row
            plane_i += wj[b] * (di[0] * p + di[1] * q + di[2] * r)
        value += wk[a] * plane
        by_k += dk[a] * plane
        by_j += wk[a] * plane_j
        by_i += wk[a] * plane_i
    return value, by_k, by_j, by_i


@compiled
def sample_curves(voxels: Array, starts: Array, nodes: Array, blend: Array, values: Array, gradients: Array) -> None:
    """Sample along curves, from indices `starts` (curves, samples, 3 axes).

    Each is shifted by its `blend` (curves, samples, 3) of the curve's three `nodes` (3 axes, curves, 3).
    Fills `values` (curves, samples) and `gradients` (curves, samples, 3 axes).
    """
    for m in range(blend.shape[0]):
        for n in range(blend.shape[1]):
            a, b, c = blend[m, n, 0], blend[m, n, 1], blend[m, n, 2]
            values[m, n], gradients[m, n, 0], gradients[m, n, 1], gradients[m, n, 2] = _smooth_sample(
                voxels,
                starts[m, n, 0] + a * nodes[0, m, 0] + b * nodes[0, m, 1] + c * nodes[0, m, 2],
                starts[m, n, 1] + a * nodes[1, m, 0] + b * nodes[1, m, 1] + c * nodes[1, m, 2],
                starts[m, n, 2] + a * nodes[2, m, 0] + b * nodes[2, m, 1] + c * nodes[2, m, 2],
            )


@compiled
def _cell(position: float, size: int) -> tuple[np.uint64, np.uint64, float, float]:
    """The nodes either side, the way from one to the other, and 1 inside the grid or 0 beyond it."""
    clamped = min(max(position, 0.0), size - 1.0)
    low = max(min(int(clamped), size - 2), 0)
    return np.uint64(low), np.uint64(min(low + 1, size - 1)), clamped - low, 1.0 if clamped == position else 0.0


@compiled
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
        in_j * ((1 - fk) * (b - a) + fk * (d - c)),
        in_i * ((1 - fk) * (da + fj * (db - da)) + fk * (dc + fj * (dd - dc))),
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


@compiled
def sample_gradients(voxels: Array, index: Array) -> Array:
    """(n, 4): the value and its three gradients at each index (n, 3)."""
    found = np.empty((len(index), 4), np.float32)
    for n in range(len(index)):
        found[n, 0], found[n, 1], found[n, 2], found[n, 3] = _smooth_sample(
            voxels, index[n, 0], index[n, 1], index[n, 2]
        )
    return found


@compiled
def _vector(field: Array, z: float, y: float, x: float) -> Triple:
    """The trilinear value of a field (k, j, i, 3)."""
    k, _, fk, _ = _cell(z, field.shape[0])
    j, _, fj, _ = _cell(y, field.shape[1])
    i, _, fi, _ = _cell(x, field.shape[2])
    u = v = w = 0.0
    for a in range(2):
        for b in range(2):
            for c in range(2):
                share = (fk if a else 1 - fk) * (fj if b else 1 - fj) * (fi if c else 1 - fi)
                at = k + np.uint64(a), j + np.uint64(b), i + np.uint64(c)
                u += share * field[at[0], at[1], at[2], 0]
                v += share * field[at[0], at[1], at[2], 1]
                w += share * field[at[0], at[1], at[2], 2]
    return u, v, w


@compiled
def follow_velocity(velocity: Array, starts: Array, steps: int) -> Array:
    """Where indices (n, 3) are after unit time in a steady flow (k, j, i, 3), by the midpoint rule."""
    ends, dt = starts.copy(), 1 / steps
    for _ in range(steps):
        for n in range(len(ends)):
            z, y, x = ends[n, 0], ends[n, 1], ends[n, 2]
            u, v, w = _vector(velocity, z, y, x)
            u, v, w = _vector(velocity, z + dt / 2 * u, y + dt / 2 * v, x + dt / 2 * w)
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

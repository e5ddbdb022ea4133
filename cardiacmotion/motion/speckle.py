"""The energy that asks each piece of wall to keep its appearance as it moves."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.images.interpolation import compiled
from cardiacmotion.motion.basis import displace, gather
from cardiacmotion.motion.cycle import laplacian
from cardiacmotion.motion.samples import WallSamples
from cardiacmotion.motion.solver import Curvature
from cardiacmotion.parallel import threaded_map

CELLS = 900


class Appearance:
    """Squared differences between pairs of frames, along the samples' paths.

    Unless `only` names the pairs, how much each counts is learned: it is their entry in the inverse
    of the frames' covariance. Speckle that fades ties a frame to its neighbours; edges that last
    tie it to all the others.
    """

    def __init__(self, samples: WallSamples, coefficients: Array, weight: float, only: Array | None = None) -> None:
        self.samples = samples
        values, _ = samples.read(coefficients)
        flat = values.reshape(len(values), -1)
        self.trust = samples.visibility(coefficients)
        links = _links(flat, self.trust.reshape(flat.shape), only)
        self.links = links * (weight / flat.shape[1])
        self.pairs = np.argwhere(np.triu(links))
        # The second derivatives vary slowly along the wall, so neighbouring lines share them.
        self.lines_in_cell = -(-len(samples.feet) // CELLS)
        starts = np.arange(0, len(samples.feet), self.lines_in_cell)
        sizes = np.diff(starts, append=len(samples.feet)).astype(np.float32)
        self.cell_design = np.add.reduceat(samples.design, starts) / sizes[:, None, None]

    def linearise(self, coefficients: Array) -> "Linearised":
        values, slopes = self.samples.read(coefficients)
        by_node = np.zeros((len(values), 3, len(self.samples.feet), 3), np.float32)
        tensors = np.zeros((len(self.pairs), len(self.cell_design), 9, 9), np.float32)

        def compare(number: int) -> Array:
            t, s = self.pairs[number]
            weights = self.links[t, s] * self.trust[t] * self.trust[s]
            return _compare(
                self.samples.blend,
                weights,
                values[t] - values[s],
                slopes[t],
                slopes[s],
                self.lines_in_cell,
                tensors[number],
            )

        for (t, s), pull in zip(self.pairs, threaded_map(compare, range(len(self.pairs))), strict=True):
            by_node[t] += pull
            by_node[s] -= pull
        slope = self.samples.scale.grid.lps_to_index @ gather(by_node, self.samples.design)
        return Linearised(self, coefficients, slope, tensors)


@dataclass(frozen=True, eq=False)
class Linearised:
    """The Gauss-Newton model of an `Appearance` around `centre`.

    Only a shift of one frame against another changes it. The exact gradient would also slide the
    samples of all frames together, towards flat image where differences are small, and bias strain.
    """

    source: Appearance
    centre: Array
    slope: Array
    tensors: Array

    @property
    def curvature(self) -> Curvature:
        source = self.source
        to_index = np.kron(source.samples.scale.grid.lps_to_index, np.eye(3))
        mean = to_index @ self.tensors.sum(axis=0) @ to_index.T / (source.links.sum() / 2 + 1e-30)
        design = source.cell_design
        flat = design.reshape(-1, design.shape[2])
        blocks = mean.astype(np.float32).reshape(-1, 3, 3, 3, 3)
        space = np.block(
            [[flat.T @ (blocks[:, a, :, b] @ design).reshape(flat.shape) for b in range(3)] for a in range(3)]
        )
        return Curvature(laplacian(source.links.astype(float)), space.astype(float))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        source, change = self.source, coefficients - self.centre
        to_index = source.samples.scale.grid.lps_to_index
        shifts = displace(to_index.T @ change, source.cell_design).reshape(len(change), 3, -1, 3)
        bend = to_index @ gather(_resist(self.tensors, source.pairs, shifts), source.cell_design)
        return float(((self.slope + bend / 2) * change).sum()), self.slope + bend


@compiled
def _compare(
    blend: Array, weights: Array, differences: Array, first: Array, second: Array, lines_in_cell: int, tensors: Array
) -> Array:
    """The misfit's derivative (3 axes, lines, 3 nodes) by a shift of one frame. Adds the second to `tensors`."""
    by_node = np.zeros((3, len(blend), 3), np.float32)
    rows = np.empty((9, blend.shape[1] * lines_in_cell), np.float32)
    for cell in range(len(tensors)):
        filled = 0
        for m in range(cell * lines_in_cell, min((cell + 1) * lines_in_cell, len(blend))):
            for n in range(blend.shape[1]):
                root = np.sqrt(weights[m, n])
                for axis in range(3):
                    slope = root * (first[m, n, axis] + second[m, n, axis]) * np.float32(0.5)
                    for node in range(3):
                        rows[3 * axis + node, filled] = slope * blend[m, n, node]
                        by_node[axis, m, node] += slope * blend[m, n, node] * root * differences[m, n]
                filled += 1
        for a in range(9):
            for b in range(a + 1):
                total = np.float32(0)
                for n in range(filled):
                    total += rows[a, n] * rows[b, n]
                tensors[cell, a, b] = tensors[cell, b, a] = total
    return by_node


@compiled
def _resist(tensors: Array, pairs: Array, shifts: Array) -> Array:
    forces = np.zeros_like(shifts)
    gap = np.empty(9, np.float32)
    for number in range(len(pairs)):
        t, s = pairs[number]
        for cell in range(tensors.shape[1]):
            for a in range(9):
                gap[a] = shifts[t, a // 3, cell, a % 3] - shifts[s, a // 3, cell, a % 3]
            for a in range(9):
                force = np.float32(0)
                for b in range(9):
                    force += tensors[number, cell, a, b] * gap[b]
                forces[t, a // 3, cell, a % 3] += force
                forces[s, a // 3, cell, a % 3] -= force
    return forces


def _links(values: Array, trust: Array, only: Array | None) -> Array:
    """(frames, frames): the precision of the difference between each two frames."""
    weights = trust.min(axis=0) + np.float32(1e-6)
    centred = values - (values @ weights / weights.sum())[:, None]
    covariance = ((centred * weights) @ centred.T).astype(float) / weights.sum()
    variance = np.diag(covariance)
    floor = 0.005 * variance.mean() + 1e-12
    if only is not None:
        differences = variance + variance[:, None] - 2 * covariance
        return (only / (differences + floor)).astype(np.float32)
    links = np.maximum(-np.linalg.inv(covariance + floor * np.eye(len(values))), 0).astype(np.float32)
    strongest = links.max(axis=0)
    return links * (links > 0.05 * np.minimum(strongest, strongest[:, None]))

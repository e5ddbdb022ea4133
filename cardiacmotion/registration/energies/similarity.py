"""Each piece of wall keeps its appearance in a view as it moves."""

from functools import cached_property

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import laplacian
from cardiacmotion.imaging.kernels import compiled
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.basis import displace, gather
from cardiacmotion.registration.energies.energy import Energy, Hessian
from cardiacmotion.registration.reliability import pair_moments, place_weights, signal_share
from cardiacmotion.registration.samples import MovingSamples

CELLS = 900
"""Groups of neighbouring lines that share their second derivatives, which vary slowly along the wall."""
VARIANCE_FLOOR = 0.005
"""Of a frame's variance, added to that of each difference, so that two equal frames do not outweigh the rest."""
WEAKEST_PAIR = 0.05
"""Of a frame's strongest pair's precision. Weaker pairs are not compared."""
LEAST_SIGNAL = 0.5


class Similarity:
    """E = weight / 2 * sum over frame pairs (s, t) of p_st * mean over samples of v_s v_t (I_s(x_s) - I_t(x_t))^2.

    x_t is where the motion puts a sample on frame t, v_t how visible it is there, and p_st the precision of the
    difference. Unless `pairs` (frames, frames) names the pairs, p is learned from the inverse of the frames'
    covariance: speckle that fades ties a frame to its neighbours, and edges that last tie it to all the others.
    If it is `local`, v also holds `place_weights`. Both v and p are fixed at the first `coefficients`.
    """

    def __init__(
        self,
        samples: MovingSamples,
        coefficients: Array,
        weight: float,
        pairs: Array | None = None,
        local: bool = False,
    ) -> None:
        self.samples = samples
        values, _ = samples.read(coefficients)
        flat = values.reshape(len(values), -1)
        self.visible = samples.visibility(coefficients)
        precisions = _precisions(flat, self.visible.reshape(flat.shape), pairs)
        self.precisions = precisions * (weight / flat.shape[1])
        self.pairs = np.argwhere(np.triu(precisions))
        self._signal = np.ones(len(self.pairs), np.float32)
        if local and len(self.pairs):
            moments = pair_moments(values, self.visible, self.pairs)
            self.visible *= np.sqrt(place_weights(precisions[*self.pairs.T] @ moments, samples.nodes_lps[:, 1]))[
                :, None
            ]
            self._signal[:] = np.maximum(signal_share(moments.sum(axis=2)), LEAST_SIGNAL)
        self.lines_in_cell = -(-len(samples.design) // CELLS)
        starts = np.arange(0, len(samples.design), self.lines_in_cell)
        sizes = np.diff(starts, append=len(samples.design)).astype(np.float32)
        self.cell_design = np.add.reduceat(samples.design, starts) / sizes[:, None, None]

    def linearise(self, coefficients: Array) -> "GaussNewtonModel":
        values, gradients = self.samples.read(coefficients)
        by_node = np.zeros((len(values), 3, len(self.samples.design), 3), np.float32)
        tensors = np.zeros((len(self.pairs), len(self.cell_design), 9, 9), np.float32)

        def compare(number: int) -> Array:
            t, s = self.pairs[number]
            weights = self.precisions[t, s] * self.visible[t] * self.visible[s]
            return _compare(
                self.samples.blend,
                weights,
                values[t] - values[s],
                gradients[t],
                gradients[s],
                self.lines_in_cell,
                tensors[number],
            )

        for (t, s), pull in zip(self.pairs, threaded_map(compare, range(len(self.pairs))), strict=True):
            by_node[t] += pull
            by_node[s] -= pull
        tensors *= self._signal[:, None, None, None]  # the gradients of noise add no curvature, and would shorten steps
        return GaussNewtonModel(self, coefficients, self.samples.gather(by_node), tensors)


class GaussNewtonModel(Energy):
    """The change in a `Similarity` around `centre`, to second order.

    Only a shift of one frame against another changes it. The exact gradient would also slide the
    samples of all frames together, towards flat image where differences are small, and bias strain.
    """

    def __init__(self, source: Similarity, centre: Array, gradient: Array, tensors: Array) -> None:
        """`tensors` (pairs, cells, 9, 9) are the second derivatives by the shifts of a line's three nodes."""
        self.source, self.centre, self.gradient, self.tensors = source, centre, gradient, tensors

    @cached_property
    def hessian(self) -> Hessian:  # type: ignore[override]
        source = self.source
        to_index = np.kron(source.samples.scale.grid.lps_to_index, np.eye(3))
        mean = to_index @ self.tensors.sum(axis=0) @ to_index.T / (source.precisions.sum() / 2 + 1e-30)
        design = source.cell_design
        flat = design.reshape(-1, design.shape[2])
        blocks = mean.astype(np.float32).reshape(-1, 3, 3, 3, 3)
        space = np.block(
            [[flat.T @ (blocks[:, a, :, b] @ design).reshape(flat.shape) for b in range(3)] for a in range(3)]
        )
        return Hessian(laplacian(source.precisions.astype(float)), space.astype(float))

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        source, change = self.source, coefficients - self.centre
        to_index = source.samples.scale.grid.lps_to_index
        shifts = displace(to_index.T @ change, source.cell_design).reshape(len(change), 3, -1, 3)
        second_order = to_index @ gather(_hessian_product(self.tensors, source.pairs, shifts), source.cell_design)
        return float(((self.gradient + second_order / 2) * change).sum()), self.gradient + second_order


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
                    gradient = root * (first[m, n, axis] + second[m, n, axis]) * np.float32(0.5)
                    for node in range(3):
                        rows[3 * axis + node, filled] = gradient * blend[m, n, node]
                        by_node[axis, m, node] += gradient * blend[m, n, node] * root * differences[m, n]
                filled += 1
        for a in range(9):
            for b in range(a + 1):
                total = np.float32(0)
                for n in range(filled):
                    total += rows[a, n] * rows[b, n]
                tensors[cell, a, b] = tensors[cell, b, a] = total
    return by_node


@compiled
def _hessian_product(tensors: Array, pairs: Array, shifts: Array) -> Array:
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


def _precisions(values: Array, visible: Array, pairs: Array | None) -> Array:
    """(frames, frames): the precision of the difference between each two frames."""
    weights = visible.min(axis=0) + np.float32(1e-6)
    centred = values - (values @ weights / weights.sum())[:, None]
    covariance = ((centred * weights) @ centred.T).astype(float) / weights.sum()
    variance = np.diag(covariance)
    floor = VARIANCE_FLOOR * variance.mean() + 1e-12
    if pairs is not None:
        differences = variance + variance[:, None] - 2 * covariance
        return (pairs / (differences + floor)).astype(np.float32)
    precisions = np.maximum(-np.linalg.inv(covariance + floor * np.eye(len(values))), 0).astype(np.float32)
    strongest = precisions.max(axis=0)
    return precisions * (precisions > WEAKEST_PAIR * np.minimum(strongest, strongest[:, None]))

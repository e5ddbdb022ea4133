"""Each piece of wall keeps its appearance in a view as it moves."""

from functools import cached_property

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import laplacian
from cardiacmotion.imaging.interpolation import CHUNK, HALF
from cardiacmotion.imaging.kernels import compiled
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.basis import displace, gather
from cardiacmotion.registration.energies.energy import Energy, Hessian, symmetric_blocks
from cardiacmotion.registration.reliability import pair_moments, place_weights, signal_share
from cardiacmotion.registration.samples import MovingSamples

CELLS = 900
"""Groups of neighbouring lines that share their second derivatives, which vary slowly along the wall."""
VARIANCE_FLOOR = 0.005
"""Of a frame's variance, added to that of each difference, so that two equal frames do not outweigh the rest."""
WEAKEST_PAIR = 0.05
"""Of a frame's strongest pair's precision. Weaker pairs are not compared."""
LEAST_SIGNAL = 0.5
PACKED = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])
"""Where a symmetric 3 by 3 matrix keeps each entry. A second derivative is symmetric in the axes, and in the nodes."""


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
        values = samples.read(coefficients)[:, 0]
        flat = values.reshape(len(values), -1)
        self.visible = samples.visibility(coefficients)
        precisions = _precisions(flat, self.visible.reshape(flat.shape), pairs)
        self.precisions = precisions * (weight / flat.shape[1])
        self.pairs = np.ascontiguousarray(np.argwhere(np.triu(precisions)))
        self._signal = np.ones(len(self.pairs), np.float32)
        if local and len(self.pairs):
            moments = pair_moments(values, self.visible, self.pairs)
            self.visible *= np.sqrt(place_weights(precisions[*self.pairs.T] @ moments, samples.nodes_lps[:, 1]))
            self._signal[:] = np.maximum(signal_share(moments.sum(axis=2)), LEAST_SIGNAL)
        self.lines_in_cell = -(-len(samples.design) // CELLS)
        starts = np.arange(0, len(samples.design), self.lines_in_cell)
        sizes = np.diff(starts, append=len(samples.design)).astype(np.float32)
        cells = np.add.reduceat(samples.design, starts) / sizes[:, None, None]
        self.cell_design = np.ascontiguousarray(cells.swapaxes(0, 1))
        """(nodes, cells, functions)"""

    def linearise(self, coefficients: Array) -> "GaussNewtonModel":
        found, blend = self.samples.read(coefficients), self.samples.blend
        by_node = np.zeros((len(found), 3, 3, blend.shape[2]), np.float32)
        tensors = np.zeros((len(self.pairs), 6, 6, self.cell_design.shape[1]), np.float32)

        def compare(number: int) -> Array:
            t, s = self.pairs[number]
            weights = self.precisions[t, s] * self.visible[t] * self.visible[s]
            pull = _compare(blend, weights, found[t], found[s], self.lines_in_cell, tensors[number])
            tensors[number] *= self._signal[number]  # the gradients of noise add no curvature, and would shorten steps
            return pull

        for (t, s), pull in zip(self.pairs, threaded_map(compare, range(len(self.pairs))), strict=True):
            by_node[t] += pull
            by_node[s] -= pull
        return GaussNewtonModel(self, coefficients, self.samples.gather(by_node), tensors)


class GaussNewtonModel(Energy):
    """The change in a `Similarity` around `centre`, to second order.

    Only a shift of one frame against another changes it. The exact gradient would also slide the
    samples of all frames together, towards flat image where differences are small, and bias strain.
    """

    def __init__(self, source: Similarity, centre: Array, gradient: Array, tensors: Array) -> None:
        """`tensors` (pairs, 6, 6, cells) are the second derivatives by the shifts of a line's nodes: see `PACKED`."""
        self.source, self.centre, self.gradient, self.tensors = source, centre, gradient, tensors

    @cached_property
    def hessian(self) -> Hessian:  # type: ignore[override]
        source = self.source
        to_index, design = source.samples.scale.grid.lps_to_index, source.cell_design.swapaxes(0, 1)
        mean = self.tensors.sum(axis=0)[PACKED][:, :, PACKED] / (source.precisions.sum() / 2 + 1e-30)
        blocks = np.moveaxis(np.tensordot(np.kron(to_index, to_index), mean.reshape(9, 3, 3, -1), 1), -1, 1)
        flat, blocks = design.reshape(-1, design.shape[2]), blocks.astype(np.float32).reshape(3, 3, -1, 3, 3)
        space = symmetric_blocks(lambda a, b: flat.T @ (blocks[a, b] @ design).reshape(flat.shape))
        return Hessian(laplacian(source.precisions.astype(float)), space)

    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        source, change = self.source, coefficients - self.centre
        to_index = source.samples.scale.grid.lps_to_index
        shifts = displace(to_index.T @ change, source.cell_design).reshape(len(change), 3, 3, -1)
        second_order = to_index @ gather(_hessian_product(self.tensors, source.pairs, shifts), source.cell_design)
        return float(((self.gradient + second_order / 2) * change).sum()), self.gradient + second_order


@compiled
def _compare(blend: Array, weights: Array, first: Array, second: Array, lines_in_cell: int, tensors: Array) -> Array:
    """The misfit's derivative (3 axes, 3 nodes, lines) by a shift of one frame. Adds the second to `tensors`.

    The short loops take their lengths from arrays. Unrolled, they would take seconds more to compile.
    """
    three, six, lines, step = len(blend), len(tensors), blend.shape[2], lines_in_cell * max(1, CHUNK // lines_in_cell)
    by_node, by_line = np.zeros((3, 3, lines), np.float32), np.zeros((6, 6, step), np.float32)
    gradients, axes = np.zeros((3, step), np.float32), np.zeros((6, step), np.float32)
    nodes = np.zeros((6, step), np.float32)
    for start in range(0, lines, step):
        count, at = min(step, lines - start), np.uint64(start)
        for s in range(blend.shape[1]):
            for a in range(three):
                for n in range(count):
                    gradients[a, n] = HALF * (first[1 + a, s, at + np.uint64(n)] + second[1 + a, s, at + np.uint64(n)])
                for b in range(three):
                    for n in range(count):
                        m = at + np.uint64(n)
                        misfit = weights[s, m] * (first[0, s, m] - second[0, s, m])
                        by_node[a, b, m] += misfit * gradients[a, n] * blend[b, s, m]
                for b in range(a + 1):
                    pair = PACKED[a, b]
                    for n in range(count):
                        m = at + np.uint64(n)
                        axes[pair, n] = weights[s, m] * gradients[a, n] * gradients[b, n]
                        nodes[pair, n] = blend[a, s, m] * blend[b, s, m]
            for a in range(six):
                for b in range(six):
                    for n in range(count):
                        by_line[a, b, n] += axes[a, n] * nodes[b, n]
        for a in range(six):
            for b in range(six):
                for line in range(lines_in_cell):
                    for cell in range(-(-count // lines_in_cell)):
                        own = by_line[a, b, np.uint64(cell * lines_in_cell + line)]
                        tensors[a, b, np.uint64(start // lines_in_cell + cell)] += own
                for n in range(step):
                    by_line[a, b, n] = 0
    return by_node


@compiled
def _hessian_product(tensors: Array, pairs: Array, shifts: Array) -> Array:
    """`shifts` and the forces are (frames, 3 axes, 3 nodes, cells)."""
    forces, (_, three, _, cells) = np.zeros(shifts.shape, np.float32), shifts.shape
    gap, force = np.zeros((3, 3, cells), np.float32), np.zeros((3, 3, cells), np.float32)
    for number in range(len(pairs)):
        t, s = pairs[number, 0], pairs[number, 1]
        for a in range(three):
            for m in range(three):
                for n in range(cells):
                    gap[a, m, n], force[a, m, n] = shifts[t, a, m, n] - shifts[s, a, m, n], 0
        for a in range(three):
            for m in range(three):
                i, j, k = PACKED[m, 0], PACKED[m, 1], PACKED[m, 2]
                for b in range(three):
                    rows = tensors[number, PACKED[a, b]]
                    for n in range(cells):
                        force[a, m, n] += (
                            rows[i, n] * gap[b, 0, n] + rows[j, n] * gap[b, 1, n] + rows[k, n] * gap[b, 2, n]
                        )
                for n in range(cells):
                    forces[t, a, m, n] += force[a, m, n]
                for n in range(cells):
                    forces[s, a, m, n] -= force[a, m, n]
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

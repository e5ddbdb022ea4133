"""Tensor decompositions of a cohort's parameters (McLeod et al., II-D)."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.atlas.space import template
from cardiacmotion.polyaffine.regions import REGIONS

KINDS = ("tucker", "four-way", "cp")
FEWEST_MODES, MOST_MODES, MOST_SPATIAL = 3, 8, 24


@dataclass(frozen=True, eq=False)
class Modes:
    """Subject n is about the sum over modes of `scores[n]` times `patterns`. As in the paper, no mean is taken out."""

    factors: tuple[Array, ...]
    """Space, or regions and affine components; then time and subjects. Each is (length, rank)."""
    patterns: Array
    """(modes, phases, 204), as parameters of the common space."""
    explained: float
    """The share of the tensor's squared norm."""

    @property
    def temporal(self) -> Array:
        return self.factors[-2]

    @property
    def scores(self) -> Array:
        return self.factors[-1]

    def departure(self, mode: int, deviations: float) -> Array:
        """(phases, 204): what to add to the mean to go some standard deviations along a mode, counted from 0."""
        return deviations * self.scores[:, mode].std(ddof=1) * self.patterns[mode]


def decompose(parameters: Array, kind: str, variance: float, ranks: tuple[int | None, int | None, int | None]) -> Modes:
    """Of parameters (subjects, phases, 204). `ranks` are for space, time and subjects; `variance` fills in None."""
    from tensorly import cp_to_tensor, decomposition, tenalg

    tensor = np.ascontiguousarray(template().to_mm(parameters).T, float)
    between = float(np.square(tensor - tensor.mean(axis=-1, keepdims=True)).sum())
    given: tuple[int | None, ...] = ranks
    if kind == "four-way":
        tensor, given = tensor.reshape(REGIONS, 12, *tensor.shape[1:]), (ranks[0], *ranks)
    most = [MOST_SPATIAL] * (tensor.ndim - 2) + [MOST_MODES] * 2
    bases = [_leading(tensor, axis, (1 - variance) * between, given[axis], most[axis]) for axis in range(tensor.ndim)]
    sizes = [basis.shape[1] for basis in bases]
    bases = [
        basis[:, : int(np.prod(sizes)) // basis.shape[1]] for basis in bases
    ]  # no rank exceeds the others' product

    if kind == "cp":
        # Fitted to the Tucker core, which is many times smaller and holds nearly all of the tensor.
        core, rank = tenalg.multi_mode_dot(tensor, bases, transpose=True), bases[-1].shape[1]
        penalty = 1e-4 * np.linalg.norm(core) ** (4 / 3) + 1e-12  # keeps two modes from growing to cancel each other
        _, small = decomposition.parafac(core, rank, 200, init="random", l2_reg=penalty, random_state=0)
        norms = np.array([np.linalg.norm(factor, axis=0) + 1e-30 for factor in small])
        order = np.argsort(-norms.prod(axis=0), kind="stable")
        factors = [
            _signed((basis @ part / norm)[:, order]) for basis, part, norm in zip(bases, small, norms, strict=True)
        ]
        slabs = cp_to_tensor((None, [*factors[:2], np.eye(rank)]))
        factors[-1] = np.linalg.lstsq(slabs.reshape(-1, rank), tensor.reshape(-1, tensor.shape[-1]))[0].T
    else:
        start = (tenalg.multi_mode_dot(tensor, bases, transpose=True), bases)
        _, found = decomposition.tucker(tensor, [basis.shape[1] for basis in bases], init=start, n_iter_max=3)
        factors = [_signed(factor) for factor in found]
        slabs = tenalg.multi_mode_dot(tenalg.multi_mode_dot(tensor, factors, transpose=True), factors[:-1])
    slabs = slabs.reshape(-1, *slabs.shape[-2:])
    # A mode's sign is arbitrary. Tying it to the pattern keeps it from depending on the subjects' order.
    flat = slabs.reshape(-1, slabs.shape[-1])
    scale = np.sign((_signed(flat) * flat).sum(axis=0)) * np.linalg.norm(flat, axis=0) / np.sqrt(slabs.shape[1]) + 1e-30
    factors[-1], slabs = factors[-1] * scale, slabs / scale
    missed = np.square(tensor.reshape(-1, *tensor.shape[-2:]) - slabs @ factors[-1].T).sum()
    return Modes(tuple(factors), template().from_mm(slabs.T), float(1 - missed / (np.square(tensor).sum() + 1e-30)))


def _leading(tensor: Array, axis: int, spare: float, rank: int | None, most: int) -> Array:
    """The leading singular vectors along one axis: `rank` of them, or enough to leave only `spare` unexplained."""
    flat = np.moveaxis(tensor, axis, 0).reshape(tensor.shape[axis], -1)
    if len(flat) > 300:  # a sketch keeps the time linear in the number of subjects
        from tensorly.tenalg import svd_interface

        vectors, roots, _ = svd_interface(flat, "randomized_svd", max(most, rank or 0), random_state=0)
    else:
        values, vectors = np.linalg.eigh(flat @ flat.T)
        vectors, roots = vectors[:, ::-1], np.sqrt(np.maximum(values[::-1], 0))
    enough = int((np.square(flat).sum() - np.square(roots).cumsum() > spare).sum()) + 1
    present = max(int((roots > 1e-5 * roots[0]).sum()), 1)
    return vectors[:, : min(rank or int(np.clip(enough, FEWEST_MODES, most)), present)]


def _signed(factor: Array) -> Array:
    """Each column with its largest entry positive."""
    return factor * np.where(factor.max(axis=0) >= -factor.min(axis=0), 1, -1)

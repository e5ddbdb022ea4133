"""Minimises a sum of energies over every frame's coefficients at once."""

from collections.abc import Sequence
from functools import reduce
from operator import attrgetter, methodcaller

import numpy as np
from scipy import linalg, optimize

from cardiacmotion.arrays import Array
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.energies.energy import Energy, Hessian, Term

SLOW_MODES = 30


def minimise(terms: Sequence[Term], start: Array, reference: int, *, iterations: int, steps: int) -> Array:
    """Gauss-Newton `iterations` on the terms' sum, each of some L-BFGS `steps`. The first term is the main evidence."""
    coefficients, solver = start, None
    for _ in range(iterations):
        energies = threaded_map(methodcaller("linearise", coefficients), terms)
        if solver is None:
            main, *others = threaded_map(attrgetter("hessian"), energies)
            solver = Solver(main, others, reference)
        coefficients = solver.minimise(energies, coefficients, steps)
    return coefficients


class Solver:
    """L-BFGS that holds the reference frame still.

    The unknowns are rescaled in a basis that diagonalises the main Hessian and the others' sum
    together, so that drift over the whole cycle goes in as few steps as noise on one frame.
    """

    def __init__(self, main: Hessian, others: Sequence[Hessian], reference: int) -> None:
        self._free = np.arange(len(main.time)) != reference
        others = _merged(others)
        parts = [(part.time[np.ix_(self._free, self._free)], part.space_float32) for part in (main, *others)]
        self._time = np.linalg.eigh(sum(time * np.trace(space) for time, space in parts))[1]
        # At a high frame rate the fastest modes are so stiff that they would decide the basis, and stall the slow ones.
        slow = self._time[:, :SLOW_MODES]
        typical = [
            (
                np.trace(part.time) / len(part.time)
                if len(time) <= SLOW_MODES
                else ((time @ slow) * slow).sum() / SLOW_MODES
            )
            * part.space
            for part, (time, _) in zip((main, *others), parts, strict=True)
        ]
        total = reduce(np.add, typical, np.zeros(1))
        total[np.diag_indices_from(total)] += 1e-6 * np.trace(total) / len(total)
        self._space = linalg.eigh(typical[0], total, check_finite=False)[1].astype(np.float32)
        diagonal = sum(
            np.outer(((time @ self._time) * self._time).sum(0), ((space @ self._space) * self._space).sum(0))
            for time, space in parts
        )
        self._scale = 1 / np.sqrt(np.maximum(diagonal, 1e-3))

    def minimise(self, energies: Sequence[Energy], start: Array, steps: int) -> Array:
        shape = self._scale.shape

        def unpack(unknowns: Array) -> Array:
            coefficients = start.copy()
            change = (self._time @ (unknowns.reshape(shape) * self._scale)).astype(np.float32) @ self._space.T
            coefficients[self._free] += change.reshape(-1, *start.shape[1:])
            return coefficients

        def evaluate(unknowns: Array) -> tuple[float, Array]:
            coefficients = unpack(unknowns)
            values, gradients = zip(*threaded_map(lambda energy: energy(coefficients), energies), strict=True)
            gradient = reduce(np.add, gradients)[self._free].reshape(shape).astype(np.float32)
            return sum(values), (self._time.T @ (gradient @ self._space) * self._scale).ravel()

        options = {"maxiter": steps, "maxfun": steps + 6, "ftol": 1e-9}
        found = optimize.minimize(evaluate, np.zeros(self._scale.size), jac=True, method="L-BFGS-B", options=options)
        return unpack(found.x)


def _merged(hessians: Sequence[Hessian]) -> list[Hessian]:
    """Those that tie no frame to another, and weigh all alike, as one."""
    identity = np.eye(len(hessians[0].time))
    plain = [part for part in hessians if np.array_equal(part.time, identity)]
    return (
        [
            *(part for part in hessians if part not in plain),
            Hessian(identity, reduce(np.add, [part.space for part in plain])),
        ]
        if plain
        else list(hessians)
    )

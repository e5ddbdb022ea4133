"""Minimises a sum of energies over every frame's coefficients at once."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import attrgetter, methodcaller

import numpy as np
from scipy import linalg, optimize
from scipy.linalg import lapack

from cardiacmotion.arrays import Array
from cardiacmotion.parallel import threaded_map, threaded_product
from cardiacmotion.registration.energies.energy import Energy, Hessian, Term

SLOW_MODES = 30


def minimise(
    terms: Sequence[Term],
    start: Array,
    reference: int,
    *,
    iterations: int,
    steps: int,
    unsettled: Callable[[Array], float] = lambda _: 1,
) -> Array:
    """Gauss-Newton `iterations` on the terms' sum, each of some L-BFGS `steps`. The first term is the main evidence.

    From one iteration's change, `unsettled` gives the share of the next that is taken. At 0 the fit ends, and since it
    falls to that gradually, nearly equal inputs give nearly equal fits.
    """
    coefficients, solver, share = start, None, 1.0
    for _ in range(iterations):
        energies = threaded_map(methodcaller("linearise", coefficients), terms)
        if solver is None:
            main, *others = threaded_map(attrgetter("hessian"), energies)
            solver = Solver(main, others, reference)
        change = share * (solver.minimise(energies, coefficients, steps) - coefficients)
        coefficients = coefficients + change
        if not (share := unsettled(change)):
            break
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
        self._space = _diagonalising(total, None if _is_plain(main) else typical[0])

        def diagonal_of(part: tuple[Array, Array]) -> Array:
            time, space = part
            return np.outer(((time @ self._time) * self._time).sum(0), ((space @ self._space) * self._space).sum(0))

        diagonal = sum(threaded_map(diagonal_of, parts))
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


def _diagonalising(total: Array, main: Array | None) -> Array:
    """V with V' total V = I, and with V' main V diagonal if there is one. That takes most of the time."""
    whitening = lapack.dtrtri(linalg.cholesky(total, check_finite=False))[0]
    if main is None:
        return whitening.astype(np.float32)
    whitened = threaded_product(whitening.T, threaded_product(main, whitening)).astype(np.float32)
    return whitening.astype(np.float32) @ linalg.eigh(whitened, driver="evd", check_finite=False)[1]


def _is_plain(hessian: Hessian) -> bool:
    """Whether it ties no frame to another, and weighs all alike."""
    return np.array_equal(hessian.time, np.eye(len(hessian.time)))


def _merged(hessians: Sequence[Hessian]) -> list[Hessian]:
    """With the plain ones as one."""
    plain, others = [part for part in hessians if _is_plain(part)], [part for part in hessians if not _is_plain(part)]
    return [*others, Hessian(plain[0].time, reduce(np.add, [part.space for part in plain]))] if plain else others

"""Sparse coding of patches, and dictionaries learned for it."""

import numpy as np

from cardiacmotion.arrays import Array, dot, unit
from cardiacmotion.imaging.kernels import compiled

ATOMS = 24


def sparse_code(patches: Array, atoms: Array) -> tuple[Array, Array, Array]:
    """Orthogonal matching pursuit with two of the unit `atoms` (atoms, size) for each patch (n, size).

    Returns the atoms chosen (n, 2), their weights (n, 2), and the squared error that is left (n,).
    """
    chosen, weights = _pursue(atoms @ patches.T, atoms @ atoms.T)
    return chosen.T, weights[:2].T, np.maximum(dot(patches, patches) - weights[2], 0)


@compiled
def _pursue(match: Array, overlap: Array) -> tuple[Array, Array]:
    """The two atoms (2, n); their weights, and the power that they explain (3, n). `match` is (atoms, n)."""
    chosen, found = np.zeros((2, match.shape[1]), np.int32), np.empty((3, match.shape[1]), np.float32)
    first, second, a, best = chosen[0], chosen[1], found[0], found[1]
    a[:], best[:] = 0, -1
    for atom in range(len(match)):
        for n in range(len(a)):
            better = abs(match[atom, n]) > abs(a[n])
            first[n], a[n] = atom if better else first[n], match[atom, n] if better else a[n]
    for atom in range(len(match)):
        for n in range(len(a)):
            left = abs(match[atom, n] - a[n] * overlap[atom, np.uint32(first[n])])
            second[n], best[n] = atom if left > best[n] else second[n], max(left, best[n])
    for n in range(len(a)):
        own, shared = a[n], overlap[first[n], second[n]]
        b = (match[second[n], n] - own * shared) / max(1 - shared**2, 1e-4)
        found[0, n], found[1, n], found[2, n] = own - b * shared, b, own**2 + b**2 * (1 - shared**2)
    return chosen, found


def learn_dictionary(patches: Array, start: Array | None = None, rounds: int = 2) -> Array:
    """The method of optimal directions, from `start` or from patches spread through the set."""
    atoms = unit(patches[np.linspace(0, len(patches) - 1, ATOMS).astype(int)]) if start is None else start
    for _ in range(rounds):
        chosen, weights, _ = sparse_code(patches, atoms)
        codes = np.zeros((len(patches), len(atoms)), np.float32)
        np.put_along_axis(codes, chosen[:, ::-1], weights[:, ::-1], axis=1)
        # The pull towards the old atoms keeps any that no patch chose.
        atoms = unit(np.linalg.solve(codes.T @ codes + np.eye(len(atoms), dtype="f4"), codes.T @ patches + atoms))
    return atoms

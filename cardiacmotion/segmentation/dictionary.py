"""Sparse coding of patches, and dictionaries learned for it."""

import numpy as np

from cardiacmotion.arrays import Array, dot, unit

ATOMS = 24


def sparse_code(patches: Array, atoms: Array) -> tuple[Array, Array, Array]:
    """Orthogonal matching pursuit with two of the unit `atoms` (atoms, size) for each patch (n, size).

    Returns the atoms chosen (n, 2), their weights (n, 2), and the squared error that is left (n,).
    """
    rows = np.arange(len(patches))
    overlap, match = atoms @ atoms.T, patches @ atoms.T
    first = np.abs(match).argmax(axis=1)
    a = match[rows, first]
    second = np.abs(match - a[:, None] * overlap[first]).argmax(axis=1)
    shared = overlap[first, second]
    b = (match[rows, second] - a * shared) / np.maximum(1 - shared**2, 1e-4)
    error = dot(patches, patches) - a**2 - b**2 * (1 - shared**2)
    return np.stack([first, second], axis=1), np.stack([a - b * shared, b], axis=1), np.maximum(error, 0)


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

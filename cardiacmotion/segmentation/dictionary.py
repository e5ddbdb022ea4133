"""Sparse coding of patches, and dictionaries learned for it."""

import numpy as np

from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.interpolation import CHUNK, ZERO
from cardiacmotion.imaging.kernels import compiled

ATOMS = 24


def sparse_code(patches: Array, atoms: Array) -> tuple[Array, Array, Array]:
    """Orthogonal matching pursuit with two of the unit `atoms` (atoms, size) for each patch (n, size).

    Returns the atoms chosen (n, 2), their weights (n, 2), and the squared error that is left (n,).
    """
    patches, atoms = (np.ascontiguousarray(part, np.float32) for part in (patches, atoms))
    chosen, found = np.empty((len(patches), 2), np.int32), np.empty((len(patches), 3), np.float32)
    _pursue(patches, atoms, atoms @ atoms.T, chosen, found)
    return chosen, found[:, :2], found[:, 2]


@compiled
def _pursue(patches: Array, atoms: Array, overlap: Array, chosen: Array, found: Array) -> None:
    rest, match = np.zeros((patches.shape[1], CHUNK), np.float32), np.empty(CHUNK, np.float32)
    best, weight = np.empty(CHUNK, np.int32), np.empty(CHUNK, np.float32)
    for start in range(0, len(patches), CHUNK):
        count = min(CHUNK, len(patches) - start)
        for n in range(count):
            for k in range(len(rest)):
                rest[k, n] = patches[start + n, k]
        for turn in range(2):
            for n in range(CHUNK):
                best[n], weight[n] = 0, ZERO
            for atom in range(len(atoms)):
                for n in range(CHUNK):
                    match[n] = ZERO
                for k in range(len(rest)):
                    part = atoms[atom, k]
                    for n in range(CHUNK):
                        match[n] += part * rest[k, n]
                for n in range(CHUNK):
                    better = abs(match[n]) > abs(weight[n])
                    best[n], weight[n] = np.int32(atom) if better else best[n], match[n] if better else weight[n]
            for n in range(count):
                chosen[start + n, turn], found[start + n, turn] = best[n], weight[n]
                if turn == 0:
                    power = ZERO
                    for k in range(len(rest)):
                        rest[k, n] -= weight[n] * atoms[best[n], k]
                        power += rest[k, n] * rest[k, n]
                    found[start + n, 2] = power
        for n in range(start, start + count):  # both weights, fitted together
            shared = overlap[chosen[n, 0], chosen[n, 1]]
            b = found[n, 1] / max(1 - shared**2, 1e-4)
            found[n, 0], found[n, 1] = found[n, 0] - b * shared, b
            found[n, 2] = max(found[n, 2] - b**2 * (1 - shared**2), 0)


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

"""Tells the two sides of a surface apart, by which side's dictionary rebuilds a patch better."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.scales import Scale
from cardiacmotion.segmentation.dictionary import learn_dictionary, sparse_code

OFFSETS_MM = np.arange(-9, 9.1, 1.0, dtype=np.float32)
TRAINING_PATCHES = 1500


def band_patches(scales: list[Scale], frame: int, points_lps: Array, normals: Array) -> Array:
    """(levels, angles, offsets, size): at each scale, a voxel and its neighbours across and along the surface."""
    reach = np.concatenate([OFFSETS_MM[:1] - 1, OFFSETS_MM, OFFSETS_MM[-1:] + 1])
    band = points_lps[:, :, None] + reach[:, None] * normals[:, :, None]
    parts = []
    for scale in scales:
        values = scale.sample(frame, band)
        centre = values[..., 1:-1]
        levels = np.pad(centre, ((1, 1), (0, 0), (0, 0)), mode="edge")
        along = levels[2:] + levels[:-2] + np.roll(centre, 1, axis=1) + np.roll(centre, -1, axis=1)
        parts += [centre, values[..., :-2], values[..., 2:], along / 4]
    # Sparse coding ignores a patch's scale. A constant entry makes brightness count.
    return np.stack([*parts, np.full_like(centre, 3)], axis=-1)


@dataclass(frozen=True, eq=False)
class BorderClassifier:
    """Dictionaries for the inside and the outside, and how to weigh their scores with intensity."""

    dictionaries: tuple[Array, ...]
    weights: Array

    @classmethod
    def learn(cls, examples: tuple[Array, ...], before: "BorderClassifier | None" = None) -> "BorderClassifier":
        """From patches of the inside and of the outside."""
        starts = before.dictionaries if before else (None, None)
        dictionaries = tuple(
            learn_dictionary(patches, start, 1 if before else 6)
            for patches, start in zip(examples, starts, strict=True)
        )
        inside, outside = (_scores(dictionaries, patches) for patches in examples)
        scores, sides = np.concatenate([inside, outside]), np.repeat([1.0, -1.0], [len(inside), len(outside)])
        return cls(dictionaries, np.linalg.lstsq(scores, sides)[0].astype(np.float32))

    def evidence(self, patches: Array) -> Array:
        """From -1, surely outside, to 1."""
        scores = _scores(self.dictionaries, patches.reshape(-1, patches.shape[-1]))
        return np.tanh(1.5 * scores @ self.weights).reshape(patches.shape[:-1])


def examples_around(patches: Array, surface_mm: Array, usable: Array) -> tuple[Array, ...]:
    """Patches just inside and just outside a surface, from its usable cells."""
    distance = OFFSETS_MM - surface_mm[..., None]
    sides = (patches[(np.abs(distance - centre) <= 1.6) & usable[..., None]] for centre in (-2, 2))
    return tuple(side[np.linspace(0, len(side) - 1, min(len(side), TRAINING_PATCHES)).astype(int)] for side in sides)


def _scores(dictionaries: tuple[Array, ...], patches: Array) -> Array:
    inside, outside = (sparse_code(patches, atoms)[2] for atoms in dictionaries)
    rebuilt = (outside - inside) / (outside + inside + 1e-3)
    return np.stack([rebuilt, patches[:, 0], np.ones_like(rebuilt)], axis=1)

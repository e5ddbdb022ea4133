"""F of Eq. 9: a vector for each node, such that alike nodes are close (Parajuli et al., section 4.1.4)."""

from itertools import product

import numpy as np

from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.errors import missing_package
from cardiacmotion.imaging.interpolation import sample_patches
from cardiacmotion.imaging.scales import Scale

PATCH_SIDE = 6
PATCH_STEP_MM = 1.3


def check_available(feature: str) -> None:
    if feature == "autoencoder":
        try:
            import torch  # noqa: F401
        except ImportError as error:
            raise missing_package("the autoencoder feature", "torch") from error


def describe(feature: str, speckle: Scale, points_lps: Array, directions_lps: Array) -> Array:
    """(frames, nodes, size) for points (frames, nodes, 3). Patches are aligned with the heart's axes."""
    if feature == "shape-context":
        return np.stack([shape_context(points @ directions_lps.T) for points in points_lps])
    steps = (np.indices((PATCH_SIDE,) * 3).reshape(3, -1).T - (PATCH_SIDE - 1) / 2) * PATCH_STEP_MM
    offsets = steps @ directions_lps @ speckle.grid.lps_to_index
    patches = np.stack(
        [
            sample_patches(voxels, index.astype(np.float32), offsets.astype(np.float32))
            for voxels, index in zip(speckle.frames, speckle.grid.to_index(points_lps), strict=True)
        ]
    )
    # The squared distance between such patches is 2 (1 - their normalised cross-correlation).
    patches = unit(patches - patches.mean(axis=-1, keepdims=True))
    cubes = patches.reshape(*patches.shape[:2], *(PATCH_SIDE,) * 3)
    if feature == "gradient-histogram":
        return np.stack([gradient_histogram(frame) for frame in cubes])
    if feature == "autoencoder":
        from cardiacmotion.flow.autoencoder import embed

        return embed(cubes)
    return patches


def gradient_histogram(cubes: Array) -> Array:
    """(nodes, 48): in each octant of a patch, the gradient's total in each of six directions."""
    gradients = np.stack([np.gradient(cubes, axis=axis) for axis in (1, 2, 3)], axis=-1)
    votes = np.maximum(np.concatenate([gradients, -gradients], axis=-1), 0)
    half = PATCH_SIDE // 2
    return unit(votes.reshape(-1, 2, half, 2, half, 2, half, 6).sum(axis=(2, 4, 6)).reshape(len(cubes), -1))


def shape_context(points: Array) -> Array:
    """(nodes, 104): how the other points spread over four shells and 26 directions (Belongie et al.)."""
    directions = unit(np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)], np.float32))
    others = points[:: max(1, len(points) // 400)]
    spokes = (others - points[:, None]).astype(np.float32)
    distances = length(spokes)
    shells = np.digitize(distances / distances.mean(), [0.35, 0.7, 1.4])
    bins = (np.arange(len(points))[:, None] * 4 + shells) * 26 + (spokes @ directions.T).argmax(axis=-1)
    counts = np.bincount(bins.ravel(), minlength=len(points) * 104).reshape(len(points), -1)
    return np.sqrt(counts / len(others))

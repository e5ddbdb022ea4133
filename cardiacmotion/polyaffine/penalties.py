"""The quadratic terms of McLeod et al.'s Eq. 5, over one frame's coefficients (68, 3), flattened."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.polyaffine.regions import REGIONS, Regions


def incompressibility(regions: Regions, wall_lps: Array) -> Array:
    """V of Eq. 2: the mean squared divergence at some points, times the heart's size squared."""
    steps = 0.01 * regions.size_mm * np.eye(3)
    gradients = (regions.design(wall_lps[:, None] + steps) - regions.design(wall_lps[:, None] - steps)) / 0.02
    rows = gradients.swapaxes(1, 2).reshape(len(wall_lps), -1)
    return (rows.T @ rows).astype(float) / len(rows)


def neighbour_similarity(regions: Regions, wall_lps: Array, matrix_share: float = 1.0) -> Array:
    """R of Eqs. 3 and 4, with two measures of how far apart two regions' transformations are.

    One is the difference of their velocities where they overlap. The other compares their matrices in
    their own local frames, so that it costs nothing for the wall to thicken all the way round.
    """
    weights = regions.weights(wall_lps)
    overlap = weights.T @ weights / len(weights)
    meetings = np.einsum("ni,nj,nk->ijk", weights, weights, wall_lps, optimize=True) / len(weights)
    frames = regions.frames
    strain = np.einsum("rai,rbj->rabji", frames, frames)
    strain = (strain + strain.swapaxes(1, 2)) / 2
    rows = []
    for i, j in np.argwhere(np.triu(overlap, 1) > 1e-3 / REGIONS):
        row = np.zeros((12, REGIONS, 4, 3))
        for region, sign in ((i, 1), (j, -1)):
            offset = (meetings[i, j] / overlap[i, j] - regions.centres_lps[region]) / regions.size_mm
            row[:3, region] = sign * np.append(offset, 1)[:, None] * np.eye(3)[:, None]
            row[3:, region, :3] = sign * matrix_share * strain[region].reshape(9, 3, 3)
        rows.append(np.sqrt(overlap[i, j]) * row.reshape(12, -1))
    design = np.concatenate(rows)
    return design.T @ design


def shear(regions: Regions) -> Array:
    """Shear and turning between the wall's layers, which an untextured wall would otherwise leave free."""
    frames = regions.frames
    rows = np.zeros((REGIONS, 3, REGIONS, 4, 3))
    for region, frame in enumerate(frames):
        for n in range(3):
            rows[region, n, region, :3] = np.outer(frame[n], frame[n - 1]) + np.outer(frame[n - 1], frame[n])
    design = rows.reshape(3 * REGIONS, -1)
    return design.T @ design / REGIONS


def weighted_normal(design: Array, directions: Array) -> Array:
    """Sigma of Eq. 5 when each point (design row) is trusted only along a direction, by its squared length."""
    rows = (design[:, :, None] * directions[:, None].astype(np.float32)).reshape(len(design), -1)
    return (rows.T @ rows).astype(float)

"""Strain from implanted crystals, and their rigid alignment to a motion (Parajuli et al., section 4.2.2)."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize
from scipy.spatial.transform import Rotation

from cardiacmotion.anatomy.outline import WALL
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array, length
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.motion.motion import Motion
from cardiacmotion.strain.deformation import directional_strain

AS_GOOD = 1.3
"""Two poses fit equally well when their misfits are within this ratio."""
SAME_PLACE_MM = 10.0
TRUST_IN_GIVEN = 0.03
"""The weight of staying where the file puts the crystals, which settles what the motion leaves open."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """`matrix` (4, 4) takes the file's positions to the image's."""

    matrix: Array
    misfit_mm: float
    ambiguous: bool = False

    def __call__(self, points: Array) -> Array:
        return points @ self.matrix[:3, :3].T + self.matrix[:3, 3]

    def scaled(self, factor: float) -> "Alignment":
        matrix = self.matrix.copy()
        matrix[:3, 3] *= factor
        return Alignment(matrix, self.misfit_mm * factor, self.ambiguous)


def cube_strain(corners: Array, ed: int, directions: Array, definition: str) -> Array:
    """(frames, 4) in percent, from the one deformation that best fits crystals (frames, n, 3), after Waldman et al."""
    spokes = corners - corners.mean(axis=1, keepdims=True)
    return directional_strain(directions @ np.linalg.pinv(spokes[ed]) @ spokes, definition)


def align_crystals(
    crystals: Array, frames: list[int], in_wall: Array, motion: Motion, ventricle: Ventricle
) -> Alignment:
    """The pose in which crystals (frames, n, 3) lie in the wall and move as it does.

    `frames` starts with the one they are anchored on. `in_wall` (n,) marks those that are sure to be in the wall.
    """
    labels, margin = ventricle.outline.labels, 12
    outside = ndimage.distance_transform_edt(np.pad(labels.voxels, margin) != WALL, labels.grid.spacing_mm)
    outside, centre = outside.astype(np.float32), crystals[0, in_wall].mean(axis=0)
    spokes = crystals - centre

    def misfit(turns: Array, places: Array) -> Array:
        """(poses, residuals) in mm."""
        placed = np.einsum("pij,tnj->tpni", turns, spokes) + places[:, None]
        home = motion.move(placed[0], motion.reference_frame, frames[0])
        apart = np.stack([motion.move(home, frame) for frame in frames[1:]]) - placed[1:]
        astray = sample_linear(outside, labels.grid.to_index(home) + margin) * np.where(in_wall, 1, 0.2)
        return np.hstack([np.moveaxis(apart, 1, 0).reshape(len(turns), -1) / np.sqrt(len(apart)), astray])

    def settle(turn: Array, place: Array, trust: float = 0.0) -> Alignment:
        def pose(change: Array) -> tuple[Array, Array]:
            return Rotation.from_rotvec(change[:, :3] / 20).as_matrix() @ turn, place + change[:, 3:]

        def residuals(changes: Array) -> Array:
            return np.hstack([misfit(*pose(changes)), trust * np.sqrt(spokes.shape[1]) * changes])

        def gradients(change: Array) -> Array:
            ahead, behind = np.split(residuals(change + 0.25 * np.vstack([np.eye(6), -np.eye(6)])), 2)
            return (ahead - behind).T / 0.5

        found = optimize.least_squares(lambda x: residuals(x[None])[0], np.zeros(6), gradients, max_nfev=30)
        (turned,), (moved,) = pose(found.x[None])
        matrix = np.block([[turned, (moved - turned @ centre)[:, None]], [np.eye(4)[3]]])
        return Alignment(matrix, float(length(found.fun[:-6]) / np.sqrt(spokes.shape[1])))

    places = motion.move(ventricle.mesh.centres_lps[1, 3::5, ::4].reshape(-1, 3), frames[0])
    turns = Rotation.random(500, np.random.default_rng(0)).as_matrix()
    scores = np.array([length(misfit(turns, np.tile(place, (len(turns), 1)))) for place in places])
    searched = [settle(turns[scores[n].argmin()], places[n]) for n in np.argsort(scores.min(axis=1))[:24]]
    best, given = min(searched, key=lambda pose: pose.misfit_mm), settle(np.eye(3), centre, TRUST_IN_GIVEN)
    if given.misfit_mm < AS_GOOD * best.misfit_mm + 0.1 and length(given(centre) - centre) < 3 * SAME_PLACE_MM:
        return given
    rivals = [pose for pose in searched if pose.misfit_mm < AS_GOOD * best.misfit_mm]
    return Alignment(best.matrix, best.misfit_mm, any(length(p(centre) - best(centre)) > SAME_PLACE_MM for p in rivals))

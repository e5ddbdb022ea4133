"""The polyaffine parameters that best match a known motion."""

import numpy as np

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.mesh import cell_centres
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import threaded_map
from cardiacmotion.polyaffine.penalties import neighbour_similarity
from cardiacmotion.polyaffine.regions import Regions
from cardiacmotion.polyaffine.transform import STEPS, Polyaffine, VelocityField, in_batches

STEPS_IN_ROUNDS = (0, 1, 1, 2, 3, STEPS)
"""Of the exponential, which need be exact only once the parameters nearly are."""
STIFFNESS = 0.003


def project(motion: Motion, ventricle: Ventricle, frame: int) -> Polyaffine | None:
    """The transformation from `frame`, with the regions where they are on that frame. One plane does not give it."""
    if ventricle.grid.is_plane:
        return None
    axes, mesh = ventricle.axes, ventricle.mesh
    regions = Regions.of(_moved(axes, motion, frame), motion.move(mesh.nodes_lps[1], frame), mesh.segments)
    paths = motion.trajectories(cell_centres(mesh.nodes_lps)[:, ::2, ::3].reshape(-1, 3))
    weights = np.tile(mesh.areas_mm2[::2, ::3].ravel(), 3)
    field, design = VelocityField(regions), regions.design(paths[frame]).astype(float)
    weighted = design.T * weights / weights.sum()
    penalty = STIFFNESS * neighbour_similarity(regions, paths[frame])
    inverse = np.linalg.inv(np.kron(weighted @ design, np.eye(3)) + penalty + 1e-9 * np.eye(len(penalty)))

    def solve(targets: Array) -> Array:
        coefficients = np.zeros((len(targets), design.shape[1], 3))
        for steps in STEPS_IN_ROUNDS:
            moved = field.move_each(coefficients, paths[frame], steps) if steps else paths[frame]
            pull = (weighted @ (targets - moved)).reshape(len(targets), -1)
            coefficients += ((pull - coefficients.reshape(pull.shape) @ penalty) @ inverse).reshape(coefficients.shape)
        return coefficients

    return Polyaffine.from_coefficients(regions, np.concatenate(threaded_map(solve, in_batches(paths))), frame)


def _moved(axes: Axes, motion: Motion, frame: int) -> Axes:
    apex, base = motion.move(axes.to_lps(np.outer([0, axes.length_mm], [0, 0, 1])), frame)
    z = unit(base - apex)
    x = unit(perpendicular(axes.directions_lps[0], z))
    y = np.cross(z, x) * np.sign(np.linalg.det(axes.directions_lps))
    return Axes(apex, np.stack([x, y, z]), float(length(base - apex)), axes.septum_rad)

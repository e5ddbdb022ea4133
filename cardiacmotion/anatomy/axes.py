"""The ventricle's long axis and the direction in which its segments are numbered."""

from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.anatomy.boundary import boundary_between
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, open_slices
from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import USUAL_APEX_LPS, Volume, is_short_axis, thick_axes

LANDMARK_TOLERANCE_MM = 15.0
PLAINLY_OPEN = 2.0
"""One end's opening over the other's, in area. An apical aneurysm can be as wide as the base."""
OPPOSITE_DEGREES = 155.0
"""Insertions farther apart than this do not say on which side the septum is: a large right ventricle spans 200."""


@dataclass(frozen=True, eq=False)
class Axes:
    """Heart coordinates: the origin is the cavity's tip and z runs to the base.

    Where `septum_rad` is known, x points at the anterior insertion, and the angle from x to y runs
    through the septum to the inferior insertion at `septum_rad`. Mirrored headers make this frame
    right- or left-handed, so nothing may depend on its handedness.
    """

    apex_lps: Array
    directions_lps: Array
    """(3, 3): the rows are x, y and z."""
    length_mm: float
    septum_rad: float | None

    @property
    def oriented(self) -> bool:
        return self.septum_rad is not None

    def to_heart(self, points_lps: Array) -> Array:
        return (points_lps - self.apex_lps) @ self.directions_lps.T

    def to_lps(self, points: Array) -> Array:
        return points @ self.directions_lps + self.apex_lps

    def scaled(self, factor: float) -> "Axes":
        return replace(self, apex_lps=self.apex_lps * factor, length_mm=self.length_mm * factor)


def find_axes(outline: Outline, landmarks: Landmarks | None) -> Axes:
    """From the landmarks if given, and else from the outline's shape and its right ventricle.

    In a short-axis stack the landmarks give only the levels of the axis's ends, since the rings show its line better.
    """
    apex, base = _ends(outline, None if landmarks is None else landmarks.base - landmarks.apex)
    if landmarks is None:
        return _axes(apex, base, _insertions(outline, apex, base))
    check_landmarks(landmarks, outline, apex, base)
    apex, base = _on_centre_line(outline, landmarks.apex, landmarks.base)
    return axes_from_landmarks(replace(landmarks, apex=apex, base=base), _spokes_to_neighbour(outline, apex, base))


def axes_from_landmarks(landmarks: Landmarks, to_right_ventricle: Array | None = None) -> Axes:
    insertions = landmarks.insertions if len(landmarks.insertions) else None
    return _axes(landmarks.apex, landmarks.base, insertions, to_right_ventricle)


def axes_of_cavity(cavity: Volume) -> Axes:
    """From a mask of the cavity alone."""
    return _axes(*_ends(Outline.of_cavity(cavity)), None)


def _axes(apex: Array, base: Array, insertions: Array | None, to_right_ventricle: Array | None = None) -> Axes:
    z, length_mm = unit(base - apex), float(length(base - apex))
    if insertions is None:
        x = unit(perpendicular(np.eye(3)[np.abs(z).argmin()], z))
        return Axes(apex, np.stack([x, np.cross(x, z), z]), length_mm, None)
    x, inferior = (unit(perpendicular(point - apex, z)) for point in insertions)
    y = np.cross(z, x) * np.copysign(1, np.cross(z, x) @ inferior)
    septum = float(np.arctan2(inferior @ y, inferior @ x))
    if np.degrees(septum) < 30:
        raise InputError(
            f"the landmarks 'anterior insertion' and 'inferior insertion' are {np.degrees(septum):.0f} degrees "
            "apart around the long axis, which does not mark a septum; about 120 is usual"
        )
    if to_right_ventricle is not None and np.degrees(septum) > 120:
        if np.median(to_right_ventricle @ (x * np.cos(septum / 2) + y * np.sin(septum / 2))) < 0:
            y, septum = -y, 2 * np.pi - septum
    elif np.degrees(septum) > OPPOSITE_DEGREES:
        return _axes(apex, base, None)
    return Axes(apex, np.stack([x, y, z]), length_mm, septum)


def _ends(outline: Outline, stated: Array | None = None) -> tuple[Array, Array]:
    """The tip of the cavity and the centre of its opening.

    A `stated` way from one to the other stands, unless the cavity is plainly open at its other end.
    """
    cavity = outline.points_lps(CAVITY)
    lining = boundary_between(outline.labels, CAVITY, WALL)
    is_open = length(lining.area_vector) > 0.02 * lining.areas_mm2.sum()
    if is_open:
        up = -unit(lining.area_vector)
    else:  # the wall is drawn over the valves too, or both ends are equally open
        offsets = cavity - cavity.mean(axis=0)
        up = np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
        if (thick := thick_axes(outline.labels.grid)).any():  # a round cavity has no clear axis, but its stack does
            up = unit(outline.labels.grid.lps_to_index[:, thick.argmax()])
        up = -up if ((offsets @ up) ** 3).sum() > 0 else up

    opening = boundary_between(outline.labels, CAVITY, 0)
    if stated is not None and stated @ up < 0:
        outwards = opening.areas_mm2 * (opening.normals @ up)
        if outwards[outwards > 0].sum() <= PLAINLY_OPEN * -outwards[outwards < 0].sum():
            up = -up

    def end(direction: Array) -> Array:
        height = cavity @ direction
        half_voxel = np.abs(outline.labels.grid.steps_lps @ direction).max() / 2
        centre = cavity[height > height.max() - max(3.0, half_voxel)].mean(axis=0)
        return centre + (height.max() + half_voxel - centre @ direction) * direction

    upper = (opening.centres_lps - cavity.mean(axis=0)) @ up > 0
    facing = opening.areas_mm2 * np.maximum(opening.normals @ up, 0) * upper
    base = facing @ opening.centres_lps / facing.sum() if is_open and facing.any() else end(up)
    apex = end(-up)
    if outline.labels.grid.spacing_mm.max() < 3:  # an oblique cut tilts `up`, but the tip is still the farthest point
        for _ in range(3):
            apex = end(unit(apex - base))
    return _on_centre_line(outline, apex, base)


def _on_centre_line(outline: Outline, apex: Array, base: Array) -> tuple[Array, Array]:
    """In a short-axis stack, the line through the whole rings' centres. An end slice may hold only part of a ring."""
    grid, axis = outline.labels.grid, outline.labels.grid.slice_axis
    if not is_short_axis(grid, base - apex):
        return apex, base
    index, ends = np.argwhere(outline.labels.voxels), grid.to_index(np.stack([apex, base]))
    index = index[~np.isin(index[:, axis], open_slices(outline, grid))]
    if len(np.unique(index[:, axis])) < 4:
        return apex, base
    apex, base = grid.to_lps(np.vander(ends[:, axis], 2) @ np.polyfit(index[:, axis], index, 1))
    return apex, base


def _spokes_to_neighbour(outline: Outline, apex: Array, base: Array) -> Array | None:
    """Unit vectors from the long axis to the right ventricle at mid level, if it is drawn."""
    if outline.neighbour_lps is None:
        return None
    z = unit(base - apex)
    level = (outline.neighbour_lps - apex) @ z / length(base - apex)
    spokes = unit(perpendicular(outline.neighbour_lps[np.abs(level - 0.5) < 0.2] - apex, z))
    return spokes if len(spokes) >= 10 else None


def _insertions(outline: Outline, apex: Array, base: Array) -> Array | None:
    """The ends of the septum, if a right ventricle is drawn and the header holds the patient's real axes."""
    z, spokes = unit(base - apex), _spokes_to_neighbour(outline, apex, base)
    if spokes is None or -z @ USUAL_APEX_LPS < 0.7:
        return None
    septum = unit(spokes.mean(axis=0))
    anterior = np.cross(z, septum)
    if septum @ np.array([-0.7, -0.7, 0]) < 0.3 or anterior[2] < 0.3:  # not right and in front, or mirrored
        return None
    low, high = np.percentile(np.arctan2(spokes @ anterior, spokes @ septum), [1, 99])
    if not 60 < np.degrees(high - low) < 170:
        return None
    return np.array([apex + np.cos(a) * septum + np.sin(a) * anterior for a in (high, low)])


def check_landmarks(landmarks: Landmarks, outline: Outline, apex: Array, base: Array) -> None:
    cavity, wall = outline.points_lps(CAVITY), outline.points_lps(WALL)
    for name, point in landmarks.named().items():
        distance = length((wall if "insertion" in name else cavity) - point).min()
        if distance > LANDMARK_TOLERANCE_MM + outline.labels.grid.spacing_mm.max() / 2:
            raise InputError(f"the landmark '{name}' is off the heart: {distance:.0f} mm from where it belongs")
    axis = landmarks.base - landmarks.apex
    if axis @ (base - apex) < 0:
        raise InputError("the landmarks 'apex' and 'base' are swapped: the outline opens at the other end")
    for name, point, found in (("apex", landmarks.apex, apex), ("base", landmarks.base, base)):
        if length(point - found) > max(LANDMARK_TOLERANCE_MM, 0.3 * length(base - apex)):
            raise InputError(f"the landmark '{name}' is {length(point - found):.0f} mm from the outline's {name}")


def cavity_radius_mm(outline: Outline, axes: Axes) -> float:
    """Of a half ellipsoid with the cavity's volume and length: V = 2/3 pi r^2 L."""
    return float(np.sqrt(1500 * outline.volume_ml(CAVITY) / (np.pi * axes.length_mm)))

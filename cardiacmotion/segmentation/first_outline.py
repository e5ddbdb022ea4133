"""The first outline, from four landmarks or from a cavity."""

import numpy as np

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.arrays import length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.segmentation.borders import Borders
from cardiacmotion.segmentation.extent import extent_of_cavity, extent_of_landmarks
from cardiacmotion.segmentation.planes import RAYS, Planes

LEAST_CLEARNESS = 1.3


def outline_from_landmarks(image: Volume, landmarks: Landmarks, modality: Modality) -> Volume:
    """1 cavity and 2 wall, on the image's grid."""
    (axes, radius), named = extent_of_landmarks(landmarks, image.grid), landmarks.named()
    borders = Borders(image, _planes(axes, image.grid), radius, modality)
    borders.find_endocardium()
    borders.find_epicardium(landmarks.insertions)
    _check_ends(borders)
    rim = borders.planes.rays(borders.centres, borders.outer[..., None]).reshape(-1, 3)
    for name in ("anterior insertion", "inferior insertion"):
        if (apart := length(rim - named[name]).min()) > 0.3 * radius + image.grid.spacing_mm.max() / 2:
            raise InputError(f"the landmark '{name}' is {apart:.0f} mm from the epicardium that the image shows")
    return _filled(borders, axes, image.grid)


def wall_around(image: Volume, cavity: Volume, landmarks: Landmarks | None, modality: Modality) -> Volume:
    """The cavity as it was drawn, and the wall found around it, on the image's grid."""
    axes, radius = extent_of_cavity(cavity, image.grid)
    borders = Borders(image, _planes(axes, image.grid), radius, modality)
    borders.adopt_endocardium(cavity)
    borders.find_epicardium(landmarks.insertions if landmarks else np.zeros((0, 3)))
    if np.median(borders.clearness()) < LEAST_CLEARNESS:
        raise InputError(
            "the outline has one label, and no wall could be found around it; draw the cavity and the wall"
        )
    labels, box = _filled(borders, axes, image.grid), image.grid.box_around(cavity.nonzero_lps(), 30)
    near = labels.crop(box)
    near.voxels[:] = np.where(cavity.at(near.grid.points_lps()) != 0, CAVITY, WALL * (near.voxels > 0))
    return labels


def _planes(axes: Axes, grid: Grid) -> Planes:
    planes = Planes.through(axes, grid)
    if len(planes.levels) < 3:
        raise InputError("fewer than three slices lie between the 'apex' and the 'base'")
    return planes


def _check_ends(borders: Borders) -> None:
    clear, levels = borders.clearness(), borders.planes.levels
    ends = {"apex": np.median(clear[levels < 0.4]), "base": np.median(clear[levels > 0.6])}
    if np.median(clear) < LEAST_CLEARNESS or min(ends.values()) < 0.4 * LEAST_CLEARNESS:
        blamed = "' and '".join(name for name, value in ends.items() if value < LEAST_CLEARNESS) or "apex' and 'base"
        raise InputError(f"no wall could be found around a cavity: check that '{blamed}' lie on the left ventricle")
    radii = borders.inner.mean(axis=1)
    if radii[levels <= max(0.2, levels[0])].mean() > 1.1 * radii[levels >= min(0.8, levels[-1])].mean():
        raise InputError("the landmarks 'apex' and 'base' seem swapped: the cavity narrows towards 'base'")


def _filled(borders: Borders, axes: Axes, grid: Grid) -> Volume:
    planes, labels = borders.planes, np.zeros(grid.shape, np.uint8)
    cap_mm = float(np.median(borders.outer - borders.inner)) * (0.6 if planes.acquired else 0.9)
    box = grid.box_around(planes.rays(borders.centres, borders.outer[..., None]), cap_mm + 2 * grid.spacing_mm.max())
    points = grid.crop(box).points_lps()
    normal, axis = planes.directions_lps[2], axes.directions_lps[2] * axes.length_mm
    level = (points - axes.apex_lps) @ normal / (axis @ normal)
    place = np.interp(level, planes.levels, np.arange(len(planes.levels)))
    flat = (points - axes.apex_lps - level[..., None] * axis) @ planes.directions_lps[:2].T
    flat -= np.stack([np.interp(level, planes.levels, part) for part in borders.centres.T], axis=-1)
    ray = np.arctan2(flat[..., 1], flat[..., 0]) / (2 * np.pi) % 1 * RAYS
    for label, radii, tip in ((WALL, borders.outer, -cap_mm / axes.length_mm), (CAVITY, borders.inner, 0.0)):
        table = np.stack([np.column_stack([radii, radii[:, 0]])] * 2, axis=-1)
        closing = np.clip((level - tip) / (planes.levels[0] - tip), 0, 1)  # a paraboloid closes the tip
        reach = sample_linear(table, np.stack([place, ray, 0 * ray], axis=-1)) * np.sqrt(closing)
        labels[box][(length(flat) < reach) & (level < 1)] = label
    return Volume(labels, grid)

"""The first outline, from four landmarks or from a cavity."""

from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle
from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume, thick_axes
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.segmentation.border_parameters import THICKEST_MM
from cardiacmotion.segmentation.borders import Borders
from cardiacmotion.segmentation.echo_outline import outline_echo
from cardiacmotion.segmentation.extent import check_on_epicardium, extent_of_cavity, extent_of_landmarks
from cardiacmotion.segmentation.learned_rings import LearnedRings
from cardiacmotion.segmentation.planes import RAYS, Planes

LEAST_CLEARNESS = 1.3
WIDEST_APEX = 1.3
"""The apical cavity's radius over the basal, beyond which no aneurysm explains it."""


def outline_from_landmarks(
    image: Volume, landmarks: Landmarks, modality: Modality, excluded: tuple[int, ...]
) -> Outline:
    axes, radius = extent_of_landmarks(landmarks, image.grid)
    if modality.speckle and not thick_axes(image.grid).any():
        return outline_echo(image, axes, modality, landmarks.insertions)
    return outline_within(image, axes, radius, modality, landmarks.insertions, excluded)


def outline_within(
    image: Volume, axes: Axes, radius_mm: float, modality: Modality, insertions_lps: Array, excluded: tuple[int, ...]
) -> Outline:
    """Between the ends of some axes, with about this radius of the epicardium, and through any insertions (n, 3)."""
    every = _planes(axes, image.grid, excluded)
    learned = LearnedRings.on(image, every, radius_mm) if modality.bright_blood else None
    if learned and not len(insertions_lps):
        radius_mm = learned.epicardial_radius_mm(every, radius_mm)
    choices = [(weight, Borders(image, planes, radius_mm, modality)) for weight, planes in every.choices()]
    for _, borders in choices:
        if learned:
            centres, trust = learned.centres(borders.planes)
            borders.centres = centres * trust[:, None]
        borders.find_endocardium()
        borders.find_epicardium(insertions_lps)
        if learned and borders.parameters.learned_share:
            borders.blend(learned, trust)
    _, borders = max(choices, key=lambda choice: choice[0])
    _check_ends(borders)
    rim = borders.planes.rays(borders.centres, borders.outer[..., None]).reshape(-1, 3)
    check_on_epicardium(insertions_lps, rim, 0.3 * radius_mm + image.grid.spacing_mm.max() / 2)
    if not borders.planes.acquired:
        return find_ventricle(_filled(choices, axes, image.grid), image.grid)
    # The slice that the mitral plane passes through is drawn whole, and counts for its share.
    cut_lps = np.stack([axes.to_lps(np.array([0, 0, axes.length_mm])), borders.planes.directions_lps[2]])
    top = 1 + np.diff(every.levels).min() / 2
    return replace(find_ventricle(_filled(choices, axes, image.grid, top), image.grid), cut_lps=cut_lps)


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
    labels, box = _filled([(1.0, borders)], axes, image.grid), image.grid.box_around(cavity.nonzero_lps(), 30)
    near = labels.crop(box)
    near.voxels[:] = np.where(cavity.at(near.grid.points_lps()) != 0, CAVITY, WALL * (near.voxels > 0))
    return labels


def _planes(axes: Axes, grid: Grid, excluded: tuple[int, ...] = ()) -> Planes:
    planes = Planes.through(axes, grid, excluded)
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
    if radii[levels <= max(0.2, levels[0])].mean() > WIDEST_APEX * radii[levels >= min(0.8, levels[-1])].mean():
        raise InputError("the landmarks 'apex' and 'base' seem swapped: the cavity narrows towards 'base'")


def _filled(choices: list[tuple[float, Borders]], axes: Axes, grid: Grid, top: float = 1.0) -> Volume:
    """The labels within the weighted mean of some borders, up to a level."""
    rims = np.concatenate([b.planes.rays(b.centres, b.outer[..., None]).reshape(-1, 3) for _, b in choices])
    labels, box = np.zeros(grid.shape, np.uint8), grid.box_around(rims, THICKEST_MM + 2 * grid.spacing_mm.max())
    points, normal = grid.crop(box).points_lps(), choices[0][1].planes.directions_lps[2]
    level = (points - axes.apex_lps) @ normal / (axes.length_mm * axes.directions_lps[2] @ normal)
    outer, inner = sum(weight * _depths_mm(borders, axes, points, level) for weight, borders in choices)  # type: ignore[misc]
    labels[box] = np.where(inner > 0, CAVITY, WALL * (outer > 0)) * (level < top)
    return Volume(labels, grid)


def _depths_mm(borders: Borders, axes: Axes, points: Array, level: Array) -> Array:
    """(2, ...): how far points lie within the epicardium and within the endocardium, along their planes."""
    planes, axis, depths = borders.planes, axes.directions_lps[2] * axes.length_mm, []
    cap_mm = float(np.median(borders.outer - borders.inner)) * (0.6 if planes.acquired else 0.9)
    place = np.interp(level, planes.levels, np.arange(len(planes.levels)))
    flat = (points - axes.apex_lps - level[..., None] * axis) @ planes.directions_lps[:2].T
    flat -= np.stack([np.interp(level, planes.levels, part) for part in borders.centres.T], axis=-1)
    ray = np.arctan2(flat[..., 1], flat[..., 0]) / (2 * np.pi) % 1 * RAYS
    for radii, tip in ((borders.outer, -cap_mm / axes.length_mm), (borders.inner, 0.0)):
        table = np.stack([np.column_stack([radii, radii[:, 0]])] * 2, axis=-1)
        closing = np.clip((level - tip) / (planes.levels[0] - tip), 0, 1)  # a paraboloid closes the tip
        reach = sample_linear(table, np.stack([place, ray, 0 * ray], axis=-1)) * np.sqrt(closing)
        depths.append(reach - length(flat))
    return np.stack(depths)

"""The first outline of a long-axis plane by itself, from its apex and its base."""

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.apical import apical_axes, revolved_wall, usual_left
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle
from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.modality import Modality, decide_modality
from cardiacmotion.segmentation.echo_outline import outline_echo
from cardiacmotion.segmentation.extent import NO_WALL, check_ends, taper
from cardiacmotion.segmentation.meridians import LEAST_CONTRAST, Meridian, find_meridians, wall_ends

WIDTHS = np.linspace(0.18, 0.6, 22)
"""The cavity's half widths that are tried, over its length."""
USUAL_THICKNESS = 0.1
"""Of the length: the first guess, and the wall where no image shows its outside."""
PASSES = 2


def outline_in_plane(image: Volume, landmarks: Landmarks, stated: str | None) -> tuple[Modality, Outline]:
    """On cine, a cup as wide as the blood is drawn first, and then moved onto the walls."""
    grid = image.grid
    apex, base = map(grid.flattened, (landmarks.apex, landmarks.base))
    check_ends(Landmarks(apex, base), grid)
    sideways, long_mm = usual_left(grid, apex, base), float(length(base - apex))
    axes, levels = apical_axes(apex, base, sideways, None), np.linspace(0, 1, 40)[:, None]

    def side(half_mm: float, sign: int, beyond_mm: float = 0) -> Array:
        cup = (half_mm + beyond_mm) * sign * taper(levels) * sideways - beyond_mm * (1 - levels) * axes.directions_lps[
            2
        ]
        return apex + levels * (base - apex) + cup

    layers = [np.concatenate([side(width * long_mm, sign) for sign in (1, -1)]) for width in (0.05, *WIDTHS[:8])]
    modality = decide_modality(image, layers, stated)
    if modality.speckle or not modality.bright_blood:
        return modality, outline_echo(image, axes, modality, np.zeros((0, 3)))
    sides = []
    for sign in (1, -1):
        profile = np.array([np.median(image.at(side(width * long_mm, sign)[12:36])) for width in WIDTHS])
        blood = np.median(image.at(layers[0]))
        half_mm = long_mm * WIDTHS[(profile < (blood + profile.min()) / 2).argmax()]
        sides.append([side(half_mm, sign, beyond) for beyond in (0, USUAL_THICKNESS * long_mm)])
    outline = _enclosed(sides, grid)
    for _ in range(PASSES):
        wall = revolved_wall(outline, axes)
        meridians = find_meridians(wall, image)
        if min(np.median(meridian.contrast) for meridian in meridians) < LEAST_CONTRAST / 2:
            raise InputError(NO_WALL)
        outline = _enclosed(
            [_contours(*each, long_mm) for each in zip(meridians, wall_ends(wall, meridians), strict=True)], grid
        )
    return modality, outline


def _contours(meridian: Meridian, end: int, long_mm: float) -> list[Array]:
    """Its endocardium and epicardium, smoothed. Thickness that is unseen, or that takes in lung, is the usual."""
    seen = meridian.thickness_mm[: end + 1]
    seen = np.where(seen < 2.5 * USUAL_THICKNESS * long_mm, seen, np.nan)
    usual = np.nanmedian(seen) if np.isfinite(seen).mean() > 0.3 else USUAL_THICKNESS * long_mm
    thickness = ndimage.gaussian_filter1d(np.fmin(seen, 1.2 * usual), 3, mode="nearest")
    inner = ndimage.gaussian_filter1d(meridian.endocardium_lps[: end + 1], 1.5, axis=0, mode="nearest")
    return [inner, inner + thickness[:, None] * meridian.outwards_lps[: end + 1]]


def _enclosed(sides: list[list[Array]], grid: Grid) -> Outline:
    """Each side has its endocardium and its epicardium, from the tip."""
    from matplotlib.path import Path

    (left, outer_left), (right, outer_right) = sides
    cavity = np.concatenate([left[::-1], right])
    heart = np.concatenate([left[-1:], outer_left[::-1], outer_right, right[-1:]])
    near = grid.crop(grid.box_around(heart, 2))
    pixels = np.indices(near.shape[1:]).reshape(2, -1).T
    blood, whole = (Path(near.to_index(polygon)[:, 1:]).contains_points(pixels) for polygon in (cavity, heart))
    labels = np.where(blood, CAVITY, WALL * whole).astype(np.uint8).reshape(near.shape)
    return find_ventricle(Volume(labels, near), grid)

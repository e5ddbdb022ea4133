"""Follows the wall in a long-axis plane, from the tip to where it ends at the mitral hinge or the aortic valve."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array, unit
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.registration.sampling import WallLines
from cardiacmotion.segmentation.rings import best_path

STEP_MM, SPACING_MM = 0.6, 1.5
"""Along a line across the wall, and between the lines. Lengths are for an adult."""
INWARDS_MM, OUTWARDS_MM = 16.0, 16.0
"""From the outline's endocardium, how far the image's is sought."""
BEYOND_BASE_MM = 18.0
BAND_MM = 4.0
"""The ventricle's wall is dark over this width. The atrium's, the aorta's and the valves are thinner."""
TIP_BAND_MM = 1.8
"""At the tip the wall itself is that thin."""
STIFFNESS = 0.05
"""For each squared step between neighbouring lines."""
SHAPE_WEIGHT, END_SHAPE_WEIGHT = 0.02, 0.001
"""For each mm² from the outline: at mid level, where its slices are sure, and at the tip and the base."""
LEAST_CONTRAST = 0.45
"""Between the blood and the band, where muscle is 0 and blood is 1, for the wall to go on."""
END_WEIGHT = 0.035
"""For each mm² that the wall ends from where it is expected, against mm of full contrast."""
OVERRUN = 4.0
"""Times that, above the other walls' ends: the outflow tract ends one early, but only the atrium carries one on."""
LEAVES_MUSCLE_ABOVE = 0.45
LUNG_BELOW, LUNG_GAIN = -0.05, 6.0
"""Lung behind the atrium's thin wall is darker than muscle, and counts against a band by this much."""


@dataclass(frozen=True, eq=False)
class Meridian:
    """One of the two walls that a plane cuts, with a row for each line across it, from the tip."""

    endocardium_lps: Array
    outwards_lps: Array
    thickness_mm: Array
    """NaN where no bright tissue shows the epicardium."""
    contrast: Array
    """Between the blood and the wall."""
    levels_mm: Array
    """Along the long axis."""
    greys: tuple[float, float]
    """Of the plane's muscle and its blood."""

    def end(self, expected_mm: float, overrun: float) -> int:
        """The last line that is wall. It parts a run of high contrast from one of low, near the expected level."""
        run = np.cumsum(np.clip(2 * (self.contrast / LEAST_CONTRAST - 1), -2, 1)) * SPACING_MM
        above = self.levels_mm - expected_mm
        return int((run - END_WEIGHT * np.where(above > 0, overrun, 1) * np.square(above)).argmax())


def find_meridians(wall: Wall, image: Volume) -> list[Meridian]:
    """Both walls of a plane with bright blood."""
    size, grid = wall.size, image.grid
    lines = WallLines.in_plane(wall, grid, SPACING_MM * size, BEYOND_BASE_MM * size)
    depths = np.arange(-INWARDS_MM, OUTWARDS_MM + 10, STEP_MM)
    points = grid.flattened(lines.points_lps(size * depths))
    blurred = ndimage.gaussian_filter(image.voxels.astype(np.float32), 0.6 * size / grid.spacing_mm)
    values, levels = sample_linear(blurred, grid.to_index(points)), lines.projections[:, 2] / wall.axes.length_mm
    middle = values[(levels > 0.3) & (levels < 0.8)]
    blood, muscle = (
        np.median(middle[:, (depths > -12) & (depths < -4)]),
        np.median(middle[:, (depths > 1.5) & (depths < 4)]),
    )
    values = (values - muscle) / max(blood - muscle, 1e-9)
    lung, values = np.clip(LUNG_GAIN * (LUNG_BELOW - values), 0, 1), np.clip(values, 0, 1)

    def band(values: Array, width_mm: float, side: int) -> Array:
        """The mean over a width outside each depth, or inside it."""
        half = max(round(width_mm / STEP_MM / 2), 1)
        return ndimage.uniform_filter1d(values, 2 * half + 1, mode="nearest", origin=-side * half)

    thick = np.interp(levels, [0.05, 0.25], [0, 1])[:, None]
    contrast = band(values, BAND_MM, -1) - thick * band(values, BAND_MM, 1) - (1 - thick) * band(values, TIP_BAND_MM, 1)
    weights = np.interp(levels, [0.05, 0.3, 0.7, 0.9], [END_SHAPE_WEIGHT, SHAPE_WEIGHT, SHAPE_WEIGHT, END_SHAPE_WEIGHT])
    # Behind a band of muscle lie fat and the right ventricle, whose far edges are no endocardium.
    hidden = np.minimum(np.cumsum(np.clip(0.3 - values, 0, None) * (depths > -4), axis=1), 1)
    scores = (contrast - weights[:, None] * np.square(depths) - hidden)[:, depths < OUTWARDS_MM]
    sideways = lines.normals_lps[:, 0] @ np.cross(grid.steps_lps[0], wall.axes.directions_lps[2])
    meridians = []
    for rows in (np.flatnonzero(sideways > 0), np.flatnonzero(sideways < 0)):
        steps = best_path(scores[None, rows], STIFFNESS)[0]
        beyond = (depths - depths[steps, None]) * size
        dark = np.logical_or.accumulate((beyond > 0) & (values[rows] < LEAVES_MUSCLE_ABOVE), axis=1)
        left = dark & (values[rows] > LEAVES_MUSCLE_ABOVE)
        found = points[rows, steps]
        meridians.append(
            Meridian(
                found,
                unit(points[rows, -1] - points[rows, 0]),
                np.where(left.any(axis=1), beyond[np.arange(len(rows)), left.argmax(axis=1)], np.nan),
                (contrast - band(lung, 1.5 * BAND_MM, 1))[rows, steps],
                wall.axes.to_heart(found)[:, 2],
                (muscle, blood),
            )
        )
    return meridians


def wall_ends(wall: Wall, meridians: list[Meridian]) -> list[int]:
    """Each one's last line. They are expected at the outline's base, and then at the level of the others."""
    expected = wall.axes.length_mm
    for overrun in (1, OVERRUN, OVERRUN):
        ends = [meridian.end(expected, overrun) for meridian in meridians]
        levels = [meridian.levels_mm[end] for meridian, end in zip(meridians, ends, strict=True)]
        expected = float(np.median([*levels, wall.axes.length_mm]))
    return ends

"""What is drawn over a result's loops: the outline as the motion carries it, and the user's corrections."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.anatomy.outline import CAVITY
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.parallel import threaded_map
from cardiacmotion.study.loops import Loop
from cardiacmotion.study.result import Result

CONTOUR_COLOURS = ("#ffa600", "#56c4ff")
"""Of the endocardium and the epicardium: orange and sky blue, which colour-blind readers can tell apart."""
MOST_SAMPLES, MOST_SAMPLES_ALONE, SAMPLES_ACROSS_SLICES = 96, 192, 80
"""Of the labels, along a loop's side."""
SMOOTHING = 1.1
"""In samples. It takes the voxels' steps out of a contour, and shrinks a ring of 5 samples' radius by 0.12 of one."""
REACH_MARGIN_MM = 4.0
IN_PLANE_MM = 1.5
LEVELS = {"beyond the base": 1, "basal": 2 / 3, "mid": 1 / 3, "apical": 0, "apex and beyond": -np.inf}
"""Where each begins, in cavity lengths from the cavity's tip."""


class Pin(NamedTuple):
    """A point that the user gave."""

    frame: int
    surface: int
    x: float
    y: float
    in_plane: bool
    """A click that lies in no loop is shown on the nearest."""


@dataclass(frozen=True, eq=False)
class Drawn:
    """A loop with its overlays. Places are (x, y), from 0 to 1 across the picture from its top left corner."""

    loop: Loop
    caption: str
    contours: list[tuple[list[Array], ...]]
    """For each frame of the beat and each surface, closed lines (points, 2)."""
    pins: list[Pin]


def drawn_loops(result: Result) -> list[Drawn]:
    """The contours are those of the outline that the volumes come from, and not of the smooth wall fitted to it."""
    adult = result.scaled(result.magnification)
    grid, pins = adult.ventricle.grid, _pins(adult)
    crossing = _between_slices([loop for loop in adult.loops if _crosses_slices(loop, grid)], adult)
    labels = (crossing[loop] if loop in crossing else _labels(loop, adult, result) for loop in adult.loops)
    return [
        Drawn(loop, _caption(large, adult.ventricle.axes), _contours(seen), own)
        for loop, large, seen, own in zip(result.loops, adult.loops, labels, pins, strict=True)
    ]


def _caption(loop: Loop, axes: Axes) -> str:
    if loop.excluded:
        return f"{loop.name}, left out"
    tip, base = loop.grid.to_index(axes.to_lps(np.outer([0, 1], [0, 0, axes.length_mm])))[:, 0]
    if abs(base - tip) < 0.8 * axes.length_mm or not loop.name[-1].isdigit():  # not across the axis, or named for it
        return loop.name
    return f"{loop.name}, {next(name for name, start in LEVELS.items() if tip / (tip - base) > start + 1e-6)}"


def _crosses_slices(loop: Loop, grid: Grid) -> bool:
    return bool(thick_axes(grid).any() and abs(loop.grid.steps_lps[0] @ grid.slice_normal) < 0.999)


def _labels(loop: Loop, adult: Result, result: Result) -> Array:
    """(frames, samples, samples), over the loop's picture. The loop is the `adult`'s."""
    grid = adult.ventricle.grid
    voxels = loop.pixels * loop.grid.spacing_mm[1] / grid.spacing_mm[int(grid.is_plane) :].min()
    count = min(round(1.2 * voxels), MOST_SAMPLES_ALONE if grid.is_plane else MOST_SAMPLES)
    points = _samples(loop.grid, count).points_lps()[0]
    points = grid.flattened(points - adult.ventricle.shifts.at(points))
    k, j, i = np.moveaxis(np.clip(np.rint(grid.to_index(points)).astype(int), 0, np.array(grid.shape) - 1), -1, 0)
    return result.labels.voxels[:, k, j, i] * grid.contains(points)


def _between_slices(loops: list[Loop], adult: Result) -> dict[Loop, Array]:
    """The slices' own labels would make a staircase. The motion is inverted only where the outline goes."""
    if not loops:
        return {}
    drawn, frames = adult.ventricle.outline.labels.nonzero_lps(), range(len(adult.motion))
    reach = adult.motion.trajectories(drawn[:: max(1, len(drawn) // 500)])
    half_slice = adult.ventricle.grid.steps_lps[adult.ventricle.grid.slice_axis] / 2
    reach = np.stack([reach - half_slice, reach + half_slice])
    grids = [_samples(loop.grid, SAMPLES_ACROSS_SLICES) for loop in loops]
    near = np.zeros((len(loops), SAMPLES_ACROSS_SLICES, SAMPLES_ACROSS_SLICES), bool)
    for own, grid in zip(near, grids, strict=True):
        own[grid.box_around(reach, REACH_MARGIN_MM)[1:]] = True
    points = np.concatenate([grid.points_lps() for grid in grids])[near]
    outline = MovingOutline(adult.ventricle.outline, adult.motion)
    labels = np.zeros((len(frames), *near.shape), np.uint8)
    labels[:, near] = threaded_map(lambda frame: outline.at(points, frame), frames)
    return dict(zip(loops, labels.swapaxes(0, 1), strict=True))


def _samples(picture: Grid, count: int) -> Grid:
    """The centres of `count` by `count` equal squares that cover it."""
    size = np.array([1, *np.divide(picture.shape[1:], count)])
    return Grid((1, count, count), picture.steps_lps * size[:, None], picture.to_lps((size - 1) / 2))


def _contours(labels: Array) -> list[tuple[list[Array], ...]]:
    """All frames are traced in one call, one below another, with a blank border that closes every line."""
    found: list[tuple[list[Array], ...]] = [([], []) for _ in labels]
    for box in ndimage.find_objects(labels.any(axis=0).view(np.uint8)):
        near = np.pad(labels[:, *box], ((0, 0), (3, 3), (3, 3)))
        corner, rows = np.array([box[1].start, box[0].start]) - 3, near.shape[1]
        for surface, mask in enumerate((near == CAVITY, near > 0)):
            smooth = ndimage.gaussian_filter(mask, SMOOTHING, output=np.float32, radius=3, axes=(1, 2))
            for line in contour_generator(z=smooth.reshape(-1, near.shape[2])).lines(0.5):
                points = np.asarray(line)
                frame = int(points[0, 1] // rows)
                found[frame][surface].append((points[:-1] + corner - [0, frame * rows] + 0.5) / labels.shape[1])
    return found


def _pins(adult: Result) -> list[list[Pin]]:
    """For each loop."""
    given = adult.corrections + adult.outline_edits
    index = np.stack([loop.grid.to_index(given.points_lps) for loop in adult.loops])
    apart_mm, clicked = np.abs(index[..., 0]), ~given.outlined
    shown = (apart_mm < IN_PLANE_MM) | (clicked & (apart_mm == apart_mm.min(axis=0)))
    return [
        [
            Pin(int(given.frames[n]), int(given.surfaces[n]), x, y, bool(apart_mm[place, n] < IN_PLANE_MM))
            for n in np.flatnonzero(shown[place])
            for y, x in [((index[place, n, 1:] + 0.5) / loop.pixels).round(4).tolist()]
        ]
        for place, loop in enumerate(adult.loops)
    ]

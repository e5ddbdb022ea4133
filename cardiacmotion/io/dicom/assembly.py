"""Reads a stack's pixels onto one grid and one set of frames."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, length, perpendicular
from cardiacmotion.imaging.grid import THICK_SLICE_MM, Grid, check_geometry
from cardiacmotion.imaging.sequence import believable_times, check_size
from cardiacmotion.imaging.view import View
from cardiacmotion.io.dicom.cines import Cine, grouped
from cardiacmotion.io.dicom.levels import Levels
from cardiacmotion.io.dicom.phases import timing_of
from cardiacmotion.io.dicom.planes import Plane
from cardiacmotion.io.dicom.slices import Slice, Stack

Pixels = Callable[[Path], Array]
"""Gives a file's stored values, (pages, rows, columns)."""
SAME_CORNER = 0.1
"""Of a pixel."""
WIDEST_BRIDGE = 6
"""In pixels. Between thin slices no farther apart than this and `THICK_SLICE_MM`, a blend is as good as an image."""


def lone_slice(cine: Cine, moments: Array) -> Stack:
    first = cine.first
    return Stack([Slice(cine, timing_of(cine, moments))], first, Levels(first.level_mm, 1), len(moments))


def assemble(stack: Stack, pixels_of: Pixels) -> View:
    grid = _grid(stack)
    check_geometry(grid, "the sequence")
    check_size(max(stack.frames, *map(len, stack.cines)) * int(np.prod(grid.shape, dtype=object)), "the stack")
    voxels, flaws = _voxels(stack, grid, pixels_of), stack.flaws
    bridged = _bridged(flaws, grid)
    absent = sorted(bridged | (set(range(grid.shape[0])) - set(stack.present)))
    kept = np.setdiff1d(np.arange(grid.shape[0]), absent)
    for number, place in zip(absent, np.interp(absent, kept, np.arange(len(kept))), strict=True):
        low, high, share = kept[int(place)], kept[int(np.ceil(place))], float(place % 1)
        voxels[:, number] = _stored_as((1 - share) * voxels[:, low] + share * voxels[:, high], voxels.dtype)
    timed = [one.cine.moments for one in stack.present.values() if one.timing.places is None and one.cine.unit == "ms"]
    return View(
        voxels,
        grid,
        believable_times(np.mean(timed, axis=0), "ms") if timed else None,
        slice_thickness_mm=stack.usual.thickness_mm,
        header_modality=stack.usual.modality,
        flaws={number: flaw for number, flaw in flaws.items() if number not in bridged},
    )


def _grid(stack: Stack) -> Grid:
    """With the commonest field of view. It leans only if every slice follows that, as under a tilted gantry."""
    usual, normal = stack.usual, stack.usual.normal
    firsts = {n: one.cine.first for n, one in stack.present.items() if usual.same_matrix(one.cine.first)}
    numbers = np.array(list(firsts))
    corners = perpendicular(np.array([plane.position_lps for plane in firsts.values()]), normal)
    lean, corner = np.zeros(3), corners[length(corners - np.median(corners, axis=0)).argmin()]
    within_mm = SAME_CORNER * length(usual.steps_lps).min()
    if len(numbers) > 2 and length(corners - corner).max() > within_mm:
        line = np.polyfit(numbers, corners, 1)
        if length(corners - np.vander(numbers, 2) @ line).max() < within_mm:
            lean, corner = line
    steps = np.vstack([stack.levels.step_mm * normal + lean, usual.steps_lps])
    return Grid((len(stack.slices), *usual.shape), steps, corner + stack.levels.first_mm * normal)


def _voxels(stack: Stack, grid: Grid, pixels_of: Pixels) -> Array:
    """Each file is read once. Whole numbers stay so, since gated CT would take gigabytes more as floats."""
    wanted = [(k, t, plane) for k, one in stack.present.items() for t, plane in enumerate(one.cine.planes)]
    retimed = {k: (one.timing.places, dict[int, Array]()) for k, one in stack.present.items()}
    voxels = None
    for images in grouped(wanted, lambda each: each[2].path):
        pages = pixels_of(images[0][2].path)
        for k, t, plane in images:
            image = _rescaled(pages[plane.page], *plane.rescale)
            if voxels is None:
                voxels = np.zeros((stack.frames, *grid.shape), image.dtype.newbyteorder("="))
            voxels = voxels.astype(np.promote_types(voxels.dtype, image.dtype), copy=False)
            image = _on_grid(image, plane, stack.usual, grid.to_lps(np.array([k, 0, 0])))
            if retimed[k][0] is None:
                voxels[t, k] = image
            else:
                retimed[k][1][t] = image.copy()
    assert voxels is not None
    for k, (places, own) in retimed.items():
        if places is not None:
            voxels[:, k] = _retimed(np.stack([own[t] for t in sorted(own)]), places)
    return voxels


def _retimed(frames: Array, places: Array) -> Array:
    """By a periodic cubic spline, since a blend of two frames would blur this slice's edges and not its neighbours'."""
    weights = [ndimage.map_coordinates(one, [places], order=3, mode="grid-wrap") for one in np.eye(len(frames))]
    values = np.tensordot(np.array(weights, np.float32).T, frames, 1)
    return _stored_as(values.clip(frames.min(), frames.max()), frames.dtype)


def _rescaled(stored: Array, slope: float, intercept: float) -> Array:
    if (slope, intercept) == (1, 0):
        return stored
    values = stored * np.float32(slope) + np.float32(intercept)
    whole = stored.dtype.kind != "f" and slope % 1 == intercept % 1 == 0 and np.abs(values).max() < 2**15
    return values.astype(np.int16 if whole else np.float32)


def _on_grid(image: Array, plane: Plane, usual: Plane, corner_lps: Array) -> Array:
    """On the usual matrix, with its first pixel at a corner."""
    to_pixels = np.linalg.pinv(plane.steps_lps)
    offset = (corner_lps - plane.position_lps) @ to_pixels
    if plane.same_matrix(usual) and np.abs(offset).max() <= SAME_CORNER:
        return image
    matrix, known = (usual.steps_lps @ to_pixels).T, np.nan_to_num(image)
    values = ndimage.affine_transform(known, matrix, offset, usual.shape, np.float32, 3, "grid-constant", known.min())
    return _stored_as(values.clip(known.min(), known.max()), image.dtype)


def _stored_as(values: Array, dtype: np.dtype[np.generic]) -> Array:
    return (values if dtype.kind == "f" else np.rint(values)).astype(dtype)


def _bridged(flaws: dict[int, str], grid: Grid) -> set[int]:
    """The flawed slices whose sound neighbours are near enough to stand in."""
    numbers, (step_mm, *pixel_mm) = np.array(sorted(flaws), int), grid.spacing_mm
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    widest = min(THICK_SLICE_MM, WIDEST_BRIDGE * min(pixel_mm)) / step_mm
    return {n for run in runs if len(run) + 1 <= min(widest + 1e-3, grid.shape[0] / 2) for n in run.tolist()}

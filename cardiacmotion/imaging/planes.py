"""2D images and clips, however their arrays are laid out."""

from dataclasses import replace

import numpy as np

from cardiacmotion.arrays import Array, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import THICK_SLICE_MM, Grid
from cardiacmotion.imaging.sequence import MOST_FRAMES_IN_BEAT, Drawn, drawn_frames
from cardiacmotion.imaging.view import USUAL_THICKNESS_MM, View

GIVE_VIEW = "give --view 2ch, 3ch or 4ch"
DROP_VIEW = "--view is for one plane, so leave it out for 3D images"
THINNEST_PIXELS = 3.0
"""A small heart's slice is thinner than an adult's, but still this many pixels thick."""


def plane_grid(grid: Grid) -> Grid:
    """The plane of a 2D image, or of a 3D one whose third axis is time.

    Its normal is on the side of the header's remaining axis, so that it does not turn when the pixels are reordered.
    """
    flat = _flat_axis(grid)
    within = np.delete(grid.steps_lps, flat, axis=0)
    normal = unit(np.cross(within[1], within[0]))
    normal *= -1 if normal @ grid.steps_lps[flat] < 0 else 1
    return Grid((1, *np.delete(grid.shape, flat).tolist()), np.vstack([normal, within]), grid.origin_lps)


def plane_frames(volumes: Array, grid: Grid, role: str) -> Array:
    """(frames, 1, j, i) on `plane_grid(grid)`, from volumes (n, *grid.shape)."""
    if len(volumes) > 1 and 1 not in grid.shape:
        raise InputError(f"{role} is a series of volumes; {DROP_VIEW}")
    return np.moveaxis(volumes, 1 + _flat_axis(grid), 1).reshape(-1, *plane_grid(grid).shape)


def as_plane(view: View, name: str | None) -> View:
    return replace(
        view,
        voxels=plane_frames(view.voxels, view.grid, "the sequence"),
        grid=plane_grid(view.grid),
        other_grid=view.other_grid and plane_grid(view.other_grid),
        name=name,
    )


def check_volumes(view: View) -> None:
    if 1 in view.grid.shape:
        raise InputError(f"the sequence is a single plane; for an apical view, {GIVE_VIEW}")
    if min(view.grid.shape) < 3:
        raise InputError(f"the sequence has fewer than three slices; if they are the frames of a 2D clip, {GIVE_VIEW}")


def labels_in_plane(drawn: Drawn, plane: Grid, role: str) -> Drawn:
    """2D labels laid in the plane. They may be drawn on a clip whose third axis is time."""
    first = next(iter(drawn.values()))
    frames, grid = (
        plane_frames(np.stack([one.voxels for one in drawn.values()]), first.grid, role),
        plane_grid(first.grid),
    )
    if abs(grid.steps_lps[0] @ plane.steps_lps[0]) < 0.999:
        raise InputError(f"{role} is not parallel to the image; {DROP_VIEW}")
    grid = replace(grid, origin_lps=plane.flattened(grid.origin_lps))
    if len(frames) == len(drawn):
        return {t: replace(first, voxels=voxels, grid=grid) for t, voxels in zip(drawn, frames, strict=True)}
    areas = np.count_nonzero(frames, axis=(1, 2, 3))
    if (areas[areas > 0] < areas.max() / 3).any():  # a ventricle tapers to nothing, and a beating one does not
        raise InputError(f"{role} is drawn in 3D; {DROP_VIEW}")
    return {t: replace(labels, names=first.names) for t, labels in drawn_frames(frames, grid, role).items()}


def _flat_axis(grid: Grid) -> int:
    return grid.shape.index(1) if 1 in grid.shape else 0


def as_long_axis(view: View, source: str) -> View:
    """A cine plane that goes with a stack. A header's step across it is its thickness."""
    if len(view) > 1 and 1 not in view.grid.shape:
        raise InputError("it has several slices; give each plane by itself")
    across_mm = float(view.grid.spacing_mm[_flat_axis(view.grid)])
    thinnest_mm = min(THICK_SLICE_MM, THINNEST_PIXELS * view.grid.spacing_mm.min())
    thickness = view.slice_thickness_mm or (across_mm if thinnest_mm < across_mm < 2 * USUAL_THICKNESS_MM else None)
    plane = replace(as_plane(view, None), source=source, slice_thickness_mm=thickness).finite()[0]
    if not 1 < len(plane) <= MOST_FRAMES_IN_BEAT:
        raise InputError(f"it must have 2 to {MOST_FRAMES_IN_BEAT} frames, and has {len(plane)}")
    return plane

"""Whether some images are the very ones that a result was made from. It holds no identifier, so its pictures tell."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.reordering import reordered
from cardiacmotion.imaging.view import View
from cardiacmotion.study.loops import Loop
from cardiacmotion.study.refitting import as_fitted, with_images
from cardiacmotion.study.result import Result
from cardiacmotion.study.snapshots import SHORT_AXES, Snapshots, snapshot_images, snapshot_points

MOST_GREYS_APART = 1.0
"""Of 255. Rounding gives 0.4, and the next frame of a real cine about 10 or more."""
MOST_IN_CT = 12.0
"""Its working copy may fall on other voxels than in the first run, which gives 6. The next phase gives over 25."""
LOOP_KINDS = ("Slice ", "Cut ", " cut")
"""In the names of the loops of a stack or a volume. Each kind has a window of greys of its own."""


def check_own_images(result: Result, view: View) -> None:
    """Stricter than `with_images`, which a second acquisition of the same heart can pass."""
    if not greys_apart(result, view) <= (MOST_IN_CT if result.modality == "ct" else MOST_GREYS_APART):
        raise InputError("the images are not this result's: they are like them, but their pixels differ")


def greys_apart(result: Result, view: View) -> float:
    """The root mean square difference in the worst of the pictures that the result keeps of its first view."""
    if not (view.other_grid and view.other_grid.matches(result.ventricle.grid)):
        voxels, grid = reordered(view.voxels, view.grid, result.ventricle.grid)
        view = replace(view, voxels=voxels, grid=grid)
    adult = with_images(result, view).scaled(result.magnification)
    assert adult.sequence is not None
    view = as_fitted(adult, adult.sequence).aligned()
    squares = [_snapshot_squares(adult.snapshots, view), *_loop_squares(adult.loops, view)]
    return float(np.sqrt(np.concatenate(squares, axis=None).max()))


def _snapshot_squares(kept: Snapshots, view: View) -> Array:
    """Every format has these planes. Their window of greys depended on the other planes too, so it is fitted."""
    points, images = snapshot_points(kept.corners_lps, view.grid)[: len(SHORT_AXES)], kept.images[:, : len(SHORT_AXES)]
    again = snapshot_images(view, points, kept.frames)
    unclipped = (np.minimum(again, images) > 0) & (np.maximum(again, images) < 255)
    windowed = np.polyval(np.polyfit(again[unclipped], images[unclipped], 1), again)
    return _mean_squares(np.where(unclipped, windowed, images), images)


def _loop_squares(loops: tuple[Loop, ...], view: View) -> Iterator[Array]:
    """Of each slice on each frame, less what compression alone gives."""
    kinds = [loops] if view.kind == "plane" else [[loop for loop in loops if word in loop.name] for word in LOOP_KINDS]
    for alike in filter(None, kinds):
        points = np.concatenate([loop.grid.points_lps() for loop in alike])
        images, corners = snapshot_images(view, points, alike[0].frames), points[:, [0, -1, 0], [0, 0, -1]]
        for loop, at, again in zip(alike, corners, images.swapaxes(0, 1), strict=True):
            compressed = Loop.of(loop.name, at, loop.frames, again)
            yield _mean_squares(again, loop.images()) - _mean_squares(again, compressed.images())


def _mean_squares(images: Array, others: Array) -> Array:
    return np.square(images.astype(np.float32) - others).mean(axis=(-2, -1))

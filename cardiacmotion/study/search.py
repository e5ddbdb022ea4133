"""The search for a heart that nobody has marked, in the slices that the user kept."""

from dataclasses import replace

import numpy as np

from cardiacmotion.imaging.modality import LEAST_FILL
from cardiacmotion.imaging.overlays import without_overlays
from cardiacmotion.imaging.sector import imaged
from cardiacmotion.imaging.view import View
from cardiacmotion.segmentation.finding.found import Found
from cardiacmotion.segmentation.finding.heart import find_heart
from cardiacmotion.settings import Settings

FOUND = "The ventricle was found in the images, on frame {frame}. Check its contours; its landmarks can be moved."


def find_in_exam(view: View, named: int | None, settings: Settings) -> Found:
    view, stated = view.finite()[0], settings.modality or view.header_modality
    if settings.excluded and view.kind == "stack":
        view = _kept(view.without(settings.excluded))
    if view.kind == "plane" and (stated == "echo" or (not stated and imaged(view.voxels).mean() < 1 - LEAST_FILL)):
        view = without_overlays(view)
    found = find_heart(view, named, stated)
    return Found(
        found.frame, replace(found.landmarks, frame=found.frame), (FOUND.format(frame=found.frame), *found.notes)
    )


def _kept(stack: View) -> View:
    """Without the excluded slices at its ends, which only repeat their neighbours."""
    axis, box = stack.grid.slice_axis, [slice(0, size) for size in stack.grid.shape]
    kept = np.setdiff1d(np.arange(stack.grid.shape[axis]), stack.excluded).tolist()
    box[axis] = slice(kept[0], kept[-1] + 1)
    return View(stack.voxels[:, *box], stack.grid.crop(tuple(box)))

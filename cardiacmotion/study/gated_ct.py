"""Tells a gated CT before its outline is modelled, since all that follows works on a smaller copy of it."""

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.size import ventricle_points
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.modality import is_soft_tissue, may_be_ct
from cardiacmotion.imaging.view import View
from cardiacmotion.segmentation.extent import extent_of_landmarks, layers_within


def heart_in_ct(
    view: View, frame: int, drawn: Volume | None, landmarks: Landmarks | None, stated: str | None
) -> Array | None:
    """(n, 3): points through the ventricle, if the view is a CT of thin slices that holds it."""
    if view.kind != "volume" or not may_be_ct(view.frame(frame), stated):
        return None
    if drawn is None:
        assert landmarks is not None
        points = np.concatenate(layers_within(*extent_of_landmarks(landmarks, view.grid)))
    else:
        points = ventricle_points(drawn)
    points = points[view.grid.contains(points)]
    return points if len(points) and (stated or is_soft_tissue(view.frame(frame), points)) else None

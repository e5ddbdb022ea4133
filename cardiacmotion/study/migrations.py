"""Brings a stored result's summary up to the current format."""

from typing import Any

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.imaging.grid import thick_axes
from cardiacmotion.io.archive import Stored, stored_grid


def migrated(summary: dict[str, Any], arrays: Stored) -> dict[str, Any]:
    return _from_version_1(summary, arrays) if summary["format_version"] == 1 else summary


def _from_version_1(summary: dict[str, Any], arrays: Stored) -> dict[str, Any]:
    """It has no modality. In a volume that was not tracked as speckle, the snapshots show whether the blood is dark."""
    stack, images, labels = thick_axes(stored_grid("image", arrays)).any(), arrays["view_images"], arrays["view_labels"]
    blood, wall = (np.median(images[labels == label]) for label in (CAVITY, WALL))
    echo = arrays["textured"] or (blood < wall and not stack)
    view = {"kind": "stack" if stack else "volume", "name": None, "slice_thickness_mm": None}
    return summary | {"modality": "echo" if echo else "cine", "views": [view]}

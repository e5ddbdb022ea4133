"""Brings what earlier releases stored up to the current format."""

import re
from dataclasses import fields
from typing import Any

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.arrays import length
from cardiacmotion.imaging.grid import thick_axes
from cardiacmotion.io.archive import Stored, stored_grid
from cardiacmotion.registration.constraints import ContourPoints


def migrated(summary: dict[str, Any], arrays: Stored) -> dict[str, Any]:
    summary = _from_version_1(summary, arrays) if summary["format_version"] == 1 else summary
    summary = _from_version_2(summary, arrays) if summary["format_version"] <= 2 else summary
    return _from_version_5(summary) if summary["format_version"] <= 5 else summary


def _from_version_5(summary: dict[str, Any]) -> dict[str, Any]:
    """It has no intervals, and only its notes tell where the outline came from."""
    notes = " ".join(summary.get("notes", []))
    phrases = {"nothing": "found in the images", "landmarks": "drawn from the landmarks", "cavity": "the given cavity"}
    source = next((name for name, phrase in phrases.items() if phrase in notes), "labels")
    return summary | {"outline_source": source, "analysed_with": analysed_with(summary)}


def _from_version_2(summary: dict[str, Any], arrays: Stored) -> dict[str, Any]:
    """It has one view, whose shifts are only in the arrays."""
    shifts = (arrays["slice_shifts"] @ stored_grid("image", arrays).steps_lps).round(2).tolist()
    return summary | {
        "views": [
            view | {"source": None, "shifts_lps_mm": shifts if view["kind"] == "stack" else None}
            for view in summary["views"]
        ]
    }


def _from_version_1(summary: dict[str, Any], arrays: Stored) -> dict[str, Any]:
    """It has no modality. In a volume that was not tracked as speckle, the snapshots show whether the blood is dark."""
    stack, images, labels = thick_axes(stored_grid("image", arrays)).any(), arrays["view_images"], arrays["view_labels"]
    blood, wall = (np.median(images[labels == label]) for label in (CAVITY, WALL))
    echo = arrays["textured"] or (blood < wall and not stack)
    view = {"kind": "stack" if stack else "volume", "name": None, "slice_thickness_mm": None}
    return summary | {"modality": "echo" if echo else "cine", "views": [view]}


def analysed_with(index: dict[str, Any]) -> str:
    """Of a result or a combination. Before release 0.6, only the release that wrote it is known."""
    return index.get("analysed_with", index.get("software_version", ""))


def corrected_frames(summary: dict[str, Any]) -> list[int]:
    """Version 1 has them only in its notes."""
    noted = re.findall(r"The user corrected frame ([\d, ]+)", " ".join(summary.get("notes", [])))
    return list(summary.get("corrected_frames") or sorted(set(map(int, re.findall(r"\d+", " ".join(noted))))))


def thickness_assumed(summary: dict[str, Any], arrays: Stored) -> bool:
    """An echo plane that we outlined before version 5 does not say so, and nor does it once it is saved again."""
    ours = summary["modality"] == "echo" and summary["outline_source"] in ("landmarks", "nothing")
    return bool(arrays.get("thickness_assumed", False)) or (ours and stored_grid("image", arrays).is_plane)


def stored_points(name: str, arrays: Stored) -> ContourPoints:
    return ContourPoints(*(arrays[f"{name}_{part.name}"] for part in fields(ContourPoints)))


def stored_corrections(arrays: Stored) -> ContourPoints:
    """Version 1 also has points on the ends of a stack. Its motion keeps their effect, but they are not asked again."""
    points = stored_points("pin", arrays)
    return points[length(arrays["pin_steps_lps"]) == 0] if "pin_steps_lps" in arrays else points

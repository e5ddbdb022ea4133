"""What a cohort needs of one result or combination. It is read without the motion, which is most of the file."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.io.archive import reading_archive
from cardiacmotion.strain.curves import SEGMENT_ROWS, Curves
from cardiacmotion.study.combination import COMBINATION, load_combination
from cardiacmotion.study.intervals import Intervals
from cardiacmotion.study.migrations import corrected_frames, migrated
from cardiacmotion.study.result import Result
from cardiacmotion.study.storage import ARRAYS, RESULT, stored_curves, stored_phases

COMBINED = "combined"
TRAITS = ("method", "modality", "view", "strain", "layer")
"""How a result's figures were measured."""
VIEW_FIGURES = ("gls_percent", "edv_ml", "esv_ml")


@dataclass(frozen=True, eq=False)
class Measured:
    summary: dict[str, Any]
    segments: Curves
    cavity_ml: Array
    closed: bool
    """Whether the frames are one whole beat."""

    @classmethod
    def of(cls, result: Result) -> "Measured":
        measures = result.measures
        return cls(result.summary, measures.segments, measures.volumes_ml[:, 0], result.evidence.closed)

    @classmethod
    def read(cls, folder: Path, role: str) -> "Measured":
        if COMBINATION.is_in(folder):
            found = load_combination(folder)
            ed, es = stored_phases(found.summary, len(found.frames))
            # Without a whole beat, a combination has nothing outside systole.
            closed = np.isfinite(found.segments.strain[:, -1, 2]).all() and (es + 1) % len(found.frames) != ed
            return cls(found.index | {"method": "combine"}, found.segments, found.cavity_ml, bool(closed))
        summary = RESULT.read_index(folder, role)
        with reading_archive(folder / ARRAYS, role) as arrays:
            curves, volumes = stored_curves("segment", arrays), arrays["volumes_ml"]
            return cls(migrated(summary, arrays), curves, volumes[:, 0], bool(arrays["closed"]))

    @cached_property
    def intervals(self) -> Intervals:
        return Intervals.of_summary(self.summary)

    @property
    def phases(self) -> tuple[int, int]:
        """The places of end-diastole and end-systole in the arrays."""
        return stored_phases(self.summary, len(self.cavity_ml))

    @property
    def at_end_systole(self) -> Array:
        """(17 segments, 4 components) of strain, NaN where a segment is not measured."""
        rows = dict(zip(self.segments.names, self.segments.strain[self.phases[1]], strict=True))
        return np.array([rows.get(name, np.full(4, np.nan)) for name in SEGMENT_ROWS[:17]])

    @property
    def description(self) -> dict[str, Any]:
        """The `TRAITS`, and what else a table says of a result beside its figures."""
        summary, settings = self.summary, self.summary["settings"]
        return {
            "method": summary["method"],
            "modality": summary["modality"],
            "view": COMBINED if summary["method"] == "combine" else settings.get("view") or "3D",
            "strain": settings["strain"],
            "layer": settings["layer"],
            "body_surface_m2": settings.get("body_surface_m2"),
            "corrected_frames": corrected_frames(summary),
        }


def outdated(batch: Path, results: Iterable[Measured]) -> list[Measured]:
    """The combinations with a view that no result in their batch's folder has the figures of any longer."""
    if not (combinations := [found for found in results if found.summary["method"] == "combine"]):
        return []
    summaries = (RESULT.read_index(folder, "a view") for folder in batch.glob("[!.]*") if RESULT.is_in(folder))
    present = {(each["settings"].get("view"), *map(each.get, VIEW_FIGURES)) for each in summaries}
    return [
        found
        for found in combinations
        if any((view["name"], *map(view.get, VIEW_FIGURES)) not in present for view in found.summary["views"])
    ]

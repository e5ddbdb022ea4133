"""One study's motion and measures."""

from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.images.sequence import ImageSequence
from cardiacmotion.motion.carry import MovingOutline
from cardiacmotion.motion.motion import Motion
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.results.pages import figure_text
from cardiacmotion.results.views import Views
from cardiacmotion.settings import Settings
from cardiacmotion.strain.curves import GLOBAL, Curves
from cardiacmotion.strain.measures import Evidence, Measures
from cardiacmotion.strain.timing import peak_measures

HEADLINE = ("EF", "GLS", "GCS", "GRS")


@dataclass(frozen=True, eq=False)
class Result:
    method: str
    """The command that made it: "track", "fit" or "simulate"."""
    settings: Settings
    ventricle: Ventricle
    motion: Motion
    polyaffine: Polyaffine
    """From end-diastole."""
    evidence: Evidence
    measures: Measures
    views: Views
    points_lps: Array | None
    """The user's points on the outlined frame."""
    notes: tuple[str, ...]
    sequence: ImageSequence | None = None
    """The images. They are not stored, so a reopened result has none."""

    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        measures = self.measures
        return {
            "method": self.method,
            "frames": len(self.motion),
            "ed_frame": measures.ed_frame,
            "es_frame": measures.es_frame,
            **measures.figures,
            "warnings": self.warnings,
            "left_out": measures.left_out,
            "notes": list(self.notes),
            "settings": asdict(self.settings),
        }

    @property
    def warnings(self) -> list[str]:
        missing: dict[str, list[str]] = {}
        for name, why in self.measures.left_out.items():
            if not name.endswith("_per_m2"):
                missing.setdefault(why, []).append(name)
        found = [*self.notes, *(f"Left out: {', '.join(names)}, because {why}." for why, names in missing.items())]
        poor = [name for name in self.measures.segments.poor() if f"segment {name}" not in self.measures.left_out]
        if GLOBAL in poor:
            found.append("The wall as a whole tracked poorly: check the contours before using any figure.")
        elif poor:
            found.append(f"These segments tracked poorly: {', '.join(poor)}.")
        return found

    def describe(self) -> list[str]:
        """The headline figures, then the warnings."""
        figures = (f"{name} {figure_text(self.measures.figures[f'{name.lower()}_percent'])}%" for name in HEADLINE)
        return ["   ".join(figures), *self.warnings]

    def trajectories(self, points_lps: Array) -> Array:
        """(frames, ..., 3): where points of the outlined frame, in LPS mm, are on every frame."""
        points_lps = np.asarray(points_lps, float)
        aligned = self.ventricle.shifts.at(points_lps)
        return self.motion.trajectories(points_lps + aligned) - aligned

    @cached_property
    def labels(self) -> ImageSequence:
        """1 cavity and 2 myocardium, on the input's grid."""
        shifts = self.ventricle.shifts
        voxels = MovingOutline(self.ventricle.outline, self.motion).on_grid(shifts.grid)
        return ImageSequence(shifts.align(voxels, -1), shifts.grid, self.evidence.times_ms)

    def peaks(self, curves: Curves | None = None) -> dict[str, Array]:
        """Peaks, their times and strain rates, each (regions, 4 components); by default of the segments."""
        measures, evidence = self.measures, self.evidence
        strain = (curves or measures.segments).strain
        return peak_measures(strain, measures.ed_frame, measures.es_frame, evidence.times_ms, evidence.closed)

    def save(self, folder: str | PathLike[str], scene: bool = False) -> None:
        """Write the result folder, with `scene.mrb` if asked. It replaces only an earlier result."""
        from cardiacmotion.results.saving import save_result

        save_result(self, Path(folder), scene)

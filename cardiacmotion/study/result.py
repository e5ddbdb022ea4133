"""One study's motion and measures."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from cardiacmotion import __version__
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.mesh import WallMesh, cells_in_view
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.formatting import figure_text, interval_text, json_number
from cardiacmotion.imaging.magnification import scaled_view
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.settings import Settings
from cardiacmotion.strain.beat import Beat
from cardiacmotion.strain.curves import Curves
from cardiacmotion.strain.deformation import LONGITUDINAL
from cardiacmotion.strain.measures import Evidence, Measures, scaled_figures
from cardiacmotion.strain.rates import strain_rates_per_s
from cardiacmotion.strain.surface import MovingWall, strain_values
from cardiacmotion.strain.timing import DIASTOLIC_RATES, TIMED_MEASURES, peak_measures
from cardiacmotion.study.intervals import Intervals
from cardiacmotion.study.loops import Loop
from cardiacmotion.study.notices import notices
from cardiacmotion.study.snapshots import Snapshots

PLANAR_HEADLINE = {"EF": "ef_percent", "GLS": "gls_percent"}
HEADLINE = PLANAR_HEADLINE | {"GCS": "gcs_percent", "GRS": "grs_percent"}
"""The figures that are told first, by their abbreviations."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    method: str
    """The command that made it: "track", "fit" or "simulate"."""
    settings: Settings
    modality: str
    views: tuple[dict[str, Any], ...]
    """The description of each view that was fitted."""
    ventricle: Ventricle
    motion: Motion
    polyaffine: Polyaffine | None
    """From end-diastole. A plane has none."""
    evidence: Evidence
    measures: Measures
    snapshots: Snapshots
    loops: tuple[Loop, ...]
    """What the report plays."""
    intervals: Intervals = field(default_factory=Intervals)
    outline_source: str = "labels"
    """What the user gave of the outline: its "labels", its "cavity", its "landmarks", or "nothing"."""
    landmarks: Landmarks | None = None
    """On the outlined frame, as they were given or found."""
    points_lps: Array | None = None
    """The user's points on the outlined frame."""
    notes: tuple[str, ...]
    sequence: View | None = None
    """The images. They are not stored, so a reopened result has none."""
    first_frame: int = 0
    """Where the beat starts in a longer clip. Files use the clip's frame numbers; arrays start at the beat's first."""
    beats: tuple[dict[str, Any], ...] = ()
    """The frames and the figures of each beat of the clip, if each was analysed."""
    corrections: ContourPoints = field(default_factory=ContourPoints.none)
    """The user's corrections."""
    outline_edits: ContourPoints = field(default_factory=ContourPoints.none)
    """Those of the outlined frame. The outline has taken them in, so they are kept only to be shown."""
    corrected_frames: tuple[int, ...] = ()
    analysed_with: str = __version__
    """The release that computed the figures, which a later one may have saved again."""
    fingerprint: str | None = None
    """Of the inputs and settings, by which a batch knows that it need not run again."""
    magnification: float = 1.0
    """What brings the heart from its true size, which a finished result has, to the adult's at which it was fitted."""

    def scaled(self, factor: float) -> "Result":
        """With every length times `factor`."""
        if factor == 1:
            return self
        return replace(
            self,
            views=tuple(_scaled_description(view, factor) for view in self.views),
            ventricle=self.ventricle.scaled(factor),
            motion=self.motion.scaled(factor),
            polyaffine=self.polyaffine and self.polyaffine.scaled(factor),
            measures=self.measures.scaled(factor),
            intervals=self.intervals.scaled(factor),
            snapshots=replace(self.snapshots, corners_lps=self.snapshots.corners_lps * factor),
            loops=tuple(loop.scaled(factor) for loop in self.loops),
            landmarks=self.landmarks and self.landmarks.scaled(factor),
            points_lps=None if self.points_lps is None else self.points_lps * factor,
            sequence=self.sequence and scaled_view(self.sequence, factor),
            beats=tuple(scaled_figures(beat, factor) for beat in self.beats),
            corrections=self.corrections.scaled(factor),
            outline_edits=self.outline_edits.scaled(factor),
        )

    @property
    def frames(self) -> range:
        """In the input's numbering."""
        return range(self.first_frame, self.first_frame + len(self.motion))

    def place_of(self, frame: int) -> int:
        if frame not in self.frames:
            raise InputError(
                f"frame {frame} is out of range: the result's frames are {self.frames[0]} to {self.frames[-1]}"
            )
        return self.frames.index(frame)

    @property
    def beat_settings(self) -> Settings:
        return self.settings.counted_from(self.first_frame)

    @property
    def worst_frame(self) -> int:
        """The frame that the images bear out least, which is the first to check."""
        quality = self.measures.segments.quality[:, -1].copy()
        quality[self.motion.reference_frame] = np.inf
        return self.frames[int(quality.argmin())]

    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        measures, decimals = self.measures, 4 if self.magnification == 1 else 7
        return {
            "method": self.method,
            "modality": self.modality,
            "views": list(self.views),
            "frames": len(self.motion),
            "first_frame": self.first_frame,
            "ed_frame": self.frames[measures.ed_frame],
            "es_frame": self.frames[measures.es_frame],
            "mapse_mm": None,  # the first release did not measure it
            **measures.figures,
            **self.intervals.summary,
            "outline_source": self.outline_source,
            "warnings": self.warnings,
            "needs_attention": self.needs_attention,
            "left_out": measures.left_out,
            "notes": list(self.notes),
            "quality": round(float(measures.segments.quality[:, -1].mean()), 3),
            "beats": list(self.beats),
            "beat_standard_deviation": {
                name: json_number(np.std([beat[name] for beat in self.beats], ddof=1), decimals)
                for name in measures.figures
                if len(self.beats) > 1 and all(beat[name] is not None for beat in self.beats)
            },
            "settings": asdict(self.settings),
            "corrected_frames": list(self.corrected_frames),
            "analysed_with": self.analysed_with,
            "fingerprint": self.fingerprint,
        }

    @property
    def warnings(self) -> list[str]:
        return [notice.text for notice in notices(self.notes, self.measures)]

    @property
    def needs_attention(self) -> list[str]:
        """Those of the warnings that are not routine."""
        return [notice.text for notice in notices(self.notes, self.measures) if notice.needs_attention]

    def describe(self) -> list[str]:
        """The headline figures, then the warnings."""
        names = PLANAR_HEADLINE if self.ventricle.grid.is_plane else HEADLINE
        return [headline(names, self.measures.figures, self.intervals), *self.warnings]

    def trajectories(self, points_lps: Array) -> Array:
        """(frames, ..., 3): where points of the outlined frame, in LPS mm, are on every frame."""
        points_lps = np.asarray(points_lps, float)
        aligned = self.ventricle.shifts.at(points_lps)
        return self.motion.trajectories(points_lps + aligned) - aligned

    @cached_property
    def labels(self) -> ImageSequence:
        """1 cavity and 2 myocardium, on the input's grid."""
        shifts, adult = self.ventricle.shifts, self.scaled(self.magnification)
        voxels = MovingOutline(adult.ventricle.outline, adult.motion).on_grid(adult.ventricle.grid)
        return ImageSequence(shifts.align(voxels, -1), shifts.grid, self.evidence.times_ms)

    @cached_property
    def strain_rates(self) -> Array:
        """(frames, segments, 4 components) in 1/s. It is NaN where there is none."""
        rates = strain_rates_per_s(self.measures.segments.strain, beat := beat_of(self))
        if self.evidence.is_stack_alone(self.ventricle.grid):
            rates[beat.order[beat.systolic_steps + 1 :], :, LONGITUDINAL] = np.nan
        return np.full_like(rates, np.nan) if self.evidence.timing_hidden else rates

    def peaks(self, curves: Curves | None = None) -> dict[str, Array]:
        """Peaks, their times and strain rates, each (regions, 4 components); by default of the segments."""
        measures, evidence = self.measures, self.evidence
        strain = (curves or measures.segments).strain
        peaks = peak_measures(strain, measures.ed_frame, measures.es_frame, evidence.times_ms, evidence.closed)
        if evidence.timing_hidden:  # a wedge that is late would read as a wall that is
            peaks |= {name: np.full(strain.shape[1:], np.nan) for name in TIMED_MEASURES}
        if evidence.is_stack_alone(self.ventricle.grid):
            for name in DIASTOLIC_RATES:
                peaks[name][:, LONGITUDINAL] = np.nan
        return peaks | {"peak_frame": peaks["peak_frame"] + self.first_frame}


def beat_of(result: Result) -> Beat:
    measures, evidence = result.measures, result.evidence
    return Beat.of(measures.segments.strain, measures.ed_frame, measures.es_frame, evidence.times_ms, evidence.closed)


def headline(names: Mapping[str, str], figures: Mapping[str, Any], intervals: Intervals) -> str:
    """Some of `HEADLINE`, each with its interval."""
    parts = []
    for name, key in names.items():
        ends = f" (95%: {interval_text(intervals.figures[key])})" if key in intervals.figures else ""
        parts.append(f"{name} {figure_text(figures[key])}%{ends}")
    return "   ".join(parts)


def _scaled_description(view: dict[str, Any], factor: float) -> dict[str, Any]:
    lengths = {name: value for name, value in view.items() if name.endswith("_mm") and value is not None}
    return view | {name: np.multiply(value, factor).round(6).tolist() for name, value in lengths.items()}


def strained_wall(result: Result) -> MovingWall:
    mesh: WallMesh = result.ventricle.mesh
    values = strain_values(result.measures.cells) | {"quality": result.evidence.quality}
    if result.ventricle.axes.oriented:
        values["segment"] = mesh.segments
    in_view = cells_in_view(result.ventricle.axes, result.ventricle.grid)
    return MovingWall.of(result.motion.trajectories(mesh.nodes_lps), values, in_view)

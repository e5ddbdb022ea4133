"""Two or three apical views of one heart, joined into one bull's-eye, one GLS and a biplane EF."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion import __version__
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.formatting import json_number, small_digits
from cardiacmotion.io.archive import reading_archive
from cardiacmotion.io.folders import Format
from cardiacmotion.strain.curves import GLOBAL, SEGMENT_ROWS, Curves
from cardiacmotion.strain.deformation import LONGITUDINAL
from cardiacmotion.strain.levels import (
    EVENED_OUT,
    MISSING_SEGMENTS,
    TOO_WEAK,
    report_apical_sparing,
    report_levels,
    sixteen_segments,
)
from cardiacmotion.strain.measures import scaled_figures
from cardiacmotion.strain.pumping import report_output
from cardiacmotion.strain.rates import PHASES
from cardiacmotion.strain.tally import Obstacle, Tally, first_of
from cardiacmotion.strain.time_course import FLOW_RATES, report_dispersion
from cardiacmotion.strain.timing import times_to_shortest_ms
from cardiacmotion.strain.volumes import discs_mm, simpson_ml, sphericity_index
from cardiacmotion.study.intervals import Intervals
from cardiacmotion.study.migrations import analysed_with
from cardiacmotion.study.notices import omissions
from cardiacmotion.study.phases import at_phases, frame_phases
from cardiacmotion.study.result import PLANAR_HEADLINE, Result, beat_of, headline
from cardiacmotion.study.storage import stored_curves
from cardiacmotion.study.uncertainty.combined import combined_intervals

COMBINATION = Format("CardiacMotion combination of views", "summary.json", 1)
COMBINED_ARRAYS = "combination.npz"
ORDER = ("4ch", "2ch", "3ch")
"""The first two that have volumes give the discs."""
FORESHORTENED, OTHER_HEART = 0.1, 0.25
"""By how much the two views' lengths may differ before there is a warning, and before volumes are left out."""
NOT_IN_PLANES = ("mass_g", "gcs_percent", "grs_percent", "twist_degrees")
MEANS_OF_VIEWS = (
    "gls_endocardial_percent",
    "gls_peak_percent",
    "gls_endocardial_peak_percent",
    *(f"ls_rate_{phase}_per_s" for phase in PHASES),
)
EARLIER_RELEASE = "a view's result is from a release that did not measure it"


@dataclass(frozen=True, eq=False, kw_only=True)
class Combination:
    """Its frames are those of its first view. The others are brought to the same share of systole or of diastole."""

    summary: dict[str, Any]
    """What `summary.json` holds."""
    segments: Curves
    cavity_ml: Array
    times_ms: Array
    analysed_with: str = __version__
    """As in `Result`. The summary of one from before release 0.6 lacks it."""

    @property
    def index(self) -> dict[str, Any]:
        """The summary as it is saved, which always names the release that computed it."""
        return self.summary | {"analysed_with": self.analysed_with}

    @property
    def frames(self) -> range:
        return range(self.summary["first_frame"], self.summary["first_frame"] + self.summary["frames"])

    @property
    def at_end_systole(self) -> Array:
        """(18, 4 components)"""
        return self.segments.strain[self.frames.index(self.summary["es_frame"])]

    def describe(self) -> list[str]:
        figures = headline(PLANAR_HEADLINE, self.summary, Intervals.of_summary(self.summary))
        return [f"Biplane {figures}", *self.summary["warnings"]]


def combine_views(results: Sequence[Result]) -> Combination:
    views = _by_view(results)
    first = next(iter(views.values()))
    ed, es = first.measures.ed_frame, first.measures.es_frame
    phases = frame_phases(len(first.motion), ed, es, first.evidence.closed)
    tracked = {name: found for name, found in views.items() if found.measures.figures["gls_percent"] is not None}
    if len(tracked) < 2:
        raise InputError("fewer than two of the views have figures; see their warnings")
    segments = _mean_curves(list(tracked.values()), phases)
    pair = dict(list(tracked.items())[:2])
    discs = [_at_phases(found, discs_mm(found.ventricle, found.motion), phases) for found in pair.values()]
    shorter, longer = sorted(each[ed, -1] for each in discs)
    volumes = simpson_ml(*discs) if shorter > (1 - OTHER_HEART) * longer else np.full(len(phases), np.nan)

    surface = next(filter(None, (found.settings.body_surface_m2 for found in views.values())), np.nan)
    mapse = [value for found in tracked.values() if (value := found.measures.figures.get("mapse_mm")) is not None]
    figures = {
        "edv_ml": volumes[ed],
        "esv_ml": volumes[es],
        "edv_ml_per_m2": volumes[ed] / surface,
        "esv_ml_per_m2": volumes[es] / surface,
        "ef_percent": 100 * (1 - volumes[es] / volumes[ed]),
        "gls_percent": segments[GLOBAL][es, 2],
        "mapse_mm": np.mean(mapse) if mapse else np.nan,
    }
    further = _further_figures(list(tracked.values()), segments.strain[es, :16], volumes[[ed, es]], longer, surface)
    summary = {
        **{name: first.summary[name] for name in ("modality", "frames", "first_frame", "ed_frame", "es_frame")},
        **{name: _rounded(value, first.magnification) for name, value in figures.items()},
        **further.values,
        **dict.fromkeys(NOT_IN_PLANES),
        "quality": min(found.summary["quality"] for found in tracked.values()),
        "views": [{"name": name, **found.measures.figures} for name, found in views.items()],
        "warnings": _warnings(views, tracked, list(pair), shorter / longer, segments)
        + [each.text for each in omissions(further.left_out)],
        "left_out": further.left_out,
        "settings": {"strain": first.settings.strain, "layer": first.settings.layer},
        "analysed_with": __version__,
    }
    summary |= combined_intervals(list(tracked.values()), summary, segments.strain[es]).summary
    times = np.full(len(phases), np.nan) if first.evidence.times_ms is None else first.evidence.times_ms
    return Combination(summary=summary, segments=segments, cavity_ml=volumes, times_ms=times)


def load_combination(folder: Path) -> Combination:
    index = COMBINATION.read_index(folder, "the combination")
    summary = {name: value for name, value in index.items() if name not in (*COMBINATION.head, "files")}
    with reading_archive(folder / COMBINED_ARRAYS, "the combination") as arrays:
        segments = stored_curves("segment", arrays)
        return Combination(
            summary=summary,
            segments=segments,
            cavity_ml=arrays["cavity_ml"],
            times_ms=arrays["times_ms"],
            analysed_with=analysed_with(index),
        )


def _further_figures(views: list[Result], strain: Array, cavity_ml: Array, length_mm: float, surface: float) -> Tally:
    """From the 16 segments' end-systolic `strain`, and the biplane end-diastolic and end-systolic volumes.

    Times and rates are on each view's own clock. The first two views are those of the volumes.
    """
    found, size = Tally(), views[0].magnification  # figures are rounded at an adult's size
    edv, esv = cavity_ml * size**3
    no_volumes = bool(np.isnan(edv)) and "the views' lengths differ"

    def each(name: str, among: list[Result]) -> tuple[Array, Obstacle]:
        values = np.array([view.measures.figures.get(name) for view in among], float)
        lacking = (view for view, value in zip(among, values, strict=True) if np.isnan(value))
        return values, first_of(*(view.measures.left_out.get(name, EARLIER_RELEASE) for view in lacking))

    for name in MEANS_OF_VIEWS:
        values, obstacle = each(name, views)
        found.report({name: values.mean()}, obstacle)
    rates, no_rate = each("heart_rate_per_min", views[:2])
    report_output(found, edv - esv, rates.mean(), None if np.isnan(surface) else surface, no_volumes, no_rate)
    for name in FLOW_RATES:
        (values, obstacle), strokes = each(name, views[:2]), each("sv_ml", views[:2])[0]
        weak = not (strokes > 0).all() and TOO_WEAK
        found.report({name: np.nan if weak else (edv - esv) * np.mean(values / strokes)}, no_volumes, obstacle, weak)
    found.report({"sphericity_index": sphericity_index(edv, length_mm * size)}, no_volumes)
    report_levels(found, strain, "ls")
    report_apical_sparing(found, strain, not all(view.evidence.textured for view in views) and EVENED_OUT)

    beats = [beat_of(view) for view in views]
    curves = (sixteen_segments(view.measures.segments)[..., LONGITUDINAL] for view in views)
    missing = bool(np.isnan(strain[:, LONGITUDINAL]).any()) and MISSING_SEGMENTS
    times = np.ma.masked_invalid(list(map(times_to_shortest_ms, curves, beats))).mean(axis=0).filled(np.nan)
    report_dispersion(found, times, first_of(missing, *(beat.no_atrial_rates for beat in beats)))
    found.values = found.values if size == 1 else scaled_figures(found.values, 1 / size)
    return found


def _rounded(value: float, magnification: float) -> float | None:
    return json_number(np.round(value, 2)) if magnification == 1 else json_number(value, small_digits(value, 3))


def _by_view(results: Sequence[Result]) -> dict[str, Result]:
    views = {found.settings.view: found for found in results}
    if None in views:
        raise InputError("only results of one plane, made with --view, can be combined; to compare others, use compare")
    if len(views) < max(len(results), 2):
        raise InputError("give two or three results, each of another view: 2ch, 3ch or 4ch")
    if len({(found.settings.strain, found.settings.layer, found.modality) for found in results}) > 1:
        raise InputError("the views differ in modality, strain definition or layer; run them with the same settings")
    return {name: views[name] for name in ORDER if name in views}


def _at_phases(result: Result, values: Array, phases: Array) -> Array:
    return at_phases(values, result.measures.ed_frame, result.measures.es_frame, result.evidence.closed, phases)


def _mean_curves(views: list[Result], phases: Array) -> Curves:
    """Each segment's mean over the views that measure it. The whole wall's is the mean of theirs."""
    sums, counts = np.zeros((len(phases), len(SEGMENT_ROWS), 5)), np.zeros(len(SEGMENT_ROWS))
    for found in views:
        curves = found.measures.segments
        measured = np.isfinite(curves.strain[0, :, 2])
        rows = np.array([SEGMENT_ROWS.index(name) for name in curves.names])[measured]
        sums[:, rows] += _at_phases(found, np.dstack([curves.strain, curves.quality])[:, measured], phases)
        counts[rows] += 1
    means = sums / np.where(counts, counts, np.nan)[:, None]
    return Curves(SEGMENT_ROWS, means[..., :4], means[..., 4])


def _warnings(
    views: dict[str, Result], tracked: dict[str, Result], pair: list[str], lengths: float, segments: Curves
) -> list[str]:
    notes = [f"GLS is the mean of {', '.join(tracked)}, and the volumes are from {' and '.join(pair)}."]
    notes += [f"The {name} view was not tracked, and is not used." for name in views if name not in tracked]
    if lengths < 1 - FORESHORTENED:
        outcome = "so the volumes are left out" if lengths <= 1 - OTHER_HEART else "which lowers the volumes"
        notes.append(
            f"The lengths differ by {1 - lengths:.0%}: a view is foreshortened or of another heart, {outcome}."
        )
    for name, found in tracked.items():
        if not found.ventricle.axes.oriented:
            notes.append(f"In {name}, the walls cannot be told apart, so it gives no segments.")
        if poor := found.measures.segments.poor():
            notes.append(f"In {name}, these tracked poorly: {', '.join(poor)}.")
    if missing := [name for name in SEGMENT_ROWS if np.isnan(segments[name][:, 2]).all()]:
        notes.append(f"Left out: segment {', '.join(missing)}, because no view measures them.")
    return [*notes, "Left out: mass, twist, and circumferential and radial strain, because planes do not show them."]

"""Peaks of strain curves, and when they come. NaN marks what the frames cannot tell."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.strain.beat import Beat
from cardiacmotion.strain.deformation import CONTRACTION
from cardiacmotion.strain.rates import PHASES, waves

PEAK_MEASURES = (
    "end_systolic_percent",
    "peak_percent",
    "peak_frame",
    "time_to_peak_ms",
    "time_to_peak_percent_of_cycle",
    "post_systolic_index_percent",
    *(f"peak_{phase}_rate_per_s" for phase in PHASES),
)
TIMED_MEASURES = PEAK_MEASURES[2:]
DIASTOLIC_RATES = PEAK_MEASURES[-2:]
PEAK_COLUMNS = ("end_systolic_percent", "peak_percent", "time_to_peak_percent_of_cycle")
"""Those that comparisons and atlases keep."""
LEAST_SHORTENING_PERCENT = 3.0
"""A curve that shortens less is too near a segment's tracking error, of a point or two, to have a peak to time."""
FEWEST_TIMED_SEGMENTS = 14
"""Of the 16. With fewer, the spread would be that of the healthy part of the wall."""


def peak_measures(curves: Array, ed: int, es: int, times_ms: Array | None, closed: bool) -> dict[str, Array]:
    """Each of `PEAK_MEASURES`, (regions, 4), from curves (frames, regions, 4 components).

    The peak is the greatest contraction.
    """
    beat = Beat.of(curves, ed, es, times_ms, closed)
    measures = {name: np.full(curves.shape[1:], np.nan) for name in PEAK_MEASURES}
    measures["end_systolic_percent"] = curves[es]
    if beat.no_peaks or not curves.size:
        return measures
    contraction = np.nan_to_num(curves[beat.order] * CONTRACTION)
    peak, when = contraction.max(axis=0), contraction.argmax(axis=0)
    late = peak - contraction[: beat.systolic_steps + 1].max(axis=0)
    measures |= {
        "peak_percent": peak * CONTRACTION,
        "peak_frame": beat.order[when],
        "time_to_peak_ms": beat.elapsed_ms[beat.order[when]],
        "post_systolic_index_percent": 100 * late / np.where(peak > 1, peak, np.nan),
    }
    if closed:
        measures["time_to_peak_percent_of_cycle"] = 100 * when / beat.frames
    for phase, wave in waves(curves, beat).items():
        measures[f"peak_{phase}_rate_per_s"] = wave.peak(curves / 100, CONTRACTION)
    return {name: np.where(np.isnan(curves[es]), np.nan, values) for name, values in measures.items()}


def dyssynchrony_percent(volumes: Array, ed: int) -> float:
    """The standard deviation of the segments' times to least volume, from volumes (frames, segments) over a beat."""
    return float(100 * np.std(_frames_to_least(volumes, ed) / len(volumes), ddof=1))


def times_to_shortest_ms(longitudinal: Array, beat: Beat) -> Array:
    """(segments,): from strain (frames, segments) over a whole beat. It is NaN for one that hardly shortens."""
    if beat.not_whole:
        return np.full(longitudinal.shape[1], np.nan)
    steps = _frames_to_least(np.nan_to_num(longitudinal), beat.ed)
    times = np.interp(steps, np.arange(beat.frames + 1), [*beat.elapsed_ms[beat.order], beat.duration_ms])
    return np.where(longitudinal.min(axis=0) < -LEAST_SHORTENING_PERCENT, times, np.nan)


def mechanical_dispersion_ms(times_ms: Array) -> float:
    """The standard deviation of the 16 segments' times to peak longitudinal strain, or NaN if too few have one."""
    timed = times_ms[np.isfinite(times_ms)]
    return float(timed.std(ddof=1)) if len(timed) >= FEWEST_TIMED_SEGMENTS else np.nan


def _frames_to_least(curves: Array, ed: int) -> Array:
    """(segments,): from end-diastole to the vertex of a parabola through each curve's least value."""
    frames, segments = curves.shape
    least = curves.argmin(axis=0)
    before, at, after = (curves[(least + step) % frames, np.arange(segments)] for step in (-1, 0, 1))
    return (least - ed) % frames + (before - after) / np.maximum(2 * (before - 2 * at + after), 1e-12)

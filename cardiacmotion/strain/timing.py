"""Peaks of strain curves, and when they come. NaN marks what the frames cannot tell."""

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.cycle import FEWEST_FRAMES

CONTRACTION = np.array([1, -1, -1, -1])
"""The sign that each strain component takes when muscle contracts."""
PEAK_MEASURES = (
    "end_systolic_percent",
    "peak_percent",
    "peak_frame",
    "time_to_peak_ms",
    "time_to_peak_percent_of_cycle",
    "post_systolic_index_percent",
    "peak_systolic_rate_per_s",
    "peak_early_diastolic_rate_per_s",
)
PEAK_COLUMNS = ("end_systolic_percent", "peak_percent", "time_to_peak_percent_of_cycle")
"""Those that comparisons and atlases keep."""


def peak_measures(curves: Array, ed: int, es: int, times_ms: Array | None, closed: bool) -> dict[str, Array]:
    """Each of `PEAK_MEASURES`, (regions, 4), from curves (frames, regions, 4 components).

    The peak is the greatest contraction. Early diastole is the first 60% of diastole, before the atrium contracts.
    """
    frames = len(curves)
    measures = {name: np.full(curves.shape[1:], np.nan) for name in PEAK_MEASURES}
    measures["end_systolic_percent"] = curves[es]
    if frames < FEWEST_FRAMES or (es < ed and not closed):
        return measures
    order = np.roll(np.arange(frames), -ed)[: frames if closed else frames - ed]
    systole = (es - ed) % frames
    contraction = np.nan_to_num(curves[order] * CONTRACTION)
    peak, when = contraction.max(axis=0), contraction.argmax(axis=0)
    late = peak - contraction[: systole + 1].max(axis=0)
    measures |= {
        "peak_percent": peak * CONTRACTION,
        "peak_frame": order[when],
        "post_systolic_index_percent": 100 * late / np.where(peak > 1, peak, np.nan),
    }
    if closed:
        measures["time_to_peak_percent_of_cycle"] = 100 * when / frames
    if times_ms is not None:
        steps = np.append(np.diff(times_ms), np.diff(times_ms).mean())[order[:-1]]
        rates = np.diff(contraction, axis=0) / 100 / (steps[:, None, None] / 1000)
        measures["time_to_peak_ms"] = np.append(0, steps.cumsum())[when]
        measures["peak_systolic_rate_per_s"] = rates[:systole].max(axis=0) * CONTRACTION
        if closed and systole < frames - 1:
            early = rates[systole : systole + max(1, round(0.6 * (frames - systole)))]
            measures["peak_early_diastolic_rate_per_s"] = early.min(axis=0) * CONTRACTION
    return {name: np.where(np.isnan(curves[es]), np.nan, values) for name, values in measures.items()}


def dyssynchrony_percent(volumes: Array, ed: int) -> float:
    """The standard deviation of the segments' times to least volume, from volumes (frames, segments) over a beat."""
    frames, segments = volumes.shape
    least = volumes.argmin(axis=0)
    before, at, after = (volumes[(least + step) % frames, np.arange(segments)] for step in (-1, 0, 1))
    between = (before - after) / np.maximum(2 * (before - 2 * at + after), 1e-12)  # the vertex of a parabola
    return float(100 * np.std(((least - ed) % frames + between) / frames, ddof=1))

"""A result's bull's-eyes and curves, one to a figure, for its page and for export alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from cardiacmotion.arrays import Array
from cardiacmotion.reports.bullseye import PALETTES, Palette
from cardiacmotion.reports.drawing import CURVES, DISC, draw_bullseye, draw_segment_curves, panels, style_plot
from cardiacmotion.strain.curves import GLOBAL
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.study.result import Result

GLOBAL_FIGURES = {
    "longitudinal": "gls_percent",
    "circumferential": "gcs_percent",
    "radial": "grs_percent",
    "area": "gas_percent",
}


class Strain(NamedTuple):
    component: str
    """One of `COMPONENTS`."""
    name: str
    """In a plane, radial strain is called transverse."""

    @property
    def place(self) -> int:
        return COMPONENTS.index(self.component)

    @property
    def title(self) -> str:
        return f"{self.name.capitalize()} strain, %"

    @property
    def palette(self) -> Palette:
        return PALETTES[f"{self.component}_percent"]


@dataclass(frozen=True, eq=False)
class Curve:
    title: str
    values: Array
    """(frames,): of the whole wall."""
    segments: Array | None = None
    """(frames, 17 or more)"""
    interval: Sequence[float] | Array | None = None
    """Low and high, at end-systole."""


def strains(result: Result) -> list[Strain]:
    """Those that the view gives."""
    if result.settings.view:
        return [Strain("longitudinal", "longitudinal"), Strain("radial", "transverse")]
    return [Strain(component, component) for component in GLOBAL_FIGURES]


def curves(result: Result) -> dict[str, Curve]:
    """By name. One that is added here is plotted in the page and exported, unless it is all NaN."""
    measures, intervals, found = result.measures, result.intervals, {}
    for strain in strains(result):
        of_wall = intervals.segments[GLOBAL][strain.place] if GLOBAL in intervals.segments else None
        found[strain.name] = Curve(
            strain.title,
            measures.segments[GLOBAL][:, strain.place],
            measures.segments.strain[..., strain.place] if result.ventricle.axes.oriented else None,
            intervals.figures.get(GLOBAL_FIGURES[strain.component], of_wall),
        )
    found["volume"] = Curve("Cavity volume, ml", measures.volumes_ml[:, 0], None, intervals.figures.get("esv_ml"))
    found["twist"] = Curve("Twist, degrees", measures.twist_degrees)
    rates = result.strain_rates
    for strain in (strain for strain in strains(result) if strain.component != "area"):
        found[f"{strain.name}-rate"] = Curve(
            f"{strain.name.capitalize()} strain rate, 1/s",
            rates[:, -1, strain.place],
            rates[..., strain.place] if result.ventricle.axes.oriented else None,
        )
    return found


def curve_plots(result: Result) -> dict[str, Figure]:
    return {
        name: _curve_plot(result, curve)
        for name, curve in curves(result).items()
        if np.isfinite(curve.values).any() or (curve.segments is not None and np.isfinite(curve.segments).any())
    }


def bullseye_plots(result: Result) -> dict[str, Figure]:
    """Strain at end-systole, and the mean quality. There are none where the segments are unknown."""
    if not result.ventricle.axes.oriented:
        return {}
    segments, es = result.measures.segments, result.measures.es_frame
    shown = {one.name: (segments.strain[es, :, one.place], one.palette, one.title) for one in strains(result)}
    shown["quality"] = segments.quality.mean(axis=0), PALETTES["quality"], "Tracking quality"
    plots = {}
    for name, (values, palette, title) in shown.items():
        plots[name], ((axes,),) = panels(1, 1, 3.1, DISC, width=2.5)
        draw_bullseye(axes, values[:17], palette, title, segments.poor())
    return plots


def time_axis(result: Result) -> tuple[Array, str]:
    """Each frame's time, or its number where the times are unknown, and which of the two it is."""
    times = result.evidence.times_ms
    return (np.array(result.frames), "frame") if times is None else (times, "time, ms")


def moment(result: Result, place: int) -> str:
    """A frame in words, from its place in the beat."""
    times, measures = result.evidence.times_ms, result.measures
    phase = {measures.ed_frame: ", end-diastole", measures.es_frame: ", end-systole"}.get(place, "")
    return f"Frame {result.frames[place]}" + ("" if times is None else f", {times[place]:.0f} ms") + phase


def _curve_plot(result: Result, curve: Curve) -> Figure:
    (x, x_label), es = time_axis(result), result.measures.es_frame
    figure, ((axes,),) = panels(1, 1, 2.7, CURVES, width=3.7)
    axes.axvline(x[es], color="0.6", linestyle=":", linewidth=1)
    if curve.segments is not None:
        draw_segment_curves(axes, x, curve.segments, result.measures.segments.poor())
    axes.plot(x, curve.values, color="black", linewidth=2, marker="o" * (len(x) < 4), markersize=3, clip_on=False)
    if curve.interval is not None and np.isfinite(curve.interval).all():
        style = {"color": "black", "linewidth": 1.3, "markersize": 8, "markeredgewidth": 1.3, "clip_on": False}
        axes.plot(x[[es, es]], curve.interval, "_-", gid="interval", **style)
    style_plot(axes, curve.title, x_label, above_key=True)
    axes.locator_params(axis="x", integer=True)
    # The page's cursor takes the first and the last frame's places from the edges of this background.
    axes.set_xlim(x[0], x[-1])
    axes.patch.set_gid("beat")
    return figure

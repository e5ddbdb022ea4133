"""A result's bull's-eyes and curves, one to a figure, for its page and for export alike."""

from typing import NamedTuple

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.reports.bullseye import PALETTES, Palette
from cardiacmotion.reports.bullseye_plot import bullseye_plot
from cardiacmotion.reports.curve_plot import Curve, curve_plot
from cardiacmotion.reports.svg import Drawing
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


def curve_plots(result: Result) -> dict[str, Drawing]:
    (x, x_label), poor, es = time_axis(result), result.measures.segments.poor(), result.measures.es_frame
    return {name: curve_plot(curve, x, x_label, poor, es) for name, curve in curves(result).items() if len(curve.known)}


def bullseye_plots(result: Result) -> dict[str, Drawing]:
    """Strain at end-systole, and the mean quality. There are none where the segments are unknown."""
    if not result.ventricle.axes.oriented:
        return {}
    segments, es = result.measures.segments, result.measures.es_frame
    shown = {one.name: (segments.strain[es, :, one.place], one.palette, one.title) for one in strains(result)}
    shown["quality"] = segments.quality.mean(axis=0), PALETTES["quality"], "Tracking quality"
    return {
        name: bullseye_plot(values[:17], palette, title, segments.poor())
        for name, (values, palette, title) in shown.items()
    }


def time_axis(result: Result) -> tuple[Array, str]:
    """Each frame's time, or its number where the times are unknown, and which of the two it is."""
    times = result.evidence.times_ms
    return (np.array(result.frames), "frame") if times is None else (times, "time, ms")


def moment(result: Result, place: int) -> str:
    """A frame in words, from its place in the beat."""
    times, measures = result.evidence.times_ms, result.measures
    phase = {measures.ed_frame: ", end-diastole", measures.es_frame: ", end-systole"}.get(place, "")
    return f"Frame {result.frames[place]}" + ("" if times is None else f", {times[place]:.0f} ms") + phase

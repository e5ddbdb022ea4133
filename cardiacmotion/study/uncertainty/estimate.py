"""Gives a result its intervals, from its error budget."""

from dataclasses import replace

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.strain.curves import GLOBAL, Curves, segment_shares
from cardiacmotion.strain.deformation import COMPONENTS, CONTRACTION
from cardiacmotion.strain.figures import DIRECTIONS, FIGURES, INDEXED, LEVELS, RINGS
from cardiacmotion.study.intervals import Intervals
from cardiacmotion.study.result import Result
from cardiacmotion.study.uncertainty.budget import (
    Budget,
    area_errors,
    contraction_errors,
    size_errors,
    weak_side_errors,
)
from cardiacmotion.study.uncertainty.calibration import BUDGETS
from cardiacmotion.study.uncertainty.conditions import Conditions, conditions_of, kind_of, may_lack_base

Z_95 = np.array([-1.96, 1.96])
ANNULUS_MM = 0.5
"""What MAPSE misses by in simulations, beyond the wall's shortening."""
SLICES_LACKING = 2
"""That a stack can have lost at its base without the search noticing."""
MULTIPLES = {"cardiac_output_l_per_min": "sv_ml"} | {indexed: plain for plain, indexed in INDEXED.items()}
"""Each of these is another figure times something that is taken as exact."""


def with_intervals(result: Result) -> Result:
    """Of a ventricle of an adult's size. An atlas's motion was not measured, and gets none."""
    if result.method == "simulate":
        return result
    measures, budget, cells = result.measures, BUDGETS[kind_of(result)], result.ventricle.mesh.segments
    segments = segment_shares(result.ventricle)
    levels = {name: (first <= cells) & (cells <= last) for name, (first, last) in RINGS.items()}
    groups = {GLOBAL: segments.pop(GLOBAL)} | segments, levels, result.evidence.drawn_regions
    given = conditions_of(result, [shares for group in groups for shares in group.values()])
    strong = contraction_errors(given, budget)
    sides = np.stack([strong, weak_side_errors(given, budget, strong)], axis=-1)
    rows = iter(np.where((CONTRACTION > 0)[:, None], sides[..., ::-1], sides))  # (4, 2): downwards, and upwards
    by_segment, by_level, by_region = ({name: next(rows) for name in group} for group in groups)
    figures = _figures(result, given, budget, by_segment[GLOBAL], by_level)
    if measures.figures["gls_percent"] is None:  # the frame may not be end-systole, or the wall was not followed to it
        return replace(result, intervals=Intervals(figures))
    local = (
        _at_end_systole(curves, measures.es_frame, errors)
        for curves, errors in ((measures.segments, by_segment), (measures.regions, by_region))
    )
    return replace(result, intervals=Intervals(figures, *local))


def _figures(
    result: Result, given: Conditions, budget: Budget, whole: Array, by_level: dict[str, Array]
) -> dict[str, tuple[float, float]]:
    values = {name: value for name, value in result.measures.figures.items() if value is not None}
    radial, circumferential, longitudinal, ef = whole[:, 0]
    lining = [[0, *(values.get(f"{name}_endocardial_percent", 0) for name in ("gcs", "gls")), 0]]
    on_lining = replace(given, contraction=np.array(lining), on_surface=np.array(True))
    _, lining_circumferential, lining_longitudinal, _ = contraction_errors(on_lining, budget)[0]
    edv, esv, stroke, mass = size_errors(given, budget, np.array([[ef]]))[0]
    errors = {
        "ef_percent": ef,
        "sv_ml": stroke,
        "gls_percent": longitudinal,
        "gcs_percent": circumferential,
        "grs_percent": radial,
        "gas_percent": area_errors(given.contraction[0], whole),
        "gls_peak_percent": longitudinal,
        "gcs_endocardial_percent": lining_circumferential,
        "gls_endocardial_percent": lining_longitudinal,
        "gls_endocardial_peak_percent": lining_longitudinal,
        "mapse_mm": np.hypot(longitudinal / 100 * given.length_mm, ANNULUS_MM),
        **{
            f"{direction}_{level}_percent": by_level.get(level, whole)[COMPONENTS.index(component)]
            for direction, component in DIRECTIONS.items()
            for level in LEVELS
        },
    }
    ends = {name: values[name] + Z_95 * error for name, error in errors.items() if name in values}
    for name, error in (("edv_ml", edv), ("esv_ml", esv), ("mass_g", mass)):
        if name in values:  # a size is positive, and its error is a share of it
            ends[name] = values[name] * np.exp(Z_95 * error / values[name])
    if may_lack_base(result):
        for name in {"edv_ml", "esv_ml", "sv_ml", "mass_g"} & set(ends):
            lost = values[name] * 1.5 * SLICES_LACKING * given.slice_mm / given.length_mm  # off half an ellipsoid
            ends[name][1] = values[name] + np.hypot(ends[name][1] - values[name], lost)
    if "ef_percent" in ends:
        ends["ef_percent"] = np.minimum(ends["ef_percent"], 100)
    for name, plain in MULTIPLES.items():
        if name in values and values[plain]:
            ends[name] = ends[plain] * values[name] / values[plain]
    return {name: _rounded(name, ends[name]) for name in FIGURES if name in ends}


def _rounded(name: str, ends: Array) -> tuple[float, float]:
    low, high = map(FIGURES[name].rounded, ends)
    return low, high


def _at_end_systole(curves: Curves, es: int, errors: dict[str, Array]) -> dict[str, Array]:
    strain = {name: curves[name][es].astype(float) for name in curves.names}
    return {
        name: (row[:, None] + Z_95 * np.vstack([errors[name][:3], area_errors(row, errors[name])])).round(2)
        for name, row in strain.items()
    }

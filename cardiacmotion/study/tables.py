"""A result as tables, for CSV files and for Slicer."""

from itertools import product

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.io.table_writing import Table
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.strain.curves import Curves
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.figures import FIGURES
from cardiacmotion.strain.thickness import segment_thickness, thickening_percent
from cardiacmotion.study.intervals import stacked
from cardiacmotion.study.result import Result

LATE_RATE = "peak_late_diastolic_rate_per_s"
"""It comes after `quality`, so that the earlier columns keep their places."""


def result_tables(result: Result) -> dict[str, Table]:
    measures, frames = result.measures, np.array(result.frames)
    times = np.full(len(frames), np.nan) if result.evidence.times_ms is None else result.evidence.times_ms
    when = {"frame": frames, "time_ms": times}

    def peaks(key: str, curves: Curves, intervals: dict[str, Array]) -> Table:
        found = {name: values.ravel() for name, values in result.peaks(curves).items()}
        late, (low, high) = found.pop(LATE_RATE), stacked(intervals, curves.names).reshape(-1, 2).T
        return {
            key: [name for name in curves.names for _ in COMPONENTS],
            "component": COMPONENTS * len(curves.names),
            **found,
            "quality": np.repeat(curves.quality.mean(axis=0), len(COMPONENTS)),
            LATE_RATE: late,
            "end_systolic_low_percent": low,
            "end_systolic_high_percent": high,
        }

    tables = {
        "strain": strain_table("segment", measures.segments, when),
        "peaks": peaks("segment", measures.segments, result.intervals.segments),
        "volumes": when | {"cavity_ml": measures.volumes_ml[:, 0], "myocardium_ml": measures.volumes_ml[:, 1]},
        "figures": figures_table(result),
        "thickness": thickness_table(result),
    }
    if np.isfinite(rates := result.strain_rates).any():
        tables["strain-rates"] = _by_frame("segment", measures.segments.names, when, rates, "per_s")
    if measures.figures["twist_degrees"] is not None:
        tables["twist"] = when | {"twist_degrees": measures.twist_degrees}
    if measures.regions.names:
        tables |= {
            "regions": strain_table("region", measures.regions, when),
            "region-peaks": peaks("region", measures.regions, result.intervals.regions),
        }
    if result.polyaffine:
        tables["polyaffine"] = _polyaffine_table(result.polyaffine, frames)
    if result.beats:
        tables["beats"] = {name: [beat[name] for beat in result.beats] for name in result.beats[0]}
    return tables


def strain_table(key: str, curves: Curves, when: Table) -> Table:
    """`when` has the frames and their times."""
    return {**_by_frame(key, curves.names, when, curves.strain, "percent"), "quality": curves.quality.ravel()}


def figures_table(result: Result) -> Table:
    """A row for each global figure that the result knows of, in the catalogue's order."""
    figures = result.measures.figures
    names = [name for name in FIGURES if name in figures]
    low, high = np.transpose([result.intervals.figures.get(name, (np.nan, np.nan)) for name in names])
    return {
        "figure": names,
        "label": [FIGURES[name].label for name in names],
        "value": np.array([figures[name] for name in names], float),
        "low": low,
        "high": high,
        "unit": [FIGURES[name].unit for name in names],
        "left_out": [result.measures.left_out.get(name, "") for name in names],
    }


def thickness_table(result: Result) -> Table:
    """A phase whose volume is left out has no thickness either, and nor has a wall whose thickness is assumed."""
    measures, mesh = result.measures, result.ventricle.mesh
    nodes = np.stack([result.motion.move(mesh.nodes_lps, frame) for frame in (measures.ed_frame, measures.es_frame)])
    thickness = segment_thickness(nodes, result.ventricle, result.evidence.quality)
    assumed = result.evidence.thickness_assumed
    known = [not assumed and measures.figures[name] is not None for name in ("edv_ml", "esv_ml")]
    ed_mm, es_mm = np.where(known, list(thickness.values()), np.nan).T
    return {
        "segment": list(thickness),
        "thickness_ed_mm": ed_mm,
        "thickness_es_mm": es_mm,
        "thickening_percent": thickening_percent(ed_mm, es_mm),
    }


def _by_frame(key: str, names: tuple[str, ...], when: Table, values: Array, unit: str) -> Table:
    """From values (frames, regions, 4 components)."""
    return {
        **{name: np.repeat(column, len(names)) for name, column in when.items()},
        key: names * len(values),
        **{f"{name}_{unit}": values[..., n].ravel() for n, name in enumerate(COMPONENTS)},
    }


def _polyaffine_table(polyaffine: Polyaffine, frames: Array) -> Table:
    entries = polyaffine.parameters.reshape(-1, 12).T
    return {
        "frame": np.repeat(frames, 17),
        "region": np.tile(np.arange(1, 18), len(frames)),
        **{
            f"centre_{axis}": np.tile(at, len(frames))
            for axis, at in zip("lps", polyaffine.regions.centres_lps.T, strict=True)
        },
        **{f"m_{row}{column}": values for (row, column), values in zip(product("lps", "lpst"), entries, strict=True)},
    }

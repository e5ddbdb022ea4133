"""A result as tables, for CSV files and for Slicer."""

from itertools import product

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.io.table_writing import Table
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.strain.curves import Curves
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.study.result import Result


def result_tables(result: Result) -> dict[str, Table]:
    measures, frames = result.measures, np.array(result.frames)
    times = np.full(len(frames), np.nan) if result.evidence.times_ms is None else result.evidence.times_ms
    when = {"frame": frames, "time_ms": times}

    def peaks(key: str, curves: Curves) -> Table:
        return {
            key: [name for name in curves.names for _ in COMPONENTS],
            "component": COMPONENTS * len(curves.names),
            **{name: values.ravel() for name, values in result.peaks(curves).items()},
            "quality": np.repeat(curves.quality.mean(axis=0), len(COMPONENTS)),
        }

    tables = {
        "strain": strain_table("segment", measures.segments, when),
        "peaks": peaks("segment", measures.segments),
        "volumes": when | {"cavity_ml": measures.volumes_ml[:, 0], "myocardium_ml": measures.volumes_ml[:, 1]},
    }
    if measures.figures["twist_degrees"] is not None:
        tables["twist"] = when | {"twist_degrees": measures.twist_degrees}
    if measures.regions.names:
        tables |= {
            "regions": strain_table("region", measures.regions, when),
            "region-peaks": peaks("region", measures.regions),
        }
    if result.polyaffine:
        tables["polyaffine"] = _polyaffine_table(result.polyaffine, frames)
    if result.beats:
        tables["beats"] = {name: [beat[name] for beat in result.beats] for name in result.beats[0]}
    return tables


def strain_table(key: str, curves: Curves, when: Table) -> Table:
    """`when` has the frames and their times."""
    return {
        **{name: np.repeat(values, len(curves.names)) for name, values in when.items()},
        key: curves.names * len(curves.strain),
        **{f"{name}_percent": curves.strain[..., n].ravel() for n, name in enumerate(COMPONENTS)},
        "quality": curves.quality.ravel(),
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

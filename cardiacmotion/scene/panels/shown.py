"""What the bull's-eye and the curves show."""

from dataclasses import dataclass

import numpy as np
from vtk.util.numpy_support import vtk_to_numpy

from cardiacmotion.arrays import Array
from cardiacmotion.mrml.nodes import Group


@dataclass(frozen=True, eq=False)
class Shown:
    """One measure of a result, as its tables hold it."""

    measure: str
    values: Array
    """(frames, 18): the segments, then the whole wall. NaN where there is none."""
    times_ms: Array | None
    first_frame: int
    es_frame: int
    poor: list[str]
    intervals: dict[str, list[float]]
    """At end-systole, by segment and for "global". An earlier release's result has none."""

    @classmethod
    def of(cls, result: Group, measure: str) -> "Shown":
        summary, table = result.note("summary"), result["strain"] and result["strain"].GetTable()
        values = np.full((summary["frames"], 18), np.nan)
        if table and table.GetColumnByName(measure) and measure != "segment":
            found = vtk_to_numpy(table.GetColumnByName(measure)).reshape(len(values), -1)
            values[:, -found.shape[1] :] = found
        elif measure in ("segment", "abnormality"):
            values[:, :17] = np.array(range(1, 18) if measure == "segment" else result.note("abnormality"), float)
        intervals = {name: row[measure] for name, row in (result.note("intervals") or {}).items() if measure in row}
        times = table and vtk_to_numpy(table.GetColumnByName("time_ms")).reshape(len(values), -1)[:, 0]
        times = times if table and np.isfinite(times).all() else None
        return cls(measure, values, times, summary["first_frame"], summary["es_frame"], result.note("poor"), intervals)

    def at(self, frame: int) -> Array:
        return (
            self.values[frame - self.first_frame]
            if 0 <= frame - self.first_frame < len(self.values)
            else np.full(18, np.nan)
        )

"""A batch's subjects, as one table of their global figures and one of their segments."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.cohort.stored import Measured
from cardiacmotion.io.folders import Format
from cardiacmotion.io.table_writing import Table
from cardiacmotion.io.tables import Row, column_name
from cardiacmotion.strain.curves import SEGMENT_ROWS
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.figures import FIGURES
from cardiacmotion.study.intervals import ENDS, stacked

BATCH = Format("CardiacMotion batch", "batch.json", 1)
COHORT_TABLE = "cohort.csv"
OK = "ok"
FIRST_COLUMNS = (
    "subject",
    "group",
    "result",
    "status",
    "edv_ml",
    "esv_ml",
    "ef_percent",
    "mass_g",
    "gls_percent",
    "gcs_percent",
    "grs_percent",
    "twist_degrees",
    "dyssynchrony_percent",
    "ed_frame",
    "es_frame",
    "quality",
    "mapse_mm",
    "modality",
)
"""Users' scripts count on their places."""
LAST_COLUMNS = ("method", "view", "strain", "layer", "body_surface_m2", "combined_from", "corrected_frames", "warnings")
OUR_COLUMNS = frozenset(
    map(column_name, (*FIRST_COLUMNS, *FIGURES, *LAST_COLUMNS, *(f"{name}_{end}" for name in FIGURES for end in ENDS)))
)


@dataclass(frozen=True, eq=False)
class Cohort:
    folder: Path
    rows: list[dict[str, Any]]
    """One for each subject of the manifest, with the columns of `cohort.csv`. The user's own are in "covariates"."""
    measured: dict[str, Measured] = field(default_factory=dict)
    """By each row's "result"."""

    @property
    def failed(self) -> list[dict[str, Any]]:
        return [row for row in self.rows if row["status"] != OK]

    @property
    def table(self) -> Table:
        ends = [f"{name}_{end}" for name in FIGURES for end in ENDS]
        bounded = [name for name in ends if any(name in row for row in self.rows)]
        ours = {
            name: [_cell(name, row.get(name)) for row in self.rows]
            for name in dict.fromkeys((*FIRST_COLUMNS, *FIGURES, *bounded, *LAST_COLUMNS))
        }
        own = dict.fromkeys(name for row in self.rows for name in row["covariates"])
        return ours | {name: [row["covariates"].get(name) for row in self.rows] for name in own}

    @property
    def segments(self) -> Table:
        """A row for each subject and segment: its end-systolic strains, their intervals, and its quality."""
        rows, names = [row for row in self.rows if row["result"]], SEGMENT_ROWS[:17]
        found = [self.measured[row["result"]] for row in rows]
        strain = np.reshape([each.at_end_systole for each in found], (-1, len(COMPONENTS)))
        ends = np.reshape([stacked(each.intervals.segments, names) for each in found], (-1, len(COMPONENTS), 2))
        table: dict[str, Any] = {key: [row[key] for row in rows for _ in names] for key in ("subject", "group")}
        table |= {"segment": names * len(rows), "name": NAMES * len(rows)}
        for n, component in enumerate(COMPONENTS):
            table[f"{component}_percent"] = strain[:, n].tolist()
            table |= {f"{component}_percent_{end}": ends[:, n, side].tolist() for side, end in enumerate(ENDS)}
        qualities = (dict(zip(each.segments.names, each.segments.quality.mean(axis=0), strict=True)) for each in found)
        return table | {"quality": [quality.get(name) for quality in qualities for name in names]}

    def describe(self) -> list[str]:
        lines = [f"{row['subject']}: {row['status']}" for row in self.failed]
        return [*lines, f"{len(self.rows) - len(self.failed)} of {len(self.rows)} subjects have a result."]


def result_columns(found: Measured) -> dict[str, Any]:
    intervals = found.intervals.figures
    ends = {f"{name}_{end}": at for name, pair in intervals.items() for end, at in zip(ENDS, pair, strict=True)}
    return found.summary | found.description | ends


def own_cells(row: Row) -> dict[str, str]:
    """Of a row of `cohort.csv`: those of the user's columns, by their headers."""
    return {header: row.text(name) for name, header in row.headers.items() if name not in OUR_COLUMNS}


def _cell(name: str, value: Any) -> Any:
    """Sentences run on, and other lists have semicolons between."""
    return (" " if name == "warnings" else "; ").join(map(str, value)) if isinstance(value, list | tuple) else value

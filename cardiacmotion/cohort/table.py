"""A batch's subjects, with their global figures."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardiacmotion.io.folders import Format
from cardiacmotion.io.table_writing import Table

BATCH = Format("CardiacMotion batch", "batch.json", 1)
OK = "ok"
MEASURES = (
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


@dataclass(frozen=True, eq=False)
class Cohort:
    folder: Path
    rows: list[dict[str, Any]]
    """One for each subject of the manifest, with the columns of `cohort.csv`."""

    @property
    def failed(self) -> list[dict[str, Any]]:
        return [row for row in self.rows if row["status"] != OK]

    @property
    def table(self) -> Table:
        return {
            name: [row.get(name) for row in self.rows] for name in ("subject", "group", "result", "status", *MEASURES)
        }

    def describe(self) -> list[str]:
        lines = [f"{row['subject']}: {row['status']}" for row in self.failed]
        return [*lines, f"{len(self.rows) - len(self.failed)} of {len(self.rows)} subjects have a result."]

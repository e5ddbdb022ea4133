"""A batch's table and contact sheet."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from PIL import Image
from scipy import ndimage

from cardiacmotion.anatomy.outline import CAVITY
from cardiacmotion.results.archive import reading_archive
from cardiacmotion.results.folders import Format, replacing_file
from cardiacmotion.results.pages import render
from cardiacmotion.results.storage import ARRAYS
from cardiacmotion.results.tables import Table, write_table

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

    def save(self) -> None:
        with replacing_file(self.folder / "cohort.csv") as draft:
            write_table(draft, self.table)
        rows = sorted(self.rows, key=lambda row: row.get("quality", -1))
        cards = [
            row | {"link": quote(row["result"]), "picture": _strip(self.folder / row["result"])}
            if row["result"]
            else row
            for row in rows
        ]
        with replacing_file(self.folder / "contact-sheet.html") as draft:
            render("contact-sheet.html", draft, cards=cards)


def _strip(result: Path) -> str:
    """Three planes at end-diastole, then at end-systole, with their contours."""
    with reading_archive(result / ARRAYS, "a result") as arrays:
        grey, labels = (
            np.hstack(list(arrays[name][:, [0, 1, 3]].reshape(6, *arrays[name].shape[2:])))
            for name in ("view_images", "view_labels")
        )
    picture = np.repeat(grey[..., None], 3, axis=2)
    for mask, colour in ((labels > 0, (53, 208, 127)), (labels == CAVITY, (255, 90, 79))):
        picture[mask & ~ndimage.binary_erosion(mask)] = colour
    Image.fromarray(picture).save(jpeg := BytesIO(), "jpeg", quality=85, subsampling=0)
    return "data:image/jpeg;base64," + b64encode(jpeg.getvalue()).decode()

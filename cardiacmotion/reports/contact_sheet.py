"""A batch's table and contact sheet."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

import numpy as np
from PIL import Image
from scipy import ndimage

from cardiacmotion.anatomy.outline import CAVITY
from cardiacmotion.cohort.table import Cohort
from cardiacmotion.io.archive import reading_archive
from cardiacmotion.io.folders import replacing_file
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.reports.pages import render
from cardiacmotion.study.storage import ARRAYS


def save_cohort(found: Cohort) -> None:
    with replacing_file(found.folder / "cohort.csv") as draft:
        write_table(draft, found.table)
    rows = sorted(found.rows, key=lambda row: row.get("quality", -1))
    cards = [
        row | {"link": quote(row["result"]), "picture": _strip(found.folder / row["result"])} if row["result"] else row
        for row in rows
    ]
    with replacing_file(found.folder / "contact-sheet.html") as draft:
        render("contact-sheet.html", draft, cards=cards)


def _strip(result: Path) -> str:
    """Three planes, or a 2D clip's one, at end-diastole, then at end-systole, with their contours.

    A combination has none of its own.
    """
    if not (result / ARRAYS).exists():
        return ""
    with reading_archive(result / ARRAYS, "a result") as arrays:
        shown = [0, 1, 3] if len(arrays["view_corners_lps"]) > 1 else [0]
        grey, labels = (
            np.hstack(list(np.concatenate(arrays[name][:, shown]))) for name in ("view_images", "view_labels")
        )
    picture = np.repeat(grey[..., None], 3, axis=2)
    for mask, colour in ((labels > 0, (53, 208, 127)), (labels == CAVITY, (255, 90, 79))):
        picture[mask & ~ndimage.binary_erosion(mask)] = colour
    Image.fromarray(picture).save(jpeg := BytesIO(), "jpeg", quality=85, subsampling=0)
    return "data:image/jpeg;base64," + b64encode(jpeg.getvalue()).decode()

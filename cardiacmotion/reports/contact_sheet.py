"""A batch's tables and contact sheet."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from PIL import Image, ImageColor
from scipy import ndimage

from cardiacmotion.anatomy.outline import CAVITY
from cardiacmotion.cohort.table import COHORT_TABLE, Cohort
from cardiacmotion.formatting import interval_text
from cardiacmotion.io.archive import reading_archive
from cardiacmotion.io.folders import replacing_file
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.parallel import threaded_map
from cardiacmotion.reports.contours import CONTOUR_COLOURS
from cardiacmotion.reports.pages import render
from cardiacmotion.study.result import HEADLINE
from cardiacmotion.study.storage import ARRAYS


def save_cohort(found: Cohort) -> None:
    for name, table in ((COHORT_TABLE, found.table), ("cohort-segments.csv", found.segments)):
        with replacing_file(found.folder / name) as draft:
            write_table(draft, table)
    cards = threaded_map(lambda row: _card(row, found), [row for row in found.rows if row["result"]])
    cards.sort(key=lambda card: (-card["breadth"], card["quality"]))
    with replacing_file(found.folder / "contact-sheet.html") as draft:
        render("contact-sheet.html", draft, cards=[row for row in found.rows if not row["result"]] + cards)


def _card(row: dict[str, Any], found: Cohort) -> dict[str, Any]:
    intervals, picture = found.measured[row["result"]].intervals, _strip(found.folder / row["result"])
    figures = [(short, row[name], interval_text(intervals.figures.get(name))) for short, name in HEADLINE.items()]
    return row | {"link": quote(row["result"]), "picture": picture, "figures": figures, "breadth": intervals.breadth}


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
    endocardial, epicardial = CONTOUR_COLOURS
    for mask, colour in ((labels > 0, epicardial), (labels == CAVITY, endocardial)):  # the open base is the cavity's
        picture[mask & ~ndimage.binary_erosion(mask)] = ImageColor.getrgb(colour)
    Image.fromarray(picture).save(jpeg := BytesIO(), "jpeg", quality=85, subsampling=0)
    return "data:image/jpeg;base64," + b64encode(jpeg.getvalue()).decode()

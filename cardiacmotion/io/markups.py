"""Slicer's point lists."""

import csv
import json
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import RAS_TO_LPS
from cardiacmotion.io.tables import POSITION_COLUMNS, read_table

SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/"
    "Resources/Schema/markups-schema-v1.0.3.json#"
)
NOT_PLACED = ("0", "1", "3")
"""Undefined, previewed and missing, in the column that Slicer writes after those that a `.fcsv` names."""
_TO_LPS = {"LPS": np.ones(3), "RAS": RAS_TO_LPS, "1": np.ones(3), "0": RAS_TO_LPS}
NamedPoints = list[tuple[str, Array]]


def read_point_list(path: Path, role: str = "the landmarks file") -> NamedPoints:
    """The placed points of a `.mrk.json`, `.fcsv` or CSV file, as (label, LPS position)."""
    if path.suffix.lower() not in (".json", ".fcsv"):
        rows = read_table(path, role, *POSITION_COLUMNS)
        placed = (row for row in rows if row.text("defined") != "0")
        return [(row.text("label") or row.text("name"), row.position_lps()) for row in placed]
    if not path.is_file():
        raise InputError(f"{role} does not exist")
    try:
        points = _from_json(path) if path.suffix.lower() == ".json" else _from_fcsv(path)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error) as error:
        raise InputError(f"{role} is not a whole Slicer point list; save it again as .mrk.json") from error
    if not all(np.isfinite(point).all() for _, point in points):
        raise InputError(f"{role} has a point whose position is not a number")
    return points


def frame_of_point_list(path: Path) -> int | None:
    """The frame that `write_point_list` noted, in a list that has been read. Slicer keeps it when points are moved."""
    noted = re.search(rb"CardiacMotion frame (\d{1,6})", path.read_bytes())
    return int(noted[1]) if noted else None


def write_point_list(path: Path, points_lps: Mapping[str, Array], frame: int | None = None) -> None:
    note = {} if frame is None else {"description": f"CardiacMotion frame {frame}"}
    points = [{"label": label, "position": position.tolist(), **note} for label, position in points_lps.items()]
    markup = {"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": points}
    path.write_text(json.dumps({"@schema": SCHEMA, "markups": [markup]}, indent=1), encoding="utf-8")


def _from_json(path: Path) -> NamedPoints:
    return [
        (str(point.get("label", "")), np.array(point["position"], float).reshape(3) * to_lps)
        for markup in json.loads(path.read_bytes())["markups"]
        for to_lps in [_TO_LPS[markup.get("coordinateSystem", "LPS").strip().upper()]]
        for point in markup.get("controlPoints", [])
        if point.get("positionStatus", "defined") == "defined"
    ]


def _from_fcsv(path: Path) -> NamedPoints:
    """Files from before Slicer wrote the coordinate system are in RAS."""
    text = path.read_text(encoding="utf-8-sig")
    system = re.search(r"CoordinateSystem\s*=\s*(\w+)", text, re.IGNORECASE)
    to_lps = _TO_LPS[system[1].upper() if system else "RAS"]
    rows = [row for row in csv.reader(text.splitlines()) if "".join(row).strip()[:1] not in ("", "#")]
    placed = (row for row in rows if "".join(row[14:15]).strip() not in NOT_PLACED)
    return [(row[11], np.array(row[1:4], float) * to_lps) for row in placed]

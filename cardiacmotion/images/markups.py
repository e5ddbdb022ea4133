"""Slicer's point lists."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError

SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/"
    "Resources/Schema/markups-schema-v1.0.3.json#"
)
_TO_LPS = {"LPS": np.array([1.0, 1.0, 1.0]), "RAS": np.array([-1.0, -1.0, 1.0])}


def read_point_list(path: Path) -> list[tuple[str, Array]]:
    """The placed points of a `.mrk.json` file, as (label, LPS position)."""
    if not path.is_file():
        raise InputError("the landmarks file does not exist")
    try:
        return [
            (str(point.get("label", "")), np.array(point["position"], float) * to_lps)
            for markup in json.loads(path.read_bytes())["markups"]
            for to_lps in [_TO_LPS[markup.get("coordinateSystem", "LPS").upper()]]
            for point in markup.get("controlPoints", [])
            if point.get("positionStatus", "defined") == "defined"
        ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError("the landmarks file is not a whole Slicer point list; save it as .mrk.json") from error


def write_point_list(path: Path, points_lps: Mapping[str, Array]) -> None:
    points = [{"label": label, "position": position.tolist()} for label, position in points_lps.items()]
    markup = {"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": points}
    path.write_text(json.dumps({"@schema": SCHEMA, "markups": [markup]}, indent=1), encoding="utf-8")

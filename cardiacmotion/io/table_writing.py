"""Tables as CSV files, in which users' text stays text."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array

Table = Mapping[str, Any]
"""Columns by name, each a sequence or an array. NaN and None are empty cells."""


def crossed(**keys: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """Columns that hold every combination of the keys, the last changing fastest."""
    return dict(zip(keys, zip(*product(*keys.values()), strict=True), strict=True))


def write_table(path: Path, table: Table, decimals: int | None = 4) -> None:
    """With no `decimals`, numbers have ten significant digits however small they are, as p values need."""
    text = partial(cell_text, decimals=decimals)
    columns = (column.tolist() if isinstance(column, np.ndarray) else column for column in table.values())
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(cell_text, table))
        writer.writerows(zip(*(map(text, column) for column in columns), strict=True))


def write_points(path: Path, frames: range, trajectories: Array) -> None:
    """From (frames, points, 3)."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("frame,point,l,p,s\n")
        for frame, points in zip(frames, trajectories, strict=True):
            file.writelines(f"{frame},{n},{x:.4f},{y:.4f},{z:.4f}\n" for n, (x, y, z) in enumerate(points.tolist()))


def cell_text(value: Any, decimals: int | None = 4) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str):
        runs = value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r")
        return f"'{value}" if runs and not re.fullmatch(r"-[0-9]+(\.[0-9]+)?", value) else value
    if value is None or math.isnan(value):
        return ""
    return f"{(float(value) if decimals is None else round(float(value), decimals)) + 0.0:.10g}"

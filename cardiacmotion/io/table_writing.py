"""Tables as CSV files, in which users' text stays text."""

import csv
import math
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from cardiacmotion.arrays import Array

Table = Mapping[str, Any]
"""Columns by name, each a sequence or an array. NaN and None are empty cells."""


def crossed(**keys: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """Columns that hold every combination of the keys, the last changing fastest."""
    return dict(zip(keys, zip(*product(*keys.values()), strict=True), strict=True))


def write_table(path: Path, table: Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(cell_text, table))
        writer.writerows(zip(*(map(cell_text, column) for column in table.values()), strict=True))


def write_points(path: Path, frames: range, trajectories: Array) -> None:
    """From (frames, points, 3)."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("frame,point,l,p,s\n")
        for frame, points in zip(frames, trajectories, strict=True):
            file.writelines(f"{frame},{n},{x:.4f},{y:.4f},{z:.4f}\n" for n, (x, y, z) in enumerate(points.tolist()))


def cell_text(value: Any) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r") else value
    return "" if value is None or math.isnan(value) else f"{round(float(value), 4) + 0.0:.10g}"

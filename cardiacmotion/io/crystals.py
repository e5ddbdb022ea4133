"""Sonomicrometry tables."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.io.tables import POSITION_COLUMNS, read_table

MOST_CRYSTALS = 200


@dataclass(frozen=True, eq=False)
class Crystals:
    frames: list[int]
    positions: Array
    """(frames, crystals, 3)"""
    cubes: dict[str, list[int]]
    """The crystals at each cube's corners."""


def read_crystals(path: Path) -> Crystals:
    """A crystal's `cubes` cell names those that it is a corner of, and is empty for a reference crystal."""
    layouts = (("frame", "crystal", *columns, "cubes") for columns in POSITION_COLUMNS)
    positions: dict[tuple[int, str], Array] = {}
    members: dict[str, set[str]] = {}
    spellings: dict[str, str] = {}
    for row in read_table(path, "the markers file", *layouts):
        frame, crystal = row.integer("frame"), row.text("crystal").casefold()
        if (frame, crystal) in positions:
            raise InputError(f"{row.place} repeats crystal '{row.text('crystal')}' on frame {frame}")
        positions[frame, crystal] = row.position_lps()
        for cube in re.findall(r"[^\s,;|+/]+", row.text("cubes")):
            members.setdefault(spellings.setdefault(cube.casefold(), cube), set()).add(crystal)
    frames, names = sorted({frame for frame, _ in positions}), sorted({crystal for _, crystal in positions})
    if len(names) > MOST_CRYSTALS:
        raise InputError(f"the markers file has {len(names)} crystals; the limit is {MOST_CRYSTALS}")
    if not members:
        raise InputError("the markers file puts no crystal in a cube")
    for frame, name in ((frame, name) for frame in frames for name in names if (frame, name) not in positions):
        raise InputError(f"the markers file has no position for crystal '{name}' on frame {frame}")
    cubes = {cube: sorted(map(names.index, corners)) for cube, corners in sorted(members.items())}
    return Crystals(frames, np.array([[positions[frame, name] for name in names] for frame in frames]), cubes)

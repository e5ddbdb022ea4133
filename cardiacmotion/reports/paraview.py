"""The moving wall in VTK's XML formats: `wall.pvd` lists one surface for each frame."""

from base64 import b64encode
from pathlib import Path

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.io.folders import Format
from cardiacmotion.reports.pages import render
from cardiacmotion.strain.surface import MovingWall

MODEL = Format("CardiacMotion model", "model.json", 1)


def write_moving_wall(wall: MovingWall, times_ms: Array | None, folder: Path) -> None:
    (folder / "wall").mkdir()
    files = [f"wall/frame-{frame:03d}.vtp" for frame in range(len(wall.points_lps))]
    faces = {
        "connectivity": _encoded(wall.quads, "<i4"),
        "offsets": _encoded(4 * np.arange(len(wall.quads)) + 4, "<i4"),
    }
    for frame, file in enumerate(files):
        values = {key: _encoded(cells[frame], "<f4") for key, cells in wall.values.items()}
        points = _encoded(wall.points_lps[frame], "<f4")
        render("surface.vtp", folder / file, wall=wall, points=points, faces=faces, values=values)
    times = range(len(files)) if times_ms is None else times_ms.tolist()
    render("frames.pvd", folder / "wall.pvd", frames=zip(times, files, strict=True))


def _encoded(values: Array, dtype: str) -> str:
    data = values.astype(dtype).tobytes()
    return b64encode(len(data).to_bytes(4, "little") + data).decode()

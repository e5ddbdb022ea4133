"""What the page's script needs to play a result. Large arrays are little-endian bytes in base64."""

from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.arrays import Array
from cardiacmotion.formatting import figure_text, interval_text
from cardiacmotion.reports.bullseye import Palette
from cardiacmotion.reports.contours import CONTOUR_COLOURS, Drawn
from cardiacmotion.reports.result_plots import Strain, moment, strains, time_axis
from cardiacmotion.reports.stills import mosaic_shape
from cardiacmotion.reports.wall_view import AMBIENT, TILT_RAD, WallView, wall_colours
from cardiacmotion.study.intervals import stacked
from cardiacmotion.study.result import Result

UNIT = 2**14
"""Places are 16-bit integers, and this many make 1."""
SHADES = 255
"""A face's colour is one byte. The last value is for wall that is not measured."""
USUAL_BEAT_MS, SLOWEST_FRAME_MS = 1000.0, 500.0
SHORTEST_BEAT_MS = 500.0
"""A faster heart is played in slow motion."""


def frame_durations_ms(result: Result) -> Array:
    """How long to show each frame that the loops hold. That is real time, where it is known and can be followed."""
    count, times = len(result.loops[0].frames), result.evidence.times_ms
    if times is None or count < max(len(result.motion), 3):
        return np.full(count, min(USUAL_BEAT_MS / count, SLOWEST_FRAME_MS))
    steps = np.append(np.diff(times), np.diff(times).mean())
    return steps * max(1, SHORTEST_BEAT_MS / steps.sum())


def player_data(result: Result, loops: list[Drawn], view: WallView) -> dict[str, Any]:
    measures, (x, _) = result.measures, time_axis(result)
    segments = view.wall.values.get("segment")
    return {
        "unit": UNIT,
        "moments": [moment(result, place) for place in range(len(x))],
        "progress": ((x - x[0]) / (x[-1] - x[0])).round(4).tolist(),
        "pictured": result.loops[0].frames,
        "durations": frame_durations_ms(result).round(1).tolist(),
        "ed": measures.ed_frame,
        "es": measures.es_frame,
        "colours": CONTOUR_COLOURS,
        "columns": mosaic_shape(len(loops))[1],
        "loops": [_loop(drawn, view) for drawn in loops],
        "wall": {
            "points": _encoded(np.rint(UNIT * view.placed(view.wall.points_lps)), "<i2"),
            "quads": _encoded(view.wall.quads, "<i2"),
            "segments": _encoded(np.zeros(len(view.wall.quads)) if segments is None else segments[0], "u1"),
            "sides": {name: place.round(3).tolist() for name, place in view.sides(measures.ed_frame).items()},
            "millimetre": round(1 / float(result.magnification * np.linalg.norm(view.steps_lps[0])), 6),
            "tilt": TILT_RAD,
            "ambient": AMBIENT,
        },
        "strains": {strain.name: _strain(result, strain, view) for strain in strains(result)},
        "segments": _segment_names(result),
    }


def _loop(drawn: Drawn, view: WallView) -> dict[str, Any]:
    loop, lines = drawn.loop, [line for frame in drawn.contours for surface in frame for line in surface]
    corner, down, right = view.placed(loop.grid.to_lps(loop.pixels * np.diag([0, 1, 1]) - [0, 0.5, 0.5]))
    return {
        "caption": drawn.caption,
        "excluded": loop.excluded,
        "sheet": "data:image/jpeg;base64," + b64encode(loop.jpeg).decode(),
        "pixels": loop.pixels,
        "columns": loop.columns,
        "lengths": [[[len(line) for line in surface] for surface in frame] for frame in drawn.contours],
        "points": _encoded(np.rint(UNIT * np.concatenate([np.zeros((0, 2)), *lines])), "<i2"),
        "pins": drawn.pins,
        "plane": np.round([corner, right - corner, down - corner], 5).tolist(),
    }


def _strain(result: Result, strain: Strain, view: WallView) -> dict[str, Any]:
    segments, palette = result.measures.segments, strain.palette
    intervals = stacked(result.intervals.segments, segments.names)[:, strain.place]
    values = segments.strain[result.measures.es_frame, :, strain.place]
    shades = np.append(np.linspace(palette.low, palette.high, SHADES), np.nan)
    return {
        "title": strain.title,
        "range": [palette.low, palette.high],
        "colours": np.rint(255 * wall_colours(strain, shades)).astype(int).tolist(),
        "faces": _encoded(_shades(view.wall.values[f"{strain.component}_percent"], palette), "u1"),
        "readings": {
            name: _reading(strain, *row) for name, *row in zip(segments.names, values, intervals, strict=True)
        },
    }


def _reading(strain: Strain, value: Any, interval: Any) -> str:
    if np.isnan(value):
        return "not measured"
    ends = interval_text(interval)
    return f"{strain.name} strain {figure_text(value)}% at end-systole" + f" (95% interval {ends})" * bool(ends)


def _segment_names(result: Result) -> dict[int, str]:
    poor = result.measures.segments.poor()
    return {n: f"Segment {n}, {name}" + ", tracked poorly" * (str(n) in poor) for n, name in enumerate(NAMES, 1)}


def _shades(values: Array, palette: Palette) -> Array:
    shares = np.clip((values - palette.low) / (palette.high - palette.low), 0, 1)
    return np.where(np.isnan(values), SHADES, np.rint(shares * (SHADES - 1)))


def _encoded(values: ArrayLike, dtype: str) -> str:
    return b64encode(np.asarray(values).astype(dtype).tobytes()).decode()

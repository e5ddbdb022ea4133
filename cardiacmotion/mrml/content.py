"""All that the scene shows of a result, as plain data. The worker makes it, so Slicer only has to add the nodes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cardiacmotion.anatomy.mesh import cell_centres
from cardiacmotion.anatomy.outline import WALL
from cardiacmotion.anatomy.segments import segments_at
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.table_writing import Table
from cardiacmotion.motion.labels import MovingOutline
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import one_blas_thread, together
from cardiacmotion.reports.methods_paragraph import methods_paragraph
from cardiacmotion.strain.figures import FIGURES
from cardiacmotion.strain.measures import Measures
from cardiacmotion.strain.surface import MovingWall
from cardiacmotion.study.loops import Loop
from cardiacmotion.study.result import Result, strained_wall
from cardiacmotion.study.storage import result_text
from cardiacmotion.study.tables import result_tables

Cut = list[list[float]]
"""What a slice view shows: three corners of a square in LPS, as `Snapshots` has them."""


@dataclass(frozen=True, eq=False)
class LongAxis:
    """A view as it was fitted: in step with the stack, and in line with it."""

    name: str
    images: ImageSequence
    labels: ImageSequence


@dataclass(frozen=True, eq=False)
class Content:
    text: str
    """The whole result, as the scene stores it."""
    notes: dict[str, Any]
    frames: range
    times_ms: Array | None
    measures: Measures
    motion: Motion
    wall: MovingWall
    labels: ImageSequence
    long_axes: list[LongAxis]
    paths_lps: Array
    """(frames, points, 3), and the first frame again if the beat is whole."""
    segments: Volume | None
    tables: dict[str, Table]


@one_blas_thread()
def content_of(result: Result) -> Content:
    paths, axes = _paths(result), result.ventricle.axes
    along = [loop for loop in result.loops if abs(loop.grid.steps_lps[0] @ axes.directions_lps[2]) < 0.5]
    acquired = along[1 - len(result.views) :] if len(result.views) > 1 else []
    acquired = [loop for loop in acquired if len(loop.frames) == len(result.frames)]  # not so before format 6
    text, long_axes, labels, wall, tables = together(
        lambda: result_text(result),
        lambda: [_long_axis(result, loop) for loop in acquired],
        lambda: result.labels,
        lambda: strained_wall(result),
        lambda: result_tables(result),
    )
    return Content(
        text=text,
        notes=_notes(result) | {"cuts": [_cut(loop) for loop in (*_mid_level(result), *(acquired or along))]},
        frames=result.frames,
        times_ms=result.evidence.times_ms,
        measures=result.measures,
        motion=result.motion,
        wall=wall,
        labels=labels,
        long_axes=long_axes,
        paths_lps=np.concatenate([paths, paths[:1]]) if result.evidence.closed else paths,
        segments=_segments(result) if axes.oriented else None,
        tables=tables,
    )


def _notes(result: Result) -> dict[str, Any]:
    summary = result.summary
    return {
        "method": result.method,
        "summary": {name: summary[name] for name in ("frames", "first_frame", "es_frame")},
        "description": result.describe(),
        "attention": result.needs_attention,
        "figures": _figure_lines(result),
        "methods": methods_paragraph(result),
        "intervals": summary["segment_intervals"],
        "reference_frame": result.settings.reference_frame,
        "corrected": bool(result.corrected_frames),
        "poor": result.measures.segments.poor(),
        "worst_frame": result.worst_frame,
    }


def _figure_lines(result: Result) -> list[str]:
    lines = []
    for name, figure in FIGURES.items():
        if (value := result.measures.figures.get(name)) is not None:
            ends = figure.interval(result.intervals.figures.get(name))
            lines.append(f"{figure.title}: {figure.text(value)}" + f" ({ends})" * bool(ends))
    return lines


def _mid_level(result: Result) -> list[Loop]:
    """The short axis that is nearest the middle of the cavity. A plane has none."""
    axes = result.ventricle.axes
    middle = axes.to_lps(np.array([0, 0, axes.length_mm / 2]))
    across = [loop for loop in result.loops if abs(loop.grid.steps_lps[0] @ axes.directions_lps[2]) >= 0.5]
    return sorted(across, key=lambda loop: (loop.excluded, float(loop.grid.beyond_mm(middle[None])[0])))[:1]


def _cut(loop: Loop) -> Cut:
    last = loop.pixels - 1
    return loop.grid.to_lps(np.array([[0, 0, 0], [0, last, 0], [0, 0, last]])).tolist()


def _long_axis(result: Result, loop: Loop) -> LongAxis:
    adult = result.scaled(result.magnification)
    labels = MovingOutline(adult.ventricle.outline, adult.motion).on_grid(loop.grid.scaled(result.magnification))
    return LongAxis(loop.name, ImageSequence(loop.images()[:, None], loop.grid), ImageSequence(labels, loop.grid))


def _paths(result: Result) -> Array:
    """Of the user's points, or else of points on the epicardium."""
    if result.points_lps is not None:
        return result.trajectories(result.points_lps)
    return result.motion.trajectories(cell_centres(result.ventricle.mesh.nodes_lps[2])[2::4, ::3].reshape(-1, 3))


def _segments(result: Result) -> Volume:
    """The 17 regions on the outlined frame."""
    labels = result.labels.frame(result.motion.reference_frame)
    numbers, points = np.zeros_like(labels.voxels), labels.grid.to_lps(np.argwhere(labels.voxels == WALL))
    numbers[labels.voxels == WALL] = segments_at(result.ventricle.axes, points + result.ventricle.shifts.at(points))
    return Volume(numbers, labels.grid)

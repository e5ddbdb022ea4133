"""The files of a result folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from cardiacmotion.io.archive import write_archive
from cardiacmotion.io.markups import write_point_list
from cardiacmotion.io.table_writing import Table, write_points, write_table
from cardiacmotion.io.writing import write_sequence
from cardiacmotion.parallel import one_blas_thread, threaded_map
from cardiacmotion.reports.methods_paragraph import methods_paragraph
from cardiacmotion.reports.paraview import write_moving_wall
from cardiacmotion.strain.surface import MovingWall
from cardiacmotion.study.result import Result, strained_wall
from cardiacmotion.study.storage import ARRAYS, RESULT, check_result_target, result_arrays
from cardiacmotion.study.tables import result_tables


@contextmanager
def writing_result(result: Result, out: Path) -> Iterator[Path]:
    """The draft of the folder, with the result's files in it. More can be added before it takes its place."""
    check_result_target(out, bool(result.corrected_frames))
    with one_blas_thread(), RESULT.writing(out, result.summary) as folder:
        tables, methods = result_tables(result), methods_paragraph(result)
        # Both the labels' file and the page's contours need these, which keep every core busy by themselves.
        labels, wall = result.labels, strained_wall(result)
        jobs: list[Callable[[], None]] = [
            lambda: _write_report(result, folder / "report.html", methods, tables["thickness"], wall),
            lambda: write_archive(folder / ARRAYS, result_arrays(result)),
            lambda: write_sequence(folder / "labels.seq.nrrd", labels, result.first_frame),
            lambda: write_moving_wall(wall, result.evidence.times_ms, folder),
            *(partial(write_table, folder / f"{name}.csv", table) for name, table in tables.items()),
        ]
        threaded_map(lambda job: job(), jobs)
        (folder / "methods.txt").write_text(methods + "\n", encoding="utf-8")
        if result.landmarks:
            write_point_list(folder / "landmarks.mrk.json", result.landmarks.named(), result.settings.reference_frame)
        if result.points_lps is not None:
            write_points(folder / "points.csv", result.frames, result.trajectories(result.points_lps))
        yield folder


def _write_report(result: Result, path: Path, methods: str, thickness: Table, wall: MovingWall) -> None:
    """Importing holds the interpreter lock and deflating does not, so the page's modules load beside the archive."""
    from cardiacmotion.reports.result_report import write_report

    write_report(result, path, methods, thickness, wall)

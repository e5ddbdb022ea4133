"""The files of a result folder."""

from collections.abc import Callable
from pathlib import Path

from cardiacmotion.images.writing import write_sequence
from cardiacmotion.parallel import one_blas_thread, threaded_map
from cardiacmotion.results.archive import write_archive
from cardiacmotion.results.paraview import write_moving_wall
from cardiacmotion.results.report import write_report
from cardiacmotion.results.result import Result
from cardiacmotion.results.storage import ARRAYS, RESULT, result_arrays
from cardiacmotion.results.surface import strained_wall
from cardiacmotion.results.tables import result_tables, write_points, write_table
from cardiacmotion.scene import check_available


@one_blas_thread()
def save_result(result: Result, out: Path, scene: bool) -> None:
    if scene:
        check_available()
    with RESULT.writing(out, result.summary) as folder:
        jobs: list[Callable[[], None]] = [
            lambda: write_report(result, folder / "report.html"),
            lambda: write_sequence(folder / "labels.seq.nrrd", result.labels, result.first_frame),
            lambda: write_archive(folder / ARRAYS, result_arrays(result)),
            lambda: write_moving_wall(strained_wall(result), result.evidence.times_ms, folder),
        ]
        threaded_map(lambda job: job(), jobs)
        for name, table in result_tables(result).items():
            write_table(folder / f"{name}.csv", table)
        if result.points_lps is not None:
            write_points(folder / "points.csv", result.frames, result.trajectories(result.points_lps))
        if scene:
            from cardiacmotion.scene.headless import write_scene

            write_scene(result, folder / "scene.mrb")

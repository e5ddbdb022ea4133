"""A folder of a result's figures for a manuscript, and its beat for a talk."""

from pathlib import Path

from cardiacmotion.io.folders import Format
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.reports.contours import Drawn, drawn_loops
from cardiacmotion.reports.movie import write_movie
from cardiacmotion.reports.player import frame_durations_ms
from cardiacmotion.reports.result_plots import bullseye_plots, curve_plots, moment, strains
from cardiacmotion.reports.stills import still_plot
from cardiacmotion.reports.svg import Drawing
from cardiacmotion.reports.wall_view import WallView, wall_plot
from cardiacmotion.study.result import Result, strained_wall

EXPORT = Format("CardiacMotion export", "export.json", 1)


def export_figures(result: Result, out: Path) -> None:
    with one_blas_thread(), EXPORT.writing(out, {}) as draft:
        loops = drawn_loops(result)
        for name, figure in _figures(result, loops).items():
            (draft / f"{name}.svg").write_text(figure.svg, encoding="utf-8")
        moments = [moment(result, frame) for frame in result.loops[0].frames]
        write_movie(loops, moments, frame_durations_ms(result), draft / "beat.gif")


def _figures(result: Result, loops: list[Drawn]) -> dict[str, Drawing]:
    figures = {f"bullseye-{name}": plot for name, plot in bullseye_plots(result).items()}
    figures |= {f"curves-{name}": plot for name, plot in curve_plots(result).items()}
    phases, pictured = {result.measures.ed_frame: "ed", result.measures.es_frame: "es"}, result.loops[0].frames
    # An earlier format kept two frames, and a correction may since have moved a phase off them.
    for frame in phases if set(phases) <= set(pictured) else pictured:
        figures[f"contours-{phases.get(frame, f'frame-{result.frames[frame]}')}"] = still_plot(loops, frame)
    if not result.ventricle.grid.is_plane:
        view = WallView.of(result, strained_wall(result))
        figures |= {f"wall-{one.name}": wall_plot(view, result.measures.es_frame, one) for one in strains(result)}
    return figures

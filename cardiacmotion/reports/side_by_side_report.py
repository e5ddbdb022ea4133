"""The folder of a comparison between results."""

from pathlib import Path

import numpy as np

from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.io.archive import write_archive
from cardiacmotion.io.table_writing import write_table
from cardiacmotion.reports.bullseye_plot import strain_bullseyes
from cardiacmotion.reports.drawing import PLOT, add_legend, drawing_of, panels, style_plot
from cardiacmotion.reports.pages import render
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.figures import FIGURES
from cardiacmotion.study.changes import is_real
from cardiacmotion.study.side_by_side import SIDE_BY_SIDE, VERDICTS, SideBySide


def save_side_by_side(found: SideBySide, out: Path) -> None:
    (figure, grid), timed = panels(1, 3, 2.8, PLOT), all(found.frame_times_ms)
    for n, axes in enumerate(grid[0]):
        for curve, step_ms in zip(found.curves, found.frame_times_ms, strict=True):
            x = np.arange(len(curve)) * (step_ms if timed and step_ms else 100 / len(curve))
            axes.plot(x, curve[:, n], marker="o" if len(curve) < 8 else "")
        label = "time from end-diastole, ms" if timed else "frames from end-diastole, % of the clip"
        style_plot(axes, f"{COMPONENTS[n].capitalize()} strain, %", label)
    add_legend(grid[0, 0], grid[0, 0].lines, found.figures)
    first, at_systole, bullseyes = next(iter(found.figures)), found.peaks[:, :17, :, 0], {}
    for name, strain in zip(found.figures, at_systole, strict=True):
        if np.isfinite(strain).any():
            bullseyes[f"{name} at end-systole"] = strain_bullseyes(strain).url
        if name != first and np.isfinite(strain - at_systole[0]).any():
            bullseyes[f"Change from {first} to {name}"] = strain_bullseyes(strain - at_systole[0]).url
    with SIDE_BY_SIDE.writing(out, found.summary) as draft:
        write_table(draft / "segments.csv", found.table)
        write_archive(
            draft / "side-by-side.npz",
            {"peaks": found.peaks} | {f"curves_{n}": c for n, c in enumerate(found.curves)},
        )
        render(
            "side-by-side.html",
            draft / "report.html",
            summary=found.summary,
            labels=FIGURES,
            verdicts=VERDICTS,
            segments={name: _real_changes(found, n) for n, name in enumerate(found.figures) if _judged(found, n)},
            curves=drawing_of(figure).url,
            bullseyes=bullseyes,
        )


def _judged(found: SideBySide, result: int) -> bool:
    return bool(np.isfinite(found.segment_changes[result, :17]).any())


def _real_changes(found: SideBySide, result: int) -> list[tuple[str, str, float, float, list[float]]]:
    """Each with its segment, its strain, the first result's value, this one's, and the change's interval."""
    strain, ends = found.peaks[..., 0], found.segment_changes[result]
    return [
        (f"{n + 1} {NAMES[n]}", COMPONENTS[c], strain[0, n, c], strain[result, n, c], ends[n, c].tolist())
        for n, c in np.ndindex(17, 3)
        if is_real(ends[n, c])
    ]

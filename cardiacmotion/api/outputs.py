"""What the calls return: the engine's plain data, with a `save` that calls its writer.

The writers are imported on first use, because drawing takes longer to load than some calls take to run.
"""

from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

from cardiacmotion.api.batch_updates import update_batch
from cardiacmotion.cohort.table import Cohort
from cardiacmotion.mrml import check_available
from cardiacmotion.study.combination import Combination
from cardiacmotion.study.markers import MarkerComparison
from cardiacmotion.study.result import Result
from cardiacmotion.study.side_by_side import SideBySide

File = str | PathLike[str]


class Output:
    """Mixed into a subclass of a frozen dataclass."""

    @classmethod
    def of(cls, data: Any) -> Self:
        return cls(**{field.name: getattr(data, field.name) for field in fields(data)})


class ResultOutput(Result, Output):
    """One exam's motion and measures. Arrays start at the beat's first frame, which is `frames[0]` of the input.

    - `summary`: a dict of what `summary.json` holds, with every global figure. See docs/measures.md.
    - `warnings`, `needs_attention`: every message, and those of them that are not routine.
    - `frames`: the beat's frame numbers in the input.
    - `worst_frame`: the frame that matches the images least, and so the first to check.
    - `measures.segments`: strain curves. `segments[10]` and `segments["global"]` are each (frames, 4 strains).
    - `measures.regions`: the same for your own regions.
    - `measures.volumes_ml`: (frames, 2), the cavity and the wall.
    - `intervals.figures`: the 95% interval of each global figure, as (low, high). See docs/intervals.md.
    - `intervals.segments`: the same at end-systole for each segment. `segments["10"]` is (4 strains, 2).
    - `peaks()`: a dict of the segments' peaks, their times and their peak rates, each (segments, 4 strains).
    - `strain_rates`: (frames, segments, 4 strains), in 1/s. Here and in `peaks()`, the whole wall is the last row.
    - `labels`: the outline on every frame. Its `voxels` are (frames, k, j, i), with 1 for cavity and 2 for myocardium.
    - `landmarks`: as they were given or found.
    - `trajectories(points_lps)`: (frames, n, 3), where points of the reference frame are on every frame.
    - `motion.move(points_lps, to_frame, from_frame)`: where points of any frame are on any other. It counts frames as
      the arrays do, and works on the slices as they lie after their breath-hold shifts.
    """

    def save(self, folder: File, scene: bool = False) -> None:
        """Write the result folder, with `scene.mrb` if asked. It replaces only an earlier result.

        In a batch's folder, that batch's tables and contact sheet are updated too.
        """
        from cardiacmotion.reports.result_folder import writing_result

        if scene:
            check_available()
        with writing_result(self, Path(folder)) as draft:
            if scene:
                from cardiacmotion.mrml.headless import write_scene

                write_scene(self, draft / "scene.mrb")
        update_batch(Path(folder))

    def export(self, out: File) -> None:
        """Write a folder of figures as SVG, and the beat as a movie. It replaces only an earlier export."""
        from cardiacmotion.reports.export import export_figures

        export_figures(self, Path(out))


class MarkersOutput(MarkerComparison, Output):
    """Strain from the images, beside strain from crystals.

    - `cubes`, `segments`: each cube's name, and the segment that it lies in.
    - `strain`: (2, frames, cubes, 4 strains), first from the crystals and then from the images.
    - `correlations`: (cubes, 4 strains), Pearson's r between those two curves.
    - `summary`, `warnings`: what `markers.json` holds, and what to be careful of.
    """

    def save(self, folder: File) -> None:
        """Write the report, `markers.json` and the curves."""
        from cardiacmotion.reports.markers_report import save_markers

        save_markers(self, Path(folder))


class SideBySideOutput(SideBySide, Output):
    """Results of one heart, and how they differ from the first.

    - `figures`: each result's global figures, by its name.
    - `changes`: by later result and by figure, the `change`, its 95% `interval`, and whether it is `real`.
    - `table`: the columns of `segments.csv`, by name.
    - `warnings`: what makes the results hard to compare.
    """

    def save(self, folder: File) -> None:
        """Write the report, `side-by-side.json` and `segments.csv`."""
        from cardiacmotion.reports.side_by_side_report import save_side_by_side

        save_side_by_side(self, Path(folder))


class CombinationOutput(Combination, Output):
    """Apical views of one heart, joined.

    - `summary`: a dict of what `summary.json` holds.
    - `segments`: strain curves, as in a result's `measures`.
    - `cavity_ml`, `times_ms`: the biplane volume and the time, on each frame.
    """

    def save(self, folder: File) -> None:
        """Write the report, `summary.json`, `strain.csv` and `volumes.csv`, with a result's names and columns."""
        from cardiacmotion.reports.combination_report import save_combination

        save_combination(self, Path(folder))


class CohortOutput(Cohort, Output):
    """A finished batch.

    - `folder`: where it is.
    - `rows`: a dict for each subject, with the columns of `cohort.csv`. Your own columns are under "covariates".
    - `failed`: the rows of the subjects that failed.
    """

    def save(self) -> None:
        """Write the tables and the contact sheet in the batch's folder. `batch` has already done so."""
        from cardiacmotion.reports.contact_sheet import save_cohort

        save_cohort(self)

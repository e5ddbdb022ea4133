"""What each command does with its options. The output's place is checked before any long work."""

from pathlib import Path
from typing import Any

import cardiacmotion
from cardiacmotion.cli.console import finish, show_line, show_progress
from cardiacmotion.study.storage import RESULT, check_result_target


def analyse(method: str, out: Path, scene: bool, **options: Any) -> None:
    check_result_target(out)
    if scene:
        from cardiacmotion.mrml import check_available

        check_available()
    result = getattr(cardiacmotion, method)(progress=show_progress, **options)
    show_progress("Writing the result", 0.9)
    result.save(out, scene)
    finish(result.describe())


def outline(out: Path, **options: Any) -> None:
    _save(cardiacmotion.outline(**options), out)


def series(**options: Any) -> None:
    from cardiacmotion.api.series import series_table

    finish(series_table(cardiacmotion.series(**options)))


def correct(out: Path, **options: Any) -> None:
    RESULT.check_target(out)
    _save(cardiacmotion.correct(**options), out)


def export(result: Path, out: Path) -> None:
    from cardiacmotion.api.outputs import ResultOutput
    from cardiacmotion.study.storage import load_result

    ResultOutput.of(load_result(result)).export(out)


def to_dicom(out: Path, **options: Any) -> None:
    from cardiacmotion.api.dicom import export_notes

    names = ", ".join(path.name for path in cardiacmotion.to_dicom(out=out, **options))
    finish([f"Wrote {names}. They name the patient, as the images do.", *export_notes(out)])


def batch(out: Path, **options: Any) -> int:
    cohort = cardiacmotion.batch(out=out, progress=show_progress, tell=show_line, **options)
    finish(cohort.describe())
    return int(bool(cohort.failed))


def stats(**options: Any) -> None:
    from cardiacmotion.api.statistics import saved_stats

    finish(saved_stats(**options).describe())


def markers(out: Path, **options: Any) -> None:
    _save(cardiacmotion.markers(**options), out)


def compare(out: Path, **options: Any) -> None:
    _save(cardiacmotion.compare(**options), out)


def combine(out: Path, **options: Any) -> None:
    _save(cardiacmotion.combine(**options), out)


def atlas_build(out: Path, **options: Any) -> None:
    from cardiacmotion.atlas.storage import ATLAS

    ATLAS.check_target(out)
    _save(cardiacmotion.build_atlas(progress=show_progress, **options), out)


def atlas_compare(out: Path, **options: Any) -> None:
    _save(cardiacmotion.compare_to_atlas(**options), out)


def atlas_simulate(out: Path, **options: Any) -> None:
    _save(cardiacmotion.simulate_from_atlas(**options), out)


def demo(out: Path) -> None:
    from cardiacmotion.api.demo import run_demo

    finish(run_demo(out, show_progress))


def _save(output: Any, out: Path) -> None:
    output.save(out)
    finish(output.describe())

"""What each command does with its options. The output's place is checked before any long work."""

from pathlib import Path
from typing import Any

import cardiacmotion
from cardiacmotion.cli.console import describe, finish, show_progress
from cardiacmotion.results.storage import RESULT


def analyse(method: str, out: Path, scene: bool, **options: Any) -> None:
    RESULT.check_target(out)
    if scene:
        from cardiacmotion.scene import check_available

        check_available()
    result = getattr(cardiacmotion, method)(progress=show_progress, **options)
    show_progress("Writing the result", 0.9)
    result.save(out, scene)
    finish(describe(result))


def markers(result: Path, crystals: Path, out: Path) -> None:
    comparison = cardiacmotion.markers(result, crystals)
    comparison.save(out)
    finish(comparison.describe())


def demo(out: Path) -> None:
    from cardiacmotion.commands.demo import run_demo

    finish(run_demo(out, show_progress))

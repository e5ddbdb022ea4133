"""Reopens what a command saved."""

from pathlib import Path
from typing import Any

from cardiacmotion.commands.inputs import File
from cardiacmotion.results.markers import MARKERS, load_markers
from cardiacmotion.results.storage import load_result


def load(folder: File) -> Any:
    """The object whose `save` wrote a folder. It needs none of the files that it was made from."""
    for kind, reopen in ((MARKERS, load_markers),):
        if kind.holds(Path(folder)):
            return reopen(Path(folder))
    return load_result(Path(folder))

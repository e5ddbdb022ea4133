"""Reopens what a command saved."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cardiacmotion.commands.inputs import File
from cardiacmotion.results.atlas_comparison import COMPARISON, load_comparison
from cardiacmotion.results.atlas_storage import ATLAS, load_atlas
from cardiacmotion.results.folders import Format
from cardiacmotion.results.markers import MARKERS, load_markers
from cardiacmotion.results.side_by_side import SIDE_BY_SIDE, load_side_by_side
from cardiacmotion.results.storage import load_result
from cardiacmotion.results.synthetic import SYNTHETIC, load_synthetic

_READERS: dict[Format, Callable[[Path], Any]] = {
    ATLAS: load_atlas,
    COMPARISON: load_comparison,
    MARKERS: load_markers,
    SIDE_BY_SIDE: load_side_by_side,
    SYNTHETIC: load_synthetic,
}


def load(folder: File) -> Any:
    """The object whose `save` wrote a folder. It needs none of the files that it was made from."""
    path = Path(folder)
    return next((read for kind, read in _READERS.items() if (path / kind.index).exists()), load_result)(path)

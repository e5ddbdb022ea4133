"""Reopens what a command saved."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cardiacmotion.api.atlas_outputs import AtlasOutput, ComparisonOutput, SyntheticOutput
from cardiacmotion.api.outputs import CombinationOutput, File, MarkersOutput, Output, ResultOutput, SideBySideOutput
from cardiacmotion.api.statistics import StatisticsOutput
from cardiacmotion.atlas.comparison import COMPARISON, load_comparison
from cardiacmotion.atlas.storage import ATLAS, load_atlas
from cardiacmotion.atlas.synthesis import SYNTHETIC, load_synthetic
from cardiacmotion.cohort.statistics.analysis import STATISTICS, load_statistics
from cardiacmotion.io.folders import Format
from cardiacmotion.study.combination import COMBINATION, load_combination
from cardiacmotion.study.markers import MARKERS, load_markers
from cardiacmotion.study.side_by_side import SIDE_BY_SIDE, load_side_by_side
from cardiacmotion.study.storage import RESULT, load_result

_READERS: dict[Format, tuple[Callable[[Path], Any], type[Output]]] = {
    ATLAS: (load_atlas, AtlasOutput),
    COMPARISON: (load_comparison, ComparisonOutput),
    MARKERS: (load_markers, MarkersOutput),
    SIDE_BY_SIDE: (load_side_by_side, SideBySideOutput),
    STATISTICS: (load_statistics, StatisticsOutput),
    SYNTHETIC: (load_synthetic, SyntheticOutput),
    RESULT: (load_result, ResultOutput),
    COMBINATION: (load_combination, CombinationOutput),
}


def load(folder: File) -> Any:
    """Reopen a folder that `save` wrote, as the same kind of object. It needs none of the input files.

    It does not open an outline's file or a batch's folder. Open each subject's folder, or give the batch's to `stats`.
    """
    kinds = [kind for kind in _READERS if Path(folder, kind.index).exists()] or [RESULT]
    read, output = _READERS[next((kind for kind in kinds if kind.is_in(Path(folder))), kinds[0])]
    return output.of(read(Path(folder)))

"""`compare`, `combine` and `markers`."""

from collections.abc import Sequence
from pathlib import Path

from cardiacmotion.api.inputs import ResultInput, as_result
from cardiacmotion.api.outputs import CombinationOutput, File, MarkersOutput, SideBySideOutput
from cardiacmotion.errors import InputError
from cardiacmotion.io.crystals import read_crystals
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.study.combination import combine_views
from cardiacmotion.study.markers import compare_with_crystals
from cardiacmotion.study.side_by_side import side_by_side


def compare(results: Sequence[ResultInput], names: Sequence[str] | None = None) -> SideBySideOutput:
    """Set results of one heart side by side, such as rest and stress. See docs/commands.md#compare.

    - `results`: two or more. Changes are measured from the first.
    - `names`: one for each. Without them the results are numbered, because a folder's name can identify a patient.
    """
    names = names or [f"Result {number}" for number in range(1, len(results) + 1)]
    if len(results) < 2 or len(set(names)) != len(results) or len(names) != len(results):
        raise InputError("a comparison needs two or more results, and if they are named, a different name for each")
    return SideBySideOutput.of(side_by_side(names, map(as_result, results, names)))


@one_blas_thread()
def combine(results: Sequence[ResultInput]) -> CombinationOutput:
    """Join apical views of one heart into one bull's-eye, GLS and biplane EF. See docs/commands.md#combine.

    - `results`: two or three, each of another `view`, in any order.
    """
    return CombinationOutput.of(combine_views([as_result(given, f"result {n}") for n, given in enumerate(results, 1)]))


@one_blas_thread()
def markers(result: ResultInput, crystals: File) -> MarkersOutput:
    """Compare a result's strain with that of implanted crystals.

    - `crystals`: a CSV file of their positions. See docs/commands.md#markers.
    """
    return MarkersOutput.of(compare_with_crystals(as_result(result), read_crystals(Path(crystals))))

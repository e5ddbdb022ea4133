"""Tries each way of finding the ventricle that suits a view, until one is sure."""

from collections.abc import Callable, Iterator
from functools import partial

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import sparse_axes
from cardiacmotion.imaging.modality import may_be_ct
from cardiacmotion.imaging.view import View
from cardiacmotion.segmentation.finding.apical import beams, find_in_sector
from cardiacmotion.segmentation.finding.cine_plane import find_in_plane
from cardiacmotion.segmentation.finding.found import Found, Unsure
from cardiacmotion.segmentation.finding.short_axis import SURVEY_SIDES, find_in_cuts, surveys

ASK = "give its landmarks, or an outline"


def find_heart(view: View, named: int | None, stated: str | None) -> Found:
    """On the `named` frame, or else on end-diastole. `stated` is the modality, if the user or the header gave it."""
    doubts = [Unsure()]
    for search in _searches(view, named, stated):
        try:
            return search()
        except Unsure as doubt:
            doubts.append(doubt)
    raise InputError(f"the left ventricle was not found: {max(doubts, key=lambda doubt: doubt.progress)}; {ASK}")


def _searches(view: View, named: int | None, stated: str | None) -> Iterator[Callable[[], Found]]:
    stack = not view.grid.is_plane and sparse_axes(view.grid).any()
    if stated == "echo" or not (stated or stack or may_be_ct(view.frame(0), None)):
        yield from (partial(find_in_sector, view, named, beam) for beam in beams(view))
    if stated != "echo" and view.grid.is_plane:
        yield from (partial(find_in_plane, view, named, side) for side in SURVEY_SIDES)
    elif stated != "echo":
        yield from (partial(find_in_cuts, view, named, survey) for survey in surveys(view.grid))

"""Tries each way of finding the ventricle that suits a view, until one is sure."""

from collections.abc import Callable, Iterator
from functools import partial

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.modality import may_be_ct
from cardiacmotion.imaging.view import View
from cardiacmotion.segmentation.cuts import is_stack
from cardiacmotion.segmentation.finding.apical import beam_of_sector, find_in_sector
from cardiacmotion.segmentation.finding.found import Found, Unsure
from cardiacmotion.segmentation.finding.short_axis import find_in_cuts, surveys

ASK = "give its landmarks, or an outline"
ONLY_ECHO = "in a single plane it is sought only in an echo's sector, and none here shows one"


def find_heart(view: View, named: int | None, stated: str | None) -> Found:
    """On the `named` frame, or else on end-diastole. `stated` is the modality, if the user or the header gave it."""
    doubts = [Unsure(ONLY_ECHO) if view.grid.is_plane and stated != "echo" else Unsure()]
    for search in _searches(view, named, stated):
        try:
            return search()
        except Unsure as doubt:
            doubts.append(doubt)
    raise InputError(f"the left ventricle was not found: {max(doubts, key=lambda doubt: doubt.progress)}; {ASK}")


def _searches(view: View, named: int | None, stated: str | None) -> Iterator[Callable[[], Found]]:
    plane, stack = view.grid.is_plane, is_stack(view.grid)
    may_be_echo = stated == "echo" or not (stated or stack or may_be_ct(view.frame(0), None))
    if sector := beam_of_sector(view) if may_be_echo else None:
        yield partial(find_in_sector, view, named, sector)
    if stated != "echo" and not plane:
        yield from (partial(find_in_cuts, view, named, survey) for survey in surveys(view.grid))
    if may_be_echo and not sector and (stated or not plane):  # in one plane of MR, a lung can pass for dark blood
        yield partial(find_in_sector, view, named, None)

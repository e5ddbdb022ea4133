"""A small heart's exam is magnified to an adult's size, so that the engine's lengths can all be an adult's.

Only coordinates change, about the origin. No voxel is resampled.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from cardiacmotion.errors import InputError
from cardiacmotion.formatting import amount_text
from cardiacmotion.imaging.view import View

_AMOUNT = re.compile(r"(\d+(?:\.\d+)?) (mm|ml)\b")


def scaled_view(view: View, factor: float) -> View:
    """With every length times `factor`."""
    if factor == 1:
        return view
    return replace(
        view,
        grid=view.grid.scaled(factor),
        other_grid=view.other_grid and view.other_grid.scaled(factor),
        slice_thickness_mm=view.slice_thickness_mm and round(view.slice_thickness_mm * factor, 9),
        shifts=view.shifts and view.shifts.scaled(factor),
        moved_lps=None if view.moved_lps is None else view.moved_lps * factor,
        long_axes=tuple(scaled_view(plane, factor) for plane in view.long_axes),
    )


def at_true_size(text: str, magnification: float) -> str:
    """A message about a magnified exam, with its lengths and volumes as they are in the patient.

    >>> at_true_size("slice 3 by 2.5 mm", 10)
    'slice 3 by 0.25 mm'
    """

    def shrunk(amount: re.Match[str]) -> str:
        return f"{amount_text(float(amount[1]) / magnification ** (3 if amount[2] == 'ml' else 1))} {amount[2]}"

    return text if magnification == 1 else _AMOUNT.sub(shrunk, text)


@contextmanager
def refusing_at_true_size(magnification: float) -> Iterator[None]:
    """Applies `at_true_size` to an `InputError` within the block."""
    try:
        yield
    except InputError as error:
        error.args = (at_true_size(str(error), magnification),)
        raise

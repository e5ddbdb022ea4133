"""Anatomy as named arrays."""

from numpy.typing import ArrayLike

from cardiacmotion.anatomy.axes import Axes
from cardiacmotion.io.archive import Stored


def axes_arrays(name: str, axes: Axes) -> dict[str, ArrayLike | None]:
    parts = ("apex_lps", "directions_lps", "length_mm", "septum_rad")
    return {f"{name}_{part}": getattr(axes, part) for part in parts}


def stored_axes(name: str, arrays: Stored) -> Axes:
    septum = float(arrays[f"{name}_septum_rad"]) if f"{name}_septum_rad" in arrays else None
    return Axes(
        arrays[f"{name}_apex_lps"], arrays[f"{name}_directions_lps"], float(arrays[f"{name}_length_mm"]), septum
    )

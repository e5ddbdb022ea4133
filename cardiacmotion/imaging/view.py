"""An exam, and the views of one heart that it is made of."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume, thick_axes
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.imaging.resampling import linear_rows
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.shifts import SliceShifts

USUAL_THICKNESS_MM = 8.0


@dataclass(frozen=True, eq=False, kw_only=True)
class View(ImageSequence):
    """One acquisition through the beat. Nothing says what file it came from."""

    name: str | None = None
    """Of a plane: one of `APICAL_VIEWS`."""
    slice_thickness_mm: float | None = None
    """None where the header does not say."""
    shifts: SliceShifts | None = None
    """Its slices' breath-hold offsets, once they are known."""
    excluded: tuple[int, ...] = ()
    """Slices that the user left out. They hold their neighbours' blend, for the steps that need a whole stack."""
    flaws: dict[int, str] = field(default_factory=dict)
    """Slices that were exported incomplete or out of place, each with what is amiss. They serve outside the heart."""
    moved_lps: Array | None = None
    """Of a long-axis plane: its breath-hold offset, which its grid already includes."""
    header_modality: str | None = None
    """One of `MODALITIES`, where the header states it."""
    notes: tuple[str, ...] = ()
    """What the user should know about how it was read."""
    long_axes: tuple["View", ...] = ()
    """Planes that cross a stack, as they were read. Some may miss the ventricle."""
    source: str | None = None
    """By which the user knows such a plane, as "series 7"."""
    other_grid: Grid | None = None
    """A second reading of a header that is ambiguous. Where the user drew settles it."""

    @property
    def kind(self) -> Literal["volume", "stack", "plane"]:
        return "plane" if self.grid.is_plane else "stack" if thick_axes(self.grid).any() else "volume"

    @property
    def thickness_mm(self) -> float:
        """Of a slice: the header's, or else the usual one of cine."""
        return self.slice_thickness_mm or float(
            self.grid.spacing_mm.min(where=thick_axes(self.grid), initial=USUAL_THICKNESS_MM)
        )

    @property
    def description(self) -> dict[str, Any]:
        """What a result keeps of it."""
        shifts = self.shifts.shifts_lps if self.shifts and self.kind == "stack" else self.moved_lps
        return {
            "kind": self.kind,
            "name": self.name,
            "slice_thickness_mm": self.slice_thickness_mm,
            "source": self.source,
            "shifts_lps_mm": None if shifts is None else (np.reshape(shifts, (-1, 3)).round(2) + 0.0).tolist(),
        }

    def aligned(self) -> Self:
        """With its slices in line, to the nearest voxel."""
        return replace(self, voxels=self.shifts.align(self.voxels), shifts=self.shifts.rest) if self.shifts else self

    def without(self, slices: tuple[int, ...]) -> Self:
        if not slices:
            return self
        axis, count = self.grid.slice_axis, self.grid.shape[self.grid.slice_axis]
        if self.kind != "stack" or max(slices) >= count:
            has = f"its slices are 0 to {count - 1}" if self.kind == "stack" else "it is no stack of thick slices"
            raise InputError(f"slice {max(slices)} cannot be left out of the sequence: {has}")
        if len(kept := np.setdiff1d(np.arange(count), slices)) < 3:
            raise InputError("fewer than three slices would be left")
        blend = linear_rows(np.interp(slices, kept, np.arange(len(kept))), len(kept))
        voxels = self.voxels.astype(np.float32)
        stack = np.moveaxis(voxels, 1 + axis, 0)
        stack[list(slices)] = np.tensordot(blend, stack[kept], 1)
        return replace(self, voxels=voxels, excluded=slices)

    def check_flaws(self, ventricle_lps: Array) -> None:
        """Refuse a flawed slice among those that the points span, unless the user has left it out."""
        levels = np.rint(self.grid.to_index(ventricle_lps)[:, 0])
        within = [n for n in sorted(self.flaws) if levels.min() <= n <= levels.max() and n not in self.excluded]
        if within:
            others = f", or interpolate with --exclude-slices {','.join(map(str, sorted({*within, *self.excluded})))}"
            raise InputError(
                f"slice {within[0]}, within the ventricle, {self.flaws[within[0]]}. Export the exam again"
                + others * (self.kind == "stack")
            )

    def erased(self, labels: Volume) -> Volume:
        """Without what is drawn on the excluded slices."""
        if not self.excluded:
            return labels
        slices = np.rint(self.grid.to_index(labels.grid.points_lps())[..., self.grid.slice_axis])
        return replace(labels, voxels=labels.voxels * ~np.isin(slices, self.excluded))

    def placed_at(self, points_lps: Array) -> Self:
        """On the other grid, if that holds more of the points."""
        if self.other_grid and self.other_grid.contains(points_lps).sum() > self.grid.contains(points_lps).sum():
            return replace(self, grid=self.other_grid, other_grid=None)
        return self

    def placed_like(self, drawn: Volume) -> Self:
        if self.other_grid and self.other_grid.matches(drawn.grid):
            return replace(self, grid=self.other_grid, other_grid=None)
        return self.placed_at(drawn.nonzero_lps()) if self.other_grid else self


@dataclass(frozen=True, eq=False)
class Exam:
    """Views of one heart, in one patient coordinate system and on the same frames. The first is the outlined one."""

    views: tuple[View, ...]
    modality: Modality

    def __post_init__(self) -> None:
        if len({len(view) for view in self.views}) != 1:
            raise InputError("the views of an exam must have the same number of frames")

    @property
    def outlined(self) -> View:
        return self.views[0]

    def part(self, frames: range) -> "Exam":
        return replace(self, views=tuple(view.part(frames) for view in self.views))

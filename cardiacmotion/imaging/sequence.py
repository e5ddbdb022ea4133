"""Frames on one grid, of images or of labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume

MOST_FRAMES_IN_CLIP = 2000
MOST_FRAMES_IN_BEAT = 250
MOST_VOXELS = 2_000_000_000


@dataclass(frozen=True, eq=False)
class ImageSequence:
    """Frames on one grid: `voxels` is (frames, k, j, i). `times_ms` is None where unknown."""

    voxels: Array
    grid: Grid
    times_ms: Array | None = None

    def __post_init__(self) -> None:
        if self.voxels.ndim != 4 or self.voxels.shape[1:] != self.grid.shape:
            raise InputError(f"voxels of shape {self.voxels.shape} are not frames on a {self.grid.shape} grid")
        if len(self) > MOST_FRAMES_IN_CLIP:
            raise InputError(f"the sequence has {len(self)} frames; the limit is {MOST_FRAMES_IN_CLIP}")

    def __len__(self) -> int:
        return len(self.voxels)

    @classmethod
    def from_volumes(cls, volumes: list[Volume], times_ms: Array | None = None) -> Self:
        if not volumes:
            raise InputError("the sequence has no frames")
        for number, volume in enumerate(volumes):
            if not volume.grid.matches(volumes[0].grid):
                raise InputError(f"frames 0 and {number} are on different grids (size, spacing or position)")
        return cls(np.stack([volume.voxels for volume in volumes]), volumes[0].grid, times_ms)

    def frame(self, number: int) -> Volume:
        return Volume(self.voxels[number], self.grid)

    def part(self, frames: range) -> Self:
        chosen = slice(frames.start, frames.stop)
        return replace(
            self, voxels=self.voxels[chosen], times_ms=None if self.times_ms is None else self.times_ms[chosen]
        )

    def finite(self) -> tuple[Self, Array]:
        """With the darkest value in place of NaN and infinity, which resampling leaves, and where those were."""
        if self.voxels.dtype.kind != "f" or all(np.isfinite(frame).all() for frame in self.voxels):
            return self, np.zeros((0, 3))
        known = np.isfinite(self.voxels)
        filled = np.where(known, self.voxels, self.voxels.min(where=known, initial=0))
        return replace(self, voxels=filled), self.grid.to_lps(np.argwhere(~known.all(axis=0)))

    def check_frame(self, frame: int | None, name: str) -> None:
        if frame is not None and not 0 <= frame < len(self):
            raise InputError(f"{name} {frame} is out of range: the frames are 0 to {len(self) - 1}")


def check_size(voxels: int, name: str) -> None:
    if voxels > MOST_VOXELS:
        raise InputError(f"{name} has {voxels:,} voxels; the limit is {MOST_VOXELS:,}")


def believable_times(values: Array, unit: str) -> Array | None:
    """Milliseconds from the first frame, or None if the header's times cannot be a heartbeat's.

    Writers that know no time store a step of 1, in whatever unit they default to.
    """
    scale = {"s": 1000.0, "sec": 1000.0, "ms": 1.0, "msec": 1.0, "usec": 0.001}.get(unit.strip().lower())
    if scale is None or len(values) < 2 or not np.isfinite(values).all():
        return None
    times = np.round((np.asarray(values, float) - values[0]) * scale, 4)
    steps = np.diff(times)
    return times if steps.min() > 1 and steps.max() < 1000 else None


Drawn = dict[int | None, Volume]
"""Labels by their frame, which is None where the file does not say."""


def drawn_frames(labels: Array, grid: Grid, role: str) -> Drawn:
    """Of labels (frames, k, j, i), those that are not blank."""
    if len(labels) == 1:
        return {None: Volume(labels[0], grid)}
    if not (drawn := {number: Volume(voxels, grid) for number, voxels in enumerate(labels) if voxels.any()}):
        raise InputError(f"{role} is empty on every frame")
    return dict(drawn.items())

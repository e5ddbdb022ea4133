"""What every image reader gives."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid

MM_IN = {"m": 1000.0, "meter": 1000.0, "cm": 10.0, "um": 0.001, "micron": 0.001}
OUR_OUTLINE, ORIGIN = "CardiacMotion outline", "CardiacMotion_origin"
"""How the notes of an outline that we drew begin, and the field that says what it was drawn from."""


@dataclass(frozen=True, eq=False)
class ImageFile:
    """A file's volumes, (n, k, j, i): frames, a segmentation's layers, or just one."""

    volumes: Array
    grid: Grid
    header: dict[str, str]
    times_ms: Array | None = None
    other_grid: Grid | None = None
    """Where the header also puts the voxels, if it contradicts itself."""
    names: dict[int, str] = field(default_factory=dict)
    """Of its labels, where the header has a table of them."""

    @property
    def drawn_from(self) -> str | None:
        """As in `Volume`. An editor may keep the notes and drop the field."""
        return self.header.get(ORIGIN, "" if self.header.get("ITK_FileNotes", "").startswith(OUR_OUTLINE) else None)


def unreadable(role: str) -> InputError:
    return InputError(f"{role} is unreadable or truncated: it is not a whole NIfTI, NRRD or MetaImage file")


def not_frames(role: str) -> InputError:
    return InputError(f"{role} is not a grey 2D or 3D image, or a series of them over time")


@contextmanager
def muted() -> Iterator[None]:
    """ITK's readers print their complaints, with the file's path, straight to standard error."""
    original, sink = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(sink, 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
        os.close(sink)

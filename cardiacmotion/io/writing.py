"""Volumes and sequences, written as Slicer reads them."""

import os
import zlib
from pathlib import Path
from typing import Any

import nrrd
import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import RAS_TO_LPS, Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.files import read_image_file
from cardiacmotion.io.image_file import ORIGIN, OUR_OUTLINE

SUFFIXES = (".nii.gz", ".nii", ".nrrd")


def write_volume(path: Path, volume: Volume) -> None:
    """NRRD or NIfTI. An outline of ours has its origin in its header, with a checksum that shows any later edit.

    Python opens the file, since on Windows ITK's NIfTI writer cannot open a path with accents.
    """
    grid, origin = volume.grid, volume.drawn_from
    notes = {"ITK_FileNotes": _signature(volume.voxels), ORIGIN: origin} if origin else {}
    if path.name.endswith(".nrrd"):
        header = _placing(grid) | {"kinds": ["domain"] * 3} | notes
        nrrd.write(os.fspath(path), volume.voxels, header, compression_level=2, index_order="C")
        return
    import nibabel

    to_ras = np.eye(4)
    to_ras[:3] = (np.vstack([grid.steps_lps[::-1], grid.origin_lps]) * RAS_TO_LPS).T
    image = nibabel.Nifti1Image(volume.voxels.T, to_ras, dtype=volume.voxels.dtype)
    image.set_qform(to_ras, "scanner")
    image.set_sform(to_ras, "scanner")
    image.header.set_xyzt_units("mm")
    if notes:
        image.header["descrip"] = notes["ITK_FileNotes"]
        image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", f"{ORIGIN}:={notes[ORIGIN]}".encode()))
    image.to_filename(path)


def _placing(grid: Grid) -> dict[str, Any]:
    return {
        "space": "left-posterior-superior",
        "space directions": grid.steps_lps[::-1],
        "space origin": grid.origin_lps,
        "encoding": "gzip",
    }


def is_our_outline(path: Path) -> bool:
    """Whether it is as `outline` wrote it."""
    if not path.name.endswith(SUFFIXES):
        return False
    try:
        file = read_image_file(path, "the earlier outline")
    except InputError:
        return False
    return file.header.get("ITK_FileNotes") == _signature(file.volumes)


def _signature(voxels: Array) -> str:
    return f"{OUR_OUTLINE} {zlib.crc32(voxels.tobytes()):08x}"


def frame_index(times_ms: Array | None, frames: range) -> tuple[str, str, list[str]]:
    """The name, unit and values by which Slicer indexes the frames."""
    if times_ms is None:
        return "frame", "", [str(frame) for frame in frames]
    return "time", "ms", [f"{time:.10g}" for time in times_ms]


def write_sequence(path: Path, sequence: ImageSequence, first_frame: int = 0) -> None:
    """A `.seq.nrrd` file, whose last axis lists the frames."""
    name, unit, values = frame_index(sequence.times_ms, range(first_frame, first_frame + len(sequence)))
    header = _placing(sequence.grid) | {
        "space directions": np.vstack([sequence.grid.steps_lps[::-1], np.full(3, np.nan)]),
        "kinds": ["domain", "domain", "domain", "list"],
        "labels": ["", "", "", name],
        "units": ["", "", "", unit],
        "axis 3 index type": "numeric",
        "axis 3 index values": " ".join(values),
    }
    nrrd.write(os.fspath(path), sequence.voxels, header, compression_level=2, index_order="C")

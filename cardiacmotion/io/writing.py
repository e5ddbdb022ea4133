"""Volumes and sequences, written as Slicer reads them."""

import os
import zlib
from pathlib import Path

import nrrd
import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.files import read_image_file


def write_volume(path: Path, volume: Volume, signed: bool = False) -> None:
    """A `signed` file says in its header that it is ours, with a checksum that shows any later edit."""
    import SimpleITK as sitk

    image, grid = sitk.GetImageFromArray(volume.voxels), volume.grid
    image.SetOrigin(grid.origin_lps.tolist())
    image.SetSpacing(grid.spacing_mm[::-1].tolist())
    image.SetDirection((grid.steps_lps / grid.spacing_mm[:, None])[::-1].T.ravel().tolist())
    if signed:
        image.SetMetaData("ITK_FileNotes", _signature(volume.voxels))
    try:
        sitk.WriteImage(image, os.fspath(path), useCompression=True)
    except RuntimeError as error:
        raise OSError(0, "an image file could not be written") from error


def is_our_outline(path: Path) -> bool:
    try:
        file = read_image_file(path, "the earlier outline")
    except InputError:
        return False
    return file.header.get("ITK_FileNotes") == _signature(file.volumes)


def _signature(voxels: Array) -> str:
    return f"CardiacMotion outline {zlib.crc32(voxels.tobytes()):08x}"


def frame_index(times_ms: Array | None, frames: range) -> tuple[str, str, list[str]]:
    """The name, unit and values by which Slicer indexes the frames."""
    if times_ms is None:
        return "frame", "", [str(frame) for frame in frames]
    return "time", "ms", [f"{time:.10g}" for time in times_ms]


def write_sequence(path: Path, sequence: ImageSequence, first_frame: int = 0) -> None:
    """A `.seq.nrrd` file, whose last axis lists the frames."""
    name, unit, values = frame_index(sequence.times_ms, range(first_frame, first_frame + len(sequence)))
    header = {
        "space": "left-posterior-superior",
        "space directions": np.vstack([sequence.grid.steps_lps[::-1], np.full(3, np.nan)]),
        "space origin": sequence.grid.origin_lps,
        "kinds": ["domain", "domain", "domain", "list"],
        "labels": ["", "", "", name],
        "units": ["", "", "", unit],
        "encoding": "gzip",
        "axis 3 index type": "numeric",
        "axis 3 index values": " ".join(values),
    }
    nrrd.write(os.fspath(path), sequence.voxels, header, compression_level=2, index_order="C")

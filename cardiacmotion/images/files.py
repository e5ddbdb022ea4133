"""Image files, read through SimpleITK so that their geometry is the one Slicer shows."""

import gzip
import math
import os
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import nrrd
import numpy as np
import SimpleITK as sitk

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import Grid
from cardiacmotion.images.sequence import believable_times, check_size

NIFTI_TIME_UNITS = {8: "s", 16: "ms", 24: "us"}


@dataclass(frozen=True, eq=False)
class ImageFile:
    """A file's volumes, (n, k, j, i): frames, a segmentation's layers, or just one."""

    volumes: Array
    grid: Grid
    header: dict[str, str]
    times_ms: Array | None


def read_image_file(path: Path, role: str) -> ImageFile:
    """Read a 3D or 4D file. Messages name it by `role`, since paths often hold patients' names."""
    if not path.is_file():
        raise InputError(f"{role} does not exist as a file")
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    reader = sitk.ImageFileReader()
    reader.SetFileName(os.fspath(path))
    try:
        reader.ReadImageInformation()
        header = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys()}
        count = math.prod(reader.GetSize()) * reader.GetNumberOfComponents()
        check_size(count, role)
        if header.get("nifti_type") == "1":
            _check_whole_nifti(path, header, count)
        image = reader.Execute()
    except (RuntimeError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{role} is unreadable or truncated: it is not a whole NIfTI or NRRD image") from error

    dimension, components = image.GetDimension(), image.GetNumberOfComponentsPerPixel()
    if dimension < 3 or (dimension > 3 and components > 1) or dimension > 4:
        raise InputError(f"{role} is not a 3D volume or a series of them")
    voxels = sitk.GetArrayViewFromImage(image)
    if voxels.dtype.kind == "c":
        raise InputError(f"{role} holds complex numbers; export their magnitude")
    if components > 1:
        voxels = np.moveaxis(voxels, -1, 0)
    volumes = np.array(voxels, order="C", ndmin=4)
    direction = np.reshape(image.GetDirection(), (dimension, dimension))[:3, :3]
    steps = (direction * image.GetSpacing()[:3]).T[::-1]
    grid = Grid(volumes.shape[1:], steps, np.array(image.GetOrigin()[:3]))
    return ImageFile(volumes, grid, header, _header_times(path, header, len(volumes)))


def _check_whole_nifti(path: Path, header: dict[str, str], count: int) -> None:
    """ITK fills the missing end of a NIfTI file with zeros, and says nothing."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
        size = stream.seek(0, os.SEEK_END)
    if size < float(header["vox_offset"]) + count * int(header["bitpix"]) // 8:
        raise EOFError


def _header_times(path: Path, header: dict[str, str], frames: int) -> Array | None:
    if "xyzt_units" in header:
        unit = NIFTI_TIME_UNITS.get(int(header["xyzt_units"]) & 56, "")
        return believable_times(np.arange(frames) * float(header["pixdim[4]"]), unit)
    for axis in (0, 3):
        values = header.get(f"axis {axis} index values", "").split()
        if len(values) == frames and all(re.fullmatch(r"-?\d+\.?\d*(e[-+]?\d+)?", value) for value in values):
            units = nrrd.read_header(os.fspath(path)).get("units", [""] * 4)  # ITK drops those of a list axis
            return believable_times(np.array(values, float), units[axis])
    return None

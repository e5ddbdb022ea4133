"""NIfTI files, by the NIfTI-1 standard's rules, with Slicer's choices where those leave room."""

import zlib
from pathlib import Path

import nibabel
import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError

from cardiacmotion.arrays import Array, unit
from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import RAS_TO_LPS, Grid
from cardiacmotion.images.image_file import MM_IN, ImageFile, unreadable
from cardiacmotion.images.sequence import believable_times, check_size


def read_nifti(path: Path, role: str) -> ImageFile:
    try:
        with nibabel.imageglobals.LoggingOutputSuppressor():
            nibabel.imageglobals.logger.setLevel("CRITICAL")
            image = nibabel.Nifti1Image.from_filename(path, mmap=False, keep_file_open=True)
        header, shape = image.header, image.shape
        check_size(int(np.prod(shape, dtype=object)), role)
        beyond = [size for size in shape[3:] if size > 1]
        if len(shape) < 3 or len(beyond) > 1:
            raise InputError(f"{role} is not a 3D volume or a series of them; a 2D clip must be exported again as 3D")
        frames = image.dataobj.reshape((*shape[:3], *(beyond or [1])))
        scaled = (frames.slope, frames.inter) != (1, 0)
        last = frames[..., -1]  # first, so that a header that overstates its file costs no memory
        volumes = np.empty(frames.shape[::-1], np.float32 if scaled else last.dtype.newbyteorder("="))
        for number, volume in enumerate(volumes):
            volume[:] = frames[..., number].T
        frames._opener.read()  # reaching the end of a gzip stream checks its checksum
        space, time = header.get_xyzt_units()
        spacing = np.abs(header["pixdim"][1:4]).astype(float)
        forms = [form for form, code in (header.get_sform(True), header.get_qform(True)) if code]
    except InputError:
        raise
    except (
        OSError,
        EOFError,
        ValueError,
        KeyError,
        OverflowError,
        zlib.error,
        ImageFileError,
        HeaderDataError,
    ) as error:
        raise unreadable(role) from error
    grids = [
        _grid(form, spacing, volumes.shape[1:], MM_IN.get(space, 1)) for form in forms or [np.diag([-1.0, -1, 1, 1])]
    ]
    times = believable_times(np.arange(len(volumes)) * float(header["pixdim"][4]), time)
    notes = {"ITK_FileNotes": header["descrip"].item().decode("ascii", "replace")}
    return ImageFile(volumes, grids[0], notes, times, None if grids[-1].matches(grids[0]) else grids[-1])


def _grid(to_ras: Array, spacing: Array, shape: tuple[int, ...], mm: float) -> Grid:
    """A matrix of unit steps gives directions only, and the spacing is then the header's."""
    steps = to_ras[:3, :3].T
    if np.allclose(np.linalg.norm(steps, axis=1), 1, atol=0.01):
        steps = unit(steps) * spacing[:, None]
    return Grid(shape, mm * steps[::-1] * RAS_TO_LPS, mm * to_ras[:3, 3] * RAS_TO_LPS)

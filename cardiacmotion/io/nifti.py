"""NIfTI files, by the NIfTI-1 standard's rules, with Slicer's choices where those leave room."""

import gzip
import logging
import math
import re
import zlib
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError

from cardiacmotion.arrays import Array, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import RAS_TO_LPS, Grid
from cardiacmotion.imaging.sequence import believable_times, check_size
from cardiacmotion.io.image_file import MM_IN, ORIGIN, ImageFile, not_frames, unreadable

logger = logging.getLogger(__name__)


def read_nifti(path: Path, role: str) -> ImageFile:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
            header = nibabel.Nifti1Header.from_fileobj(stream, check=False)
            header.check_fix(logger)  # what nibabel mends goes to our log, and not to its own
            volumes = _volumes(header, stream, role)
            stream.read(1)  # reaching the end of a gzip stream checks its checksum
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
        TypeError,
        OverflowError,
        zlib.error,
        WrapStructError,
        HeaderDataError,
    ) as error:
        raise unreadable(role) from error
    grids = [
        _grid(form, spacing, volumes.shape[1:], MM_IN.get(space, 1)) for form in forms or [np.diag([-1.0, -1, 1, 1])]
    ]
    notes = {"ITK_FileNotes": header["descrip"].item().decode("ascii", "replace")}
    extended = "\n".join(extension.content.decode("utf-8", "replace") for extension in header.extensions)
    notes |= dict(re.findall(rf"({ORIGIN}):=([^\n\0]*)", extended))
    times = believable_times(np.arange(len(volumes)) * float(header["pixdim"][4]), time)
    if re.match(r"TE=[\d.e+-]+(;|$)", notes["ITK_FileNotes"]):  # dcm2niix's, whose step is the repetition time
        times = None
    other = None if grids[-1].matches(grids[0]) else grids[-1]
    return ImageFile(volumes, grids[0], notes, times, other, _label_names(extended))


def _label_names(text: str) -> dict[int, str]:
    """From Caret's label table, in which TotalSegmentator names its classes."""
    labels = re.findall(r'<Label Key="(\d{1,9})"[^<>]*>(?:<!\[CDATA\[)?([^<\]]+)', text)
    return {int(value): name.strip() for value, name in labels if int(value)}


def _volumes(header: nibabel.Nifti1Header, stream: Any, role: str) -> Array:
    """One at a time, so that a large clip is never in memory twice."""
    shape, stored = header.get_data_shape(), header.get_data_dtype()
    check_size(math.prod(shape), role)
    if len(shape) < 2 or sum(size > 1 for size in shape[3:]) > 1:
        raise not_frames(role)
    shape += (1,) * (len(shape) == 2)
    slope, intercept = header.get_slope_inter()
    scaled = slope is not None and (slope, intercept) != (1, 0)
    volumes = np.empty((math.prod(shape[3:]), *shape[2::-1]), np.float32 if scaled else stored.newbyteorder("="))
    stream.seek(max(header.get_data_offset(), header.single_vox_offset))
    for volume in volumes:
        values = np.frombuffer(stream.read(volume.size * stored.itemsize), stored).reshape(volume.shape)
        volume[:] = values * np.float32(slope) + intercept if scaled else values
    return volumes


def _grid(to_ras: Array, spacing: Array, shape: tuple[int, ...], mm: float) -> Grid:
    """As in Slicer, the spacing is `pixdim` and the matrix gives directions, unless `pixdim` was left at 1."""
    steps = to_ras[:3, :3].T
    if spacing[:2].all() and not np.allclose(spacing, 1):
        steps = unit(steps) * np.where(spacing, spacing, 1)[:, None]
    return Grid(shape, mm * steps[::-1] * RAS_TO_LPS, mm * to_ras[:3, 3] * RAS_TO_LPS)

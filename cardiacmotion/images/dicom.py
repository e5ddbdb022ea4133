"""A folder of cine DICOM: one short-axis stack, with one image in each file."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pydicom
from pydicom.misc import is_dicom
from pydicom.pixels import apply_modality_lut

from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import Grid
from cardiacmotion.images.sequence import ImageSequence, believable_times, check_size


@dataclass(frozen=True, eq=False)
class _Image:
    pixels: Array
    steps_lps: Array
    """(2, 3): from one row to the next, and from one column to the next."""
    position_lps: Array
    trigger_ms: float | None
    number: int


def read_cine_folder(folder: Path) -> ImageSequence:
    """Slices are ordered by position and frames by trigger time. Nothing else is kept from the headers."""
    images = _read_images(folder)
    first = images[0]
    if any(i.pixels.shape != first.pixels.shape or np.abs(i.steps_lps - first.steps_lps).max() > 1e-3 for i in images):
        raise InputError("the DICOM folder mixes orientations or image sizes; keep only the short-axis cine in it")
    normal = np.cross(first.steps_lps[1], first.steps_lps[0])
    normal /= length(normal)
    images.sort(key=lambda image: image.position_lps @ normal)
    slices = [[images[0]]]
    for image in images[1:]:
        if (image.position_lps - slices[-1][0].position_lps) @ normal > 0.1:
            slices.append([])
        slices[-1].append(image)
    if len(slices) < 3:
        raise InputError("the DICOM folder has fewer than three slices; it needs a stack through the ventricle")
    counts = sorted({len(frames) for frames in slices})
    if len(counts) > 1:
        raise InputError(f"the DICOM slices have from {counts[0]} to {counts[-1]} frames: files are missing or extra")
    for frames in slices:
        frames.sort(key=lambda image: (image.trigger_ms or 0, image.number))

    positions = np.array([frames[0].position_lps for frames in slices])
    step = (positions[-1] - positions[0]) / (len(slices) - 1)
    if length(np.diff(positions, axis=0) - step).max() > 0.1 * length(step):
        raise InputError("the DICOM slices are not evenly spaced: a slice is missing or belongs to another stack")
    voxels = np.stack([[image.pixels for image in frames] for frames in slices], axis=1)
    triggers = np.array([[image.trigger_ms for image in frames] for frames in slices], float)
    times = believable_times(triggers.mean(axis=0), "ms") if np.isfinite(triggers).all() else None
    return ImageSequence(voxels, Grid(voxels.shape[1:], np.vstack([step, first.steps_lps]), positions[0]), times)


def _read_images(folder: Path) -> list[_Image]:
    images: dict[str, _Image] = {}
    studies: dict[str, int] = defaultdict(int)
    voxels = 0
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or not is_dicom(path):
            continue
        try:
            with warnings.catch_warnings(action="ignore"):  # they quote header values, which can identify a patient
                data = pydicom.dcmread(path)
                if "ImagePositionPatient" not in data:
                    continue
                voxels += data.Rows * data.Columns
                check_size(voxels, "the DICOM folder")
                studies[data.get("StudyInstanceUID", "")] += 1
                images[f"{data.get('SOPInstanceUID')} {data.get('InstanceNumber')} {data.ImagePositionPatient}"] = (
                    _image(data)
                )
        except InputError:
            raise
        except Exception as error:  # pydicom and its decoders raise many kinds
            raise InputError("a DICOM file in the folder is unreadable or truncated, or cannot be decoded") from error
    if not images:
        raise InputError("the folder holds no cine DICOM slices; for other formats, give the files themselves")
    if len(studies) > 1:
        raise InputError(f"the DICOM folder mixes {len(studies)} studies; keep one in it")
    return list(images.values())


def _image(data: pydicom.Dataset) -> _Image:
    pixels = apply_modality_lut(data.pixel_array, data)
    if pixels.ndim != 2:
        raise InputError("the DICOM folder holds multi-frame or colour images; export one grey image for each file")
    along_row, along_column = np.array(data.ImageOrientationPatient, float).reshape(2, 3)
    steps = np.stack([along_column, along_row]) * np.array(data.PixelSpacing, float)[:, None]
    trigger = data.get("TriggerTime")
    return _Image(
        pixels.astype(np.float32) if pixels.dtype.kind == "f" else pixels,
        steps,
        np.array(data.ImagePositionPatient, float),
        None if trigger is None else float(trigger),
        int(data.get("InstanceNumber") or 0),
    )

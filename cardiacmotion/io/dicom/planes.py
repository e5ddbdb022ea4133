"""Each 2D image in a DICOM file, with its place and time, from the header alone."""

import logging
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
import SimpleITK as sitk

from cardiacmotion.arrays import Array, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.sequence import check_size
from cardiacmotion.io.image_file import muted

MOST_PLANES = 100_000
MODALITY_CODES = {"US": "echo", "MR": "cine", "CT": "ct"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Plane:
    path: Path
    page: int
    """Its place among the file's images."""
    shape: tuple[int, int]
    steps_lps: Array
    """(2, 3): from one row to the next, and from one column to the next."""
    position_lps: Array
    time_ms: float | None
    order: tuple[int, ...]
    """Of acquisition within its series."""
    study: str
    series: tuple[int, str]
    """Its number, and its UID."""
    instance: str
    rescale: tuple[float, float]
    thickness_mm: float | None
    modality: str | None
    special: bool
    """Tagged or derived: not the plain cine, if there is one in the same planes."""
    contrast: tuple[float, float]
    """The flip angle and the echo time, or zeros."""

    @property
    def normal(self) -> Array:
        return unit(np.cross(self.steps_lps[1], self.steps_lps[0]))

    def same_matrix(self, other: "Plane") -> bool:
        return self.shape == other.shape and bool(np.abs(self.steps_lps - other.steps_lps).max() < 2e-3)


@contextmanager
def decoding() -> Iterator[None]:
    """pydicom's warnings, errors and log quote header values, which can identify a patient, so none is passed on.

    Only what it logs on this thread, within the block, is dropped.
    """
    thread = threading.get_ident()

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    pydicom.config.logger.addFilter(from_elsewhere)
    try:
        with warnings.catch_warnings(action="ignore"), pydicom.config.disable_value_validation():
            yield
    except (InputError, MemoryError):
        raise
    except Exception:
        raise InputError("a DICOM file is unreadable or truncated, or cannot be decoded") from None
    finally:
        pydicom.config.logger.removeFilter(from_elsewhere)


def planes_of(path: Path, header: pydicom.Dataset) -> list[Plane]:
    """The grey-scale, magnitude images that have a position."""
    if "Rows" not in header or header.get("SamplesPerPixel", 1) != 1:
        return []
    pages = int(header.get("NumberOfFrames") or 1)
    check_size(pages * header.Rows * header.Columns, "a DICOM file")
    shared = header.get("SharedFunctionalGroupsSequence") or []
    each = header.get("PerFrameFunctionalGroupsSequence") or [pydicom.Dataset()]
    if len(each) != pages or pages > MOST_PLANES:
        return []
    planes = []
    for page, groups in enumerate(each):
        sources = [macro.value[0] for item in (groups, *shared) for macro in item if macro.VR == "SQ" and macro.value]

        def find(*keywords: str, sources: list[Any] = [*sources, header]) -> Any:  # noqa: B006 (never changed)
            return next((found for word in keywords for s in sources if (found := s.get(word)) not in (None, "")), None)

        position = find("ImagePositionPatient", "ImagePositionVolume")
        orientation, spacing = find("ImageOrientationPatient", "ImageOrientationVolume"), find("PixelSpacing")
        other = find("DataType") not in (None, "TISSUE_INTENSITY") or find("ComplexImageComponent") == "PHASE"
        if position is None or orientation is None or spacing is None or other or "P" in (find("ImageType") or [])[2:]:
            continue
        time, seconds = find("NominalCardiacTriggerDelayTime", "TriggerTime"), find("TemporalPositionTimeOffset")
        planes.append(
            Plane(
                path=path,
                page=page,
                shape=(header.Rows, header.Columns),
                steps_lps=np.array(orientation, float).reshape(2, 3)[::-1] * np.array(spacing, float).reshape(2, 1),
                position_lps=np.array(position, float).reshape(3),
                time_ms=float(time) if time is not None else None if seconds is None else 1000 * float(seconds),
                order=(int(find("InstanceNumber") or 0), int(find("TemporalPositionIndex") or 0), page),
                study=str(find("StudyInstanceUID")),
                series=(int(find("SeriesNumber") or 0), str(find("SeriesInstanceUID"))),
                instance=str(find("SOPInstanceUID")),
                rescale=(float(find("RescaleSlope") or 1), float(find("RescaleIntercept") or 0)),
                thickness_mm=thickness if 0 < (thickness := float(find("SliceThickness") or 0)) < np.inf else None,
                modality=MODALITY_CODES.get(str(find("Modality"))),
                special=_is_special(find),
                contrast=(float(find("FlipAngle") or 0), float(find("EchoTime", "EffectiveEchoTime") or 0)),
            )
        )
    return planes


def _is_special(find: Callable[..., Any]) -> bool:
    named = " ".join(str(find(word) or "") for word in ("SeriesDescription", "SequenceName", "ScanOptions"))
    tagged = find("TaggingDelay", "TagSpacingFirstDimension") or find("Tagging") not in (None, "NONE")
    derived = "DERIVED" in (find("FrameType", "ImageType") or [])
    return bool(tagged or derived or re.search(r"(?<![a-z])tag|spamm", named, re.IGNORECASE))


def stored_pixels(path: Path) -> tuple[Array, bool]:
    """(pages, rows, columns), and whether they are rescaled already."""
    data = pydicom.dcmread(path)
    syntax = data.file_meta.TransferSyntaxUID
    if data.PixelData and syntax.is_compressed and syntax != pydicom.uid.RLELossless:
        return decoded_by_itk(path), True
    return data.pixel_array.reshape(-1, data.Rows, data.Columns), False


def decoded_by_itk(path: Path) -> Array:
    """It has every JPEG decoder. It also rescales, and turns colours into red, green and blue."""
    with muted():
        return sitk.GetArrayFromImage(sitk.ReadImage(path, imageIO="GDCMImageIO"))

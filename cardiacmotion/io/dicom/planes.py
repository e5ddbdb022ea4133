"""Each 2D image in a DICOM file, with its place and time, from the header alone."""

import logging
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pydicom

from cardiacmotion.arrays import Array, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.sequence import check_size
from cardiacmotion.io.dicom.kinds import Find, kind_of

MOST_PLANES = 100_000
MODALITY_CODES = {"US": "echo", "MR": "cine", "CT": "ct"}
OUTLINES = ("SEG", "RTSTRUCT")
LISTED = "file"
"""The `origin` of images whose series number is only their file's place in a list."""
Clock = tuple[str, str]
"""Its unit, which is ms, % or an index, and where the header keeps it."""
TRIGGER: Clock = ("ms", "trigger")
INDEX: Clock = ("index", "temporal position")


@dataclass(frozen=True, eq=False, kw_only=True)
class Plane:
    path: Path
    page: int
    """Its place among the file's images."""
    shape: tuple[int, ...]
    steps_lps: Array
    """(2, 3): from one row to the next, and from one column to the next."""
    position_lps: Array
    clocks: dict[Clock, float]
    """Whatever might tell its phase, the most trusted first. Only its neighbours show which does."""
    order: tuple[int, ...]
    """Of acquisition within its series."""
    study: str
    series: tuple[int, str]
    """Its number, and its UID."""
    instance: str
    rescale: tuple[float, float]
    thickness_mm: float | None
    modality: str | None
    kind: str
    contrast: tuple[float, float]
    """The flip angle and the echo time, or zeros."""
    method: str
    """The letters of the pulse sequence's name, or CT's reconstruction kernel."""
    stated_frames: int | None
    beat_ms: float | None
    origin: str = "series"
    """What the user knows by its series number."""

    @cached_property
    def normal(self) -> Array:
        return unit(np.cross(self.steps_lps[1], self.steps_lps[0]))

    @cached_property
    def centre_lps(self) -> Array:
        return self.position_lps + (np.array(self.shape) - 1) / 2 @ self.steps_lps

    @property
    def level_mm(self) -> float:
        """Along its normal."""
        return float(self.position_lps @ self.normal)

    def same_matrix(self, other: "Plane") -> bool:
        apart = np.abs(self.steps_lps - other.steps_lps).max()
        return self.shape == other.shape and bool(apart < 2e-3 * np.abs(self.steps_lps).max())


@contextmanager
def decoding() -> Iterator[None]:
    """pydicom's warnings, errors and log quote header values, which can identify a patient, so none is passed on.

    Nor is highdicom's log, which has UIDs. Only what they log on this thread, within the block, is dropped.
    """
    thread, loggers = threading.get_ident(), (pydicom.config.logger, logging.getLogger("highdicom.base"))

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    for logger in loggers:
        logger.addFilter(from_elsewhere)
    try:
        with warnings.catch_warnings(action="ignore"), pydicom.config.disable_value_validation():
            yield
    except (InputError, MemoryError):
        raise
    except Exception:
        raise InputError("a DICOM file is unreadable or truncated, or cannot be decoded") from None
    finally:
        for logger in loggers:
            logger.removeFilter(from_elsewhere)


def planes_of(path: Path, header: pydicom.Dataset) -> list[Plane]:
    """The grey-scale images that have a position."""
    if "Rows" not in header or header.get("SamplesPerPixel", 1) != 1 or header.get("Modality") in OUTLINES:
        return []
    check_size(int(header.get("NumberOfFrames") or 1) * header.Rows * header.Columns, "a DICOM file")
    return [
        plane_from(find, path, page, (header.Rows, header.Columns), *place)
        for page, find in enumerate(page_tags(header))
        if (place := place_of(find)) and find("DataType") in (None, "TISSUE_INTENSITY")
    ]


def page_tags(header: pydicom.Dataset) -> list[Find]:
    """For each image of a file, its own functional groups come first, then the shared ones, then the file's tags."""
    pages = int(header.get("NumberOfFrames") or 1)
    each = header.get("PerFrameFunctionalGroupsSequence") or [pydicom.Dataset()]
    if len(each) != pages or pages > MOST_PLANES:
        return []
    shared = [macro for item in header.get("SharedFunctionalGroupsSequence") or [] for macro in _macros(item)]
    finders: list[Find] = []
    for groups in each:
        macros = sorted([*_macros(groups), *shared], key=lambda macro: macro.is_private)
        sources = [header, *(macro.value[0] for macro in macros[::-1])]
        finders.append(partial(_find, {tag: source for source in sources for tag in map(int, source.keys())}, header))
    return finders


def _macros(groups: pydicom.Dataset) -> list[pydicom.DataElement]:
    return [macro for macro in groups if macro.VR == "SQ" and macro.value]


def _find(holders: dict[int, pydicom.Dataset], header: pydicom.Dataset, *keywords: str) -> Any:
    for keyword in keywords:
        if (holder := holders.get(pydicom.datadict.keyword_dict[keyword])) is not None:
            for source in (holder, header):
                if (found := source.get(keyword)) not in (None, ""):
                    return found
    return None


def place_of(find: Find) -> tuple[Array, Array] | None:
    """An image's `steps_lps` and `position_lps`, if it has them."""
    position = find("ImagePositionPatient", "ImagePositionVolume")
    orientation, spacing = find("ImageOrientationPatient", "ImageOrientationVolume"), find("PixelSpacing")
    if position is None or orientation is None or spacing is None:
        return None
    steps = np.array(orientation, float).reshape(2, 3)[::-1] * np.array(spacing, float).reshape(2, 1)
    corner = np.array(position, float).reshape(3)
    sound = np.abs([*steps, corner]).max() < 1e5 and np.abs(np.cross(*steps)).max() > 1e-6
    return (steps, corner) if sound else None


def plane_from(
    find: Find, path: Path, page: int, shape: tuple[int, ...], steps_lps: Array, position_lps: Array
) -> Plane:
    def positive(*keywords: str) -> float | None:
        return value if 0 < (value := float(find(*keywords) or 0)) < np.inf else None

    rate = positive("HeartRate")
    return Plane(
        path=path,
        page=page,
        shape=shape,
        steps_lps=steps_lps,
        position_lps=position_lps,
        clocks=_clocks(find),
        order=(int(find("InstanceNumber") or 0), int(find("TemporalPositionIndex") or 0), page),
        study=str(find("StudyInstanceUID")),
        series=(int(find("SeriesNumber") or 0), str(find("SeriesInstanceUID"))),
        instance=str(find("SOPInstanceUID") or path),
        rescale=(float(find("RescaleSlope") or 1), float(find("RescaleIntercept") or 0)),
        thickness_mm=positive("SliceThickness"),
        modality=MODALITY_CODES.get(str(find("Modality"))),
        kind=kind_of(find),
        contrast=(positive("FlipAngle") or 0, positive("EchoTime", "EffectiveEchoTime") or 0),
        method=re.sub("[^a-z]", "", str(find("SequenceName", "PulseSequenceName") or "").lower().split("_")[0])
        or str(find("ConvolutionKernel") or ""),
        stated_frames=int(positive("CardiacNumberOfImages") or 0) or None,
        beat_ms=positive("NominalInterval", "RRIntervalTimeNominal", "CardiacRRIntervalSpecified")
        or (rate and 60_000 / rate),
    )


def _clocks(find: Find) -> dict[Clock, float]:
    """CT often has its phase only in a text: "70 %" in a description or a comment, or TP70PC among Siemens' options."""
    time, seconds = find("NominalCardiacTriggerDelayTime", "TriggerTime"), find("TemporalPositionTimeOffset")
    clocks = {
        TRIGGER: time if time is not None or seconds is None else 1000 * float(seconds),
        ("%", "nominal"): find("NominalPercentageOfCardiacPhase"),
    }
    texts = {word: str(find(word) or "") for word in ("ScanOptions", "ImageComments", "SeriesDescription")}
    for sign, number in (("%", r"(\d+(?:\.\d+)?) ?(?:%|PC)"), ("ms", r"(\d+) ?ms\b")):
        for word, text in texts.items():
            clocks |= {(sign, f"{word} {n}"): found for n, found in enumerate(re.findall(number, text))}
    clocks[INDEX] = find("TemporalPositionIndex", "TemporalPositionIdentifier")
    return {clock: float(value) for clock, value in clocks.items() if value is not None and abs(float(value)) < 1e9}

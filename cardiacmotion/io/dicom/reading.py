"""A sequence from DICOM files."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pydicom

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import RAS_TO_LPS, Grid
from cardiacmotion.imaging.planes import GIVE_VIEW
from cardiacmotion.imaging.sequence import believable_times, check_size
from cardiacmotion.imaging.view import View
from cardiacmotion.io.dicom.exams import read_stack
from cardiacmotion.io.dicom.pixels import stored_pixels
from cardiacmotion.io.dicom.planes import OUTLINES, decoding, planes_of
from cardiacmotion.io.dicom.slices import Stack
from cardiacmotion.io.dicom.ultrasound import read_clip

PHILIPS_SLICES, PHILIPS_SLICE_CM = (0x3001, 0x1001), (0x3001, 0x1003)


class Reading(NamedTuple):
    view: View
    files: list[Path]
    """Of the series that the view is from, with any copies and repeats, and without the long-axis views."""
    stack: Stack | None = None
    """A clip of ultrasound has none."""


def read_headers(paths: Iterable[Path]) -> Iterator[tuple[Path, pydicom.Dataset, int]]:
    """Each with its series number."""
    for path in paths:
        with decoding():
            header = pydicom.dcmread(path, stop_before_pixels=True)
            number = int(header.get("SeriesNumber") or 0)
        yield path, header, number


def check_series(wanted: Collection[int], present: Collection[int]) -> None:
    if absent := sorted(set(wanted) - set(present)):
        raise InputError(f"there is no series {absent[0]} among the images; 'cardiacmotion series' lists them")


def read_dicom(paths: list[Path], planar: bool = False, series: Collection[int] = ()) -> View:
    return read_with_sources(paths, planar, series).view


def read_with_sources(paths: list[Path], planar: bool, series: Collection[int]) -> Reading:
    """Images that are not part of the sequence are passed over, and so is any series but those that are named."""
    planes, cartesian, ultrasound, numbers, outlines = [], [], [], set(), False
    for path, header, number in read_headers(paths):
        numbers.add(number)
        if series and number not in series:
            continue
        with decoding():
            ultrasound += [(path, header)] * (header.get("Modality") == "US" and "Rows" in header)
            cartesian += [path] * (PHILIPS_SLICES in header and PHILIPS_SLICE_CM in header)
            outlines |= header.get("Modality") in OUTLINES
            planes += planes_of(path, header)
    check_series(series, numbers)
    if len(cartesian) > 1:
        raise InputError(f"there are {len(cartesian)} 3D echo clips among the DICOM files; give the file of one")
    if cartesian:
        with decoding():
            return Reading(_philips_cartesian(cartesian[0]), cartesian)
    if ultrasound and planar and not planes:
        with decoding():
            return Reading(read_clip(ultrasound), [path for path, _ in ultrasound])
    if ultrasound and not planes:
        raise InputError(
            "the ultrasound DICOM is a 2D clip, or keeps its volumes in the vendor's closed format. For a 2D clip, "
            f"{GIVE_VIEW}. Export 3D volumes as Cartesian DICOM from Philips QLAB, or as a .seq.nrrd through "
            "SlicerHeart's importers"
        )
    if not planes:
        advice = "; a segmentation or a structure set goes with --labels" * outlines
        raise InputError("no DICOM slices were found: the files hold no grey images with a position" + advice)
    view, stack = read_stack(planes, stored_pixels, planar, bool(series))
    used = {(plane.study, plane.series) for cine in stack.cines for plane in cine.planes}
    return Reading(view, sorted({plane.path for plane in planes if (plane.study, plane.series) in used}), stack)


def _philips_cartesian(path: Path) -> View:
    """QLAB's export has no orientation. SlicerHeart lays its axes along RAS, and other readers along LPS."""
    data = pydicom.dcmread(path, defer_size="1 MB")

    def private(tag: tuple[int, int], dtype: str) -> float:
        value = data[tag].value  # bytes, where the file does not say each element's type
        return float(np.frombuffer(value, dtype)[0] if isinstance(value, bytes) else value)

    shape = (int(data.NumberOfFrames), int(private(PHILIPS_SLICES, "<u4")), data.Rows, data.Columns)
    check_size(count := int(np.prod(shape, dtype=object)), "the DICOM file")
    if len(data.PixelData) - count not in (0, 1):
        raise InputError(
            "the Philips DICOM file is truncated, or does not hold 8-bit volumes of the size that it states"
        )
    spacing = 10 * np.array([private(PHILIPS_SLICE_CM, "<f8"), data.PhysicalDeltaY, data.PhysicalDeltaX])
    steps = spacing[:, None] * np.eye(3)[::-1]
    in_ras, in_lps = (Grid(shape[1:], steps * signs, np.zeros(3)) for signs in (RAS_TO_LPS, 1))
    times = believable_times(np.arange(shape[0]) * float(data.get("FrameTime") or 0), "ms")
    return View(
        np.frombuffer(data.PixelData, np.uint8, count).reshape(shape),
        in_ras,
        times,
        header_modality="echo",
        other_grid=in_lps,
    )

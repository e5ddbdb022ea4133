"""A sequence from DICOM files."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pydicom
from pydicom.misc import is_dicom
from scipy import ndimage

from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import RAS_TO_LPS, Grid
from cardiacmotion.imaging.planes import GIVE_VIEW
from cardiacmotion.imaging.sequence import believable_times, check_size
from cardiacmotion.imaging.view import View
from cardiacmotion.io.dicom.planes import Plane, decoding, planes_of, stored_pixels
from cardiacmotion.io.dicom.stacks import Cine, choose_plane, choose_stack, cines_across, commonest_matrix, series_name
from cardiacmotion.io.dicom.ultrasound import read_clip

PHILIPS_SLICES, PHILIPS_SLICE_CM = (0x3001, 0x1001), (0x3001, 0x1003)


def read_dicom(paths: list[Path], planar: bool = False) -> View:
    """Files that are not DICOM, and images that are not part of the sequence, are passed over."""
    planes, cartesian, ultrasound = [], [], []
    for path in paths:
        if not path.is_file() or not is_dicom(path):
            continue
        with decoding():
            header = pydicom.dcmread(path, stop_before_pixels=True)
            ultrasound += [(path, header)] * (header.get("Modality") == "US" and "Rows" in header)
            cartesian += [path] * (PHILIPS_SLICES in header and PHILIPS_SLICE_CM in header)
            planes += planes_of(path, header)
    if len(cartesian) > 1:
        raise InputError(f"there are {len(cartesian)} 3D echo clips among the DICOM files; give the file of one")
    if cartesian:
        with decoding():
            return _philips_cartesian(cartesian[0])
    if ultrasound and planar and not planes:
        with decoding():
            return read_clip(ultrasound)
    if ultrasound and not planes:
        raise InputError(
            "the ultrasound DICOM is a 2D clip, or keeps its volumes in the vendor's closed format. For a 2D clip, "
            f"{GIVE_VIEW}. Export 3D volumes as Cartesian DICOM from Philips QLAB, or as a .seq.nrrd through "
            "SlicerHeart's importers"
        )
    if not planes:
        raise InputError(
            "no DICOM slices were found; for other formats, give the files themselves and not their folder"
        )
    if planar:
        return _stacked([choose_plane(planes)], [])
    cines, notes = choose_stack(planes)
    long_axes = []
    for cine in cines_across(planes, cines):
        try:
            long_axes.append(replace(_stacked([cine], []), source=series_name([cine])))
        except InputError as error:
            notes.append(f"Not used: {series_name([cine])}, because {error}.")
    return replace(_stacked(cines, notes), long_axes=tuple(long_axes))


def _stacked(cines: list[Cine], notes: list[str]) -> View:
    first = commonest_matrix(cines)
    positions = np.array([cine[0].position_lps for cine in cines])
    usual = np.flatnonzero([first.same_matrix(cine[0]) for cine in cines])
    ends = usual[[0, -1]] if len(usual) > 1 else np.array([0, len(cines) - 1])
    step = (positions[ends[1]] - positions[ends[0]]) / np.ptp(ends) if len(cines) > 1 else first.normal
    step = step if len(usual) > 1 else step @ first.normal * first.normal
    corners = positions[usual[0]] + np.outer(np.arange(len(cines)) - usual[0], step)
    off_line = max(length(positions - corners)[usual].max(), np.abs((positions - corners) @ first.normal).max())
    if not off_line <= 0.1 * length(step):
        raise InputError("the DICOM slices are not evenly spaced: a slice is missing or belongs to another stack")
    shape = (len(cines[0]), len(cines), *first.shape)
    check_size(int(np.prod(shape)), "the DICOM stack")
    places: dict[Path, list[tuple[int, int, Plane]]] = defaultdict(list)
    for k, cine in enumerate(cines):
        for t, plane in enumerate(cine):
            places[plane.path].append((t, k, plane))
    scaled, voxels = any(plane.rescale != (1, 0) for cine in cines for plane in cine), None
    for path, wanted in places.items():
        with decoding():
            pixels, rescaled = stored_pixels(path)
            voxels = np.empty(shape, np.float32 if scaled else pixels.dtype) if voxels is None else voxels
            for t, k, plane in wanted:
                slope, intercept = plane.rescale
                image = pixels[plane.page] * slope + intercept if scaled and not rescaled else pixels[plane.page]
                voxels[t, k] = image if plane.same_matrix(first) else _resampled(image, plane, first, corners[k])
    # The heart rate differs between breath-holds, but each slice's frames divide its own beat alike.
    triggers = np.array([[plane.time_ms for plane in cine] for cine in cines], float)
    times = believable_times(triggers.mean(axis=0), "ms") if np.isfinite(triggers).all() else None
    grid = Grid(shape[1:], np.vstack([step, first.steps_lps]), corners[0])
    return View(
        np.asarray(voxels),
        grid,
        times,
        slice_thickness_mm=first.thickness_mm,
        header_modality=first.modality,
        notes=tuple(notes),
    )


def _resampled(image: Array, plane: Plane, like: Plane, corner_lps: Array) -> Array:
    """On the matrix of another slice, with its first pixel at a corner."""
    to_pixels = np.linalg.pinv(plane.steps_lps)
    matrix, offset = (like.steps_lps @ to_pixels).T, (corner_lps - plane.position_lps) @ to_pixels
    return ndimage.affine_transform(image, matrix, offset, like.shape, order=1, mode="grid-constant")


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

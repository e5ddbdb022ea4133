"""Labels from a DICOM Segmentation (PS3.3, C.8.20) or an RT Structure Set (C.8.8.5 and C.8.8.6)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pydicom

from cardiacmotion.arrays import Array, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, check_geometry
from cardiacmotion.imaging.sequence import check_size
from cardiacmotion.io.dicom.cines import grouped
from cardiacmotion.io.dicom.contours import filled_contours
from cardiacmotion.io.dicom.levels import NEAR, distinct_levels
from cardiacmotion.io.dicom.pixels import pixels_in
from cardiacmotion.io.dicom.planes import decoding, page_tags, place_of
from cardiacmotion.io.dicom.stacks import PARALLEL

Select = Callable[[Mapping[int, str]], Iterable[int]]
"""Of the segments' numbers and names, gives the numbers to read."""
Segments = tuple[list[Array], list[str], Grid]
"""A mask and a name for each."""
Page = tuple[int, Grid, Array]
"""A segment's number, and a plane with its mask (1, rows, columns)."""


def read_segments(paths: Sequence[Path], role: str, image: Grid, select: Select) -> Segments:
    """On the image's own voxels if they were drawn on its slices."""
    names, pages = dict[int, str](), list[Page]()
    for path in paths:
        with decoding():
            data = pydicom.dcmread(path)
            if data.get("Modality") == "SEG":
                own_names, own_pages = _segmentation(data, role, select if len(paths) == 1 else list)
            elif data.get("Modality") == "RTSTRUCT":
                own_names, own_pages = _structure_set(data, role, image, select if len(paths) == 1 else list)
            else:
                raise InputError(f"{role} is DICOM, but neither a segmentation (SEG) nor an RT Structure Set")
        numbers = {number: len(names) + n for n, number in enumerate(sorted(own_names))}
        names |= {numbers[number]: name for number, name in own_names.items()}
        pages += [(numbers[number], plane, mask) for number, plane, mask in own_pages]
    if not pages:
        raise InputError(f"{role} is empty")
    grid = _grid(pages, image, role)
    segments = grouped(sorted(pages, key=lambda page: page[0]), lambda page: page[0])
    check_size(len(segments) * int(np.prod(grid.shape, dtype=object)), role)
    return [_mask(own, grid, role) for own in segments], [names[own[0][0]] for own in segments], grid


def _several_phases(role: str) -> InputError:
    return InputError(f"{role} is drawn on several phases of a slice; export each phase by itself")


def _segmentation(data: pydicom.Dataset, role: str, select: Select) -> tuple[dict[int, str], list[Page]]:
    names = {int(one.SegmentNumber): str(one.get("SegmentLabel") or one.SegmentNumber) for one in data.SegmentSequence}
    kind, tags = data.get("SegmentationType"), page_tags(data)
    if kind == "LABELMAP":  # it describes its background too
        names.pop(int(data.get("PixelPaddingValue") or 0), None)
    if not tags or not all(places := [place_of(find) for find in tags]):
        raise InputError(f"{role} is a DICOM segmentation whose frames have no position in the patient")
    wanted, pages, page_of = set(select(names)), [], _page_reader(data, role)
    for page, (find, place) in enumerate(zip(tags, places, strict=True)):
        numbers = wanted if kind == "LABELMAP" else wanted & {int(find("ReferencedSegmentNumber"))}
        assert place is not None
        steps, corner = place
        plane = Grid((1, data.Rows, data.Columns), np.vstack([unit(np.cross(steps[1], steps[0])), steps]), corner)
        values = page_of(page)[None] if numbers else np.zeros(0)
        for number in numbers:
            half = int(data.MaximumFractionalValue) / 2 if kind == "FRACTIONAL" else 0
            if (mask := values == number if kind == "LABELMAP" else values > half).any():
                box = plane.box_around(plane.to_lps(np.argwhere(mask)))
                pages.append((number, plane.crop(box), mask[box].copy()))
    return names, pages


def _page_reader(data: pydicom.Dataset, role: str) -> Callable[[int], Array]:
    """Single bits run on from page to page (PS3.5, 8.1.1). A whole body's would not fit in memory once unpacked."""
    size, pages = data.Rows * data.Columns, int(data.get("NumberOfFrames") or 1)
    if data.BitsAllocated != 1 or data.file_meta.TransferSyntaxUID.is_compressed:
        check_size(size * pages, role)
        return pixels_in(data).__getitem__
    packed = np.frombuffer(data.PixelData, np.uint8, -(-size * pages // 8))

    def page_of(page: int) -> Array:
        byte, bit = divmod(page * size, 8)
        bits = np.unpackbits(packed[byte : byte + size // 8 + 2], bitorder="little")
        return bits[bit : bit + size].reshape(data.Rows, data.Columns)

    return page_of


def _structure_set(data: pydicom.Dataset, role: str, image: Grid, select: Select) -> tuple[dict[int, str], list[Page]]:
    """It has points and no pixels, so it takes those of the image."""
    closed = {
        int(roi.ReferencedROINumber): contours
        for roi in data.ROIContourSequence
        if (contours := [c for c in roi.get("ContourSequence") or [] if c.ContourGeometricType.startswith("CLOSED")])
    }
    names = {int(roi.ROINumber): str(roi.get("ROIName") or roi.ROINumber) for roi in data.StructureSetROISequence}
    names = {number: name for number, name in names.items() if number in closed}
    drawn = [
        (number, image.to_index(np.array(contour.ContourData, float).reshape(-1, 3)), _source(contour))
        for number in select(names)
        for contour in closed[number]
    ]
    if not drawn:
        return names, []
    tilts = np.max([np.ptp(index, axis=0) for _, index, _ in drawn], axis=0)
    across = int((tilts * image.spacing_mm).argmin())
    if not tilts[across] <= 2 * NEAR:
        raise InputError(f"the contours of {role} are not parallel to the slices; it was drawn on other images")
    within, pages = np.delete(np.arange(3), across), []
    steps = np.vstack([unit(image.lps_to_index[:, across]), image.steps_lps[within]])
    for contours in grouped(drawn, lambda each: (each[0], round(float(each[1][:, across].mean()) * 20))):
        if len({source for _, _, source in contours if source}) > 1:
            raise _several_phases(role)
        mask, corner = filled_contours([index[:, within] for _, index, _ in contours], role)
        origin = image.to_lps(np.insert(corner.astype(float), across, contours[0][1][:, across].mean()))
        pages += [(contours[0][0], Grid((1, *mask.shape), steps, origin), mask[None])] * bool(mask.any())
    return names, pages


def _source(contour: pydicom.Dataset) -> tuple[str, ...]:
    """The image that it was drawn on, if it says."""
    images = contour.get("ContourImageSequence") or []
    return tuple(f"{image.get('ReferencedSOPInstanceUID')} {image.get('ReferencedFrameNumber')}" for image in images)


def _grid(pages: list[Page], image: Grid, role: str) -> Grid:
    """Around the pages. Empty ones are not stored, so their own spacing is used only where the image's does not fit."""
    first, corners = pages[0][1], np.concatenate([plane.corners_lps() for _, plane, _ in pages])
    normal = first.steps_lps[0]
    if any(abs(plane.steps_lps[0] @ normal) < PARALLEL for _, plane, _ in pages):
        raise InputError(f"{role} is drawn on planes that are not parallel; export the short-axis outline alone")
    centres = np.array([plane.corners_lps().mean(axis=0) for _, plane, _ in pages])
    across = int(np.abs(normal @ unit(image.lps_to_index.T).T).argmax())
    levels = image.to_index(centres)[:, across]
    parallel = abs(unit(image.lps_to_index[:, across]) @ normal) > PARALLEL
    own = distinct_levels(centres @ normal, None)
    if parallel and np.abs(levels - np.rint(levels)).max() <= NEAR + 0.01 and len(set(np.rint(levels))) >= len(own):
        lattice = Grid(first.shape, image.steps_lps[[across, *np.delete(np.arange(3), across)]], image.origin_lps)
    else:
        gaps = np.diff(own) if len(own) > 1 else np.ones(1)
        counts = np.rint(gaps / gaps.min())
        lattice = Grid(first.shape, first.steps_lps * [[gaps.sum() / counts.sum()], [1], [1]], first.origin_lps)
        levels = lattice.to_index(centres)[:, 0]
        if np.abs(levels - np.rint(levels)).max() > NEAR:
            raise InputError(f"the slices of {role} are not evenly spaced, and are not the images' slices")
    index = np.rint(lattice.to_index(corners)).astype(int)
    margin = np.array([0, 1, 1])
    low, high = index.min(axis=0) - margin, index.max(axis=0) + margin
    grid = Grid(tuple((high - low + 1).tolist()), lattice.steps_lps, lattice.to_lps(low))
    check_geometry(grid, role)
    return grid


def _mask(pages: list[Page], grid: Grid, role: str) -> Array:
    mask, drawn = np.zeros(grid.shape, bool), set()
    for _, plane, values in pages:
        number = round(float(grid.to_index(plane.corners_lps().mean(axis=0))[0]))
        if number in drawn:
            raise _several_phases(role)
        drawn.add(number)
        points = grid.crop((slice(number, number + 1), *(slice(0, size) for size in grid.shape[1:]))).points_lps()
        mask[number] = plane.nearest(values, plane.flattened(points))[0]
    return mask

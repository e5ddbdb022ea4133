"""One frame's labels as a binary DICOM Segmentation (PS3.3, A.51), on the images that they belong to."""

from collections.abc import Sequence
from statistics import mode
from typing import Any, NamedTuple

import highdicom as hd
import numpy as np
from pydicom import Dataset, uid
from pydicom.valuerep import format_number_as_ds
from scipy import ndimage

from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.io.dicom.assembly import SAME_CORNER
from cardiacmotion.io.dicom.cines import grouped
from cardiacmotion.io.dicom.derived import stand_in
from cardiacmotion.io.dicom.planes import Plane
from cardiacmotion.io.dicom.sources import Source


class Page(NamedTuple):
    image: Plane
    labels: Array
    position_lps: Array
    on_pixels: bool
    """Whether it has the image's own pixels. A slice with another matrix than the rest cannot."""


def segmentation(
    source: Source, frame: int, labels: Array, segments: Sequence[hd.seg.SegmentDescription], **naming: Any
) -> hd.seg.Segmentation:
    """`labels` are on the grid of the source's view, with the segments' numbers. `naming` is for highdicom.

    That takes one series of single images, or all the frames of one file, and a phase of a cine is seldom either.
    So it is given a stand-in for each slice, and its references are then turned to the real images.
    """
    pages = {hd.UID(): _page(source, image, k, labels[k]) for k, image in source.images_on(frame).items()}
    shown = [(source.instances[page.image.path], page.image.page) for page in pages.values()]
    instances = [instance for instance, _ in shown]
    shared = _shared_tags(source) | {"FrameOfReferenceUID": _frame_of_reference(instances)}
    images = [
        stand_in(source.header, SOPInstanceUID=name, ImagePositionPatient=_decimals(page.position_lps), **shared)
        for name, page in pages.items()
    ]
    pixels = np.stack([page.labels for page in pages.values()])
    made = hd.seg.Segmentation(images, pixels, hd.seg.SegmentationTypeValues.BINARY, segments, **naming)
    items = [each.DerivationImageSequence[0].SourceImageSequence[0] for each in made.PerFrameFunctionalGroupsSequence]
    for item, page in [(item, pages[item.ReferencedSOPInstanceUID]) for item in items]:  # segments share their items
        item.update(_reference(source.instances[page.image.path], page.image.page))
        item.SpatialLocationsPreserved = "YES" if page.on_pixels else "NO"
    made.SourceImageSequence = [_reference(*each) for each in shown]
    made.ReferencedSeriesSequence = _by_series(instances)
    return made


def _page(source: Source, image: Plane, number: int, labels: Array) -> Page:
    """At the image's own position, which the even stack may have rounded."""
    assert source.stack is not None
    usual, corner = source.stack.usual, source.view.grid.to_lps(np.array([number, 0, 0]))
    offset = (image.position_lps - corner) @ np.linalg.pinv(usual.steps_lps)
    if not image.same_matrix(usual):
        level_lps = (image.centre_lps @ usual.normal) * usual.normal
        return Page(image, labels, perpendicular(corner, usual.normal) + level_lps, False)
    if np.abs(offset).max() > SAME_CORNER:
        labels = ndimage.shift(labels, -np.rint(offset), order=0)
    return Page(image, labels, image.position_lps, True)


def _shared_tags(source: Source) -> dict[str, Any]:
    """Viewers take a frame for a slab, so a stack's are as thick as their spacing, and leave no gaps."""
    assert source.stack is not None
    usual, view = source.stack.usual, source.view
    step_mm = view.thickness_mm if view.grid.is_plane else abs(source.stack.levels.step_mm)
    return {
        "SOPClassUID": uid.MRImageStorage,
        "Modality": source.header.get("Modality") or "OT",
        "LossyImageCompression": "01" if source.header.get("LossyImageCompression") == "01" else "00",
        "Rows": usual.shape[0],
        "Columns": usual.shape[1],
        "ImageOrientationPatient": _decimals(unit(usual.steps_lps)[::-1].ravel()),
        "PixelSpacing": _decimals(length(usual.steps_lps)),
        **dict.fromkeys(("SliceThickness", "SpacingBetweenSlices"), _decimals(np.array([step_mm]))[0]),
    }


def _frame_of_reference(instances: list[Dataset]) -> str:
    """Positions need one. Some anonymisers give each image its own, and others remove it."""
    stated = [found for instance in instances if (found := instance.get("FrameOfReferenceUID"))]
    return mode(stated) if stated else uid.generate_uid(entropy_srcs=[instances[0].StudyInstanceUID])


def _decimals(values: Array) -> list[str]:
    return [format_number_as_ds(value) for value in values.round(8).tolist()]


def _reference(instance: Dataset, page: int | None = None) -> Dataset:
    item = Dataset()
    item.ReferencedSOPClassUID, item.ReferencedSOPInstanceUID = instance.SOPClassUID, instance.SOPInstanceUID
    if page is not None and int(instance.get("NumberOfFrames") or 1) > 1:
        item.ReferencedFrameNumber = page + 1
    return item


def _by_series(instances: list[Dataset]) -> list[Dataset]:
    items = []
    for series in grouped({one.SOPInstanceUID: one for one in instances}.values(), lambda one: one.SeriesInstanceUID):
        items.append(item := Dataset())
        item.SeriesInstanceUID = series[0].SeriesInstanceUID
        item.ReferencedInstanceSequence = [_reference(instance) for instance in series]
    return items

"""The DICOM images that a view was read from, for new objects to refer to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pydicom

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.view import View
from cardiacmotion.io.containers import opened
from cardiacmotion.io.dicom.planes import Plane, decoding
from cardiacmotion.io.dicom.reading import read_with_sources
from cardiacmotion.io.dicom.slices import Stack

UIDS = ("StudyInstanceUID", "SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID")
OWNER = ("PatientID", "PatientName", "StudyInstanceUID")
TAGS = (*UIDS, *OWNER, "FrameOfReferenceUID", "NumberOfFrames")


@dataclass(frozen=True, eq=False)
class Source:
    view: View
    header: pydicom.Dataset
    """Of one of the images. All have its patient and its study."""
    instances: Mapping[Path, pydicom.Dataset]
    """The `TAGS` of each file that the view is made of."""
    stack: Stack | None
    """Ultrasound has none, since its images have no place in the patient."""

    def images_on(self, frame: int) -> dict[int, Plane]:
        """By slice. One that has other phases than the rest gives its nearest, and a missing one gives none."""
        assert self.stack is not None
        images = {}
        for number, one in self.stack.present.items():
            place = frame if one.timing.places is None else int(np.rint(one.timing.places[frame]))
            images[number] = one.cine.planes[place % len(one.cine)]
        return images


def read_source(paths: Sequence[Path], planar: bool, series: Collection[int]) -> Source:
    with opened(paths) as export:
        if not export.dicom:
            raise InputError("the images are not DICOM; give the exam as the scanner or the archive wrote it")
        view, files, stack = read_with_sources(export.dicom, planar, series)
        used = [plane.path for cine in stack.cines for plane in cine.planes] if stack else files
        with decoding():
            header = pydicom.dcmread(used[0], stop_before_pixels=True)
            found = {path: pydicom.dcmread(path, stop_before_pixels=True, specific_tags=list(TAGS)) for path in files}
            instances = {path: found[path] for path in used}
            _check_owner(found.values())
            _check_uids(instances.values())
            return Source(view, header, instances, None if header.get("Modality") == "US" else stack)


def _check_owner(headers: Collection[pydicom.Dataset]) -> None:
    if len({tuple(str(header.get(word) or "") for word in OWNER) for header in headers}) > 1:
        raise InputError("the images name more than one patient or study; give the files of one exam")


def _check_uids(headers: Collection[pydicom.Dataset]) -> None:
    for word in UIDS:
        if not all(header.get(word) for header in headers):
            raise InputError(f"an image has no {word}, so nothing can refer to it; give the exam as the archive has it")
    if len({header.SOPInstanceUID for header in headers}) < len(headers):
        raise InputError("several images have one SOPInstanceUID; give the exam as the archive has it")

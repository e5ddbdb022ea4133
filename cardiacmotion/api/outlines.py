"""`outline`: the cavity and the wall, and `find_landmarks`: the points that they are drawn from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.api.inputs import LandmarksInput, LongAxesInput, SequenceInput, SeriesInput, as_view, read_subject
from cardiacmotion.api.outputs import File
from cardiacmotion.errors import InputError
from cardiacmotion.formatting import amount_text
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.io.folders import replacing_file
from cardiacmotion.io.writing import is_our_outline, write_volume
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.segmentation.finding.found import Found
from cardiacmotion.settings import Settings
from cardiacmotion.study.search import find_in_exam

SUFFIXES = (".nii.gz", ".nii", ".nrrd")


@dataclass(frozen=True, eq=False)
class DrawnOutline(Volume):
    """1 cavity and 2 myocardium, on the image's grid. `track` and `fit` take it as their labels."""

    frame: int = 0
    """The one that it is drawn on."""

    def describe(self) -> list[str]:
        scale, unit = (10, "cm²") if self.grid.is_plane else (1, "ml")  # a plane's voxels are 1 mm thick
        counts = (np.count_nonzero(self.voxels == label) for label in (CAVITY, WALL))
        cavity, wall = (amount_text(scale * float(count) * self.grid.voxel_ml) for count in counts)
        return [f"Frame {self.frame}: cavity {cavity} {unit}, wall {wall} {unit}. Check the outline before you use it."]

    def save(self, path: File) -> None:
        """Write a label image. It replaces only an outline that was written here and not edited since."""
        path = Path(path)
        if not path.name.endswith(SUFFIXES):
            raise InputError(f"the outline's file name must end in one of {', '.join(SUFFIXES)}")
        if path.exists() and not is_our_outline(path):
            raise InputError("the output file exists, and is not an unedited earlier outline; name a new file")
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing_file(path) as draft:
            write_volume(draft, self, signed=True)


@one_blas_thread()
def outline(
    sequence: SequenceInput,
    landmarks: LandmarksInput | None = None,
    *,
    long_axis: LongAxesInput = (),
    series: SeriesInput = (),
    reference_frame: int | None = None,
    modality: str | None = None,
    view: str | None = None,
    exclude_slices: str | None = None,
) -> DrawnOutline:
    """Draw the ventricle on one frame of a sequence, or on a single 3D image. With no landmarks it is found."""
    settings = Settings(
        reference_frame=reference_frame, modality=modality, view=view, exclude_slices=exclude_slices, check=False
    )
    subject = read_subject(sequence, None, landmarks, settings, long_axis, moving=False, series=series)
    ventricle = subject.ventricle
    labels = ventricle.outline.labels_on(ventricle.grid).voxels
    return DrawnOutline(ventricle.shifts.align(labels[None], -1)[0], ventricle.grid, frame=subject.reference_frame)


@one_blas_thread()
def find_landmarks(
    sequence: SequenceInput,
    *,
    series: SeriesInput = (),
    reference_frame: int | None = None,
    modality: str | None = None,
    view: str | None = None,
    exclude_slices: str | None = None,
) -> Found:
    """The `landmarks` that `track` and `fit` would start from, and their `frame`: end-diastole, unless one is named."""
    settings = Settings(reference_frame=reference_frame, modality=modality, view=view, exclude_slices=exclude_slices)
    images = as_view(sequence, view, series=series)
    images.check_frame(reference_frame, "the reference frame")
    return find_in_exam(images, reference_frame, settings)

"""`outline`: the cavity and the wall, and `find_landmarks`: the points that they are drawn from."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.api.inputs import LandmarksInput, LongAxesInput, SequenceInput, SeriesInput, as_view, read_subject
from cardiacmotion.api.outputs import File
from cardiacmotion.errors import InputError
from cardiacmotion.formatting import amount_text
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.io.folders import replacing_file
from cardiacmotion.io.writing import SUFFIXES, is_our_outline, write_volume
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.segmentation.finding.found import Found
from cardiacmotion.settings import Settings
from cardiacmotion.study.own_outlines import Origin, labels_of
from cardiacmotion.study.search import find_in_exam


@dataclass(frozen=True, eq=False)
class DrawnOutline(Volume):
    """A label image, which `track` and `fit` take as their `labels`.

    - `voxels`: (k, j, i), with 1 for the cavity and 2 for the myocardium.
    - `grid`: where the voxels lie, which is as in the images.
    - `frame`: the frame that it is drawn on.
    """

    frame: int = 0
    """The one that it is drawn on."""

    def describe(self) -> list[str]:
        scale, unit = (10, "cm²") if self.grid.is_plane else (1, "ml")  # a plane's voxels are 1 mm thick
        counts = (np.count_nonzero(self.voxels == label) for label in (CAVITY, WALL))
        cavity, wall = (amount_text(scale * float(count) * self.grid.voxel_ml) for count in counts)
        return [f"Frame {self.frame}: cavity {cavity} {unit}, wall {wall} {unit}. Check the outline before you use it."]

    def save(self, path: File) -> None:
        """Write a `.nii.gz`, `.nii` or `.nrrd` file. It replaces only an outline of ours that is unedited."""
        path = Path(path)
        if not path.name.endswith(SUFFIXES):
            raise InputError(f"the outline's file name must end in one of {', '.join(SUFFIXES)}")
        if path.exists() and not is_our_outline(path):
            raise InputError("the output file exists, and is not an unedited earlier outline; name a new file")
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing_file(path) as draft:
            write_volume(draft, self)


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
    """Draw the ventricle on one frame of a sequence, or on a single 3D image. See docs/commands.md#outline.

    The arguments are those of `track` and `Settings`. With no landmarks, the heart is found first.
    """
    settings = Settings(
        reference_frame=reference_frame, modality=modality, view=view, exclude_slices=exclude_slices, check=False
    )
    subject = read_subject(sequence, None, landmarks, settings, long_axis, moving=False, series=series)
    assert subject.landmarks is not None
    labels, frame = labels_of(subject), subject.reference_frame
    origin = Origin(replace(subject.landmarks, frame=frame), found=landmarks is None)
    return DrawnOutline(labels.voxels, labels.grid, frame=frame, drawn_from=origin.text)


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
    """Find the landmarks that `track` and `fit` would start from. See docs/inputs.md#finding-the-heart.

    What it returns has the `landmarks`, their `frame`, and any `notes`. The frame is end-diastole, unless you name
    another. The landmarks are `apex`, `base`, `anterior_insertion` and `inferior_insertion`; the last two are None
    where the septum is unsure.

    ```python
    found = cardiacmotion.find_landmarks("exam/")
    result = cardiacmotion.fit("exam/", landmarks=found.landmarks)
    ```
    """
    settings = Settings(reference_frame=reference_frame, modality=modality, view=view, exclude_slices=exclude_slices)
    images = as_view(sequence, view, series=series)
    images.check_frame(reference_frame, "the reference frame")
    return find_in_exam(images, reference_frame, settings)

"""`outline`: the cavity and the wall from four clicks."""

import uuid
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL, lone_cavity
from cardiacmotion.commands.inputs import (
    File,
    LabelsInput,
    LandmarksInput,
    SequenceInput,
    as_landmarks,
    as_outline,
    as_sequence,
)
from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import Volume
from cardiacmotion.images.sequence import ImageSequence
from cardiacmotion.images.writing import is_our_outline, write_volume
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.segmentation.first_outline import outline_from_landmarks, wall_around

SUFFIXES = (".nii.gz", ".nii", ".nrrd", ".mha")


@dataclass(frozen=True, eq=False)
class DrawnOutline(Volume):
    """1 cavity and 2 myocardium, on the image's grid. `track` and `fit` take it as their labels."""

    def describe(self) -> list[str]:
        cavity, wall = (np.count_nonzero(self.voxels == label) * self.grid.voxel_ml for label in (CAVITY, WALL))
        return [f"Cavity {cavity:.0f} ml, wall {wall:.0f} ml. Check the outline on the image before you use it."]

    def save(self, path: File) -> None:
        """Write a label image. It replaces only an outline that was written here and not edited since."""
        path = Path(path)
        if not path.name.endswith(SUFFIXES):
            raise InputError(f"the outline's file name must end in one of {', '.join(SUFFIXES)}")
        if path.exists() and not is_our_outline(path):
            raise InputError("the output file exists, and is not an unedited earlier outline; name a new file")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".draft-{uuid.uuid4().hex[:8]}-{path.name}")
        try:
            write_volume(draft, self, signed=True)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@one_blas_thread()
def outline(sequence: SequenceInput, landmarks: LandmarksInput, *, reference_frame: int = 0) -> DrawnOutline:
    """Draw the ventricle on one frame of a sequence, or on a single 3D image."""
    marks, images = as_landmarks(landmarks), as_sequence(sequence)
    images.check_frame(reference_frame, "the reference frame")
    drawn = outline_from_landmarks(Volume(images.voxels[reference_frame], images.grid), marks)
    return DrawnOutline(drawn.voxels, drawn.grid)


def given_or_drawn(
    labels: LabelsInput | None, images: ImageSequence, landmarks: Landmarks | None, frame: int
) -> tuple[Volume, list[str]]:
    """The user's outline, completed or drawn where it must be, with a note if so."""
    image = Volume(images.voxels[frame], images.grid)
    if labels is None:
        if landmarks is None:
            raise InputError("give the labels of the reference frame, or the four landmarks to draw them from")
        return outline_from_landmarks(image, landmarks), ["The outline was drawn from the landmarks; check its contours."]
    drawn = as_outline(labels, images.grid, frame)
    if (cavity := lone_cavity(drawn)) is not None:
        return wall_around(image, cavity, landmarks), ["The wall was found around the given cavity; check its contours."]
    return drawn, []

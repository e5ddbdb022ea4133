"""One study's inputs, read and checked against each other."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import lone_cavity
from cardiacmotion.anatomy.ventricle import Ventricle, model_ventricle
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.commands.inputs import (
    LabelsInput,
    LandmarksInput,
    SequenceInput,
    as_labels,
    as_landmarks,
    as_sequence,
)
from cardiacmotion.errors import InputError
from cardiacmotion.images.sequence import ImageSequence
from cardiacmotion.segmentation.first_outline import outline_from_landmarks, wall_around


@dataclass(frozen=True, eq=False)
class Subject:
    sequence: ImageSequence
    reference_frame: int
    landmarks: Landmarks | None
    ventricle: Ventricle
    wall: Wall
    notes: tuple[str, ...]


def read_subject(
    sequence: SequenceInput, labels: LabelsInput | None, landmarks: LandmarksInput | None, frame: int, least_frames: int
) -> Subject:
    """The outline is drawn if there is none, and completed if it is only a cavity."""
    marks = None if landmarks is None else as_landmarks(landmarks)
    if labels is None and marks is None:
        raise InputError("give the labels of the reference frame, or the four landmarks to draw them from")
    images, notes = as_sequence(sequence), []
    if len(images) < least_frames:
        raise InputError("the sequence has only one frame; motion needs at least two")
    images.check_frame(frame, "the reference frame")
    if labels is None:
        assert marks is not None
        images = images.placed_at(np.array(list(marks.named().values())))
        drawn = outline_from_landmarks(images.frame(frame), marks)
        notes.append("The outline was drawn from the landmarks; check its contours.")
    else:
        drawn, found = as_labels(labels, "the outline", images.grid, frame)
        if found != frame and frame != 0:
            raise InputError(f"the outline is drawn on frame {found}, but the reference frame is {frame}")
        images.check_frame(frame := found, "the outline's frame")
        images = images.placed_like(drawn)
        if (cavity := lone_cavity(drawn)) is not None:
            drawn = wall_around(images.frame(frame), cavity, marks)
            notes.append("The wall was found around the given cavity; check its contours.")
    ventricle, wall, mended = model_ventricle(drawn, marks, images.grid)
    return Subject(images, frame, marks, ventricle, wall, (*images.notes, *notes, *mended))

"""Outlines that we drew, as they come back from the user, who may have edited them.

Labels on thick slices cannot show where the ventricle ends between two of them, and that can be 8% of its volume. So
ours carry a note of what they were drawn from. The outline is drawn from that again, and takes in only the edits.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.anatomy.breath_holds import align_outline
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.outline import CAVITY, WALL, find_ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume, thick_axes
from cardiacmotion.imaging.view import View
from cardiacmotion.settings import Settings
from cardiacmotion.study.outline_edits import edited, on_grid
from cardiacmotion.study.subject import FROM_LANDMARKS, Subject, model_subject

MOST_EDITED = 0.2
"""Voxels that differ, over those of the wall. With more, the outline is the user's own."""
EDITED = "The outline was drawn from the landmarks, and then edited."


@dataclass(frozen=True)
class Origin:
    """What one of our outlines was drawn from. Those from before release 0.8 do not say."""

    landmarks: Landmarks | None = None
    found: bool = False
    """Whether the landmarks were found in the images."""

    @property
    def text(self) -> str:
        assert self.landmarks
        points = {name: point.tolist() for name, point in self.landmarks.named().items()}
        return json.dumps({"version": 1, "frame": self.landmarks.frame, "found": self.found, "landmarks": points})

    @classmethod
    def of(cls, text: str) -> "Origin":
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            noted = json.loads(text)
            landmarks = replace(Landmarks.from_named(noted["landmarks"].items()), frame=int(noted["frame"]))
            return cls(landmarks, bool(noted["found"]))
        return cls()


def labels_of(subject: Subject) -> Volume:
    """Its outline on the images' grid, with the slices as they were acquired."""
    adult = subject.ventricle.scaled(subject.magnification)
    return Volume(adult.shifts.align(on_grid(adult.outline, adult.grid)[None], -1)[0], subject.ventricle.grid)


def subject_of_own(
    view: View, named: int | None, drawn: Volume, landmarks: Landmarks | None, settings: Settings
) -> Subject:
    """`model_subject`, for labels that have an `Origin`. What is mostly ours has our errors, and not a reader's."""
    origin = Origin.of(drawn.drawn_from or "")
    frame = named if named is not None or not origin.landmarks else origin.landmarks.frame or None
    source = "nothing" if origin.found and not landmarks else "landmarks"
    if (marks := landmarks or origin.landmarks) is not None:
        with suppress(InputError):  # the labels may be of other images, which their own checks will tell
            view.check_frame(frame, "the outline's frame")
            subject = replace(model_subject(view, frame, None, marks, settings), outline_source=source)
            return _with_edits(subject, drawn, view, settings) or model_subject(view, frame, drawn, marks, settings)
    subject = model_subject(view, named, drawn, landmarks, settings)
    return replace(subject, outline_source="landmarks", notes=(*subject.notes, FROM_LANDMARKS))


def _with_edits(subject: Subject, drawn: Volume, view: View, settings: Settings) -> Subject | None:
    """None if the labels are no longer mostly ours, or end on other slices."""
    ours, factor = labels_of(subject).scaled(subject.magnification), subject.magnification
    given = find_ventricle(drawn.scaled(factor), ours.grid)
    ours = find_ventricle(ours, ours.grid).labels_on(ours.grid)  # that drops loose pieces, which is no edit
    theirs = given.labels_on(ours.grid).voxels
    edits = np.count_nonzero(theirs != ours.voxels)
    if not edits:
        return subject
    if edits > MOST_EDITED * np.count_nonzero(ours.voxels == WALL):
        return None
    notes = tuple(EDITED if note == FROM_LANDMARKS else note for note in subject.notes)
    if not thick_axes(ours.grid).any():  # its voxels are fine enough
        taken = model_subject(view, subject.reference_frame, drawn, subject.landmarks, settings)
        assumed, source = subject.thickness_assumed, subject.outline_source
        return replace(taken, notes=notes, outline_source=source, thickness_assumed=assumed)
    if _ends(theirs, ours.grid.slice_axis) != _ends(ours.voxels, ours.grid.slice_axis):
        return None
    adult = subject.scaled(factor)
    outline = edited(adult.ventricle, align_outline(given, adult.ventricle.shifts))
    wall = replace(adult.ventricle, outline=outline).wall()
    ventricle = replace(adult.ventricle, outline=outline, mesh=build_mesh(wall))
    return replace(adult, ventricle=ventricle, wall=wall, notes=notes).scaled(1 / factor)


def _ends(voxels: Array, axis: int) -> list[int]:
    """The first and last slices with cavity."""
    slices = np.nonzero(voxels == CAVITY)[axis]
    return [slices.min(), slices.max()]

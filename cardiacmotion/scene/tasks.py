"""The logics' computations, each as one call that the worker can make. Nothing here imports slicer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import cardiacmotion
from cardiacmotion.anatomy.axes import axes_from_landmarks
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.api.inputs import ResultInput, as_result
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.io.markups import NamedPoints
from cardiacmotion.mrml.content import Content, Cut, content_of
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.progress import Progress, silent
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.registration.correction import drag
from cardiacmotion.study.loop_planes import usual_cuts
from cardiacmotion.study.storage import result_from_text

ON_PLANE_MM = 0.05


def analysed(method: str, progress: Progress = silent, **arguments: Any) -> Content:
    return content_of(getattr(cardiacmotion, method)(progress=progress, **arguments))


def opened(result: ResultInput) -> Content:
    return content_of(as_result(result))


def corrected(stored: str, through: dict[int, NamedPoints], planes: Sequence[Array], **arguments: Any) -> Content:
    """`planes` are the corners of the long-axis views as they are shown, which is in line with the stack.

    `correct` takes a point as clicked on a slice, and moves it with that slice. One on such a view must stay.
    """
    result = result_from_text(stored)

    def as_on_a_slice(point: Array) -> Array:
        normals = [np.cross(*(corners[1:] - corners[0])) for corners in planes]
        heights = [(point - corners[0]) @ n / np.linalg.norm(n) for corners, n in zip(planes, normals, strict=True)]
        return point - result.ventricle.shifts.at(point) * (np.abs(heights) < ON_PLANE_MM).any()

    moved = {frame: [(name, as_on_a_slice(at)) for name, at in points] for frame, points in through.items()}
    return content_of(cardiacmotion.correct(result, through=moved, **arguments))


@one_blas_thread()
def dragged(outline: Outline, through: ContourPoints, grid: Grid) -> Volume:
    return Volume(drag(outline, through).labels.at(grid.points_lps()), grid)


def sample(modality: str, family: str) -> tuple[View, Volume, Landmarks]:
    from cardiacmotion.simulation.samples import sample_study

    study = sample_study(modality, family)
    return study.sequence, study.labels(), study.landmarks()


def simulated(**arguments: Any) -> tuple[ImageSequence, Content]:
    made = cardiacmotion.simulate_from_atlas(**arguments)
    return made.sequence, content_of(made.truth)


def cuts_through(landmarks: Landmarks) -> list[Cut]:
    return [plane.corners_lps.tolist() for plane in usual_cuts(axes_from_landmarks(landmarks))]


def heart_cuts(sequence: View) -> list[Cut]:
    """Empty if the heart cannot be found."""
    try:
        return cuts_through(cardiacmotion.find_landmarks(sequence).landmarks)
    except cardiacmotion.InputError:
        return []

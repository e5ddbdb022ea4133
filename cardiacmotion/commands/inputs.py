"""Takes each input as a path or as the engine's own object."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import Volume
from cardiacmotion.images.markups import read_point_list
from cardiacmotion.images.reading import read_labels, read_sequence
from cardiacmotion.images.sequence import ImageSequence
from cardiacmotion.images.tables import read_points
from cardiacmotion.results.result import Result
from cardiacmotion.results.storage import load_result

File = str | PathLike[str]
SequenceInput = File | Iterable[File] | ImageSequence
LabelsInput = File | Volume | tuple[Volume, dict[int, str]]
LandmarksInput = File | Landmarks | Mapping[str, ArrayLike]
PointsInput = File | ArrayLike
ResultInput = File | Result


def as_sequence(given: SequenceInput) -> ImageSequence:
    if isinstance(given, ImageSequence):
        return given
    return read_sequence([Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given])


def as_labels(given: LabelsInput, role: str) -> tuple[Volume, dict[int, str]]:
    """The labels, and the names of those that have one."""
    if isinstance(given, Volume):
        return given, {}
    return given if isinstance(given, tuple) else read_labels(Path(given), role)


def as_landmarks(given: LandmarksInput) -> Landmarks:
    if isinstance(given, Landmarks):
        return given
    return Landmarks.from_named(given.items() if isinstance(given, Mapping) else read_point_list(Path(given)))


def as_points(given: PointsInput) -> Array:
    points = read_points(Path(given)) if isinstance(given, str | PathLike) else np.array(given, float, ndmin=2)
    if points.ndim != 2 or points.shape[1] != 3 or not np.isfinite(points).all():
        raise InputError("the points must be rows of three numbers: l, p and s in mm")
    return points


def as_result(given: ResultInput, role: str = "the result") -> Result:
    return given if isinstance(given, Result) else load_result(Path(given), role)

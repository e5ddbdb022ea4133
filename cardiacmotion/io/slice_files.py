"""A file for each slice or series, as dcm2niix writes them. They are sorted as the DICOM images would have been."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import THICK_SLICE_MM, Grid
from cardiacmotion.imaging.planes import plane_frames, plane_grid
from cardiacmotion.imaging.view import View
from cardiacmotion.io.containers import sidecar_of
from cardiacmotion.io.dicom.exams import read_planes
from cardiacmotion.io.dicom.planes import INDEX, LISTED, MOST_PLANES, TRIGGER, Plane, plane_from
from cardiacmotion.io.dicom.reading import check_series
from cardiacmotion.io.files import read_image_file
from cardiacmotion.io.image_file import ImageFile

ROLE = "a file of the sequence"


def read_slice_files(paths: Sequence[Path], planar: bool, series: Collection[int], found: bool) -> View:
    planes = converted_planes(paths, found)
    check_series(series, {plane.series[0] for plane in planes})
    planes = [plane for plane in planes if not series or plane.series[0] in series]
    return read_planes(planes, _pixels, planar, bool(series))


def converted_planes(paths: Sequence[Path], found: bool) -> list[Plane]:
    """Files `found` in a folder can be anything, labels too. Those with sidecars count, or else cine slices."""
    described = [path for path in paths if sidecar_of(path).is_file()]
    paths, planes = (described or paths) if found else paths, list[Plane]()
    for number, path in enumerate(paths, 1):
        file = _read(path)
        if described or not found or (file.grid.is_plane and len(file.volumes) > 1):
            planes += _planes(path, file, number, len(described) == len(paths))
        if len(planes) > MOST_PLANES:
            raise InputError(f"the files of the sequence hold more than {MOST_PLANES:,} images, which is the limit")
    if not planes:
        raise InputError(
            "no DICOM slices were found, nor a NIfTI file for each slice; for other formats, give the files themselves "
            "and not their folder"
        )
    return planes


def sidecar_tags(path: Path) -> dict[str, Any]:
    """Its keys are mostly DICOM's keywords."""
    if not sidecar_of(path).is_file():
        return {}
    try:
        return dict(json.loads(sidecar_of(path).read_text(encoding="utf-8-sig", errors="replace"), strict=False))
    except (ValueError, TypeError, RecursionError):
        raise _damaged() from None


def _damaged() -> InputError:
    return InputError(f"the JSON sidecar of {ROLE} is damaged")


def _read(path: Path) -> ImageFile:
    file = read_image_file(path, ROLE)
    if 1 not in file.grid.shape:
        return file
    plane, across_mm = plane_grid(file.grid), file.grid.spacing_mm[file.grid.shape.index(1)]
    grid = Grid(plane.shape, plane.steps_lps * [[across_mm], [1], [1]], plane.origin_lps)
    return replace(file, volumes=plane_frames(file.volumes, file.grid, ROLE), grid=grid)


def _pixels(path: Path) -> Array:
    volumes = _read(path).volumes
    return volumes.reshape(-1, *volumes.shape[2:])


def _planes(path: Path, file: ImageFile, number: int, by_series: bool) -> list[Plane]:
    tags, grid, frames = sidecar_tags(path), file.grid, len(file.volumes)
    by_series = by_series and "SeriesNumber" in tags
    across_mm = float(grid.spacing_mm[0])
    tags = {"SliceThickness": across_mm * (THICK_SLICE_MM < across_mm < 20)} | tags
    tags |= {"CardiacNumberOfImages": frames, "TriggerTime": tags.get("TriggerDelayTime", 0)}  # a zero is left out

    def find(*keywords: str) -> Any:
        return next((tags[word] for word in keywords if tags.get(word) is not None), None)

    try:
        first = plane_from(find, path, 0, grid.shape[1:], grid.steps_lps[1:], grid.origin_lps)
    except (ValueError, TypeError, OverflowError):
        raise _damaged() from None
    first = replace(
        first,
        series=(first.series[0] if by_series else number, str(number)),
        origin="converted series" if by_series else LISTED,
        rescale=(1, 0),
    )
    if frames == 1:  # a frame of some series: only its sidecar can tell its phase, and never its place in the list
        clocks = [first.clocks]
    else:
        clocks = [{INDEX: t} for t in range(frames)] if file.times_ms is None else [{TRIGGER: t} for t in file.times_ms]
    return [
        replace(first, page=page, order=(0, t, page), position_lps=grid.to_lps(np.array([k, 0, 0])), clocks=clocks[t])
        for page, (t, k) in enumerate(np.ndindex(frames, grid.shape[0]))
    ]

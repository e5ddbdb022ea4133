"""Sequences and label images, from whichever files hold them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import MOST_FRAMES_IN_CLIP, Drawn, check_size, drawn_frames
from cardiacmotion.imaging.view import View
from cardiacmotion.io.containers import is_export, opened, sidecar_of
from cardiacmotion.io.files import read_image_file
from cardiacmotion.io.image_file import ImageFile

NO_SERIES = "--series chooses among DICOM series, or the files that dcm2niix made of them, and the sequence is neither"


def read_sequence(paths: Sequence[Path], planar: bool = False, series: Collection[int] = ()) -> View:
    """Read one 4D file, an exported exam, or a file for each frame or slice. `planar` is `read_image_file`'s."""
    if paths and is_export(paths[0]):
        from cardiacmotion.io.dicom.reading import read_dicom

        with opened(paths) as export:
            if export.dicom:
                view = read_dicom(export.dicom, planar, series)
            else:
                view = _read_slices(export.converted, planar, series, found=True)
        return replace(view, notes=view.notes + export.notes)
    if series:
        if any(path.exists() and not sidecar_of(path).is_file() for path in paths):
            raise InputError(NO_SERIES)
        return _read_slices(paths, planar, series)
    if len(paths) == 1:
        file = read_image_file(paths[0], "the sequence", planar)
        return View(file.volumes, file.grid, file.times_ms, other_grid=file.other_grid)
    if len(paths) > MOST_FRAMES_IN_CLIP:
        raise InputError(f"the sequence has {len(paths)} files; the limit is {MOST_FRAMES_IN_CLIP} frames")
    volumes, other = list[Volume](), None
    for number, path in enumerate(frame_order(paths)):
        file = read_image_file(path, f"the file of frame {number}", planar)
        if not planar and _is_series(path, file, volumes):
            return _read_slices(frame_order(paths), planar, series)
        if len(file.volumes) > 1:
            raise InputError(f"the file of frame {number} holds several frames; give one 4D file, or only 3D files")
        check_size(len(paths) * file.volumes.size, "the sequence")
        volumes.append(Volume(file.volumes[0], file.grid))
        other = other or file.other_grid
    return replace(View.from_volumes(volumes), other_grid=other)


def _is_series(path: Path, file: ImageFile, frames: list[Volume]) -> bool:
    """Whether a file is a slice's cine, or one of the series that dcm2niix wrote, and not the next of some frames."""
    moving, flat = len(file.volumes) > 1, 1 in file.grid.shape
    elsewhere = bool(frames) and not file.grid.matches(frames[0].grid)
    return (moving and flat) or ((moving or elsewhere) and sidecar_of(path).is_file())


def _read_slices(paths: Sequence[Path], planar: bool, series: Collection[int], found: bool = False) -> View:
    from cardiacmotion.io.slice_files import read_slice_files

    return read_slice_files(paths, planar, series, found)


def frame_order(paths: Sequence[Path]) -> list[Path]:
    """Numeric order if the paths differ only in numbers, and else the order given."""
    if len({re.sub(r"\d+", "0", str(path)) for path in paths}) > 1:
        return list(paths)
    return sorted(paths, key=lambda path: [int(number) for number in re.findall(r"\d+", str(path))])


def read_drawn(path: Path, role: str, planar: bool = False) -> Drawn:
    """A label image of one frame or of several, or a Slicer segmentation."""
    file = read_image_file(path, role, planar)
    masks: list[Array] = []
    names = []
    while f"Segment{len(masks)}_ID" in file.header:
        key = f"Segment{len(masks)}_"
        try:
            layer = file.volumes[int(file.header.get(key + "Layer", len(masks) if len(file.volumes) > 1 else 0))]
            masks.append(layer == int(file.header.get(key + "LabelValue", 1)))
        except (ValueError, IndexError) as error:
            raise InputError(f"{role} has a damaged segment list") from error
        names.append(file.header.get(key + "Name", str(len(masks))))
    if masks:
        return {None: Volume(flatten_segments(masks), file.grid, dict(enumerate(names, 1)))}
    frames = drawn_frames(file.volumes, file.grid, role)
    return {t: replace(one, names=file.names, drawn_from=file.drawn_from) for t, one in frames.items()}


def flatten_segments(masks: list[Array]) -> Array:
    """Labels from 1. Where segments overlap the smaller wins, so a cavity shows inside a filled epicardium."""
    labels = np.zeros(masks[0].shape, np.uint16)
    for number in np.argsort([-np.count_nonzero(mask) for mask in masks], kind="stable"):
        labels[masks[number]] = number + 1
    return labels

"""Sequences and label images, from whichever files hold them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import MOST_FRAMES_IN_CLIP, Drawn, check_size, drawn_frames
from cardiacmotion.imaging.view import View
from cardiacmotion.io.files import read_image_file


def read_sequence(paths: Sequence[Path], planar: bool = False) -> View:
    """Read one 4D file, DICOM files or their folder, or a file for each frame. `planar` is `read_image_file`'s."""
    if paths and (paths[0].is_dir() or _is_dicom(paths[0])):
        from cardiacmotion.io.dicom.reading import read_dicom

        return read_dicom(
            [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])], planar
        )
    if len(paths) == 1:
        file = read_image_file(paths[0], "the sequence", planar)
        return View(file.volumes, file.grid, file.times_ms, other_grid=file.other_grid)
    if len(paths) > MOST_FRAMES_IN_CLIP:
        raise InputError(f"the sequence has {len(paths)} files; the limit is {MOST_FRAMES_IN_CLIP} frames")
    volumes, other = [], None
    for number, path in enumerate(frame_order(paths)):
        file = read_image_file(path, f"the file of frame {number}", planar)
        if len(file.volumes) > 1:
            raise InputError(f"the file of frame {number} holds several frames; give one 4D file, or only 3D files")
        check_size(len(paths) * file.volumes.size, "the sequence")
        volumes.append(Volume(file.volumes[0], file.grid))
        other = other or file.other_grid
    return replace(View.from_volumes(volumes), other_grid=other)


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
    return drawn_frames(file.volumes, file.grid, role)


def flatten_segments(masks: list[Array]) -> Array:
    """Labels from 1. Where segments overlap the smaller wins, so a cavity shows inside a filled epicardium."""
    labels = np.zeros(masks[0].shape, np.uint16)
    for number in np.argsort([-np.count_nonzero(mask) for mask in masks], kind="stable"):
        labels[masks[number]] = number + 1
    return labels


def _is_dicom(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"

"""Sequences and label images, from whichever files hold them."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.images.files import read_image_file
from cardiacmotion.images.grid import Volume
from cardiacmotion.images.sequence import ImageSequence


def read_sequence(paths: Sequence[Path]) -> ImageSequence:
    """Read one 4D file, one folder of cine DICOM, or a 3D file for each frame."""
    if len(paths) == 1 and paths[0].is_dir():
        from cardiacmotion.images.dicom import read_cine_folder

        return read_cine_folder(paths[0])
    if len(paths) == 1:
        file = read_image_file(paths[0], "the sequence")
        return ImageSequence(file.volumes, file.grid, file.times_ms)
    volumes = []
    for number, path in enumerate(frame_order(paths)):
        file = read_image_file(path, f"the file of frame {number}")
        if len(file.volumes) > 1:
            raise InputError(f"the file of frame {number} holds several frames; give one 4D file, or only 3D files")
        volumes.append(Volume(file.volumes[0], file.grid))
    return ImageSequence.from_volumes(volumes)


def frame_order(paths: Sequence[Path]) -> list[Path]:
    """Numeric order if the paths differ only in numbers, and else the order given."""
    if len({re.sub(r"\d+", "0", str(path)) for path in paths}) > 1:
        return list(paths)
    return sorted(paths, key=lambda path: [int(number) for number in re.findall(r"\d+", str(path))])


def read_labels(path: Path, role: str) -> tuple[Volume, dict[int, str]]:
    """Read a label image or a Slicer segmentation, with the names of its labels where it has them."""
    file = read_image_file(path, role)
    masks, names = [], []
    while f"Segment{len(masks)}_ID" in file.header:
        key = f"Segment{len(masks)}_"
        try:
            layer = file.volumes[int(file.header.get(key + "Layer", len(masks)))]
            masks.append(layer == int(file.header.get(key + "LabelValue", 1)))
        except (ValueError, IndexError) as error:
            raise InputError(f"{role} has a damaged segment list") from error
        names.append(file.header.get(key + "Name", str(len(masks))))
    if masks:
        return Volume(flatten_segments(masks), file.grid), dict(enumerate(names, 1))
    if len(file.volumes) > 1:
        raise InputError(f"{role} has {len(file.volumes)} frames, like an image sequence; give one frame's labels")
    return Volume(file.volumes[0], file.grid), {}


def flatten_segments(masks: list[Array]) -> Array:
    """Labels from 1. Where segments overlap the smaller wins, so a cavity shows inside a filled epicardium."""
    labels = np.zeros(masks[0].shape, np.uint16)
    for number in np.argsort([-np.count_nonzero(mask) for mask in masks], kind="stable"):
        labels[masks[number]] = number + 1
    return labels

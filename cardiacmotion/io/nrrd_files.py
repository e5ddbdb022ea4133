"""NRRD files, which can keep their frames on any axis."""

import gzip
import os
import zlib
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import nrrd
import numpy as np

from cardiacmotion.arrays import Array, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.sequence import believable_times, check_size
from cardiacmotion.io.image_file import MM_IN, ImageFile, not_frames, unreadable

_SIGNS = {"ras": (-1, -1, 1), "las": (1, -1, 1)}


def read_nrrd(path: Path, role: str) -> ImageFile:
    try:
        with path.open("rb") as file:
            header = nrrd.read_header(line.decode("utf-8", "replace") for line in file)  # pynrrd drops accents
            check_size(int(np.prod(header["sizes"], dtype=object)), role)
            spatial, listed = _axes(header, role)
            voxels = _voxels(header, file, path)
        volumes = np.array(
            voxels.transpose(*listed, *spatial[::-1]), voxels.dtype.newbyteorder("="), copy=None, ndmin=4
        )
        if len(spatial) == 2:
            volumes = volumes.reshape(-1, 1, *volumes.shape[2:])
        times = _times(header, listed[0], len(volumes)) if listed else None
        texts = {key: value for key, value in header.items() if isinstance(value, str)}
        return ImageFile(volumes, _grid(header, spatial, volumes.shape[1:]), texts, times)
    except InputError:
        raise
    except (OSError, EOFError, ValueError, LookupError, TypeError, StopIteration, zlib.error, nrrd.NRRDError) as error:
        raise unreadable(role) from error


def _voxels(header: dict[str, Any], file: BinaryIO, path: Path) -> Array:
    """What Slicer saves is unpacked a slab at a time, because pynrrd would hold a large clip three times over."""
    elsewhere = {"datafile", "lineskip", "byteskip"} & {key.replace(" ", "") for key in header}
    if header["encoding"] not in ("gzip", "gz") or elsewhere:
        return nrrd.read_data(header, file, os.fspath(path))
    # pynrrd has no public table of its types, so it is given one voxel to read.
    one = nrrd.read_data(header | {"encoding": "raw", "sizes": np.ones_like(header["sizes"])}, BytesIO(bytes(8)))
    voxels = np.empty(header["sizes"][::-1], one.dtype)
    with gzip.GzipFile(fileobj=file) as stream:
        for slab in voxels:
            slab[:] = np.frombuffer(stream.read(slab.nbytes), slab.dtype).reshape(slab.shape)
        if stream.read(1):  # reaching the end also checks the checksum
            raise ValueError("more voxels than the header gives")
    return voxels.T


def _axes(header: dict[str, Any], role: str) -> tuple[list[int], list[int]]:
    """The two or three spatial axes, and the other if there is one."""
    axes = range(header["dimension"])
    kinds = [kind.lower() for kind in header.get("kinds", ["domain"] * len(axes))]
    directions = header.get("space directions", np.ones((len(axes), 3)))
    spatial = [n for n in axes if kinds[n] in ("domain", "space", "???", "none") and np.isfinite(directions[n]).all()][
        :3
    ]
    if len(spatial) < 2 or len(axes) > len(spatial) + 1 or any("color" in kind for kind in kinds):
        raise not_frames(role)
    return spatial, [n for n in axes if n not in spatial]


def _grid(header: dict[str, Any], spatial: list[int], shape: tuple[int, ...]) -> Grid:
    if "space directions" in header:
        steps = header["space directions"][spatial, :3]
    else:
        steps = np.diag(header["spacings"][spatial])
    steps = np.pad(steps, ((0, 0), (0, 3 - steps.shape[1])))
    if len(steps) == 2:
        steps = np.vstack([steps, [0, 0, 1] if not steps[:, 2].any() else unit(np.cross(*steps))])
    words = header.get("space", "").lower().removesuffix("-time")
    signs = _SIGNS.get("".join(word[:1] for word in words.split("-")) if "-" in words else words[:3], (1, 1, 1))
    units = header.get("space units") or [header.get("units", [""] * 4)[axis] for axis in spatial]
    scale = np.multiply(signs, [MM_IN.get(name.lower(), 1) for name in [*units, ""][:3]])
    return Grid(shape, steps[::-1] * scale, np.append(header.get("space origin", np.zeros(3)), 0)[:3] * scale)


def _times(header: dict[str, Any], axis: int, frames: int) -> Array | None:
    time_unit = header.get("units", [""] * 4)[axis]
    if "spacings" in header and np.isfinite(header["spacings"][axis]):
        return believable_times(np.arange(frames) * header["spacings"][axis], time_unit)
    values = header.get(f"axis {axis} index values", "").split()
    numeric = len(values) == frames and header.get(f"axis {axis} index type", "numeric") == "numeric"
    return believable_times(np.array(values, float), time_unit) if numeric else None

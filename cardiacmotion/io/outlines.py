"""Labels from whichever files hold them: images, masks, surfaces or DICOM."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import Drawn
from cardiacmotion.io.containers import is_dicom
from cardiacmotion.io.meshes import READERS, fill_meshes
from cardiacmotion.io.reading import flatten_segments, read_drawn
from cardiacmotion.io.segmenters import ventricle_files, ventricle_labels


def read_labels(paths: Sequence[Path], role: str, image: Grid, ventricle: bool) -> Drawn:
    """Several files are surfaces, or masks on one grid. Of a `ventricle`'s, those of other organs are not read."""
    if not paths:
        raise InputError(f"{role} names no file")
    if all(path.suffix.lower() in READERS for path in paths):
        return {None: Volume(flatten_segments(fill_meshes(paths, image)), image)}
    paths = ventricle_files(list(paths), role) if ventricle else paths
    if all(map(is_dicom, paths)):
        from cardiacmotion.io.dicom.outlines import read_segments

        masks, names, grid = read_segments(
            paths, role, image, partial(ventricle_labels, role=role) if ventricle else list
        )
        return {None: Volume(flatten_segments(masks), grid, dict(enumerate(names, 1)))}
    first, *rest = (read_drawn(path, role, image.is_plane) for path in paths)
    grid = next(iter(first.values())).grid
    if any(part.keys() != first.keys() or not next(iter(part.values())).grid.matches(grid) for part in rest):
        raise InputError(f"the files of {role} are on different grids or frames")
    parts = {frame: [part[frame].voxels != 0 for part in (first, *rest)] for frame in first if rest}
    return first | {frame: Volume(flatten_segments(masks), grid) for frame, masks in parts.items()}

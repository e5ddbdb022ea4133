"""Which of a user's labels are the cavity and the wall."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmotion.anatomy.boundary import VoxelBoundary, boundary_between
from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume, thick_axes

CAVITY, WALL = 1, 2
MOST_BARE = 0.1
"""Of the cavity's contour in a slice."""
MOST_OVERHANG = 0.01
"""Of the cavity, past a stack. An echo's apex may leave its volume, and is then left out."""
CAVITY_RANGE_ML = (2.0, 1500.0)


@dataclass(frozen=True, eq=False)
class Outline:
    """Labels 1 (cavity) and 2 (wall) on a crop of the outline's own grid."""

    labels: Volume
    neighbour_lps: Array | None = None
    """(n, 3): where the largest other chamber, taken to be the right ventricle, touches the wall."""
    cut_lps: Array | None = None
    """(2, 3): a point of the mitral plane and its normal towards the atrium, where it cuts a thick slice."""

    def share_below_cut(self, points_lps: Array, thickness_mm: float) -> Array:
        """Of a layer of this thickness around each point, the share that belongs to the ventricle."""
        if self.cut_lps is None:
            return np.ones(points_lps.shape[:-1])
        return np.clip(0.5 + (self.cut_lps[0] - points_lps) @ self.cut_lps[1] / thickness_mm, 0, 1)

    def scaled(self, factor: float) -> "Outline":
        return Outline(
            self.labels.scaled(factor),
            None if self.neighbour_lps is None else self.neighbour_lps * factor,
            None if self.cut_lps is None else self.cut_lps * [[factor], [1]],
        )

    def labels_on(self, grid: Grid) -> Volume:
        """Each voxel by where its centre lies."""
        voxels, box = np.zeros(grid.shape, np.uint8), grid.box_around(self.labels.grid.corners_lps())
        points = grid.crop(box).points_lps()
        voxels[box] = self.labels.at(points) * (self.share_below_cut(points, 1) > 0.5)
        return Volume(voxels, grid)

    @classmethod
    def of_cavity(cls, mask: Volume) -> "Outline":
        return cls(Volume(CAVITY * (mask.voxels != 0).astype(np.uint8), mask.grid))

    @property
    def masks(self) -> tuple[Array, Array]:
        """What the endocardium encloses, and what the epicardium does."""
        return self.labels.voxels == CAVITY, self.labels.voxels > 0

    def boundary(self, surface: int = 0) -> VoxelBoundary:
        """All the faces around one of the `masks`, with its opening: by default the cavity's."""
        return boundary_between(Volume(self.masks[surface].view(np.uint8), self.labels.grid), 1, 0)

    def points_lps(self, label: int) -> Array:
        return self.labels.grid.to_lps(np.argwhere(self.labels.voxels == label))

    def volume_ml(self, label: int) -> float:
        return int((self.labels.voxels == label).sum()) * self.labels.grid.voxel_ml


def find_ventricle(drawn: Volume, image: Grid) -> Outline:
    """The cavity is the label that another encloses, whatever their values."""
    labels = numbered(drawn)
    if 1 in labels.grid.shape and not image.is_plane:
        raise InputError("the outline is drawn on a single slice; draw every slice, or give a 2D clip with --view")
    cavity, wall, neighbour = _roles(labels)
    heart = _largest_part((labels.voxels == cavity) | (labels.voxels == wall))
    if not (heart & (labels.voxels == cavity)).any() or not (heart & (labels.voxels == wall)).any():
        raise InputError("the outline's largest piece is not a cavity with a wall around it")
    blood = _largest_part(heart & (labels.voxels == cavity))
    voxels = np.where(_filled(heart), WALL, 0).astype(np.uint8)
    holes = (voxels == WALL) & ~heart
    voxels[_filled(ndimage.binary_propagation(blood, mask=blood | holes))] = CAVITY
    touching = boundary_between(labels, wall, neighbour).centres_lps if neighbour else None
    outline = Outline(Volume(voxels, labels.grid), touching)

    volume_ml = outline.volume_ml(CAVITY)
    if image.is_plane:  # by area and length, for a ventricle twice as long as it is wide
        volume_ml = 0.53 * (1000 * volume_ml) ** 1.5 / 1000
    if not CAVITY_RANGE_ML[0] <= volume_ml <= CAVITY_RANGE_ML[1]:
        raise InputError(
            f"the outline's cavity is {volume_ml:.3g} ml, outside {CAVITY_RANGE_ML[0]:g} ml to "
            f"{CAVITY_RANGE_ML[1]:g} ml: check that its spacing is in millimetres"
        )
    inside = image.contains(outline.labels.nonzero_lps()).mean()
    if inside < 0.7:
        raise InputError(f"the outline misses the image: only {inside:.0%} of it lies inside")
    beyond = 1 - image.contains(outline.points_lps(CAVITY)).mean()
    if thick_axes(image).any() and beyond > MOST_OVERHANG:
        raise InputError(f"the outline overhangs the images: {beyond:.0%} of its cavity lies where there is no slice")
    return outline


def lone_cavity(drawn: Volume) -> Volume | None:
    """The mask of an outline that has a single label, if that is a solid and not a wall."""
    labels = numbered(drawn)
    if labels.voxels.max() > 1:
        return None
    cavity = Volume(_filled(_largest_part(labels.voxels > 0)), labels.grid)
    return cavity if cavity.at(cavity.nonzero_lps().mean(axis=0)) else None


def ventricle_mask(labels: Volume) -> Array:
    """Of `numbered` labels: the cavity and the wall, or all that is drawn if they cannot be told."""
    try:
        return np.isin(labels.voxels, _roles(labels)[:2])
    except InputError:
        return labels.voxels > 0


def numbered(drawn: Volume) -> Volume:
    """The drawn part, with its labels numbered from 1. The background is the commonest value on the rim."""
    drawn = _without_blank_margin(drawn)
    voxels = np.nan_to_num(drawn.voxels) if drawn.voxels.dtype.kind == "f" else drawn.voxels
    values = np.unique(voxels)
    if len(values) == 1:
        raise InputError("the outline is empty")
    changes = min(np.count_nonzero(np.diff(voxels, axis=axis)) for axis in range(3) if voxels.shape[axis] > 1)
    if len(values) > 255 or changes > 0.5 * np.count_nonzero(voxels):
        raise InputError(f"the outline looks like an image, not labels: it has {len(values)} grey values")
    rim = np.concatenate([voxels.take([0, -1], axis).ravel() for axis in range(drawn.grid.is_plane, 3)])
    background = 0 if 0 in values else values[np.bincount(np.searchsorted(values, rim)).argmax()]
    box = ndimage.find_objects((voxels != background).view(np.uint8))[0]
    numbers = np.searchsorted(values[values != background], voxels[box]) + 1
    return Volume(np.where(voxels[box] == background, 0, numbers).astype(np.uint8), drawn.grid.crop(box))


def _without_blank_margin(drawn: Volume) -> Volume:
    """But for one voxel of it. Most of a CT's outline is blank."""
    rows: Array = np.asarray(drawn.voxels.any(axis=2))
    if not rows.any():
        return drawn
    used = map(np.flatnonzero, (rows.any(axis=1), rows.any(axis=0), drawn.voxels.any(axis=(0, 1))))
    ends = zip(used, drawn.grid.shape, strict=True)
    return drawn.crop(tuple(slice(max(int(at[0]) - 1, 0), min(int(at[-1]) + 2, size)) for at, size in ends))


def _roles(labels: Volume) -> tuple[int, int, int]:
    """The cavity's number, the wall's, and that of the wall's largest other neighbour (0 if none)."""
    count = int(labels.voxels.max()) + 1
    if count < 3:
        raise InputError("the outline has one label; it needs two, the cavity and the wall around it")
    padded = np.pad(labels.voxels, 1).astype(np.uint16)
    contact = np.zeros((count, count))
    for axis in range(labels.grid.is_plane, 3):
        pairs = padded * count + np.roll(padded, 1, axis)
        contact += np.bincount(pairs.ravel(), minlength=count**2).reshape(count, count) / labels.grid.spacing_mm[axis]
    contact += contact.T
    np.fill_diagonal(contact, 0)
    covered = contact / contact.sum(axis=1, keepdims=True)
    score = contact * covered
    score[0] = score[:, 0] = 0
    cavity, wall = (int(n) for n in np.unravel_index(score.argmax(), score.shape))
    lining = boundary_between(labels, cavity, wall)
    if covered[cavity, wall] < 0.3 or length(lining.area_vector) > 0.5 * lining.areas_mm2.sum():
        raise InputError("no label in the outline encloses another; it needs the cavity and the wall around it")
    others = contact[wall].copy()
    others[[0, cavity]] = 0
    return cavity, wall, int(others.argmax())


def _largest_part(mask: Array) -> Array:
    parts, _ = ndimage.label(mask, np.ones((3, 3, 3)))
    return parts == 1 + np.bincount(parts.ravel())[1:].argmax()


def _filled(mask: Array) -> Array:
    return ndimage.binary_fill_holes(mask[0])[None] if len(mask) == 1 else ndimage.binary_fill_holes(mask)


def open_slices(outline: Outline, grid: Grid) -> Array:
    """The slices of a stack in which the wall does not go round the cavity, as where the base passes through."""
    edge = outline.boundary()
    within = edge.select(edge.within_slices(grid))
    slices = np.rint(grid.to_index(within.centres_lps)[:, grid.slice_axis]).astype(int)
    bare = outline.labels.at(within.centres_lps + within.steps_lps / 2) != WALL
    return np.array([number for number in np.unique(slices) if bare[slices == number].mean() > MOST_BARE], int)

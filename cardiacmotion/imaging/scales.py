"""The heart's neighbourhood in a view, blurred to any scale."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from threading import Lock

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.clutter import Clutter, find_clutter
from cardiacmotion.imaging.contrast import normalise_slices, normalise_volume
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.imaging.resampling import gaussian_kernels, gaussian_rows, lattice, linear_rows, separable
from cardiacmotion.imaging.seams import Stitching, find_stitching
from cardiacmotion.imaging.sector import imaged
from cardiacmotion.imaging.shifts import SliceShifts
from cardiacmotion.imaging.view import View
from cardiacmotion.parallel import threaded_map, together

MARGIN_MM = 14.0
CINE_BACKGROUND = 0.8
"""The share of the background that is taken from cine. What is left still tells blood from muscle."""
NEAR_PLANE_MM = 1.0
CONTRAST_FLOOR = 0.3
FINEST_MM = 0.7
HALVING_BLUR = 1.05
"""In voxels."""
MOST_KEPT_BYTES = 200e6
"""Of scales, while another is made. Those that were used longest ago are freed, and made again if they are wanted."""


@dataclass(frozen=True, eq=False)
class Scale:
    """Frames (t, k, j, i) at one blur, and how much of each voxel's blur saw real image (k, j, i)."""

    frames: Array
    visible: Array
    grid: Grid
    blur_mm: float

    def sample(self, frame: int, points_lps: Array) -> Array:
        return sample_linear(self.frames[frame], self.grid.to_index(points_lps))

    def acquired(self, axis: int) -> "Scale":
        """A stack's own slices, without those between, along the first axis."""
        order = [axis, *(other for other in range(3) if other != axis)]
        frames = np.ascontiguousarray(np.moveaxis(self.frames, 1 + axis, 1)[:, 1::3])
        steps = self.grid.steps_lps[order]
        grid = Grid(frames.shape[1:], steps * [[3], [1], [1]], self.grid.origin_lps + steps[0])
        return Scale(frames, np.ascontiguousarray(np.moveaxis(self.visible, axis, 0)[1::3]), grid, self.blur_mm)

    def visibility(self, points_lps: Array) -> Array:
        """1 well inside the image and its sector, falling to 0 at their edges."""
        return self.visibility_at(self.grid.to_index(points_lps))

    def visibility_at(self, index: Array) -> Array:
        """The same, at indices (..., 3). A plane is seen at any distance from it."""
        seen = np.clip(4 * sample_linear(self.visible, index) - 3, 0, 1)
        for axis in range(self.grid.is_plane, 3):
            seen *= (index[..., axis] >= -0.5) & (index[..., axis] <= self.grid.shape[axis] - 0.5)
        return seen


class ScaleSpace:
    """A crop of a view with unit variance, from which blurred copies are made on demand."""

    stitching: Stitching | None
    clutter: Clutter | None

    def __init__(self, view: View, modality: Modality, reference: int, cavity_lps: Array, wall_lps: Array) -> None:
        """The points are the outline's, on the `reference` frame."""
        box = view.grid.box_around(wall_lps, MARGIN_MM)
        self.grid, self.reference = view.grid.crop(box), reference
        self._voxels, self.modality, self.kind = view.voxels[(slice(None), *box)], modality.name, view.kind
        self.textured = modality.speckle and view.kind != "stack"
        """Whether the wall has speckle to follow. None lasts from one thick slice to the next."""
        self.slice_shifts_lps = None
        """For a stack: how far each slice, by its number in the crop, still lies out of line. Some are excluded."""
        if view.kind == "stack":
            shifts, within = view.shifts or SliceShifts.none(view.grid), box[view.grid.slice_axis]
            kept = (n for n in range(within.start, within.stop) if n not in view.excluded)
            self.slice_shifts_lps = {n - within.start: shifts.shifts_lps[n] for n in kept}
        self._visible = imaged(self._voxels)
        for number, frame in enumerate(self._voxels):
            if frame.min() == frame.max():
                raise InputError(f"frame {number} is blank around the outline")
        cavity, wall = (
            self.grid.voxels_at(self.grid.flattened(points[self.grid.beyond_mm(points) < NEAR_PLANE_MM]))
            for points in (cavity_lps, wall_lps)
        )
        if modality.name == "ct" and view.kind == "volume":
            self._voxels = normalise_volume(self._voxels, reference, cavity, wall)
        elif not self.textured:
            self._voxels = normalise_slices(self._voxels, reference, cavity, wall, self.grid.slice_axis)
        heart = self._voxels[reference][cavity | wall].astype(float)
        artefacts = (partial(find, self._voxels, self._visible, self.grid) for find in (find_stitching, find_clutter))
        self.stitching, self.clutter = together(*artefacts) if self.textured else (None, None)
        """The clutter is taken from every scale."""
        self._mean = float(heart.mean()) + (self.clutter.echoes if self.clutter else 0)
        self._spread = float(heart.std())
        if self._spread == 0:
            raise InputError("the image is blank inside the outline")
        self._made: dict[tuple[float | None, ...], Scale] = {}
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._voxels)

    def at(self, blur_mm: float, background_mm: float | None = None, contrast_mm: float | None = None) -> Scale:
        """The frames under a Gaussian blur, less a wider one, and over their contrast within a third, where given."""
        key = blur_mm, background_mm, contrast_mm
        with self._lock:
            if key in self._made:
                self._made[key] = self._made.pop(key)  # it is now the last to be freed
                return self._made[key]
            while sum(made.frames.nbytes for made in self._made.values()) > MOST_KEPT_BYTES:
                del self._made[next(iter(self._made))]
        scale = self._make(blur_mm, background_mm)
        scale = _over_local_contrast(scale, contrast_mm) if contrast_mm else scale
        with self._lock:
            self._made[key] = scale
        return scale

    def outlines(self) -> Scale:
        """The wall's shape, without its speckle."""
        return self.at(3.0)

    def speckle(self) -> Scale:
        """The fine texture and the edges, without the brightness around them. Cine has only the edges."""
        return self.at(0.7, 3.0) if self.textured else self.edges()

    def edges(self) -> Scale:
        return self.at(1.5, 12.0)

    def blood(self, frame: int, points_lps: Array) -> Array:
        """Of cine: the share of blood at some points, from 0 to 1."""
        return np.clip(sample_linear(self._voxels[frame], self.grid.to_index(points_lps)), 0, 1)

    def keep_only(self, *kept: Scale) -> None:
        """Free the other scales. One that is wanted again is made again."""
        self._made = {key: scale for key, scale in self._made.items() if scale in kept}

    def forget_blurs(self) -> None:
        """Free the scales that have no background taken away. The fit does not use them."""
        self.keep_only(*(scale for key, scale in self._made.items() if key[1] is not None))

    def _make(self, blur_mm: float, background_mm: float | None) -> Scale:
        spacing, thick = self.grid.spacing_mm, thick_axes(self.grid)
        stride = np.maximum(1.0, max(FINEST_MM, 1.2 * blur_mm) / spacing)
        stride[stride < 1.25] = 1.0
        stride[thick] = 1 / 3  # sampling blurs by most of a voxel, which must not be most of a slice
        grid, centres = lattice(self.grid, stride)
        terms = []
        for sign, sigma_mm in ((1, blur_mm), (-1 if self.textured else -CINE_BACKGROUND, background_mm)):
            if sigma_mm is not None:
                blur = self._blur(centres, np.maximum(sigma_mm / spacing, np.where(stride > 1, 0.45 * stride, 0)))
                coverage = blur(None)
                # Dividing by the coverage keeps the sector's still edge out of the blurred frames.
                terms.append((blur, sign / (self._spread * np.maximum(coverage, 1e-3)), coverage))
        frames = np.empty((len(self), *grid.shape), np.float32)

        def fill(frame: int) -> None:
            np.multiply(terms[0][0](frame), terms[0][1], out=frames[frame])
            for blur, gain, _ in terms[1:]:
                frames[frame] += gain * blur(frame)

        threaded_map(fill, range(len(self)))
        return Scale(frames, ndimage.uniform_filter(terms[0][2], 3, mode="nearest"), grid, blur_mm)

    def _blur(self, centres: list[Array], sigmas: Array) -> Callable[[int | None], Array]:
        """Gives a frame, or for None the mask of what is imaged, blurred and read at some indices along each axis."""
        thick = thick_axes(self.grid)
        if not thick.any() and sigmas.min() > 1.6 * HALVING_BLUR:  # a wide blur starts from an eighth of the voxels
            halved, places = self._halved
            rest = np.sqrt(np.square(sigmas) - HALVING_BLUR**2)
            kernels = [
                gaussian_rows((at - there[0]) / 2, len(there), sigma / 2)
                for at, there, sigma in zip(centres, places, rest, strict=True)
            ]
            return lambda frame: separable(halved[-1 if frame is None else frame], kernels)
        kernels = [
            linear_rows(at, size) if stacked else gaussian_rows(at, size, max(sigma, 0.05))
            for at, size, sigma, stacked in zip(centres, self.grid.shape, sigmas, thick, strict=True)
        ]
        if all(kernel.shape[0] == kernel.shape[1] and kernel.diagonal().min() > 0.999 for kernel in kernels):
            return self.centred
        return lambda frame: separable(self.centred(frame), kernels)

    def centred(self, frame: int | None) -> Array:
        """A frame on `grid`, less its mean and its clutter. None gives the mask of what is imaged."""
        if frame is None:
            return self._visible
        values = np.subtract(self._voxels[frame], self._mean, dtype=np.float32)
        values *= self._visible
        return values

    @cached_property
    def _halved(self) -> tuple[list[Array], list[Array]]:
        _, centres = lattice(self.grid, np.full(3, 2.0))
        return threaded_map(self._blur(centres, np.full(3, HALVING_BLUR)), [*range(len(self)), None]), centres


def _over_local_contrast(scale: Scale, within_mm: float) -> Scale:
    """I / sqrt(local mean of I^2 + CONTRAST_FLOOR * its whole mean), so a faint wall counts beside a bright one.

    The frames are changed in place.
    """
    kernels = gaussian_kernels(scale.grid, within_mm)
    coverage = separable(scale.visible, kernels) + 1e-3
    floor = CONTRAST_FLOOR * np.mean([(np.square(frame) * scale.visible).mean() for frame in scale.frames]) + 1e-12

    def even(frame: Array) -> None:
        frame /= np.sqrt(separable(np.square(frame) * scale.visible, kernels) / coverage + floor)

    threaded_map(even, scale.frames)
    return scale

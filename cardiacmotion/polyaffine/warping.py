"""Makes an image move with a polyaffine transformation."""

import numpy as np
from scipy.spatial import KDTree

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.interpolation import sample_linear
from cardiacmotion.parallel import threaded_map
from cardiacmotion.polyaffine.transform import Polyaffine, VelocityField

FADE = (0.35, 1.0)
"""Between these distances from the heart, in units of its size, the velocity fades, so that the chest stays still."""


def warp_image(image: Volume, polyaffine: Polyaffine, heart_lps: Array) -> Array:
    """(frames, k, j, i). Resampling needs the inverse map, which is the flow of the opposite velocity."""
    size = polyaffine.regions.size_mm
    field = VelocityField(polyaffine.regions, margin=FADE[1] + 0.6)
    distances, _ = KDTree(heart_lps[:: len(heart_lps) // 5000 + 1]).query(field.grid.points_lps().reshape(-1, 3))
    field.design *= np.interp(distances / size, FADE, [1, 0])[:, None]
    box = image.grid.box_around(heart_lps, FADE[1] * size)
    points, voxels = image.grid.crop(box).points_lps(), image.voxels.astype(np.float32)

    def warp(coefficients: Array) -> Array:
        origins = field.move(-coefficients, points.reshape(-1, 3)).reshape(points.shape)
        frame = voxels.copy()
        frame[box] = sample_linear(voxels, image.grid.to_index(origins))
        return (frame if image.voxels.dtype.kind == "f" else np.rint(frame)).astype(image.voxels.dtype)

    return np.stack(threaded_map(warp, polyaffine.coefficients))

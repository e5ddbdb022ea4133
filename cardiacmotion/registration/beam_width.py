"""Which layer of the wall a sample's speckle comes from.

A beam is a third as wide as the wall, and its speckle moves with the brightest tissue in it. Beside the dark blood that
is deeper muscle, which moves less than the lining does. Unless that is allowed for, contraction reads low.
"""

import numpy as np

from cardiacmotion.anatomy.mesh import cell_centres, smooth_along, wall_nodes
from cardiacmotion.arrays import Array, dot, length, unit
from cardiacmotion.imaging.interpolation import sample_gradients
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.basis import WallMotion
from cardiacmotion.registration.sampling import node_weights

DEPTHS = np.linspace(0, 1, 6)
"""From the endocardium to the epicardium."""
SPECKLE_NEPERS = np.pi / np.sqrt(6)
"""The standard deviation of the logarithm of power, in fully developed speckle."""
FARTHEST_MM = 2.0
WITHIN_CELLS = 3.0


def speckle_depths(images: ScaleSpace, fitted: WallMotion) -> Array:
    """(levels, angles, `DEPTHS`): the depth d + s^2 * d(ln P)/dd, where the power that is read at depth d is centred.

    That is Tweedie's formula, for a mean power P under a Gaussian beam of variance s^2. The speckle gives the rest:
    grey values I are `SPECKLE_NEPERS` / sd(I) nepers each, and s^2 is about var(I) / var(dI/dd).
    """
    nodes = fitted.move(cell_centres(wall_nodes(fitted.basis.wall)))

    def read(frame: int) -> Array:
        index = images.grid.to_index(np.tensordot(node_weights(DEPTHS), nodes[frame], 1))
        found = sample_gradients(images.centred(frame), index.reshape(-1, 3)).reshape(*index.shape[:-1], 4)
        outwards = unit(nodes[frame, 2] - nodes[frame, 0]) @ images.grid.lps_to_index
        return np.stack([found[..., 0], dot(found[..., 1:], outwards)])

    samples = np.moveaxis(np.stack(threaded_map(read, range(len(nodes))), axis=1), 2, -1)
    grey, gradient = (smooth_along(part.var(axis=0)[..., 1:-1].mean(axis=-1), WITHIN_CELLS) for part in samples)
    per_gradient = SPECKLE_NEPERS * np.sqrt(grey) / (gradient + 1e-12)
    shifts_mm = per_gradient[..., None] * smooth_along(samples[1].mean(axis=0), WITHIN_CELLS)
    thickness_mm = length(nodes[:, 2] - nodes[:, 0]).mean(axis=0)[..., None]
    return DEPTHS + np.clip(shifts_mm, -FARTHEST_MM, FARTHEST_MM) / thickness_mm

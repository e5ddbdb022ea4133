"""Lagrangian strain on the wall mesh."""

import numpy as np

from cardiacmotion.anatomy.mesh import LAYERS, cell_centres, cell_edges, local_directions
from cardiacmotion.arrays import Array, dot, length, perpendicular, unit
from cardiacmotion.parallel import threaded_map

COMPONENTS = ("radial", "circumferential", "longitudinal", "area")
CIRCUMFERENTIAL, LONGITUDINAL = COMPONENTS.index("circumferential"), COMPONENTS.index("longitudinal")
CONTRACTION = np.array([1, -1, -1, -1])
"""The sign that each component takes when muscle contracts."""
SIMPSON = np.array([1, 4, 1]) / 6


def mid_wall_strain(nodes_lps: Array, ed_frame: int) -> Array:
    """(frames, levels, angles, 4 components): the engineering strain of `layer_strain` in its middle layer alone."""
    inner, outer = (cell_centres(nodes_lps[:, layer]) for layer in (0, 2))
    return _strain(nodes_lps[:, 1], outer - inner, ed_frame, "engineering", sheared=False)


def in_layer(strain: Array, layer: str) -> Array:
    """One of the three layers of `layer_strain`, or for "wall" their mean by Simpson's rule."""
    return np.einsum("l,tl...->t...", SIMPSON, strain) if layer == "wall" else strain[:, LAYERS.index(layer)]


def layer_strain(nodes_lps: Array, ed_frame: int, definition: str, sheared: bool = True) -> Array:
    """(frames, 3 layers, levels, angles, 4 components) in percent, from the mesh's nodes (frames, 3 layers, ..., 3).

    The directions are those of the wall at end-diastole, whichever frame was outlined. Where the
    images cannot show that the layers are `sheared`, radial strain is the thickening straight across them.
    """
    inner, middle, outer = np.moveaxis(cell_centres(nodes_lps), 1, 0)
    across = middle - inner, outer - inner, outer - middle
    return np.stack(
        threaded_map(lambda n: _strain(nodes_lps[:, n], across[n], ed_frame, definition, sheared), range(3)), 1
    )


def _strain(nodes_lps: Array, across: Array, ed_frame: int, definition: str, sheared: bool) -> Array:
    """Of one layer, from its nodes and the vectors `across` the wall at its cells."""
    edges = np.stack([across, *cell_edges(nodes_lps)], axis=-2)
    stretched = (local_directions(nodes_lps[ed_frame]) @ np.linalg.inv(edges[ed_frame])) @ edges
    if not sheared:
        normals = unit(np.cross(stretched[..., 1, :], stretched[..., 2, :]))
        stretched[..., 0, :] -= perpendicular(stretched[..., 0, :], normals)
    return directional_strain(stretched, definition)


def directional_strain(stretched: Array, definition: str) -> Array:
    """(..., 4) in percent, from what the unit radial, circumferential and longitudinal vectors became (..., 3, 3)."""
    lines = length(stretched) - 1 if definition == "engineering" else (dot(stretched, stretched) - 1) / 2
    area = length(np.cross(stretched[..., 1, :], stretched[..., 2, :])) - 1
    return 100 * np.concatenate([lines, area[..., None]], axis=-1)

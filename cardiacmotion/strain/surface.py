"""The wall as a closed surface with values on it, for ParaView and Slicer."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.mesh import ANGLES, LEVELS
from cardiacmotion.arrays import Array
from cardiacmotion.strain.deformation import COMPONENTS


@dataclass(frozen=True, eq=False)
class MovingWall:
    points_lps: Array
    """(frames, points, 3): the endocardium, then the epicardium."""
    quads: Array
    """(faces, 4), facing out of the muscle."""
    values: dict[str, Array]
    """Each (frames, faces)."""

    @classmethod
    def of(cls, nodes_lps: Array, cell_values: dict[str, Array], shown: Array | bool = True) -> "MovingWall":
        """From a mesh's nodes (frames, layers, ...), and values that broadcast to (frames, LEVELS, ANGLES).

        `shown` (ANGLES,) marks the cells that get faces.
        """
        frames, nodes = len(nodes_lps), np.arange(2 * (LEVELS + 1) * ANGLES).reshape(2, LEVELS + 1, ANGLES)
        sheet = np.concatenate([nodes[0], nodes[1, ::-1]])  # up the inside, over the rim, and down the outside
        turned = np.roll(sheet, -1, axis=1)
        quads = np.stack([sheet[:-1], turned[:-1], turned[1:], sheet[1:]], axis=-1).reshape(-1, 4)
        points = nodes_lps[:, [0, -1]].reshape(frames, -1, 3)
        if np.linalg.det(points[0, quads[:, :3]] - points[0].mean(axis=0)).sum() < 0:
            quads = quads[:, ::-1]
        levels = [*range(LEVELS), LEVELS - 1, *reversed(range(LEVELS))]
        kept = np.broadcast_to(shown, (len(levels), ANGLES)).ravel()
        values = {
            name: np.broadcast_to(cells, (frames, LEVELS, ANGLES))[:, levels]
            .reshape(frames, -1)[:, kept]
            .astype(np.float32)
            for name, cells in cell_values.items()
        }
        return cls(points.astype(np.float32), quads[kept], values)


def strain_values(cells: Array) -> dict[str, Array]:
    return {f"{name}_percent": cells[..., n] for n, name in enumerate(COMPONENTS)}

"""What a method hands on."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.anatomy.mesh import WallMesh
from cardiacmotion.arrays import Array
from cardiacmotion.motion.motion import Motion


@dataclass(frozen=True, eq=False)
class Estimate:
    motion: Motion
    clarity: Array | None = None
    """On the mesh's cells: 0 where the image shows clutter instead of the wall."""

    mesh: WallMesh | None = None
    """On the outlined frame, if strain is to be read on another wall than the outline's."""
    twist_error_degrees: float = np.inf
    """Of a wall with no texture, where what turns with it was followed."""

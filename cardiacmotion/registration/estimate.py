"""What a method hands on."""

from dataclasses import dataclass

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

"""What a population model takes from one result."""

from dataclasses import dataclass

from cardiacmotion.arrays import Array
from cardiacmotion.polyaffine.transform import Polyaffine


@dataclass(frozen=True, eq=False)
class Member:
    polyaffine: Polyaffine
    """From end-diastole, which is its reference frame."""
    es_frame: int
    closed: bool
    cavity_ml: Array
    strain: Array
    """(frames, 18, 4): the result's own curves, for the 17 segments and the whole wall."""
    modality: str
    strain_kind: str
    """The definition and the layer of `strain`."""

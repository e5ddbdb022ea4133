"""What a search gives, or why it gives nothing."""

from dataclasses import dataclass

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.errors import InputError


@dataclass(frozen=True, eq=False)
class Found:
    frame: int
    landmarks: Landmarks
    """Without the insertions, where the septum is unsure."""
    notes: tuple[str, ...] = ()


class Unsure(InputError):
    """Its text says why. Of several searches that fail, the one that got farthest knows best."""

    def __init__(self, reason: str = "nothing in the images looks like one", progress: int = 0) -> None:
        super().__init__(reason)
        self.progress = progress

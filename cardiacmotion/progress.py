"""How long work says where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with a stage's name and the share of the work done before it. It may raise, to stop the work."""


def silent(stage: str, done: float) -> None:
    """Reports nothing."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """For a piece of work that takes up the whole's range from `start` to `end`."""
    return lambda stage, done: progress(stage, start + done * (end - start))

"""Where an axis is marked, for reports and panels alike."""

import numpy as np

from cardiacmotion.arrays import Array


def ticks(low: float, high: float, most: int) -> Array:
    """Round values, a step of 1, 2 or 5 times a power of ten apart, that reach from `low` to `high` or beyond.

    >>> ticks(-17.3, 2.0, 7).tolist()
    [-20.0, -15.0, -10.0, -5.0, 0.0, 5.0]
    """
    steps = np.outer(10.0 ** np.arange(-4, 6), [1, 2, 5]).ravel()
    first, last = np.floor(low / steps + 1e-9), np.ceil(high / steps - 1e-9)
    chosen = int((last - first < most).argmax())
    return steps[chosen] * np.arange(first[chosen], max(last[chosen], first[chosen] + 1) + 1) + 0.0

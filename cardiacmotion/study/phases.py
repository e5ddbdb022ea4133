"""A beat's own clock, on which beats of other lengths and frames meet: 0 is end-diastole, 1 end-systole, 2 the end."""

import numpy as np

from cardiacmotion.arrays import Array


def frame_phases(count: int, ed: int, es: int, closed: bool) -> Array:
    """(count,): systole and diastole are each stretched evenly. Outside systole, only a whole beat is not NaN."""
    frames = np.arange(count)
    if closed:
        return np.interp((frames - ed) % count, [0, (es - ed) % count, count], [0, 1, 2])
    return np.where((frames - ed) * (frames - es) <= 0, (frames - ed) / (es - ed or 1), np.nan)


def at_phases(values: Array, ed: int, es: int, closed: bool, phases: Array) -> Array:
    """A beat's values (frames, ...) at some phases, and NaN where it has no frames to tell."""
    own = frame_phases(len(values), ed, es, closed)
    order = np.argsort(own)[: np.isfinite(own).sum()]
    own, values = own[order], values[order]
    if closed:
        own, values = np.append(own, 2), np.concatenate([values, values[:1]])
    found = np.apply_along_axis(lambda column: np.interp(phases, own, column, right=np.nan), 0, values)
    found[(phases % 1 > 0) & (len(own) == 2)] = np.nan  # the ends alone do not show the way between them
    return found

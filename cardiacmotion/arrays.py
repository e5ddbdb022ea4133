"""The array type, and the few vector operations that every package needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def dot(a: Array, b: Array) -> Array:
    """Inner product along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def unit(vectors: Array) -> Array:
    """The vectors scaled to length 1. Zero vectors stay zero."""
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def perpendicular(vectors: Array, direction: Array) -> Array:
    """What is left of the vectors without their part along a unit direction."""
    return vectors - dot(vectors, direction)[..., None] * direction

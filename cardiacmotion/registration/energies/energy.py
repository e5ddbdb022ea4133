"""What the solver needs of an energy. Coefficients are (frames, 3, basis functions) throughout."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from cardiacmotion.arrays import Array


@dataclass(frozen=True, eq=False)
class Hessian:
    """An approximation, for preconditioning: the Kronecker product of a matrix over frames and one over a frame."""

    time: Array
    space: Array

    @cached_property
    def space_float32(self) -> Array:
        return self.space.astype(np.float32)


def symmetric_blocks(block: Callable[[int, int], Array]) -> Array:
    """A `Hessian.space`, from its block for each two axes a <= b."""
    upper = {(a, b): block(a, b) for a in range(3) for b in range(a, 3)}
    return np.block([[upper[a, b] if a <= b else upper[b, a].T for b in range(3)] for a in range(3)]).astype(float)


class Term(Protocol):
    """A term of the objective function."""

    def linearise(self, coefficients: Array) -> "Energy":
        """What one Gauss-Newton iteration minimises in its place, near these coefficients."""


class Energy(ABC):
    """A term that is cheap enough to minimise as it is."""

    hessian: Hessian

    @abstractmethod
    def __call__(self, coefficients: Array) -> tuple[float, Array]:
        """The value, and the gradient in the shape of `coefficients`."""

    def linearise(self, coefficients: Array) -> "Energy":
        return self

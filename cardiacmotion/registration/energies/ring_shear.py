"""An assumption for a wall with no texture: its layers do not slide along the long axis on average."""

from cardiacmotion.arrays import Array
from cardiacmotion.registration.deformation import LONGITUDINAL, RADIAL, ring_jacobian, ring_means
from cardiacmotion.registration.energies.shear import Shear

THICKENING_CENTRE = 0.8
"""The way from the apex to the base. Radial points away from there, so the wall is taken to thicken towards it."""


class RingShear(Shear):
    """E = weight / 2 * mean((the mean of s_lr around each ring)^2), with `Shear`'s s for longitudinal and radial.

    The same weight at every point would stiffen the whole wall.
    """

    FIRST, SECOND = [LONGITUDINAL], [RADIAL]

    def residual(self, shear: Array) -> Array:
        return ring_means(shear)

    def jacobian(self) -> Array:
        return ring_jacobian(super().jacobian())

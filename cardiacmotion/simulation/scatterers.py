"""What reflects ultrasound in and around a simulated heart, and how it moves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.simulation.heart import Heart

ECHOGENICITY = {"blood": 0.07, "contrast": 3.0, "wall": 1.0, "around": 0.45, "pericardium": 2.0, "valve": 2.5}
PERICARDIUM_MM, VALVE_MM, PAPILLARY_MM = 3.0, 2.0, 4.0
SLIDING = 0.6
"""The share of the epicardium's turning and descent that the pericardium does not follow."""


@dataclass(frozen=True, eq=False)
class Scatterers:
    """Arrays with a row for each. Places are in heart coordinates."""

    heart: Heart
    resting: Array
    brightness: Array
    blood: Array
    carried: Array
    """The share of the heart's motion that each takes. What surrounds the heart follows it less and less."""
    sliding: Array

    @classmethod
    def within(cls, heart: Heart, resting: Array, surroundings: bool, contrast: bool) -> "Scatterers":
        inside = heart.inside(resting, (0, 1, 1.4, 1.8, 2.2, 2.6))
        kinds, sliding = {"blood": inside[0], "wall": inside[1]}, np.zeros(len(resting))
        if surroundings:
            x, y, z = resting.T
            level, beyond_mm = z / heart.length_mm, z - heart.length_mm
            septal = np.abs(np.arctan2(x, y)) < np.radians(60)
            right_ventricle = septal & (level > 0.25) & ~inside[1] & inside[4]
            feet = 0.7 * heart.radius_mm * np.array([[0.6, -0.8], [-0.7, -0.7]])
            papillary = (length(resting[:, None, :2] - feet).min(axis=1) < PAPILLARY_MM) & (np.abs(level - 0.5) < 0.2)
            atrium = (beyond_mm > 0) & heart.inside(resting, 0.6)
            kinds = {
                "valve": inside[1] & (beyond_mm > 0) & (beyond_mm < VALVE_MM),
                "blood": (inside[0] & ~papillary) | atrium | right_ventricle,
                "wall": inside[1],
                "pericardium": heart.inside(resting, 1 + PERICARDIUM_MM / heart.thickness_mm),
            }
            sliding = SLIDING * ~inside[1]
        levels = ECHOGENICITY | {"blood": ECHOGENICITY["contrast" if contrast else "blood"]}
        brightness = np.select(list(kinds.values()), [levels[kind] for kind in kinds], levels["around"])
        blood = kinds["blood"] & (brightness == levels["blood"])
        return cls(heart, resting, brightness / (1 + contrast), blood, inside[1:].mean(axis=0), sliding)

    def paths(self, rows: Array) -> Callable[[float], Array]:
        """Where some of them are, as a function of the phase."""
        resting, heart = self.resting[rows], self.heart
        carried, sliding = self.carried[rows, None], self.sliding[rows, None]
        if not carried.any():
            return lambda _: resting
        moved, outer_mm = heart.paths(resting), np.array([heart.radius_mm] * 2 + [heart.length_mm]) + heart.thickness_mm
        normals = unit(np.minimum(resting - [0, 0, heart.length_mm], [np.inf, np.inf, 0]) / outer_mm**2)

        def at(phase: float) -> Array:
            shifts = moved(phase) - resting
            if sliding.any():
                shifts -= sliding * perpendicular(shifts, normals)
            return resting + carried * shifts

        return at

"""An analytic ventricle whose motion is known exactly."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.interpolation import sample_linear

TERRITORIES = {"lad-distal": (0.0, 0.25), "lad-proximal": (30.0, 0.5), "rca": (180.0, 0.55), "lcx": (270.0, 0.55)}
"""Each ischaemic territory's centre: degrees from mid-anterior through the septum, and the way from apex to base."""
FAMILIES = ("normal", *TERRITORIES, "dilated", "bundle-branch-block", "stiff")
LIFELIKE = {"unevenness": 0.12, "squeeze": 0.03, "slip": 0.08, "drift_mm": 2.0}
"""Each breaks one of the fit's priors by about as much as real hearts do."""


@dataclass(frozen=True)
class Heart:
    """The cavity's tip is the origin, z runs to the base, x is anterior, and y is towards the septum.

    Angle and height move by a map that ignores the radius, and the squared radius is then whatever
    keeps det F at 1, less any `squeeze`. `phase` runs from 0 to 1 over a beat, from end-diastole.
    """

    length_mm: float = 80.0
    radius_mm: float = 25.0
    thickness_mm: float = 9.0
    ejection: float = 0.58
    shortening: float = 0.16
    twist_degrees: float = 11.0
    systole: float = 0.375
    territory: str | None = None
    lateral_delay: float = 0.0
    """How late the lateral wall is against the septum, as a share of the beat."""
    unevenness: float = 0.0
    """How far contraction varies around a healthy wall, as a share of itself."""
    squeeze: float = 0.0
    """The share of its volume that the wall loses."""
    slip: float = 0.0
    """How far its layers slide along the axis, for each mm across them."""
    drift_mm: float = 0.0
    """How far the whole heart, with its tip, moves towards the base and the septum."""

    @classmethod
    def of_family(cls, family: str) -> "Heart":
        if family not in FAMILIES:
            raise InputError(f"there is no simulated heart called '{family}'; choose from {', '.join(FAMILIES)}")
        dilated = cls(92.0, 33.0, 8.0, ejection=0.3, shortening=0.08, twist_degrees=5.0)
        others = {"normal": cls(), "dilated": dilated, "bundle-branch-block": replace(dilated, lateral_delay=0.14)}
        others["stiff"] = cls(76.0, 22.0, 14.0, shortening=0.08)
        return others.get(family) or cls(territory=family)

    def activation(self, phase: Array | float) -> Array:
        """Contraction from 0 to 1: ejection, early filling, a pause, then the atrium's kick."""
        phase = np.asarray(phase) % 1
        filling = (phase - self.systole) / (1 - self.systole)
        return _ease(phase / self.systole) - 0.78 * _ease(filling / 0.45) - 0.22 * _ease((filling - 0.7) / 0.3)

    def radius_squared(self, angle: Array, z: Array, depth: Array | float) -> Array:
        """At rest, of the layer at `depth`: 0 is the endocardium, 1 the epicardium. Negative beyond its tip."""
        extra = depth * self.thickness_mm
        down = np.maximum(self.length_mm - z, 0) / (self.length_mm + extra)
        return (self.radius_mm + extra) ** 2 * (1 - down**2) * (1 + 0.08 * np.cos(2 * angle - 1))

    def inside(self, points: Array, depth: ArrayLike) -> Array:
        """Whether resting points lie within a layer, or each of some, which continues past the base as a tube."""
        angle, z, squared = _cylindrical(points)
        return squared < self.radius_squared(angle, z, np.reshape(depth, np.shape(depth) + (1,) * z.ndim))

    def labels(self, points: Array) -> Array:
        """1 cavity and 2 wall, for resting points."""
        cavity, within = self.inside(points, (0, 1))
        return ((2 * within - cavity) * (points[..., 2] < self.length_mm)).astype(np.uint8)

    def lattice(self) -> Array:
        """(3 layers, 25 levels from the base, 30 angles from 6 degrees past mid-anterior, 3): wall points at rest."""
        angle = np.radians(6 + 12 * np.arange(30))
        layers = []
        for depth in (0.0, 0.5, 1.0):
            z = self.length_mm - (self.length_mm + depth * self.thickness_mm) * np.sin(np.linspace(0.06, 1.4, 25))
            layers.append(_cartesian(angle, z[:, None], self.radius_squared(angle, z[:, None], depth)))
        return np.stack(layers)

    def landmarks(self) -> dict[str, Array]:
        angles, z = np.radians([30, 150]), np.full(2, self.length_mm / 2)
        anterior, inferior = _cartesian(angles, z, self.radius_squared(angles, z, 1))
        ends = {"apex": np.zeros(3), "base": np.array([0, 0, self.length_mm])}
        return ends | {"anterior insertion": anterior, "inferior insertion": inferior}

    def move(self, points: Array, phase: float) -> Array:
        """Where resting points are at `phase`."""
        return self.paths(points)(phase)

    def paths(self, points: Array) -> Callable[[float], Array]:
        """`move` as a function of the phase. What does not depend on that is computed once, and is most of the work."""
        angle, z, squared = _cylindrical(points)
        sheet, lining = self._sheet(angle, z), self._lining(angle, z)

        def at(phase: float) -> Array:
            (turn, rise, stretch), (inner, emptied) = sheet(phase), lining(phase)
            kept, hollow = 1 - self.squeeze * self.activation(phase), np.minimum(squared, inner)
            moved = ((1 - emptied) * hollow + kept * (squared - hollow)) / stretch
            return _cartesian(angle + turn, z + rise + self._slip(moved, phase), moved) + self._drift(phase)

        return at

    def rest(self, points: Array, phase: float) -> Array:
        """The inverse of `move`, through a table that is good to about a tenth of a millimetre."""
        step_rad, step_mm, lowest = np.pi / 45, 0.4, -40.0
        angle, z = np.arange(-45, 46) * step_rad, np.arange(lowest, self.length_mm + 50, step_mm)[:, None]
        old_angle, old_z = angle, z
        for _ in range(5):
            turn, rise, stretch = self._sheet(old_angle, old_z)(phase)
            old_angle, old_z = angle - turn, old_z + (z - old_z - rise) / stretch
        tables = np.broadcast_arrays(*self._sheet(old_angle, old_z)(phase), *self._lining(old_angle, old_z)(phase))
        angle, z, squared = _cylindrical(points - self._drift(phase))
        z, kept = z - self._slip(squared, phase), 1 - self.squeeze * self.activation(phase)
        index = np.stack([np.zeros_like(z), (z - lowest) / step_mm, angle / step_rad + 45], axis=-1)
        turn, rise, stretch, inner, emptied = (sample_linear(np.stack([table, table]), index) for table in tables)
        hollow = np.minimum(squared * stretch, (1 - emptied) * inner)
        squared = hollow / (1 - emptied) + (squared * stretch - hollow) / kept
        return _cartesian(angle - turn, z - rise, squared)

    def _slip(self, squared: Array, phase: float) -> Array:
        return self.slip * self.activation(phase) * np.minimum(np.sqrt(squared) - self.radius_mm, self.thickness_mm)

    def _drift(self, phase: float) -> Array:
        return self.drift_mm * self.activation(phase) * np.array([0, 0.6, 0.8])

    def _sheet(self, angle: Array, z: Array) -> Callable[[float], tuple[Array, Array, Array]]:
        """Turn, rise, and their map's area stretch. Where they ignore the angle, they have the shape of `z`."""
        tiny = 1e-5
        here, above = self._slide(angle, z), self._slide(angle, z + tiny)
        beside = self._slide(angle + tiny, z) if self.territory or self.lateral_delay else None

        def at(phase: float) -> tuple[Array, Array, Array]:
            (turn, rise), (turn_z, rise_z) = here(phase), above(phase)
            turn_a, rise_a = beside(phase) if beside else (turn, rise)
            stretch = (1 + (turn_a - turn) / tiny) * (1 + (rise_z - rise) / tiny)
            return turn, rise, stretch - (turn_z - turn) * (rise_a - rise) / tiny**2

        return at

    def _lining(self, angle: Array, z: Array) -> Callable[[float], tuple[Array, Array]]:
        """The cavity's squared radius, and the share of that which is emptied."""
        level = z / self.length_mm
        health = 1 + self.unevenness * _off_tip(level) * np.sin(2 * angle + 3 * level) if self.unevenness else 1
        if self.territory:
            centre = TERRITORIES[self.territory][1]
            health = health - health * self._sector(angle, level) * np.exp(-(((level - centre) / 0.3) ** 2))
        inner, late = np.maximum(self.radius_squared(angle, z, 0), 0), self._late(angle, level)
        off_cap = _ease(z / (0.15 * self.length_mm))
        return lambda phase: (inner, self.ejection * (self.activation(phase - late) * health) * off_cap)

    def _slide(self, angle: Array, z: Array) -> Callable[[float], tuple[Array, Array]]:
        level = z / self.length_mm
        # The cap thickens, so shortening sets in only above it.
        shortened = 1.25 * level - 0.25 * np.tanh(level / 0.12)
        if self.territory:
            centre = TERRITORIES[self.territory][1]
            shortened = shortened - self._sector(angle, level) * 0.15 * (
                erf((level - centre) / 0.3) + erf(centre / 0.3)
            )
        turned, late = 0.65 - np.clip(level, -0.3, 1.3), self._late(angle, level)
        return lambda phase: (
            np.radians(self.twist_degrees) * self.activation(phase) * turned * 1.5,
            -self.shortening * self.length_mm * self.activation(phase - late) * shortened,
        )

    def _late(self, angle: Array, level: Array) -> Array | float:
        return self.lateral_delay and self.lateral_delay * _off_tip(level) * (1 - np.cos(angle - np.pi / 2)) / 2

    def _sector(self, angle: Array, level: Array) -> Array:
        """How far a place lies on the ischaemic territory's side."""
        assert self.territory
        return 0.95 * _off_tip(level) * np.exp(3 * (np.cos(angle - np.radians(TERRITORIES[self.territory][0])) - 1))


def _off_tip(level: Array) -> Array:
    """Near the tip nothing may depend on the angle, which has no meaning there."""
    return _ease(level / 0.3)


def _ease(way: Array) -> Array:
    return (1 - np.cos(np.pi * np.clip(way, 0, 1))) / 2


def _cylindrical(points: Array) -> tuple[Array, Array, Array]:
    x, y, z = np.moveaxis(np.asarray(points, float), -1, 0)
    return np.arctan2(y, x), z, x * x + y * y


def _cartesian(angle: Array, z: Array, squared: Array) -> Array:
    radius = np.sqrt(np.maximum(squared, 0))
    return np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), z), axis=-1)

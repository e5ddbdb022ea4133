"""Brings one subject's parameters to the common space and the common cycle (McLeod et al., II-B).

The cycle's peak is fixed, and not the cohort's mean as in the paper. Nothing here then depends on
other subjects, so cross-validation cannot leak through it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from cardiacmotion.arrays import Array
from cardiacmotion.atlas.member import Member
from cardiacmotion.atlas.space import SIZE, template, to_common
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.polyaffine.regions import REGIONS

PHASES = np.arange(30) / 30
SYSTOLE = 12
"""The phase to which end-systole is brought."""
FINE = np.arange(200) / 200


@dataclass(frozen=True, eq=False)
class Aligned:
    """One subject, or several along a first axis. NaN marks what was not acquired, or was shifted in."""

    parameters: Array
    """(phases, 204)"""
    strain: Array
    """(phases, 18, 4)"""
    delays: Array
    """(17,): how late each region's peak is against the cavity's least volume, as a share of the cycle."""
    systole: Array
    """(): the share of the cycle from end-diastole to the least volume."""
    covered: Array
    """(phases,): where the clip has frames."""
    ejection: Array
    """(): the ejection fraction, from 0 to 1. NaN in an atlas of version 1."""

    @property
    def shared_phases(self) -> Array:
        """(phases,): those that each of several subjects has."""
        return np.logical_and.reduce(self.covered)

    @classmethod
    def stack(cls, subjects: list["Aligned"]) -> "Aligned":
        return cls(
            *(np.stack(values) for values in zip(*(vars(subject).values() for subject in subjects), strict=True))
        )

    def __getitem__(self, chosen: Array | int | None) -> "Aligned":
        return Aligned(*(values[chosen] for values in vars(self).values()))


def align(member: Member, method: str) -> Aligned:
    """`method` is "warp", "shift" (of the whole heart), "regional" (the paper's) or "none"."""
    frames, ed = len(member.cavity_ml), member.polyaffine.reference_frame
    parameters, strain = to_common(member.polyaffine), member.strain.reshape(frames, -1)
    ejection = np.array(1 - member.cavity_ml[member.es_frame] / member.cavity_ml[ed])
    if frames < FEWEST_FRAMES or not member.closed:  # the length of the cycle is unknown
        covered = np.isin(np.arange(len(PHASES)), [0, SYSTOLE])
        known = np.full((len(PHASES), SIZE + strain.shape[1]), np.nan, np.float32)
        known[covered] = np.hstack([parameters, strain])[[ed, member.es_frame]]
        return Aligned(
            known[:, :SIZE],
            known[:, SIZE:].reshape(len(PHASES), -1, 4),
            np.full(REGIONS, np.nan),
            np.array(np.nan),
            covered,
            ejection,
        )

    order, times = np.arange(ed, ed + frames + 1) % frames, np.arange(frames + 1) / frames
    motion, curves, volume = (
        CubicSpline(times, np.nan_to_num(values[order]), bc_type="periodic")
        for values in (parameters, strain, member.cavity_ml)
    )
    systole = float(np.clip(_peak_time(-volume(FINE)[:, None], 0.9)[0], 0.05, 0.95))
    delays = _delays(template().stretches(motion(FINE)), _peak_time(-volume(FINE)[:, None], 0.5)[0])
    shifted = PHASES + systole - PHASES[SYSTOLE]
    whole = {"warp": PchipInterpolator([0, PHASES[SYSTOLE], 1], [0, systole, 1])(PHASES), "none": PHASES}.get(
        method, shifted
    )
    when = whole[:, None] + np.append(delays, 0) * (method == "regional")  # (phases, 17 regions and the whole wall)
    inside = np.where((when >= 0) & (when <= 1), 1, np.nan)[..., None]

    def read(spline: CubicSpline, regions: int) -> Array:
        if method != "regional":
            return spline(whole).reshape(len(PHASES), regions, -1) * inside[:, :regions]
        each = [spline(when[:, n]).reshape(len(PHASES), regions, -1)[:, n] for n in range(regions)]
        return np.stack(each, axis=1) * inside[:, :regions]

    measured = read(curves, REGIONS + 1) + 0 * member.strain[ed]  # keeps the NaN of segments that were left out
    aligned = read(motion, REGIONS).reshape(len(PHASES), SIZE)
    return Aligned(
        aligned.astype("f4"), measured.astype("f4"), delays, np.array(systole), np.ones(len(PHASES), bool), ejection
    )


def _delays(stretches: Array, whole: float) -> Array:
    """The paper takes the peak of the trace, which incompressibility reduces to noise.

    This takes the trace along the wall alone, and distrusts a peak that is weak or far from the cavity's.
    """
    contraction = -stretches[..., 1:].sum(axis=-1)
    delays = (_peak_time(contraction, 0.5) - whole + 0.5) % 1 - 0.5
    height = contraction.max(axis=0)
    return delays * ((height > 0.25 * np.median(height)) & (np.abs(delays) < 0.3))


def _peak_time(curves: Array, above: float) -> Array:
    """The circular centre of each curve's top, which unlike its highest sample is steady on a plateau."""
    rise = curves - curves[0]
    top = np.maximum(rise - above * rise.max(axis=0), 0)
    return np.angle(np.exp(2j * np.pi * FINE) @ top) / (2 * np.pi) % 1

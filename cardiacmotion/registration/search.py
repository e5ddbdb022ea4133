"""Where the fit of a plane or of echo starts. No gradient leads to a wall that has jumped by its own width, so whole
contractions are tried, from none to a cavity that all but closes.
"""

import numpy as np
from scipy.special import ndtri

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array, unit
from cardiacmotion.parallel import threaded_map
from cardiacmotion.registration.basis import WallBasis, WallMotion
from cardiacmotion.registration.samples import MovingSamples

CANDIDATES = 2048
RADIAL, LONGITUDINAL = (0.73, 1.03), (0.74, 1.02)
"""The epicardium's stretches that are tried. All within these are taken to be equally likely."""
THICKENING, THICKENING_SD = 0.6, 0.24
"""Of what would keep the wall's volume. Muscle passes through a plane, and trabeculae hide some of it."""
APEX_SD_MM, SHIFT_SD_MM, TURN_SD_RAD, ROCKING_SD = 2.0, 3.2, 0.05, 0.06
INDEPENDENT_SAMPLES = 22.0
"""As many as the images are worth. Neighbouring samples err alike, so they are few."""
EXPANSION_ODDS = 0.05
"""Most outlines are of end-diastole, and a poor image fits either way about as well."""
SHARES = np.linspace(-1.2, 1.2, 25)
"""Of the motion that was found, which are tried on the other frames."""


def search_contractions(basis: WallBasis, samples: MovingSamples, reference: int) -> WallMotion:
    """The mean of the contractions, or else of the expansions, weighted by their likelihood on the frame that is
    least like the outlined one. The mean is much steadier than the best. Each other frame takes a share of it.
    """
    still = WallMotion.still(basis, len(samples.scale.frames))
    outlined = samples.read_on(reference, still.coefficients[:1]), samples.visibility(still.coefficients[:1])

    def likelihoods(frame: int, tried: Array) -> Array:
        """Their logarithm, -n / 2 * ln(1 - c), with c = 2 sum of I_t I_ref / sum of (I_t^2 + I_ref^2).

        I_t is 0 where the wall would leave the sector, so that leaving it earns nothing.
        """
        (first, seen), values = outlined, samples.read_on(frame, tried)
        shown = values * samples.visibility(tried) * seen
        alike = 2 * (shown * first).sum(axis=(1, 2)) / ((shown * values + seen * first**2).sum(axis=(1, 2)) + 1e-6)
        return -INDEPENDENT_SAMPLES / 2 * np.log(np.maximum(1 - alike, 1e-3))

    frames = [frame for frame in range(len(still.coefficients)) if frame != reference]
    farthest = min(frames, key=lambda frame: likelihoods(frame, still.coefficients[:1])[0])
    modes, found = _modes(basis, _sideways(basis.wall, samples)), []
    for power, odds in ((1, 1.0), (-1, EXPANSION_ODDS)):
        tried = np.tensordot(_amounts(basis.wall, len(modes), power), modes, 1)
        weights = np.exp(np.concatenate(threaded_map(lambda part: likelihoods(farthest, part), np.split(tried, 16))))
        found.append((odds * weights.sum(), np.average(tried, 0, weights)))
    whole = max(found, key=lambda each: each[0])[1]
    for frame in frames:
        share = 1 if frame == farthest else SHARES[likelihoods(frame, np.multiply.outer(SHARES, whole)).argmax()]
        still.coefficients[frame] = share * whole
    return still


def _sideways(wall: Wall, samples: MovingSamples) -> Array:
    """(1 or 2, 3): the directions across the axis that the view shows, in heart coordinates."""
    grid = samples.scale.grid
    if grid.is_plane:
        return unit(np.cross(wall.axes.directions_lps @ grid.steps_lps[0], [0, 0, 1]))[None]
    return np.eye(3)[:2]


def _modes(basis: WallBasis, sideways: Array) -> Array:
    """(modes, 3, functions): radial and longitudinal stretch, thickening inwards, and the apex's retreat. Then, for
    each direction sideways: a shift, a turn, and the base's rocking.
    """
    wall, up, depths = basis.wall, np.eye(3)[2], np.array([0, 0.5, 1])
    projections, normals = wall.ellipsoid.scatter(60)
    points_lps = wall.points_lps(projections, normals, depths)
    points, long_mm = wall.axes.to_heart(points_lps), wall.axes.length_mm
    z = points[..., 2:]
    inwards = np.multiply.outer(depths - 1, wall.heights(projections)[1][:, None] * normals)
    fields = [points - z * up, z * up, inwards, (1 - z / long_mm) * up]
    for side in sideways:
        x = (points @ side)[..., None]
        fields += [side + 0 * x, (z - long_mm / 2) * side - x * up, x * z / long_mm * up]
    shifts = np.reshape(fields, (len(fields), -1, 3)) @ wall.axes.directions_lps
    return (np.linalg.pinv(basis(points_lps), 1e-3) @ shifts).swapaxes(1, 2)


def _amounts(wall: Wall, modes: int, power: int) -> Array:
    """(`CANDIDATES`, modes), spread evenly by Roberts' sequence. With a `power` of -1 they are expansions.

    A ring of outer radius R and thickness h that keeps its volume has h' = rR - sqrt((rR)^2 - (2R - h) h / l) under
    stretches r and l.
    """
    root = max(np.roots([1, *[0] * (modes - 1), -1, -1]).real)
    evenly = (0.5 + np.outer(np.arange(1, CANDIDATES + 1), root ** -np.arange(1.0, modes + 1))) % 1
    radial, longitudinal = (
        np.interp(evenly[:, n], (0, 1), ends) ** power for n, ends in enumerate((RADIAL, LONGITUDINAL))
    )
    normal, thick = ndtri(evenly[:, 2:]), wall.usual_thickness_mm
    outer = wall.ellipsoid.short_mm + thick
    hollow = np.maximum((radial * outer) ** 2 - (2 * outer - thick) * thick / longitudinal, 0.04 * outer**2)
    thickening = ((radial * outer - np.sqrt(hollow)) / thick - 1) * (THICKENING + THICKENING_SD * normal[:, 0])
    spreads = [APEX_SD_MM * wall.size, *[SHIFT_SD_MM * wall.size, TURN_SD_RAD, ROCKING_SD] * (modes // 3 - 1)]
    return np.column_stack([radial - 1, longitudinal - 1, thickening, normal[:, 1:] * spreads])

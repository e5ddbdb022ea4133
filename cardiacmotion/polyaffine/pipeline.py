"""Polyaffine fitting from end to end."""

import numpy as np

from cardiacmotion.anatomy.mesh import WallMesh
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.polyaffine.demons import ROUGH, DemonsParameters, fit_polyaffine
from cardiacmotion.polyaffine.regions import Regions
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.progress import Progress
from cardiacmotion.registration.estimate import Estimate
from cardiacmotion.registration.extension import motion_grid
from cardiacmotion.registration.fitting import Fit
from cardiacmotion.registration.tracks import Tracks
from cardiacmotion.settings import Settings


def fit_regions(fit: Fit, mesh: WallMesh, settings: Settings, progress: Progress) -> tuple[Estimate, Polyaffine | None]:
    """The motion, and the polyaffine transformation too if that is all the motion is."""
    progress("Fitting the 17 regions", 0.1)
    wall, regions = fit.wall, Regions.of(fit.wall.axes, mesh.nodes_lps[1], mesh.segments)
    demons = ROUGH if settings.refine and fit.hinges and fit.cycle.frames >= FEWEST_FRAMES else DemonsParameters()
    polyaffine = fit_polyaffine(wall, regions, fit.views[0], fit.cycle, demons)
    if not settings.refine:
        return Estimate(polyaffine.motion(motion_grid(wall))), polyaffine
    progress("Refining against the images", 0.3)
    points = wall.points_lps(*wall.ellipsoid.scatter(300), np.array([0, 0.5, 1])).reshape(-1, 3)
    return fit.estimate(fit.refine(fit.follow(Tracks.certain(polyaffine.trajectories(points))))), None

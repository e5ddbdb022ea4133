"""Polyaffine fitting from end to end."""

import numpy as np

from cardiacmotion.anatomy.mesh import WallMesh
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.images.scales import ScaleSpace
from cardiacmotion.motion.cycle import Cycle
from cardiacmotion.motion.estimate import Estimate
from cardiacmotion.motion.extension import extend, motion_grid
from cardiacmotion.motion.fitting import fit_tracks, refine
from cardiacmotion.motion.recipes import recipe_for
from cardiacmotion.motion.tracks import Tracks
from cardiacmotion.polyaffine.demons import Demons, fit_polyaffine
from cardiacmotion.polyaffine.regions import Regions
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.progress import Progress
from cardiacmotion.settings import Settings


def fit_regions(
    wall: Wall, mesh: WallMesh, images: ScaleSpace, cycle: Cycle, settings: Settings, progress: Progress
) -> tuple[Estimate, Polyaffine | None]:
    """The motion, and the polyaffine transformation too if that is all the motion is."""
    progress("Fitting the 17 regions", 0.1)
    regions = Regions.of(wall.axes, mesh.nodes_lps[1], mesh.segments)
    polyaffine = fit_polyaffine(wall, regions, images, cycle, Demons())
    if not settings.refine:
        return Estimate(polyaffine.motion(motion_grid(wall))), polyaffine
    progress("Refining against the images", 0.3)
    recipe = recipe_for(images)
    points = wall.points_lps(*wall.chart.scatter(300), np.array([0, 0.5, 1])).reshape(-1, 3)
    tracks = Tracks.certain(polyaffine.trajectories(points))
    fitted = refine(fit_tracks(wall, tracks, cycle, recipe), tracks, images, cycle, recipe)
    return Estimate(extend(fitted, cycle.reference, images.textured)), None

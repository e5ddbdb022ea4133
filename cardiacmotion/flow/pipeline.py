"""Flow network tracking from end to end."""

from dataclasses import fields

import numpy as np

from cardiacmotion.anatomy.mesh import WallMesh
from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import Array
from cardiacmotion.flow.features import check_available
from cardiacmotion.flow.sampling import MovingSurface
from cardiacmotion.flow.tracking import track_surface
from cardiacmotion.images.scales import ScaleSpace
from cardiacmotion.motion.basis import WallMotion
from cardiacmotion.motion.cycle import Cycle
from cardiacmotion.motion.estimate import Estimate
from cardiacmotion.motion.extension import extend
from cardiacmotion.motion.fitting import fit_tracks, predict, refine
from cardiacmotion.motion.recipes import recipe_for
from cardiacmotion.motion.tracks import Tracks
from cardiacmotion.parallel import threaded_map
from cardiacmotion.progress import Progress
from cardiacmotion.segmentation.clutter import wall_clarity
from cardiacmotion.segmentation.propagate import propagate
from cardiacmotion.settings import TrackSettings


def track_wall(
    wall: Wall, mesh: WallMesh, images: ScaleSpace, cycle: Cycle, settings: TrackSettings, progress: Progress
) -> Estimate:
    check_available(settings.feature)
    recipe = recipe_for(images)
    progress("Finding the contraction", 0.05)
    predicted = predict(wall, images, cycle, recipe)
    progress("Segmenting every frame", 0.15)
    surfaces, clarity = segment(mesh, images, predicted, cycle)
    images.forget(keep=images.speckle())
    progress("Solving the flow network", 0.3)
    tracks = match(surfaces, images, clarity, cycle, settings)
    progress("Fitting the dense motion", 0.45)
    fitted = fit_tracks(wall, tracks, cycle, recipe, predicted)
    if settings.refine:
        progress("Refining against the images", 0.5)
        fitted = refine(fitted, tracks, images, cycle, recipe, clarity)
    return Estimate(extend(fitted, cycle.reference, images.textured), clarity)


def segment(
    mesh: WallMesh, images: ScaleSpace, predicted: WallMotion, cycle: Cycle
) -> tuple[list[MovingSurface], Array]:
    """The endocardium and the epicardium through the cycle, and the wall's clarity."""
    inner, outer = propagate(images, mesh, predicted, cycle)
    endocardium, middle, epicardium = mesh.centres_lps
    clarity = np.ones(mesh.segments.shape)
    if images.textured:
        clarity = wall_clarity(images.speckle(), middle, inner.confidence)
    return [
        MovingSurface.of(predicted, endocardium, inner, 1),
        MovingSurface.of(predicted, epicardium, outer, -1),
    ], clarity


def match(
    surfaces: list[MovingSurface], images: ScaleSpace, clarity: Array, cycle: Cycle, settings: TrackSettings
) -> Tracks:
    speckle = images.speckle()
    found = threaded_map(lambda surface: track_surface(surface, speckle, clarity, cycle, settings), surfaces)
    return Tracks(*(np.concatenate([getattr(part, field.name) for part in found], axis=1) for field in fields(Tracks)))

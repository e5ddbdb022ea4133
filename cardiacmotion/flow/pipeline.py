"""Flow network tracking from end to end."""

from dataclasses import fields

import numpy as np

from cardiacmotion.anatomy.mesh import WallMesh
from cardiacmotion.arrays import Array
from cardiacmotion.flow.features import check_available
from cardiacmotion.flow.sampling import MovingSurface
from cardiacmotion.flow.tracking import track_surface
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.parallel import threaded_map
from cardiacmotion.progress import Progress
from cardiacmotion.registration.basis import WallMotion
from cardiacmotion.registration.estimate import Estimate
from cardiacmotion.registration.fitting import Fit
from cardiacmotion.registration.tracks import Tracks
from cardiacmotion.segmentation.clutter import wall_clarity
from cardiacmotion.segmentation.propagate import propagate
from cardiacmotion.settings import TrackSettings


def track_wall(fit: Fit, mesh: WallMesh, settings: TrackSettings, progress: Progress) -> Estimate:
    check_available(settings.feature)
    images = fit.views[0]
    progress("Finding the contraction", 0.05)
    predicted = fit.predict()
    progress("Segmenting every frame", 0.15)
    surfaces, clarity = segment(mesh, images, predicted, fit.cycle)
    images.forget_blurs()
    progress("Solving the flow network", 0.3)
    tracks = match(surfaces, images, clarity, fit.cycle, settings)
    progress("Fitting the dense motion", 0.45)
    fitted = fit.follow(tracks, predicted)
    if settings.refine:
        progress("Refining against the images", 0.5)
        fitted = fit.refine(fitted, tracks, clarity)
    images.keep_only(images.speckle())
    return fit.estimate(fitted, clarity)


def segment(
    mesh: WallMesh, images: ScaleSpace, predicted: WallMotion, cycle: Cycle
) -> tuple[list[MovingSurface], Array]:
    """The endocardium and the epicardium through the cycle, and the wall's clarity."""
    inner, outer = propagate(images, mesh, predicted, cycle)
    endocardium, middle, epicardium = mesh.centres_lps
    surfaces = [MovingSurface.of(predicted, endocardium, inner, 1), MovingSurface.of(predicted, epicardium, outer, -1)]
    return surfaces, wall_clarity(images, middle, inner.confidence)


def match(
    surfaces: list[MovingSurface], images: ScaleSpace, clarity: Array, cycle: Cycle, settings: TrackSettings
) -> Tracks:
    speckle = images.speckle()
    found = threaded_map(lambda surface: track_surface(surface, speckle, clarity, cycle, settings), surfaces)
    return Tracks(*(np.concatenate([getattr(part, field.name) for part in found], axis=1) for field in fields(Tracks)))

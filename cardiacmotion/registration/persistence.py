"""What an echo can show, judged from the clip itself: speckle that lasts, and the mitral annulus."""

import numpy as np

from cardiacmotion.anatomy.wall import Wall
from cardiacmotion.arrays import unit
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.imaging.scales import ScaleSpace

LEAST_PERSISTENCE = 0.2
"""In simulations it is 0.25 to 0.5 where speckle lasts several frames, and 0.15 where it lasts one amid clutter."""
LEAST_ANNULUS_CONTRAST = 0.2
"""In simulations it is 0.57 or more with a valve, and at most 0.07 without."""


def persistence(images: ScaleSpace, wall: Wall) -> float:
    """The speckle's correlation between neighbouring frames where the wall is slow, less that between distant ones.

    What distant frames share is clutter and edges. A few frames are too far apart for any speckle to link them.
    """
    if len(images) < FEWEST_FRAMES:
        return 0.0
    speckle, points = images.speckle(), wall.points_lps(*wall.ellipsoid.scatter(2000), np.array([0.3, 0.7]))
    seen = points[speckle.visibility(points) > 0.5]
    values = np.stack([speckle.sample(frame, seen) for frame in range(len(images))])
    limit = np.median(np.abs(values))  # so that a few bright edges do not decide it
    correlations = (alike := unit(np.clip(values, -limit, limit))) @ alike.T
    return float(np.percentile(np.diagonal(correlations, 1), 75) - np.percentile(correlations, 25))


def annulus_contrast(images: ScaleSpace, wall: Wall) -> float:
    """How much the outlined frame changes along the axis around the base, over the contrast between wall and blood.

    Where nothing marks the base, borders cannot show the wall shorten.
    """
    scale, levels = images.outlines(), wall.ellipsoid.meridian_mm + wall.size * np.arange(-14, 15, 2.0)[:, None]
    rings = wall.points_lps(*wall.ellipsoid.place(levels, np.arange(36) * np.pi / 18), np.array([-1.5, -0.5, 0.5]))
    profiles = np.average(scale.sample(images.reference, rings), 2, scale.visibility(rings) + 1e-6)
    return float(np.ptp(profiles, axis=1).max() / (np.abs(profiles[2, :3] - profiles[0, :3]).mean() + 1e-9))


def speckle_lasts(images: ScaleSpace, wall: Wall) -> bool:
    """Whether it shows the wall turn and shear. A plane's figures do not need that."""
    return images.textured and (images.grid.is_plane or persistence(images, wall) > LEAST_PERSISTENCE)


def annulus_hidden(images: ScaleSpace, wall: Wall) -> bool:
    """Whether it is echo in which no border shows how far the base descends."""
    return images.textured and annulus_contrast(images, wall) < LEAST_ANNULUS_CONTRAST

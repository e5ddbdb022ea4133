"""The numbers behind the first outline. Tuned on the data that docs/benchmarks.md names.

Lengths are for an adult, intensities run from 0 for muscle to 1 for blood, and a clean edge scores about 1.
"""

from dataclasses import dataclass

STEP_MM = 0.6
"""Between the samples on a ray."""
USUAL_RADIUS_MM = 33.0
"""Of an adult's epicardium at mid level. A smaller heart's lengths are scaled down."""
FULL_WIDTH_LEVEL = 0.7
"""The way from the apex to the base at which the first guess of the cavity stops widening."""
CAVITY_SHARE = 0.72
"""The first guess of the endocardium's radius, over the epicardium's."""
THICKEST_MM, THINNEST_MM = 26.0, 2.5
"""Of the wall."""
MUSCLE_BAND_MM = 7.0
"""Beyond the endocardium, where muscle's intensity is read."""
MUSCLE_PERCENTILE = 25
"""Of that band, counted from the side that is unlike blood."""
MUSCLE_BELOW = 0.3
"""The intensity under which a sample is muscle."""
WALL_BEGINS_BELOW, DARKENING_ABOVE = 0.25, 0.15
"""Intensities along a ray: where the blood has been left, and down to which a fall is still its edge."""
FIRST_BAND = 0.35
"""Of the epicardium's radius: where muscle is sought beyond the first guess of the endocardium."""
ABOVE_CAP_LEVEL, LEAST_TAPER = 0.25, 0.6
"""Planes cut the apex slantwise. The usual thickness is read above this level, and the slant is limited."""
CENTRE_REACH_PLANES, SHAPE_REACH_PLANES = 2.0, 1.2
"""Over which planes that are cut from a volume share their centres and their rings."""
CROP_MARGIN_MM = 10.0
BARRIER_MM = 0.5
"""Times intensity: this much muscle along a ray cuts the worth of the blood behind it by a factor of e."""
INTENSITY_REACH_MM, SHAPE_REACH_MM = 8.0, 9.0
"""Along the axis, over which planes share their intensities and their endocardium's shape."""
ENDOCARDIAL_BLUR, EPICARDIAL_BLUR = 1.3, 1.5
"""In steps: of the derivative along a ray."""
EDGE_STEPS = 4
"""Over which a clean edge goes from muscle to blood."""
BAND_STEPS, BAND_WEIGHT = 7, 0.5
"""How far behind the endocardium the image must look like muscle, and what it costs if it does not."""
ENDOCARDIAL_SHAPE, EPICARDIAL_SHAPE = (0.4, 0.8, 1.2, 1.6), (0.5, 1.0, 1.5)
"""Multiples of the shape's weight, for each pass. They grow as the neighbouring planes become a better guide."""
LEARNED_MARGIN_MM = 0.25
"""How far outside the network's endocardium experts draw theirs."""
INSERTION_REACH_MM, INSERTION_CONCENTRATION, INSERTION_LIMIT_MM = 12.0, 20.0, 6.0
"""An insertion draws the epicardium this far along the axis, in a von Mises window, and up to this distance."""


@dataclass(frozen=True, kw_only=True)
class BorderParameters:
    """The defaults are for bright blood."""

    blur_mm: float = 0.6
    blood_percentile: float = 75
    """Of the cavity, which is taken as blood's intensity."""
    blood_threshold: float = 0.33
    dark_cost: float = 0.25
    """What dark inside the cavity costs, against the gain for blood: trabeculae belong to the cavity."""
    region_weight: float = 0.25
    """For each mm of blood inside the endocardium."""
    inner_stiffness: float = 0.04
    """For each squared step between neighbouring rays."""
    shape_weight: float = 0.005
    """For each mm² that the endocardium lies from where the neighbouring planes would have it."""
    convexity: float = 1.0
    """The way from the blood's edge to its convex hull."""
    inner_harmonics: float = 6.5
    inner_margin_mm: float = 0.65
    edge_contrast: float = 0.13
    """At which an epicardial edge counts for most of its worth."""
    non_muscle_cost: float = 0.1
    """For each mm of the wall that does not look like muscle."""
    outer_stiffness: float = 0.06
    thickness_weight: float = 0.012
    """For each mm² that the thickness differs from its neighbours'."""
    outer_harmonics: float = 5.5
    outer_margin_mm: float = 0.1
    search_from_mm: float = 3.5
    """Beyond the endocardium, for the epicardium."""
    thickness_reach_mm: float = 10.0
    """Along the axis, over which planes share their thickness."""
    thickness_smoothing: float = 0.3
    """The way from the thickness that was found to its neighbours'."""
    thickest_ratio: float = 1.4
    """To its neighbours' thickness. What is left over is trabeculae."""
    insertion_weight: float = 0.02
    """For each mm² that the epicardium misses an insertion by."""
    learned_share: float = 0.5
    """The way from each border to the network's."""


BRIGHT_BLOOD = BorderParameters()
THIN_CT = BorderParameters(
    inner_margin_mm=0.4, outer_margin_mm=0.4, edge_contrast=0.25, non_muscle_cost=0.04, learned_share=0.0
)
"""Fat and lung give so strong an edge that, scored as on cine, its first trace would end the wall."""
DARK_BLOOD = BorderParameters(
    blur_mm=1.3,
    blood_percentile=50,
    blood_threshold=0.5,
    dark_cost=1.0,
    convexity=0.0,
    inner_margin_mm=0.4,
    outer_harmonics=3.5,
    inner_harmonics=3.5,
    thickness_smoothing=0.8,
    non_muscle_cost=0.03,
    shape_weight=0.01,
)

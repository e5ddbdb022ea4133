"""How far each kind of image is trusted against the priors. Chosen on the data that docs/benchmarks.md names."""

from dataclasses import dataclass

from cardiacmotion.images.scales import ScaleSpace


@dataclass(frozen=True)
class Level:
    """One scale of an image-driven fit."""

    blur_mm: float
    background_mm: float
    spacing_mm: float
    """Between the lines of samples."""
    margins_mm: tuple[float, float]
    """How far the lines reach into the cavity, and past the epicardium."""
    rounds: int


@dataclass(frozen=True)
class Recipe:
    coarse: tuple[Level, ...]
    fine: tuple[Level, ...]
    node_mm: float
    """Between the Wendland functions' centres."""
    appearance: float
    tracks_alone: tuple[float, float]
    """The tracks' weights across the wall and along it."""
    tracks_with_image: tuple[float, float]
    volume: float
    shear: float
    lean: float
    even: float
    smoothness: tuple[float, float, float]
    """For the functions that are constant, linear and quadratic in depth."""
    whole: float
    jerk: float
    sparsity: float = 0.01


ECHO = Recipe(
    coarse=(Level(3, 8, 4, (3, 1.5), 6), Level(2, 6, 3, (2, 1), 6), Level(1, 3, 2.5, (1, 0.5), 6)),
    fine=(Level(0.7, 3, 1.8, (0, 0), 3), Level(0, 1.2, 1.2, (-0.8, -0.5), 6)),
    node_mm=11,
    appearance=1e4,
    tracks_alone=(3e3, 1e3),
    tracks_with_image=(1e2, 5),
    volume=2e5,
    shear=3e1,
    lean=0,
    even=0,
    smoothness=(0.35, 0.05, 0.3),
    whole=0.01,
    jerk=60,
)
CINE = Recipe(
    coarse=(Level(4, 19, 4, (6, 7), 6), Level(2, 13, 3, (5, 6), 6)),
    fine=(Level(0.4, 5, 2.5, (3.5, 6), 6),),
    node_mm=19,
    appearance=1.7e3,
    tracks_alone=(3e3, 1e3),
    tracks_with_image=(2, 2),
    volume=9e3,
    shear=5.7e2,
    lean=6.5e4,
    even=4e3,
    smoothness=(3.9, 2.5, 11),
    whole=0.16,
    jerk=3,
)


def recipe_for(images: ScaleSpace) -> Recipe:
    return ECHO if images.textured else CINE

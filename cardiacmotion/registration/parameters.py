"""How far each kind of view is trusted against the priors. Tuned on the data that docs/benchmarks.md names.

Lengths are for an adult's ventricle. Weights are those of the energies' formulas, with lengths in mm.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class PyramidLevel:
    """One scale of an image-driven fit."""

    blur_mm: float
    background_mm: float
    """The wider blur that is taken away."""
    contrast_mm: float | None = None
    """Within which contrast is made even, if it is."""
    spacing_mm: float
    """Between the lines of samples."""
    inner_margin_mm: float
    """How far the lines reach into the cavity."""
    outer_margin_mm: float
    """How far they reach past the epicardium."""
    basal_margin_mm: float = 0
    """How far they go on past the outline's base, over the mitral annulus."""
    carried_on: float = 0.4
    """The share of the wall's thickening that the samples beyond its surfaces take part in.

    Trabeculae keep their volume, so their layer thickens as the wall's lining does.
    """
    plane_endocardium: float = 1
    """How clearly a long-axis plane shows it. Trabeculae run along such a plane, and there they look like wall."""
    beam_width: bool = False
    """Whether each sample moves as the layer that its echoes come from."""
    speckle: "PyramidLevel | None" = None
    """A finer scale that is fitted beside it, between neighbouring frames, if the clip has enough."""
    iterations: int = 6
    settled_mm: float = 0
    """The level ends sooner once an iteration moves the wall less than this on every frame, as a root mean square."""


@dataclass(frozen=True, kw_only=True)
class Weights:
    """Of the energies of those names. Zero leaves one out."""

    similarity: float
    searched: float = 0
    tracks_across: float = 0
    tracks_along: float = 0
    incompressibility: float
    shear: float
    evenness: float = 0
    long_axis_similarity: float = 0
    speckle: float = 0
    hinges: float = 0
    apex: float = 0
    blood_hull: float = 0
    contours: float = 0
    rotation: float = 0
    global_smoothness: float
    local_smoothness: tuple[float, ...] = ()
    """For the functions that are constant, linear and quadratic in depth."""
    acceleration: float
    sparsity: float = 0
    """It acts only on the dense field through the tracks, as in the echo paper."""


@dataclass(frozen=True, kw_only=True)
class FitParameters:
    search: PyramidLevel | None = None
    """At which whole contractions are tried first, if they are."""
    prediction: tuple[PyramidLevel, ...] = ()
    """Fitted with the global functions alone."""
    prediction_weights: Weights = Weights(
        similarity=1e3, incompressibility=1e4, shear=1e2, global_smoothness=0.1, acceleration=1
    )
    refinement: tuple[PyramidLevel, ...]
    weights: Weights
    node_spacing_mm: float
    """Between the Wendland functions' centres."""
    tracks_alone: tuple[float, float] = (3e3, 1e3)
    """Their weights across and along the wall, where no image is fitted beside them."""


_BORDERS = PyramidLevel(
    blur_mm=1.3,
    background_mm=9,
    contrast_mm=6,
    spacing_mm=2.5,
    inner_margin_mm=8,
    outer_margin_mm=5,
    basal_margin_mm=7,
    carried_on=0,
    iterations=4,
)
_SPECKLE = PyramidLevel(blur_mm=0.7, background_mm=3, spacing_mm=1.8, inner_margin_mm=0, outer_margin_mm=0)
_FINE_SPECKLE = replace(_SPECKLE, blur_mm=0, background_mm=1, spacing_mm=1.2, outer_margin_mm=-0.3, beam_width=True)
ECHO = FitParameters(
    search=replace(_BORDERS, spacing_mm=6),
    prediction=(
        replace(_BORDERS, spacing_mm=5, speckle=replace(_SPECKLE, blur_mm=1.5, background_mm=4, spacing_mm=3.5)),
        replace(_BORDERS, spacing_mm=5, speckle=replace(_SPECKLE, spacing_mm=2.5)),
    ),
    prediction_weights=Weights(
        similarity=1e3,
        speckle=5e4,
        incompressibility=3e4,
        shear=4e2,
        evenness=4e4,
        global_smoothness=0.3,
        acceleration=10,
        searched=100,
    ),
    refinement=(replace(_BORDERS, speckle=_SPECKLE, iterations=3), replace(_BORDERS, speckle=_FINE_SPECKLE)),
    weights=Weights(
        similarity=2e3,
        speckle=9e4,
        searched=700,
        tracks_across=3e3,
        tracks_along=50,
        contours=3e6,
        incompressibility=1.5e5,
        shear=5e2,
        evenness=2.5e4,
        global_smoothness=0.3,
        local_smoothness=(5, 4, 25),
        acceleration=10,
        sparsity=0.01,
    ),
    node_spacing_mm=15,
    tracks_alone=(2e4, 2e3),
)
"""4D echo: the borders and the mitral annulus between distant frames, and the speckle between near ones."""
EDGES = FitParameters(
    prediction=(
        PyramidLevel(blur_mm=4, background_mm=19, spacing_mm=4, inner_margin_mm=6, outer_margin_mm=7),
        PyramidLevel(blur_mm=2, background_mm=13, spacing_mm=3, inner_margin_mm=5, outer_margin_mm=6),
    ),
    refinement=(
        PyramidLevel(
            blur_mm=0.4,
            background_mm=5.3,
            spacing_mm=2.5,
            inner_margin_mm=3.8,
            outer_margin_mm=6.5,
            basal_margin_mm=4,
            carried_on=0.62,
            plane_endocardium=0.2,
            iterations=5,
        ),
    ),
    weights=Weights(
        similarity=1.7e3,
        long_axis_similarity=350,
        hinges=800,
        apex=20,
        rotation=3e3,
        blood_hull=2.8e3,
        contours=3e5,
        incompressibility=6.5e3,
        shear=3.5e2,
        evenness=6e4,
        global_smoothness=0.4,
        local_smoothness=(6, 0.6, 33),
        acceleration=3,
    ),
    node_spacing_mm=15,
)
"""A wall with no texture, as in cine."""

WHOLE_EXAM = replace(
    EDGES,
    refinement=(replace(EDGES.refinement[0], iterations=12, settled_mm=0.25),),
    weights=replace(EDGES.weights, incompressibility=1.7e5, shear=1.2e3, contours=6e5),
)
"""With long-axis views. They measure the wall's length, so its volume can be trusted to show its thickness.

Clean images settle in three or four iterations, and a real exam in about ten.
"""

THIN_CT = replace(
    WHOLE_EXAM,
    refinement=(replace(EDGES.refinement[0], inner_margin_mm=2.5, carried_on=0.9, iterations=8),),
    weights=replace(WHOLE_EXAM.weights, similarity=1e4, evenness=3e4, local_smoothness=(2, 0.6, 33)),
)
"""It shows the wall's length too, and its trabeculae one by one, so the images count for more against the priors."""

_ACROSS_PLANE = PyramidLevel(
    blur_mm=1.6,
    background_mm=8,
    contrast_mm=6,
    spacing_mm=1.8,
    inner_margin_mm=9,
    outer_margin_mm=5,
    basal_margin_mm=3.5,
    carried_on=0,
    iterations=4,
)
APICAL = FitParameters(
    search=replace(_ACROSS_PLANE, blur_mm=1, background_mm=9.5, spacing_mm=2.2, inner_margin_mm=8, basal_margin_mm=5),
    refinement=(
        _ACROSS_PLANE,
        replace(
            _ACROSS_PLANE,
            blur_mm=0.6,
            background_mm=6,
            basal_margin_mm=2.5,
            speckle=replace(_SPECKLE, blur_mm=0, background_mm=1.5, spacing_mm=0.9),
        ),
    ),
    weights=Weights(
        similarity=40,
        speckle=300,
        searched=25,
        contours=3e4,
        hinges=30,
        incompressibility=110,
        shear=150,
        global_smoothness=0.03,
        local_smoothness=(1.2, 0.3, 2.5),
        acceleration=3,
    ),
    node_spacing_mm=16,
)
"""One plane. Edges carry most of the motion, and volume is held loosely, since tissue passes through the plane."""

CINE_PLANE = replace(
    APICAL,
    refinement=tuple(replace(level, carried_on=0.62, plane_endocardium=0.05) for level in APICAL.refinement),
    weights=replace(APICAL.weights, searched=10, incompressibility=8e3),
)
"""The blood's edge runs ahead of the endocardium as the trabeculae pack, so the wall's volume places that instead."""


def parameters_for(modality: str, kinds: Sequence[str]) -> FitParameters:
    """Of an exam whose views are of these kinds."""
    if kinds[0] == "plane":
        return CINE_PLANE if modality == "cine" else APICAL
    if kinds[0] == "volume" and modality != "cine":
        return ECHO if modality == "echo" else THIN_CT
    return WHOLE_EXAM if len(kinds) > 1 else EDGES

"""A paragraph for a manuscript's methods. It says only what the run did, and holds no identifier or path."""

from collections.abc import Sequence
from dataclasses import fields

from cardiacmotion.formatting import amount_text
from cardiacmotion.settings import Settings
from cardiacmotion.strain.figures import SOURCES
from cardiacmotion.strain.measures import MUSCLE_G_PER_ML, SAME_VOLUME
from cardiacmotion.study.combination import Combination
from cardiacmotion.study.result import Result
from cardiacmotion.study.snapshots import VIEWS

PAPERS = SOURCES | {
    "Parajuli": "Parajuli N et al. Flow network tracking for spatiotemporal and periodic point matching: applied to "
    "cardiac motion analysis. Med Image Anal 2019;55:116–135",
    "Huang": "Huang X et al. Contour tracking in echocardiographic sequences via sparse representation and dictionary "
    "learning. Med Image Anal 2014;18:253–271",
    "McLeod": "McLeod K, Sermesant M, Beerbaum P, Pennec X. Spatio-temporal tensor decomposition of a polyaffine "
    "motion model for a better analysis of pathological left ventricular dynamics",
}
MODALITIES = {"echo": "echocardiography", "cine": "cine MR", "ct": "gated CT"}
OUTLINES = {
    "labels": "The cavity and the wall were outlined on one frame before the analysis",
    "cavity": "The cavity was outlined on one frame before the analysis, and the software drew the wall around it",
    "landmarks": "The software outlined the cavity and the wall on one frame, from landmarks that the operator placed",
    "nothing": "The software found the ventricle, with a network trained on simulated images, and outlined it on one "
    "frame",
}
STRAINS = {"engineering": "engineering strain (L/L₀ − 1)", "green-lagrange": "Green-Lagrange strain"}
LAYERS = {
    "wall": "averaged through the wall",
    "endocardial": "at the endocardium",
    "mid-wall": "at mid-wall",
    "epicardial": "at the epicardium",
}
INTERVALS = (
    "Intervals are 95% intervals from the software's error budget, which is calibrated on simulated hearts and on "
    "experts' volumes in public data."
)
IN_WORDS = ("reference_frame", "modality", "view", "refine", "ed_frame", "es_frame", "strain", "layer", "beats")
"""The settings that sentences cover. Any other is listed if it is not the default."""


class _References:
    """Numbers the papers in the order in which they are cited."""

    def __init__(self) -> None:
        self._cited: list[str] = []

    def __call__(self, key: str) -> str:
        self._cited += [key] * (key not in self._cited)
        return f"[{self._cited.index(key) + 1}]"

    def after(self, sentences: Sequence[str]) -> str:
        papers = [f"[{number}] {PAPERS[key]}." for number, key in enumerate(self._cited, 1)]
        return "\n\n".join(filter(None, (" ".join(filter(None, sentences)), "\n".join(papers))))


def methods_paragraph(result: Result) -> str:
    """The paragraph, and after a blank line its references, one a line."""
    cite, simulated = _References(), result.method == "simulate"
    images = "one image" if simulated else f"{len(result.motion)} frames"
    opening = "Left-ventricular motion was simulated on" if simulated else "The left ventricle was analysed in"
    sentences = [
        f"{opening} {images} of {_images(result)}, with CardiacMotion {result.analysed_with}.",
        _beats(result),
        f"{OUTLINES[result.outline_source]}." * (not simulated),
        _motion(result, cite),
        _corrections(result.corrected_frames),
        _phases(result.settings),
        _volumes(result),
        _strain(result.settings.strain, result.settings.layer),
        _segments(cite) if result.ventricle.axes.oriented else "",
        _sparing(result.measures.figures.get("apical_sparing_ratio"), cite),
        INTERVALS * bool(result.intervals.figures),
        _other_settings(result.settings),
    ]
    return cite.after(sentences)


def combination_paragraph(found: Combination) -> str:
    """As `methods_paragraph`. Each view's own says how it was outlined and corrected."""
    cite, summary = _References(), found.summary
    used = [VIEWS[view["name"]].lower() for view in summary["views"] if view["gls_percent"] is not None]
    volumes = f"Volumes were by the biplane method of discs, from the {_listed(used[:2])} views."
    sentences = [
        f"The left ventricle was analysed in the {_listed(used)} views of {MODALITIES[summary['modality']]}, with "
        f"CardiacMotion {found.analysed_with}.",
        "Each view's wall was tracked within its plane, and read at that view's own end-diastole and end-systole.",
        volumes * (summary["edv_ml"] is not None),
        _strain(summary["settings"]["strain"], summary["settings"]["layer"]),
        "Global longitudinal strain is the mean of the views'.",
        _segments(cite),
        _sparing(summary.get("apical_sparing_ratio"), cite),
        INTERVALS * bool(summary.get("intervals")),
    ]
    return cite.after(sentences)


def _images(result: Result) -> str:
    (first, *planes), modality = result.views, MODALITIES[result.modality]
    if first["kind"] == "plane":
        return f"{modality} in the {VIEWS[result.settings.view or first['name']].lower()} view"
    grid = result.ventricle.grid
    stack = f"{modality} (a stack of slices {amount_text(grid.spacing_mm[grid.slice_axis])} mm apart"
    text = stack if first["kind"] == "stack" else f"three-dimensional {modality}"
    if planes and result.settings.refine:
        named = [VIEWS[plane["name"]].lower() for plane in planes if plane["name"] in VIEWS]
        text += f", and {len(planes)} long-axis view{'s' * (len(planes) > 1)}"
        text += f": {_listed(named)}" * (len(named) == len(planes))
    return text + ")" * (first["kind"] == "stack")


def _beats(result: Result) -> str:
    if not result.beats:
        return ""
    return f"Figures are those of the outlined beat, and their spread is over {len(result.beats)} beats."


def _motion(result: Result, cite: _References) -> str:
    if result.method == "simulate":
        return f"A group's mean polyaffine motion {cite('McLeod')} was imposed on it, so nothing was measured."
    prior = "under incompressibility and smoothness priors"
    if result.ventricle.grid.is_plane:
        return f"The wall was tracked within the plane by registering all frames at once, {prior}."
    if result.method == "track":
        start = (
            f"Motion was estimated by flow network tracking {cite('Parajuli')} of surfaces that were segmented by "
            f"dictionary learning {cite('Huang')}"
        )
    else:
        start = f"Motion was estimated by polyaffine log-domain demons {cite('McLeod')}"
    refined = f", and then refined against the images of all frames at once, {prior}."
    return start + (refined if result.settings.refine else ", with no further refinement.")


def _corrections(frames: Sequence[int]) -> str:
    return f"The operator corrected the contours on {len(frames)} frame{'s' * (len(frames) > 1)}." if frames else ""


def _phases(settings: Settings) -> str:
    chosen = "chosen by the operator"
    largest = f"the frame with the largest cavity (the outlined one, if within {SAME_VOLUME:.0%} of it)"
    ed = largest if settings.ed_frame is None else chosen
    es = "the frame with the smallest cavity" if settings.es_frame is None else chosen
    return f"End-diastole was {ed}, and end-systole was {es}."


def _volumes(result: Result) -> str:
    if result.measures.figures["edv_ml"] is None:
        return ""
    if result.ventricle.grid.is_plane:
        return "Volumes were by the single-plane method of discs."
    mass = f", and mass took a density of {MUSCLE_G_PER_ML} g/ml" * (result.measures.figures["mass_g"] is not None)
    return f"Volumes were those of the outline as the motion carried it{mass}."


def _strain(definition: str, layer: str) -> str:
    return (
        f"Strain was Lagrangian {STRAINS[definition]} from end-diastole, {LAYERS[layer]} and read at end-systole "
        "unless stated otherwise."
    )


def _segments(cite: _References) -> str:
    return f"Segments follow the American Heart Association's model {cite('Cerqueira 2002')}."


def _sparing(ratio: float | None, cite: _References) -> str:
    if ratio is None:
        return ""
    return f"Apical sparing is apical longitudinal strain over the sum of basal and mid {cite('Phelan 2012')}."


def _other_settings(settings: Settings) -> str:
    changed = [
        f"{setting.name.replace('_', ' ')} {'off' if value is False else value}"
        for setting in fields(settings)
        if setting.name not in IN_WORDS and (value := getattr(settings, setting.name)) != setting.default
    ]
    return f"Other settings were the defaults{', except: ' * bool(changed)}{'; '.join(changed)}."


def _listed(words: Sequence[str]) -> str:
    """As a sentence lists them.

    >>> _listed("abc"), _listed("a")
    ('a, b and c', 'a')
    """
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))

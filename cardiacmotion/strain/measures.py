"""Every figure of a result, with the reason for any that the input cannot support."""

from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.anatomy.mesh import cells_in_view
from cardiacmotion.anatomy.segments import APEX
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.cycle import FEWEST_FRAMES
from cardiacmotion.motion.motion import Motion
from cardiacmotion.settings import Settings
from cardiacmotion.strain.annulus import annular_excursion_mm
from cardiacmotion.strain.curves import GLOBAL, Curves, measured_cells, region_curves, segment_shares
from cardiacmotion.strain.deformation import COMPONENTS, cell_strain
from cardiacmotion.strain.rotation import segment_volumes_ml, twist
from cardiacmotion.strain.timing import dyssynchrony_percent
from cardiacmotion.strain.volumes import chamber_volumes

Obstacle = str | bool | None
"""Why a figure cannot be given. Anything but a text is no obstacle."""
MUSCLE_G_PER_ML = 1.05
SHORTEST_SYSTOLE_MS = 150.0
"""An adult's. A smaller heart beats faster, and this shrinks with its size."""
LENGTH_POWERS = {"mm": 1, "ml": 3, "g": 3, "cm": -1}
"""Of each unit in a figure's name. Centimetres only divide."""
STILL_CHANGING = 0.6
"""Of the volume's fastest change."""
MOST_TWIST_ERROR_DEGREES = 2.5
SAME_VOLUME = 0.02
"""The outlined frame is end-diastole unless another's cavity is larger by this share, which drift can fake."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """What the images could show."""

    quality: Array
    """(frames, levels, angles)"""
    times_ms: Array | None
    closed: bool
    textured: bool
    hinges: bool = False
    """Whether the mitral annulus was followed."""
    twist_error_degrees: float = np.inf
    """Of a wall with no texture: the standard error from what turns with it, or infinity."""
    annulus_hidden: bool = False
    """Of echo: neither speckle nor the annulus shows the wall shorten."""
    timing_hidden: bool = False
    """Of a stitched clip: it is unknown how far its beats are out of step."""
    thickness_assumed: bool = False
    """Of echo that we outlined with no insertions, which alone show where its epicardium is."""
    drawn_regions: dict[str, Array]
    """The share of each of the mesh's cells in each region that the user drew."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Measures:
    ed_frame: int
    es_frame: int
    figures: dict[str, float | None]
    left_out: dict[str, str]
    """Why each missing figure or curve is missing."""
    segments: Curves
    regions: Curves
    volumes_ml: Array
    """(frames, 2): the cavity and the wall."""
    twist_degrees: Array
    """(frames,)"""
    cells: Array
    """(frames, levels, angles, 4 components): strain in percent, NaN where it is not measured."""

    def scaled(self, factor: float) -> "Measures":
        return replace(self, figures=scaled_figures(self.figures, factor), volumes_ml=self.volumes_ml * factor**3)


def scaled_figures(figures: dict[str, float | None], factor: float) -> dict[str, float | None]:
    """Those of the same heart with every length times `factor`, to five significant digits."""
    powers = {name: sum(LENGTH_POWERS.get(word, 0) for word in name.split("_")) for name in figures}
    return {
        name: float(f"{value * factor ** powers[name]:.5g}") if value and powers[name] else value
        for name, value in figures.items()
    }


class _Figures:
    """Collects each figure, or why it is left out."""

    def __init__(self) -> None:
        self.values: dict[str, float | None] = {}
        self.left_out: dict[str, str] = {}

    def report(self, values: dict[str, float], *obstacles: Obstacle) -> bool:
        why = next((obstacle for obstacle in obstacles if isinstance(obstacle, str)), None)
        self.values |= {name: None if why else round(float(value), 2) + 0.0 for name, value in values.items()}
        self.left_out |= dict.fromkeys(values, why) if why else {}
        return not why


def measure(
    motion: Motion, ventricle: Ventricle, evidence: Evidence, settings: Settings, magnification: float = 1.0
) -> Measures:
    """Of a ventricle of an adult's size, to which it may have been magnified."""
    adult_times_ms = None if evidence.times_ms is None else evidence.times_ms * magnification
    mesh, frames, found = ventricle.mesh, len(motion), _Figures()
    one_plane = ventricle.grid.is_plane and "one plane does not show it"
    volumes = chamber_volumes(ventricle, motion)
    ed, es = _phases(volumes[:, 0], motion.reference_frame, settings)
    nodes = motion.trajectories(mesh.nodes_lps)
    cells = cell_strain(nodes, ed, settings.strain, settings.layer, evidence.textured and not one_plane)
    if evidence.annulus_hidden:
        cells[:] = np.nan
    if one_plane:
        cells[..., [COMPONENTS.index("circumferential"), COMPONENTS.index("area")]] = np.nan
    in_view = cells_in_view(ventricle.axes, ventricle.grid)
    (segments, segment_gaps), (regions, region_gaps) = (
        region_curves(cells, evidence.quality, mesh, mesh.areas_mm2 * in_view, shares)
        for shares in (segment_shares(ventricle), evidence.drawn_regions)
    )
    usable = measured_cells(mesh, evidence.quality)
    cells[:, ~usable] = np.nan
    found.left_out |= {f"segment {name}": why for name, why in segment_gaps.items() if name != GLOBAL}
    found.left_out |= {f"region {name}": why for name, why in region_gaps.items()}

    untracked = GLOBAL in segment_gaps and "the images do not show most of the wall well enough to track"
    untracked = untracked or (evidence.annulus_hidden and "neither speckle nor the annulus shows the wall shorten")
    unoriented = not ventricle.axes.oriented and (
        "the two walls cannot be told apart"
        if one_plane
        else "no landmarks mark the septum, so the segments are unknown"
    )
    if unoriented:
        found.left_out["segments"] = unoriented
    early, late = (
        chosen is None
        and not evidence.closed
        and _cut_short(volumes[:, 0], frame, ed + es - frame, adult_times_ms)
        and f"the clip stops short of {name}"
        for name, frame, chosen in (("end-diastole", ed, settings.ed_frame), ("end-systole", es, settings.es_frame))
    )
    unfit, no_ed = untracked or early or late, early or (ed != motion.reference_frame and untracked)
    (edv, esv), wall, surface = volumes[[ed, es], 0], volumes[motion.reference_frame, 1], settings.body_surface_m2
    assumed = evidence.thickness_assumed and "with no insertions, the thickness of an echo's wall is only assumed"
    for name, value, obstacle in (
        ("edv_ml", edv, no_ed),
        ("mass_g", MUSCLE_G_PER_ML * wall, one_plane or assumed),
        ("esv_ml", esv, untracked or late),
    ):
        found.report({name: value}, obstacle)
        found.report(
            {f"{name}_per_m2": value / (surface or 1)}, obstacle, not surface and "no body surface area was given"
        )
    radial, circumferential, longitudinal, area = segments[GLOBAL][es]
    found.report({"ef_percent": 100 * (1 - esv / edv), "gls_percent": longitudinal}, unfit)
    found.report({"gcs_percent": circumferential, "grs_percent": radial, "gas_percent": area}, one_plane, unfit)

    def unseen(ring: Array) -> bool:
        return bool(2 * (mesh.areas_mm2 * usable)[ring].sum() < (mesh.areas_mm2 * in_view)[ring].sum())

    basal, apical = mesh.segments <= 6, (mesh.segments > 12) & (mesh.segments < APEX)
    found.report(
        {"mapse_mm": annular_excursion_mm(ventricle, motion, ed, es)},
        not (one_plane or evidence.textured or evidence.hinges) and "only a long-axis view shows the annulus move",
        unfit,
        unseen(basal) and "most of the basal wall was not tracked",
    )
    turns, apart_mm = twist(nodes[:, 1], mesh.segments, mesh.areas_mm2 * usable + 1e-9, ed)
    if not found.report(
        {"twist_degrees": turns[es], "torsion_degrees_per_cm": 10 * turns[es] / apart_mm},
        one_plane,
        not (evidence.textured or evidence.twist_error_degrees < MOST_TWIST_ERROR_DEGREES)
        and "neither speckle nor trabeculae show the wall turn clearly enough",
        unoriented,
        early or late,
        (unseen(basal) or unseen(apical)) and "most of the basal or apical wall was not tracked",
    ):
        turns[:] = np.nan

    few = frames < FEWEST_FRAMES and f"timing needs at least {FEWEST_FRAMES} frames"
    partial = not evidence.closed and "the clip is not one whole beat"
    gaps = bool(set(segment_gaps) - {str(APEX)}) and "it needs all of segments 1 to 16"
    stitched = evidence.timing_hidden and "the clip is stitched from beats that may be out of step"
    index = dyssynchrony_percent(segment_volumes_ml(nodes[:, 0], mesh), ed)
    found.report({"dyssynchrony_percent": index}, one_plane, few, partial, unoriented, gaps, stitched)
    if few:
        found.left_out["peaks and their times"] = few
    elif evidence.times_ms is None:
        found.left_out["strain rates and times in ms"] = "the frame time is unknown"
    if untracked:
        volumes[np.arange(frames) != motion.reference_frame] = np.nan
    return Measures(
        ed_frame=ed,
        es_frame=es,
        figures=found.values,
        left_out=found.left_out,
        segments=segments,
        regions=regions,
        volumes_ml=volumes,
        twist_degrees=turns,
        cells=cells.astype(np.float32),
    )


def _phases(cavity_ml: Array, reference: int, settings: Settings) -> tuple[int, int]:
    frames = np.arange(len(cavity_ml))
    ed, es = settings.ed_frame, settings.es_frame
    if ed is None:
        ed = int(np.where(frames == es, 0, cavity_ml * (1 + SAME_VOLUME * (frames == reference))).argmax())
    if es is None:
        es = int(np.where(frames == ed, np.inf, cavity_ml).argmin())
    if cavity_ml[es] > (1 + 2 * SAME_VOLUME) * cavity_ml[ed]:
        raise InputError(f"the cavity is larger at end-systole (frame {es}) than at end-diastole (frame {ed})")
    return ed, es


def _cut_short(cavity_ml: Array, frame: int, other: int, times_ms: Array | None) -> bool:
    """Whether a frame ends a clip too soon after the `other` phase, or while the volume still changes fast.

    Two frames are taken to be end-diastole and end-systole.
    """
    steps = np.abs(np.diff(cavity_ml))
    ends = {0: steps[0], len(steps): steps[-1]}
    if frame not in ends or len(steps) == 1:
        return False
    soon = times_ms is not None and abs(times_ms[frame] - times_ms[other]) < SHORTEST_SYSTOLE_MS
    # In a few frames, a smooth start and stop hardly show, so only the last frame is judged.
    return bool(soon or ((len(steps) > 3 or frame > 0) and ends[frame] > STILL_CHANGING * steps.max()))

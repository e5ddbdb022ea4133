"""Every figure of a result, with the reason for any that the input cannot support."""

from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.anatomy.mesh import cells_in_view
from cardiacmotion.anatomy.segments import APEX
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, thick_axes
from cardiacmotion.motion.motion import Motion
from cardiacmotion.settings import Settings
from cardiacmotion.strain.annulus import annular_excursion_mm, long_axis_mm
from cardiacmotion.strain.beat import Beat
from cardiacmotion.strain.curves import GLOBAL, Curves, measured_cells, segment_shares, wall_means
from cardiacmotion.strain.deformation import CIRCUMFERENTIAL, COMPONENTS, LONGITUDINAL, in_layer, layer_strain
from cardiacmotion.strain.levels import report_all_levels, sixteen_segments
from cardiacmotion.strain.pumping import report_volumes
from cardiacmotion.strain.rotation import segment_volumes_ml, twist
from cardiacmotion.strain.tally import Obstacle, Obstacles, Tally
from cardiacmotion.strain.thickness import report_thickness, segment_thickness
from cardiacmotion.strain.time_course import report_rates, report_synchrony
from cardiacmotion.strain.volumes import chamber_volumes, sphericity_index

UNKNOWN_SEGMENTS = "no landmarks mark the septum, so the segments are unknown"
SLICES_ALONE = "only a long-axis view shows the ventricle's length, and how it shortens"
MUSCLE_G_PER_ML = 1.05
SHORTEST_SYSTOLE_MS = 150.0
"""An adult's. A smaller heart beats faster, and this shrinks with its size."""
LENGTH_POWERS = {"mm": 1, "ml": 3, "l": 3, "g": 3, "cm": -1}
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
    clarity: Array | None = None
    """(levels, angles): the factor of `quality` that is 0 where clutter hides the wall. Before 0.8, none was kept."""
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

    def is_stack_alone(self, images: Grid) -> bool:
        """Whether nothing but thick slices shows the wall."""
        return not (images.is_plane or self.textured or self.hinges) and bool(thick_axes(images).any())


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


def measure(
    motion: Motion, ventricle: Ventricle, evidence: Evidence, settings: Settings, magnification: float = 1.0
) -> Measures:
    """Of a ventricle of an adult's size, to which it may have been magnified. Times are the heart's own."""
    mesh, frames, plane, found = ventricle.mesh, len(motion), ventricle.grid.is_plane, Tally()
    volumes = chamber_volumes(ventricle, motion)
    ed, es = _phases(volumes[:, 0], motion.reference_frame, settings)
    nodes = motion.trajectories(mesh.nodes_lps)
    layers = layer_strain(nodes, ed, settings.strain, evidence.textured and not plane)
    if evidence.annulus_hidden:
        layers[:] = np.nan
    if plane:
        layers[..., [CIRCUMFERENTIAL, COMPONENTS.index("area")]] = np.nan
    cells, shares = in_layer(layers, settings.layer), segment_shares(ventricle)
    segments, segment_gaps = wall_means(cells, evidence.quality, ventricle, shares)
    regions, region_gaps = wall_means(cells, evidence.quality, ventricle, evidence.drawn_regions)
    lining = wall_means(in_layer(layers, "endocardial"), evidence.quality, ventricle, {GLOBAL: shares[GLOBAL]})[0]
    cells[:, ~measured_cells(mesh, evidence.quality)] = np.nan
    found.left_out |= {f"segment {name}": why for name, why in segment_gaps.items() if name != GLOBAL}
    found.left_out |= {f"region {name}": why for name, why in region_gaps.items()}

    untracked = GLOBAL in segment_gaps and "the images do not show most of the wall well enough to track"
    untracked = untracked or (evidence.annulus_hidden and "neither speckle nor the annulus shows the wall shorten")
    beat = Beat.of(segments.strain, ed, es, evidence.times_ms, evidence.closed)
    early, late = _missed_phases(volumes[:, 0], beat, settings, magnification)
    lacks = Obstacles(
        one_plane=plane and "one plane does not show it",
        unfit=untracked or early or late,
        cut_short=early or late,
        no_ed=early or (ed != motion.reference_frame and untracked),
        no_es=untracked or late,
        unoriented=not ventricle.axes.oriented
        and ("the two walls cannot be told apart" if plane else UNKNOWN_SEGMENTS),
        slices_alone=evidence.is_stack_alone(ventricle.grid) and SLICES_ALONE,
        assumed=evidence.thickness_assumed and "with no insertions, the thickness of an echo's wall is only assumed",
        stitched=evidence.timing_hidden and "the clip is stitched from beats that may be out of step",
    )
    if isinstance(lacks.unoriented, str):
        found.left_out["segments"] = lacks.unoriented
    wall_ml = volumes[motion.reference_frame, 1]
    report_volumes(found, volumes[:, 0], MUSCLE_G_PER_ML * wall_ml, settings.body_surface_m2, beat, lacks)
    _report_strain(found, segments[GLOBAL], lining[GLOBAL], beat, lacks)
    report_all_levels(found, sixteen_segments(segments)[es], evidence.textured, lacks)
    sphericity = sphericity_index(volumes[ed, 0], long_axis_mm(ventricle, motion, ed))
    found.report({"sphericity_index": sphericity}, lacks.no_ed, lacks.slices_alone)
    report_thickness(found, segment_thickness(nodes[[ed, es]], ventricle, evidence.quality), lacks)
    turns = _report_mapse_and_twist(found, nodes, motion, ventricle, evidence, beat, lacks)
    report_synchrony(found, segment_volumes_ml(nodes[:, 0], mesh), segments, beat, lacks)
    report_rates(found, volumes[:, 0], segments, beat, lacks)
    if isinstance(beat.no_peaks, str):
        found.left_out["peaks and their times"] = beat.no_peaks
    elif isinstance(beat.untimed, str):
        found.left_out["strain rates and times in ms"] = beat.untimed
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


def _report_strain(found: Tally, whole: Array, lining: Array, beat: Beat, lacks: Obstacles) -> None:
    """From the global curves (frames, 4 components) of the chosen layer, and of the endocardium."""
    radial, circumferential, longitudinal, area = whole[beat.es]
    found.report({"gls_percent": longitudinal, "gls_endocardial_percent": lining[beat.es, LONGITUDINAL]}, lacks.unfit)
    around = {"gcs_percent": circumferential, "gcs_endocardial_percent": lining[beat.es, CIRCUMFERENTIAL]}
    found.report(around | {"grs_percent": radial, "gas_percent": area}, lacks.one_plane, lacks.unfit)
    for name, curves in (("gls_peak_percent", whole), ("gls_endocardial_peak_percent", lining)):
        found.report({name: curves[beat.order, LONGITUDINAL].min()}, lacks.unfit, beat.no_peaks)


def _report_mapse_and_twist(
    found: Tally, nodes: Array, motion: Motion, ventricle: Ventricle, evidence: Evidence, beat: Beat, lacks: Obstacles
) -> Array:
    """Gives the twist on each frame, which is NaN if it is left out."""
    mesh = ventricle.mesh
    measured = mesh.areas_mm2 * measured_cells(mesh, evidence.quality)
    in_view = mesh.areas_mm2 * cells_in_view(ventricle.axes, ventricle.grid)
    no_base, no_apex = (
        bool(2 * measured[ring].sum() < in_view[ring].sum())
        for ring in (mesh.segments <= 6, (mesh.segments > 12) & (mesh.segments < APEX))
    )
    found.report(
        {"mapse_mm": annular_excursion_mm(ventricle, motion, beat.ed, beat.es)},
        lacks.slices_alone,
        not (lacks.one_plane or evidence.textured or evidence.hinges)
        and "without speckle or a long-axis view, the annulus's descent reads too short",
        lacks.unfit,
        no_base and "most of the basal wall was not tracked",
    )
    turns, apart_mm = twist(nodes[:, 1], mesh.segments, measured + 1e-9, beat.ed)
    given = found.report(
        {"twist_degrees": turns[beat.es], "torsion_degrees_per_cm": 10 * turns[beat.es] / apart_mm},
        lacks.one_plane,
        not (evidence.textured or evidence.twist_error_degrees < MOST_TWIST_ERROR_DEGREES)
        and "neither speckle nor trabeculae show the wall turn clearly enough",
        lacks.unoriented,
        lacks.cut_short,
        (no_base or no_apex) and "most of the basal or apical wall was not tracked",
    )
    return turns if given else np.full_like(turns, np.nan)


def _missed_phases(cavity_ml: Array, beat: Beat, settings: Settings, magnification: float) -> list[Obstacle]:
    """Whether the clip stops short of end-diastole, and of end-systole."""
    adult_times_ms = None if beat.times_ms is None else beat.times_ms * magnification
    return [
        chosen is None
        and not beat.closed
        and _cut_short(cavity_ml, frame, other, adult_times_ms)
        and f"the clip stops short of {name}"
        for name, frame, other, chosen in (
            ("end-diastole", beat.ed, beat.es, settings.ed_frame),
            ("end-systole", beat.es, beat.ed, settings.es_frame),
        )
    ]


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

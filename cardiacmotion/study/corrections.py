"""A finished result, changed to meet the user's points and outlines."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion import __version__
from cardiacmotion.anatomy.breath_holds import align_outline
from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.outline import WALL, Outline
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.cycle import Cycle
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.magnification import refusing_at_true_size
from cardiacmotion.io.markups import NamedPoints
from cardiacmotion.motion.folds import unfold
from cardiacmotion.motion.motion import Motion
from cardiacmotion.parallel import together
from cardiacmotion.polyaffine.projection import project
from cardiacmotion.registration.amendment import amend
from cardiacmotion.registration.constraints import ENDOCARDIUM, EPICARDIUM, ContourPoints
from cardiacmotion.registration.correction import MET_MM, Surfaces, drag, meet_constraints
from cardiacmotion.registration.drawn_contours import corrected_points
from cardiacmotion.registration.parameters import parameters_for
from cardiacmotion.strain.measures import measure
from cardiacmotion.study.outline_edits import edited
from cardiacmotion.study.refitting import refit, requalified
from cardiacmotion.study.result import Result
from cardiacmotion.study.snapshots import snapshot_labels
from cardiacmotion.study.subject import later_outline
from cardiacmotion.study.uncertainty.estimate import with_intervals

FARTHEST_MM = 15.0
MOST_POINTS = 500
ROUGHNESS = 0.5
"""In voxels."""
SAME_PLACE_MM = 6.0
"""A point supersedes earlier ones this near it."""


def correct_result(found: Result, outlines: dict[int, Volume], points: list[tuple[int, NamedPoints]]) -> Result:
    """Each outline and each set of points comes with its frame."""
    factor = found.magnification
    outlines = {frame: labels.scaled(factor) for frame, labels in outlines.items()}
    points = [(frame, [(name, at * factor) for name, at in named]) for frame, named in points]
    with refusing_at_true_size(factor):
        return with_intervals(_correct_adult(found.scaled(factor), outlines, points)).scaled(1 / factor)


def _correct_adult(found: Result, outlines: dict[int, Volume], points: list[tuple[int, NamedPoints]]) -> Result:
    ventricle, motion, reference = found.ventricle, found.motion, found.motion.reference_frame
    if not outlines and not points:
        raise InputError("there is nothing to correct: give an outline or some points on a frame")

    contours, edits = found.corrections, found.outline_edits
    for frame, labels in sorted(outlines.items(), key=lambda item: found.place_of(item[0]) != reference):
        place, role = found.place_of(frame), f"the outline of frame {frame}"
        outline = align_outline(later_outline(labels, ventricle.grid, found.modality), ventricle.shifts)
        new = corrected_points(outline, place, ventricle, motion)
        wall_lacking = place == reference and not (outline.labels.voxels == WALL).any()
        if wall_lacking or not len(new.frames) or np.median(_misses_mm(new, ventricle, motion)) > FARTHEST_MM:
            raise InputError(f"{role} is not near the tracked wall, or lacks a wall that the outlined frame needs")
        if place == reference:
            ventricle = _with_outline(ventricle, edited(ventricle, outline))
        else:
            contours = contours[contours.frames != place] + new
        edits = new if place == reference else edits
    for frame, given in points:
        new = _on_surfaces(given, frame, found.place_of(frame), ventricle, motion)
        if found.place_of(frame) == reference:
            ventricle = _with_outline(ventricle, drag(ventricle.outline, new))
            edits = edits[~_superseded(edits, new)] + new
        else:
            contours = contours[~_superseded(contours, new)] + new
    frames = {*outlines, *(frame for frame, _ in points)}
    note = f"The user corrected frame {', '.join(map(str, sorted(frames)))}."
    corrected = replace(found, ventricle=ventricle, corrections=contours, outline_edits=edits)
    redrawn = length(ventricle.mesh.nodes_lps - found.ventricle.mesh.nodes_lps).max() > MET_MM
    if found.sequence is not None and found.settings.refine and (redrawn or found.evidence.clarity is None):
        corrected = _through_contours(refit(corrected), contours.frames, fitted=True)
    else:
        corrected = _through_contours(corrected, contours.frames if redrawn else [*map(found.place_of, frames)])
        if found.sequence is None or found.evidence.clarity is None:
            note += " The tracking quality is still that of the first run."
        else:
            corrected = requalified(corrected)
    return replace(
        _measured(corrected),
        corrected_frames=tuple(sorted({*found.corrected_frames, *frames})),
        notes=(*found.notes, note),
        beats=(),
        analysed_with=__version__,
    )


def _through_contours(found: Result, places: ArrayLike, fitted: bool = False) -> Result:
    """With a motion that meets the corrections on some frames, to which it may have been `fitted` already.

    The change fades over the neighbouring frames, and spares the reference and the other corrected ones.
    """
    motion, ventricle, drawn = found.motion, found.ventricle, np.unique(found.corrections.frames)
    surfaces = Surfaces(ventricle.outline)
    misses = length(surfaces.all_misses(motion, found.corrections)[1])
    missed = np.intersect1d(found.corrections.frames[misses > MET_MM], places).astype(int)
    if not len(missed):
        return found
    contours = found.corrections[np.isin(found.corrections.frames, missed)]
    contours = replace(contours, frames=1 + np.searchsorted(missed, contours.frames))
    few = Motion(motion.grid, motion.displacements[[motion.reference_frame, *missed]], 0)
    if not fitted:
        parameters = parameters_for(found.modality, [view["kind"] for view in found.views])
        few = amend(few, ventricle.wall(), surfaces, ventricle.grid, contours, parameters)
    meet_constraints(few, surfaces, _unmet(contours, surfaces, ventricle.grid, few))
    changes = np.zeros((len(drawn), *few.displacements.shape[1:]), np.float32)
    changes[np.isin(drawn, missed)] = few.displacements[1:] - motion.displacements[missed]
    moved = Cycle(len(motion), motion.reference_frame, found.evidence.closed).spread(drawn, changes)
    moved += motion.displacements
    return replace(found, motion=unfold(replace(motion, displacements=moved)))


def _measured(found: Result) -> Result:
    """With all that follows from its motion."""
    motion, ventricle, kept = found.motion, found.ventricle, found.snapshots
    measures = measure(motion, ventricle, found.evidence, found.beat_settings, found.magnification)
    polyaffine, labels = together(
        lambda: project(motion, ventricle, measures.ed_frame),
        lambda: snapshot_labels(kept.frames, kept.corners_lps, ventricle, motion),
    )
    return replace(found, measures=measures, polyaffine=polyaffine, snapshots=replace(kept, labels=labels))


def _unmet(contours: ContourPoints, surfaces: Surfaces, images: Grid, motion: Motion) -> ContourPoints:
    """Clicks, which must be met exactly, and any outline that the fit misses by more than its voxels' roughness."""
    misses = length(surfaces.all_misses(motion, contours)[1])
    means = np.bincount(contours.frames, misses)[contours.frames] / np.bincount(contours.frames)[contours.frames]
    return contours[~contours.outlined | (means > ROUGHNESS * np.median(images.spacing_mm))]


def _with_outline(ventricle: Ventricle, outline: Outline) -> Ventricle:
    """The mesh moves by as much as the fitted wall does, so an outline that has not changed leaves it as it was."""
    before, after = (build_mesh(one.wall()) for one in (ventricle, replace(ventricle, outline=outline)))
    nodes = ventricle.mesh.nodes_lps + after.nodes_lps - before.nodes_lps
    drawn = np.where(before.drawn == after.drawn, ventricle.mesh.drawn, after.drawn)
    return replace(ventricle, outline=outline, mesh=replace(ventricle.mesh, nodes_lps=nodes, drawn=drawn))


def _on_surfaces(named: NamedPoints, frame: int, place: int, ventricle: Ventricle, motion: Motion) -> ContourPoints:
    if not 0 < len(named) <= MOST_POINTS:
        raise InputError(f"frame {frame} has {len(named)} points to pass through; give 1 to {MOST_POINTS}")
    points = np.array([point + ventricle.shifts.at(point) for _, point in named])
    apart = np.array(
        [
            _misses_mm(ContourPoints.at(place, surface, points), ventricle, motion)
            for surface in (ENDOCARDIUM, EPICARDIUM)
        ]
    )
    stated = [{"end": ENDOCARDIUM, "epi": EPICARDIUM}.get(name.strip().lower()[:3]) for name, _ in named]
    surfaces = np.array(
        [nearer if said is None else said for said, nearer in zip(stated, apart.argmin(axis=0), strict=True)]
    )
    for number in np.flatnonzero(apart[surfaces, np.arange(len(points))] > FARTHEST_MM):
        raise InputError(f"point {number} of frame {frame} is more than {FARTHEST_MM:g} mm from the wall")
    return ContourPoints.at(place, surfaces, points)


def _misses_mm(contours: ContourPoints, ventricle: Ventricle, motion: Motion) -> Array:
    """How far each point of one frame is from its surface there."""
    surfaces = motion.move(ventricle.mesh.nodes_lps[[0, 2]].reshape(2, -1, 3), int(contours.frames[0]))
    return length(surfaces[contours.surfaces] - contours.points_lps[:, None]).min(axis=1)


def _superseded(old: ContourPoints, new: ContourPoints) -> Array:
    near = (length(old.points_lps[:, None] - new.points_lps) < SAME_PLACE_MM) & (old.surfaces[:, None] == new.surfaces)
    return near.any(axis=1) & (old.frames == new.frames[0])

"""Follows a wall that was outlined in systole, and has no texture, from end-diastole.

In systole the trabeculae pack against the wall and hide its edge, so a fit that starts there loses the endocardium on
the way out. The wall is therefore drawn on end-diastole and fitted from there, and that motion carries the
user's outline.
"""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.wall import Wall, fit_wall
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.view import Exam
from cardiacmotion.motion.folds import unfold
from cardiacmotion.progress import Progress, part
from cardiacmotion.registration.estimate import Estimate
from cardiacmotion.registration.extension import motion_grid
from cardiacmotion.registration.fitting import Fit
from cardiacmotion.segmentation.first_outline import outline_within
from cardiacmotion.strain.agreement import BorderPairs

logger = logging.getLogger(__name__)
CONTRACTED_ABOVE = 0.3
"""Of `_growth`. It was at most 0.18 for 44 real end-diastolic outlines, and at least 0.39 for 40 systolic ones."""
AS_FULL = 0.85
"""Of the greatest growth. A gated clip starts at end-diastole, so its first frame is taken if it comes this near."""
LENGTHENING, WIDENING = 1.15, 1.08
"""A first guess of the ventricle at end-diastole, over its size at end-systole."""
APEX_RETREAT_MM = 4.0
"""In systole the cavity's tip closes, so an outline stops about this far short of it."""
ATTEMPTS, BASE_WITHIN_MM, DAMPING = 3, 1.0, 0.7
"""Of the search for the base at end-diastole."""


def from_end_diastole(
    fit: Fit, exam: Exam, track: Callable[[Wall, int, Progress], Estimate], progress: Progress
) -> Estimate | None:
    """None if the outline is of diastole, or if no wall is found there. `track` fits a wall drawn on a frame."""
    own, reference, growth = fit.wall, fit.cycle.reference, _growth(fit)
    if growth.max() <= CONTRACTED_ABOVE:
        return None
    ed, way = 0 if growth[0] > AS_FULL * growth.max() else int(growth.argmax()), min(float(growth.max()), 1)
    radius_mm = (own.ellipsoid.short_mm + own.usual_thickness_mm) * WIDENING**way
    tip_mm, base_mm, found = -APEX_RETREAT_MM * way * own.size, own.axes.length_mm * LENGTHENING**way, None
    rim = build_mesh(own).nodes_lps[1, -1]
    for attempt in range(ATTEMPTS):
        axes = replace(own.axes, apex_lps=own.axes.to_lps(np.array([0, 0, tip_mm])), length_mm=base_mm - tip_mm)
        try:
            wall = fit_wall(
                outline_within(
                    exam.outlined.frame(ed), axes, radius_mm, exam.modality, np.zeros((0, 3)), exam.outlined.excluded
                ),
                axes,
            )
        except InputError as error:
            logger.info("end-diastole could not be outlined: %s", error)
            break
        found = wall, track(wall, ed, part(progress, 0.8 * attempt / ATTEMPTS, 0.8 * (attempt + 1) / ATTEMPTS))
        # The base is where the motion takes the user's own. Above that, the wall would be the atrium's.
        miss_mm = own.axes.to_heart(found[1].motion.move(rim, ed, reference))[:, 2].mean() - base_mm
        if abs(miss_mm) < BASE_WITHIN_MM:
            break
        base_mm += DAMPING * miss_mm
    if found is None:
        return None
    mesh, motion = build_mesh(found[0]), found[1].motion
    carried = replace(mesh, nodes_lps=motion.move(mesh.nodes_lps, reference))
    return replace(found[1], motion=unfold(motion.referred_to(reference, motion_grid(own))), clarity=None, mesh=carried)


def _growth(fit: Fit) -> Array:
    """(frames,): how far the outline's endocardium lies in blood, in units of its contrast on the outlined frame."""
    scale, pairs, own = fit.views[0].at(1.5), BorderPairs.of(fit.wall.outline.labels), fit.cycle.reference
    blood, wall = (
        np.array([scale.sample(frame, points[pairs.near]).mean() for frame in range(fit.cycle.frames)])
        for points in (pairs.blood_lps, pairs.wall_lps)
    )
    return (blood + wall - blood[own] - wall[own]) / (2 * max(blood[own] - wall[own], 1e-6))

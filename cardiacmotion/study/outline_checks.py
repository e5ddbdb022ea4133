"""Whether the user's outline belongs to the images, and to which frame. docs/inputs.md says how well that works."""

import numpy as np

from cardiacmotion.anatomy.axes import axes_of_cavity
from cardiacmotion.arrays import length, perpendicular, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume, thick_axes
from cardiacmotion.imaging.view import View
from cardiacmotion.strain.agreement import BorderPairs

LEAST_AGREEMENT, LEAST_ECHO_EDGE = 0.45, 0.15
"""Echo without a contrast agent has faint borders, so there it is only asked that there is an edge."""
CLEARLY_BETTER = {"stack": 1.12, "volume": 1.3, "plane": 5.0}
"""Another frame's agreement over frame 0's, beyond which the outline is taken to be of that frame."""
FAR_BETTER = {"stack": 2.2, "volume": 3.0, "plane": np.inf}
"""The same over a named frame's, beyond which the name is taken for a mistake."""
FAINT_MISPLACED = {"volume": 0.2, "plane": 0.12}
"""A faint wall brightens in systole, so a true outline can fit that frame far better than its own. It is only doubted
under this agreement. On their own frames, 40 real outlines had at least 0.15, and 0.25 when turned into volumes."""
CRISP = 0.7
"""An agreement that a wrong frame does not reach by chance."""
LEAST_ROUNDNESS = 0.84


def outlined_frame(view: View, labels: Volume, named: int | None) -> int:
    """The `named` frame, or else the one whose edges the labels lie on. Labels that lie on none are refused."""
    pairs = BorderPairs.of(labels)
    bright, dark = np.stack([pairs.agreements(view.frame(frame)) for frame in range(len(view))], axis=-1)
    faint = view.kind != "stack" and (bright[1].max() < LEAST_AGREEMENT or dark[1].max() > bright[1].max())
    edges, places, steps = dark if faint or dark[1].max() > bright[1].max() else bright
    sound = edges >= LEAST_ECHO_EDGE if faint else places >= LEAST_AGREEMENT
    scores = places * steps / max(steps.max(), 1e-12)
    frame, best = named or 0, int(np.where(sound, scores, -1).argmax())
    lead = (CLEARLY_BETTER if named is None else FAR_BETTER)[view.kind]
    # Inflow brightens the blood, and so raises the step on a frame that fits no better.
    margin = min(lead, CLEARLY_BETTER["stack"])
    better = scores[best] > lead * max(scores[frame], LEAST_ECHO_EDGE) and places[best] > margin * places[frame]
    if faint and places[best] < CRISP:
        misplaced = places[frame] < min(FAINT_MISPLACED[view.kind], places[best] / 2)
        better = misplaced and (better or named is None)
    if sound[best] and (better or not sound[frame]):
        if named is not None:
            raise InputError(f"the outline does not lie on the edges of frame {named}; it fits frame {best}")
        if faint and len(view) > 2:  # trabeculae and the beam's width put the best fit a frame or two out
            raise InputError(f"the outline is not of frame 0, but of about frame {best}; give its --reference-frame")
        return best
    if not sound[frame]:
        raise InputError(
            "the outline does not lie on a ventricle's edges on any frame; check that it is this patient's, and "
            "that neither file is flipped or shifted"
        )
    return frame


def check_round(cavity: Volume) -> None:
    """A^2 / (2 pi * the second moment of area) is 1 for a disc, and about 0.6 for the right ventricle's crescent."""
    axes, points = axes_of_cavity(cavity), cavity.nonzero_lps()
    normal, step_mm = axes.directions_lps[2], 4 * cavity.grid.spacing_mm.max()
    if thick_axes(cavity.grid).any():
        across = cavity.grid.lps_to_index[:, cavity.grid.slice_axis]
        if abs(unit(across) @ normal) > 0.5:
            normal, step_mm = unit(across), 1 / float(length(across))
    levels = np.rint((points - points[0]) @ normal / step_mm)
    slabs = [perpendicular(points[levels == level], normal) for level in np.unique(levels)]
    areas = np.array([len(slab) for slab in slabs]) * 1000 * cavity.grid.voxel_ml / step_mm
    moments = np.array([slab.var(axis=0).sum() for slab in slabs])
    wide = areas > areas.max() / 2
    if np.median(areas[wide] / (2 * np.pi * moments[wide] + 1e-9)) < LEAST_ROUNDNESS:
        raise InputError(
            "the outline has one label, and it is not round as the left ventricle is; is it the right one?"
        )

"""`atlas simulate`: a group's mean motion, carried to a new heart (McLeod et al., II-C2)."""

from dataclasses import replace

import numpy as np

from cardiacmotion.commands.atlases import AtlasInput, as_atlas
from cardiacmotion.commands.inputs import LabelsInput, LandmarksInput, SequenceInput, as_landmarks
from cardiacmotion.commands.subject import read_subject
from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import Volume
from cardiacmotion.images.sequence import ImageSequence
from cardiacmotion.motion.extension import motion_grid
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.polyaffine.regions import Regions
from cardiacmotion.polyaffine.warping import warp_image
from cardiacmotion.population.space import from_common
from cardiacmotion.results.result import Result
from cardiacmotion.results.synthetic import Synthetic
from cardiacmotion.results.views import take_views
from cardiacmotion.settings import FitSettings
from cardiacmotion.strain.measures import Evidence, measure


@one_blas_thread()
def simulate_from_atlas(
    atlas: AtlasInput,
    sequence: SequenceInput,
    group: str,
    labels: LabelsInput | None = None,
    landmarks: LandmarksInput | None = None,
    *,
    reference_frame: int = 0,
) -> Synthetic:
    """Make one image beat with a group's mean. The image, `reference_frame` of `sequence`, should be end-diastole."""
    if landmarks is None:
        raise InputError("carrying a mean motion to a heart needs its landmarks, which orient the segments")
    mean, subject = as_atlas(atlas).motion(group), read_subject(sequence, labels, landmarks, reference_frame, 1)
    images, ventricle = subject.sequence, subject.ventricle
    mesh, shifts = ventricle.mesh, ventricle.shifts
    polyaffine = from_common(mean, Regions.of(ventricle.axes, mesh.nodes_lps[1], mesh.segments))
    still = Volume(shifts.align(images.voxels[[subject.reference_frame]])[0], images.grid)
    beating = ImageSequence(warp_image(still, polyaffine, ventricle.outline.labels.nonzero_lps()), images.grid)

    motion, settings = polyaffine.motion(motion_grid(subject.wall)), FitSettings(refine=False, ed_frame=0)
    evidence = Evidence(np.ones((len(motion), *mesh.segments.shape), np.float32), None, len(motion) > 2, False, {})
    measures = measure(motion, ventricle, evidence, settings)
    views = take_views(beating, ventricle, motion, (0, measures.es_frame))
    notes = [
        f"This is the mean motion of group '{group}', imposed on the image. Nothing here was measured.",
        *subject.notes,
    ]
    points = mesh.centres_lps[:, 1::2, ::2][:, mesh.drawn[1::2, ::2]].reshape(-1, 3)
    acquired = replace(beating, voxels=shifts.align(beating.voxels, -1))
    truth = Result(
        "simulate", settings, ventricle, motion, polyaffine, evidence, measures, views, points, tuple(notes), acquired
    )
    return Synthetic(acquired, truth, as_landmarks(landmarks))

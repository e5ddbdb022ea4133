"""The fit sums its energies over an exam's views."""

from dataclasses import replace

import numpy as np

from cardiacmotion.api.inputs import read_subject
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.progress import silent
from cardiacmotion.settings import FitSettings, Settings
from cardiacmotion.study.pipeline import analyse
from Testing import studies


def test_a_second_view_shows_the_wall_that_the_first_hides(cine):
    """The stack has one side of the heart frozen, and a long-axis plane crosses that side."""
    frames = [0, studies.CINE_SYSTOLE]
    voxels = cine.sequence.voxels[frames]
    hidden = cine.pose.to_heart(cine.grid.points_lps())[..., 0] > 5
    voxels[:, hidden] = np.median(voxels[0][cine.labels().voxels == 2])
    subject = read_subject(ImageSequence(voxels, cine.grid), cine.labels(), cine.landmarks(), Settings())
    clip, _ = studies.plane(cine, 0)
    both = replace(subject.exam, views=(subject.exam.outlined, View(clip.voxels[frames], clip.grid)))
    truth = cine.true_points()[frames][:, :, :15, [0, -1]]
    alone, together = (
        np.linalg.norm(
            analyse(replace(subject, exam=exam), FitSettings(), None, None, silent).trajectories(truth[0]) - truth,
            axis=-1,
        )[1].mean()
        for exam in (subject.exam, both)
    )
    assert together < 0.8 * alone

from dataclasses import replace

import nibabel
import numpy as np
import pytest

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.motion.motion import Motion
from cardiacmotion.registration.extension import motion_grid
from cardiacmotion.settings import Settings
from cardiacmotion.strain.volumes import carry_volumes


@pytest.fixture(scope="module", params=["stack", "whole exam"])
def case(request, exam):
    """Two frames, their landmarks, our outline, and the cavity's volume from the landmarks alone."""
    pair = replace(exam.sequence, voxels=exam.sequence.voxels[[0, 6]], times_ms=None)
    images = pair if request.param == "whole exam" else replace(pair, long_axes=())
    marks = replace(exam.landmarks(), base=exam.landmarks().base + 0.3 * exam.grid.steps_lps[0])
    return images, marks, cardiacmotion.outline(images, marks), cavity_ml(read_subject(images, None, marks, Settings()))


def cavity_ml(subject):
    grid = motion_grid(subject.wall)
    return carry_volumes(subject.ventricle.outline, Motion(grid, np.zeros((1, 3, *grid.shape), "f4"), 0))[0, 0]


@pytest.mark.parametrize("name", ["outline.nii.gz", "outline.nrrd"])
def test_its_file_gives_what_its_landmarks_do(case, tmp_path, name):
    images, _, drawn, volume_ml = case
    drawn.save(tmp_path / name)
    subject = read_subject(images, tmp_path / name, None, Settings())
    assert cavity_ml(subject) == pytest.approx(volume_ml, abs=1e-6)
    assert (subject.outline_source, subject.ventricle.axes.oriented) == ("landmarks", True)


def test_an_edit_changes_the_volume_by_its_own_size(case, tmp_path):
    images, marks, drawn, volume_ml = case
    drawn.save(tmp_path / "outline.nii.gz")
    file, wall = nibabel.load(tmp_path / "outline.nii.gz"), np.argwhere(drawn.voxels == 2)
    points = drawn.grid.points_lps()
    inner = wall[np.linalg.norm(drawn.grid.to_lps(wall) - (marks.apex + 2 * marks.base) / 3, axis=1).argmin()]
    bump = (np.linalg.norm(points - points[*inner], axis=-1) < 14) & (drawn.voxels == 1)
    nibabel.Nifti1Image(np.where(bump, 2, drawn.voxels).T, file.affine, file.header).to_filename(tmp_path / "new.nii")
    subject = read_subject(images, tmp_path / "new.nii", marks, Settings())
    assert volume_ml - cavity_ml(subject) == pytest.approx(bump.sum() * drawn.grid.voxel_ml, rel=0.15)
    assert any("edited" in note for note in subject.notes)


def test_labels_that_end_on_another_slice_are_the_users_own(case):
    images, marks, drawn, _ = case
    voxels = drawn.voxels.copy()
    voxels[np.nonzero(voxels == 1)[0].max()] = 0
    subject = read_subject(images, replace(drawn, voxels=voxels), marks, Settings())
    assert subject.outline_source == "labels"
    assert cavity_ml(subject) == pytest.approx((voxels == 1).sum() * drawn.grid.voxel_ml, rel=0.01)


def test_it_is_refused_on_other_images(case):
    images, _, drawn, _ = case
    with pytest.raises(InputError, match="outline"):
        read_subject(replace(images, voxels=np.roll(images.voxels, 15, axis=2), long_axes=()), drawn, None, Settings())


@pytest.mark.parametrize("origin", ["", "1f2e3d4c", "[]", '{"landmarks": {"apex": 1}}'])
def test_an_origin_that_says_nothing_leaves_the_labels_as_they_are(pair, origin):
    sequence, labels, _ = pair
    subject = read_subject(sequence, Volume(labels.voxels, labels.grid, drawn_from=origin), None, Settings())
    assert subject.outline_source == "landmarks"
    assert cavity_ml(subject) == pytest.approx((labels.voxels == 1).sum() * labels.grid.voxel_ml, rel=0.01)


def test_a_results_landmarks_keep_their_frame(cine, tmp_path, no_page):
    sequence = replace(cine.sequence, voxels=cine.sequence.voxels[[6, 0]], times_ms=None)
    cardiacmotion.fit(sequence, None, cine.landmarks(), reference_frame=1, refine=False).save(tmp_path / "result")
    marks = cardiacmotion.load(tmp_path / "result").landmarks
    assert read_subject(sequence, None, marks, Settings()).reference_frame == 1

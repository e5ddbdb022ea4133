"""A user's mistake is refused by its name, and sound input is not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.api.inputs import as_landmarks, as_view
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.reading import read_drawn
from Testing import studies
from Testing.studies import CINE_SYSTOLE, figures


def with_frames(cine, voxels, **settings):
    return cardiacmotion.fit(ImageSequence(voxels, cine.grid), cine.labels(), cine.landmarks(), **settings)


def swapped(right):
    return replace(right, anterior_insertion=right.inferior_insertion, inferior_insertion=right.anterior_insertion)


def test_the_outlines_frame_is_found_and_a_wrong_name_refused(cine, pair):
    result = cardiacmotion.fit(pair[0], cine.labels(CINE_SYSTOLE))
    assert result.settings.reference_frame == 1
    assert result.summary["ef_percent"] == pytest.approx(studies.true_ef(cine, CINE_SYSTOLE), abs=4)
    assert any("fits frame 1" in note for note in result.warnings)
    with pytest.raises(InputError, match="it fits frame 1"):
        cardiacmotion.fit(pair[0], cine.labels(CINE_SYSTOLE), reference_frame=0)


def test_images_that_lie_beside_their_outline(cine, pair, pair_result):
    rolled = np.roll(pair[0].voxels, 12, axis=-1)
    with pytest.raises(InputError, match="does not lie on"):
        with_frames(cine, rolled)
    assert with_frames(cine, rolled, check=False).summary["quality"] < pair_result.summary["quality"] - 0.2


def test_an_outline_that_overhangs_the_images(pair):
    box = (slice(0, int(np.median(np.nonzero(pair[1].voxels)[0]))), slice(None), slice(None))
    fewer = ImageSequence(pair[0].voxels[:, *box], replace(pair[0].grid, shape=pair[1].voxels[box].shape))
    with pytest.raises(InputError, match="misses the image"):
        cardiacmotion.fit(fewer, *pair[1:])


@pytest.mark.parametrize("order", [np.random.default_rng(0).permutation(15) + 1, np.r_[6:16, 1:6]])
def test_frames_out_of_order(cine, order):
    with pytest.raises(InputError, match="not in order of time"):
        with_frames(cine, cine.sequence.voxels[[0, *order]], reference_frame=0)


def test_slices_out_of_step(cine):
    voxels = cine.sequence.voxels.copy()
    voxels[:, ::2] = np.roll(voxels[:, ::2], 5, axis=0)
    with pytest.raises(InputError, match="out of step"):
        with_frames(cine, voxels, reference_frame=0)


def test_the_first_few_frames_have_no_ef(cine):
    summary = with_frames(cine, cine.sequence.voxels[:4]).summary
    assert summary["ef_percent"] is summary["gls_percent"] is None


def test_beats_under_breathing_are_not_taken_for_one(cine):
    voxels = np.tile(cine.sequence.voxels, (3, 1, 1, 1))
    drift = np.linspace(0, 10 / cine.grid.spacing_mm[1], len(voxels))
    moved = [
        ndimage.shift(frame, (0, rows, 0), order=1, mode="nearest") for frame, rows in zip(voxels, drift, strict=True)
    ]
    with pytest.raises(InputError, match="more than once"):
        with_frames(cine, np.stack(moved))


def test_values_that_are_not_numbers_matter_only_in_the_heart(cine, pair, pair_result):
    voxels = pair[0].voxels.astype(np.float32)
    voxels[:, :, 0] = np.nan
    assert figures(with_frames(cine, voxels)) == pytest.approx(figures(pair_result), abs=0.3)
    voxels[1, *np.argwhere(pair[1].voxels == 2)[0]] = np.inf
    with pytest.raises(InputError, match="not numbers"):
        with_frames(cine, voxels)


def test_mistakes_with_a_real_patient(data):
    study, another = studies.acdc(data, 61), studies.acdc(data, 21)
    images, labels = as_view(study.frames), read_drawn(study.labels[0], "it")[None]
    for cause, *inputs in (
        ("outline", images, another.labels[0]),
        ("outline", images, Volume(1 * (labels.voxels == 1), labels.grid)),
        ("does not lie on", replace(images, voxels=images.voxels[..., ::-1]), labels),
        ("seem swapped", images, labels, swapped(as_landmarks(study.landmarks))),
    ):
        with pytest.raises(InputError, match=cause):
            cardiacmotion.fit(*inputs)
    assert cardiacmotion.fit(images, study.labels[1]).summary["edv_ml"] == pytest.approx(137, rel=0.15)


def test_swapped_insertions_with_no_outline(data):
    images, right = as_view(data / "volunteer/cine4d.nii.gz"), as_landmarks(data / "volunteer/landmarks.mrk.json")
    with pytest.raises(InputError, match="seem swapped"):
        cardiacmotion.fit(images, None, swapped(right))

from dataclasses import replace

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.reading import read_drawn
from cardiacmotion.io.writing import write_volume
from cardiacmotion.segmentation.dictionary import sparse_code
from cardiacmotion.segmentation.smooth_surface import nearby, posterior_mean
from cardiacmotion.settings import Settings
from Testing import studies
from Testing.studies import dice, figures

STUDIES = {
    "cine": studies.cine,
    "thick cine": lambda: studies.cine(seed=2, thickness_mm=14, ejection=0.88),
    "echo": studies.echo,
    "echo with dropout": lambda: studies.echo(dropout=300, territory=None),
}


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.parametrize("seed", range(2))
def test_from_clicks_that_miss(name, seed):
    study, random = STUDIES[name](), np.random.default_rng(seed)
    clicks = Landmarks(*(point + random.normal(0, 1.2, 3) for point in study.landmarks().named().values()))
    drawn, truth = cardiacmotion.outline(study.sequence.part(range(1)), clicks).voxels, study.labels().voxels
    assert dice(drawn == 1, truth == 1) > 0.9
    assert dice(drawn == 2, truth == 2) > 0.8


def test_fit_draws_what_it_is_not_given(pair, pair_result):
    cavity = Volume(5 * (pair[1].voxels == 1), pair[1].grid)
    for labels, landmarks in ((None, pair[2]), (cavity, pair[2]), (cavity, None)):
        result = cardiacmotion.fit(pair[0], labels, landmarks)
        assert dice(result.labels.voxels[0] == 2, pair[1].voxels == 2) > 0.8
        assert figures(result)[:3] == pytest.approx(figures(pair_result)[:3], abs=5)
        assert "check its contours" in result.warnings[0]
        assert result.outline_source == ("cavity" if labels else "landmarks")
    assert result.summary["edv_ml"] == pytest.approx(pair_result.summary["edv_ml"], abs=0.01)


@pytest.mark.parametrize("name", ["cine", "echo"])
def test_wrong_landmarks_are_named(name):
    study = STUDIES[name]()
    marks = study.landmarks()
    outwards = marks.anterior_insertion - (marks.apex + marks.base) / 2
    for wrong, cause in (
        (replace(marks, apex=marks.base, base=marks.apex), "'apex'"),
        (replace(marks, base=marks.base + 300), "'base' is outside"),
        (replace(marks, anterior_insertion=marks.anterior_insertion - 0.6 * outwards), "'anterior insertion'"),
        (replace(marks, apex=marks.inferior_insertion, inferior_insertion=marks.apex), "insertion'"),
    ):
        with pytest.raises(InputError, match=cause):
            cardiacmotion.outline(study.sequence, wrong)


@pytest.mark.parametrize("blur", [None, 0, 1.5, 4])
@pytest.mark.parametrize("name", ["cine", "echo"])
def test_no_shape_comes_from_an_image_without_a_heart(name, blur):
    from scipy import ndimage

    study = STUDIES[name]()
    noise = np.random.default_rng(0).random(study.grid.shape)
    voxels = np.ones(study.grid.shape) if blur is None else ndimage.gaussian_filter(noise, blur / study.grid.spacing_mm)
    with pytest.raises(InputError, match="no wall could be found"):
        cardiacmotion.outline(ImageSequence(voxels[None], study.grid), study.landmarks())


def test_the_command_replaces_only_its_own_unedited_outline(files, run, tmp_path):
    command = ("outline", files[0], "--landmarks", files[2], "--out")
    assert [run(*command, tmp_path / "a.nii.gz")[0] for _ in range(2)] == [0, 0]
    drawn = read_drawn(tmp_path / "a.nii.gz", "the outline")[None]
    assert np.unique(drawn.voxels).tolist() == [0, 1, 2]
    write_volume(tmp_path / "a.nii.gz", Volume(drawn.voxels // 2, drawn.grid))
    for precious in (tmp_path / "a.nii.gz", files[1]):
        before = precious.read_bytes()
        assert run(*command, precious)[0] == 2
        assert precious.read_bytes() == before


def test_sparse_coding_recovers_two_atoms():
    atoms = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 12)))[0]
    chosen, weights, error = sparse_code((3 * atoms[7] - 2 * atoms[2] + 0.5 * atoms[4])[None], atoms)
    assert [*chosen[0], *weights[0], error[0]] == pytest.approx([7, 2, 3, -2, 0.25])


def test_a_smooth_surface_under_gaussian_evidence_is_the_regression():
    random, places = np.random.default_rng(0), np.linspace(-5, 5, 401)
    covariance, seen = nearby(random.random((12, 3)), 1, 0.6), random.normal(0, 0.7, 12)
    found = posterior_mean(np.zeros(12), covariance, places, -np.square(places - seen[:, None]) / 2 / 0.25)
    assert found == pytest.approx(covariance @ np.linalg.solve(covariance + 0.25 * np.eye(12), seen), abs=0.02)


def test_our_own_outline_does_not_get_a_readers_intervals(cine, tmp_path):
    drawn = cardiacmotion.outline(cine.sequence, cine.landmarks())
    drawn.save(tmp_path / "ours.nrrd")
    write_volume(tmp_path / "theirs.nrrd", Volume(drawn.voxels, drawn.grid))
    ours, saved, theirs = (
        cardiacmotion.fit(cine.sequence, labels, cine.landmarks(), refine=False).intervals.figures["mass_g"]
        for labels in (drawn, tmp_path / "ours.nrrd", tmp_path / "theirs.nrrd")
    )
    assert saved == pytest.approx(ours, abs=0.1)
    assert np.ptp(ours) > 1.5 * np.ptp(theirs)


def test_an_outline_keeps_its_frame_when_it_is_handed_on(cine):
    drawn = cardiacmotion.outline(cine.sequence, cine.landmarks(), reference_frame=15)
    assert read_subject(cine.sequence, drawn, cine.landmarks(), Settings()).reference_frame == 15

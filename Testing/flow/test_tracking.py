"""Simulated echo, against its true motion."""

import json

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.reading import read_sequence
from cardiacmotion.registration.basis import WallBasis, WallMotion
from cardiacmotion.segmentation.propagate import propagate
from cardiacmotion.settings import Settings
from cardiacmotion.simulation.echo import REAL_WORLD, Echo, coarse_ends, simulate_echo
from cardiacmotion.study.estimation import prepare_fit
from Testing import studies
from Testing.studies import ECHO_SYSTOLE, dice, error_mm, figures, true_ef


def test_motion_volumes_and_labels(echo, tracked):
    assert error_mm(tracked, echo, ECHO_SYSTOLE) < 0.5  # a third of these coarse voxels
    assert (tracked.summary["ed_frame"], tracked.summary["es_frame"]) == (0, ECHO_SYSTOLE)
    assert tracked.summary["ef_percent"] == pytest.approx(true_ef(echo, ECHO_SYSTOLE), abs=3)
    assert dice(tracked.labels.voxels[ECHO_SYSTOLE] == 1, echo.labels(ECHO_SYSTOLE).voxels == 1) > 0.94
    assert np.ptp(tracked.measures.volumes_ml[:, 1]) < 0.02 * tracked.measures.volumes_ml[0, 1]
    assert min(tracked.motion.volume_ratios(frame).min() for frame in range(16)) > 0


def test_the_bases_descent(echo, tracked):
    rim = echo.pose.to_heart(echo.true_points()[[0, ECHO_SYSTOLE], 0, 0])[..., 2].mean(axis=1)
    assert tracked.summary["mapse_mm"] == pytest.approx(rim[0] - rim[1], abs=1)


def test_the_infarct_is_weakest_and_twist_has_its_sign(echo, tracked):
    assert tracked.measures.segments.strain[ECHO_SYSTOLE, :12, 1].argmax() + 1 == 10
    truth = echo.pose.to_heart(echo.true_points()[[0, ECHO_SYSTOLE], 1])
    turns = np.angle(np.divide(*(truth[..., 0] + 1j * truth[..., 1])[::-1]), deg=True)
    level = truth[0, ..., 2] / echo.heart.length_mm
    true_twist = turns[(level > 0) & (level < 1 / 3)].mean() - turns[level > 2 / 3].mean()
    assert 0.7 < tracked.summary["twist_degrees"] / true_twist < 1.1


def test_a_clip_that_starts_in_systole_and_is_outlined_there(echo, tracked):
    rolled = ImageSequence(np.roll(echo.sequence.voxels, -4, axis=0), echo.grid)
    result = cardiacmotion.track(rolled, echo.labels(6), echo.landmarks(6), reference_frame=2)
    assert result.summary["es_frame"] == 2
    assert result.summary["ed_frame"] in (11, 12, 13)
    assert figures(result)[:3] == pytest.approx(figures(tracked)[:3], abs=2.5)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"feature": "gradient-histogram", "constraints": "out"},
        {"feature": "shape-context", "constraints": "in"},
        {"feature": "autoencoder", "constraints": "balance"},
    ],
)
def test_the_papers_method_alone(echo, settings):
    clip = echo.sequence.part(range(ECHO_SYSTOLE + 1)) if settings else echo.sequence  # only the default is a loop
    result = cardiacmotion.track(clip, echo.labels(), echo.landmarks(), refine=False, surface_points=400, **settings)
    assert error_mm(result, echo, ECHO_SYSTOLE) < 1.5


def test_a_shadowed_wall_is_left_out_and_is_no_infarct():
    result = studies.track(studies.echo(dropout=300, territory=None))
    quality = result.measures.segments.quality.mean(axis=0)
    assert quality[[5, 11]].max() < 0.3 < 0.55 < quality[[2, 8]].min()
    assert np.isnan(result.measures.segments[12]).all()
    assert "segment 12" in result.summary["left_out"]
    assert np.nanmax(result.measures.segments.strain[ECHO_SYSTOLE, :12, 1]) < -8


def test_noise_gives_no_figures(echo):
    noise = np.random.default_rng(0).integers(1, 255, echo.sequence.voxels[:8].shape, np.uint8)
    result = cardiacmotion.track(
        ImageSequence(noise, echo.grid), echo.labels(), echo.landmarks(), surface_points=200, check=False
    )
    assert result.summary["ef_percent"] is result.summary["gls_percent"] is None


def test_the_autoencoder_agrees_between_gpu_and_cpu(monkeypatch):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    from cardiacmotion.flow.autoencoder import embed

    cubes = np.random.default_rng(0).normal(0, 6**-1.5, (2000, 6, 6, 6))
    on_gpu = embed(cubes)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert np.linalg.norm(embed(cubes) - on_gpu) < 0.05 * np.linalg.norm(on_gpu)


@pytest.mark.parametrize("name", ["echo-normal", "echo-poor"])
def test_two_coarse_frames_are_followed_by_their_borders(data, name):
    folder = data / "simulated" / name
    truth, clip = json.loads((folder / "truth.json").read_text()), read_sequence([folder / "sequence.nii.gz"])
    result = cardiacmotion.track(coarse_ends(clip, truth["es_frame"]), folder / "labels.nii.gz")
    assert result.summary["ef_percent"] == pytest.approx(truth["ef_percent"], abs=6)
    assert result.summary["gls_percent"] == pytest.approx(truth["gls_percent"], abs=2.5)
    assert result.summary["twist_degrees"] is None


@pytest.mark.parametrize("contrast", [False, True])
def test_borders_and_the_annulus_stand_in_for_speckle_that_does_not_last(contrast):
    study = simulate_echo(studies.SMALL, Echo(8, voxel_mm=1.5, persistence=0.0, contrast=contrast, **REAL_WORLD))
    for frames, points in ((range(8), 7), ([0, 3], 9)):  # a small heart under a wide beam reads low
        result = cardiacmotion.track(ImageSequence(study.sequence.voxels[frames], study.grid), study.labels())
        assert any("does not last" in note for note in result.warnings)
        assert result.summary["ef_percent"] == pytest.approx(studies.true_ef(study, 3), abs=points)
        assert result.summary["mapse_mm"] == pytest.approx(studies.true_figures(study, result)[1], abs=2)


def test_two_frames_with_no_annulus_give_no_figures(echo):
    result = cardiacmotion.track(ImageSequence(echo.sequence.voxels[[0, ECHO_SYSTOLE]], echo.grid), echo.labels())
    assert result.summary["ef_percent"] is result.summary["gls_percent"] is None
    assert "annulus" in result.summary["left_out"]["gls_percent"]


def test_segmentation_finds_a_wall_that_is_far_from_the_prediction(echo):
    subject = read_subject(ImageSequence(echo.sequence.voxels[[0, 0]], echo.grid), echo.labels(), None, Settings())
    fit, basis = prepare_fit(subject.exam, subject.wall, 0), WallBasis(subject.wall)
    wrong, away = WallMotion.still(basis, 2), 7 * subject.wall.axes.directions_lps[0]
    wrong.coefficients[1, :, 0] = away
    inner, _ = propagate(fit.views[0], subject.ventricle.mesh, wrong, fit.cycle)
    assert np.percentile(np.abs(inner.offsets_mm[1] + inner.normals[1] @ away)[12:], 90) < 2.5


@pytest.mark.parametrize(("name", "limits"), [("echo-normal", (2, 1, 1, 4)), ("echo-poor", (4, 1.5, 2, 6))])
def test_contraction_is_not_drawn_towards_zero(data, name, limits):
    folder = data / "simulated" / name
    result = cardiacmotion.track(folder / "sequence.nii.gz", folder / "labels.nii.gz", folder / "landmarks.mrk.json")
    truth = json.loads((folder / "truth.json").read_text())
    assert (np.abs(figures(result)[:4] - [truth[figure] for figure in studies.FIGURES[:4]]) < limits).all()


def test_the_frame_of_an_outline_of_systole_is_asked_for(echo):
    with pytest.raises(cardiacmotion.InputError, match="give its --reference-frame"):
        cardiacmotion.track(echo.sequence, echo.labels(ECHO_SYSTOLE))

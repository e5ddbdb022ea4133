import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.api.inputs import as_landmarks
from cardiacmotion.arrays import length
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.magnification import scaled_view
from cardiacmotion.imaging.view import View
from cardiacmotion.io.reading import read_drawn, read_sequence
from cardiacmotion.io.writing import write_sequence
from cardiacmotion.segmentation.finding.beating import end_diastole
from cardiacmotion.simulation.ct import Ct, simulate_ct
from cardiacmotion.simulation.echo import REAL_WORLD, Echo, simulate_echo
from cardiacmotion.simulation.heart import Heart
from Testing import chests, studies
from Testing.studies import dice, figures


def points(found):
    return np.array(list(found.landmarks.named().values()))


def slices(view, start, stop):
    box = (slice(start, stop), *(slice(0, size) for size in view.grid.shape[1:]))
    return View(view.voxels[:, *box], view.grid.crop(box))


@pytest.fixture(scope="module")
def found():
    return cardiacmotion.find_landmarks(chests.stack()[0])


@pytest.fixture(scope="module")
def echo():
    """With a valve and an atrium."""
    return simulate_echo(Heart(70, 21, 9), Echo(3, voxel_mm=1.4, **REAL_WORLD))


def test_the_ends_the_septum_and_end_diastole(found):
    apex, base, anterior, inferior = points(found)
    assert found.frame == chests.FULLEST
    assert length(apex) < 7
    assert length(base - [0, 0, chests.CHEST.length]) < 7
    assert anterior[0] > 15 > -15 > inferior[0]
    assert min(anterior[1], inferior[1]) > 0


@pytest.mark.parametrize("seed", range(3))
def test_no_layout_pose_size_or_unit_matters(found, seed):
    random, view = np.random.default_rng(seed), chests.stack()[0]
    order, flipped, size = random.permutation(3), random.random(3) < 0.5, (1, 0.5, 0.08)[seed]
    pose = size * Rotation.random(None, random).as_matrix() * (-1) ** seed
    steps = view.grid.steps_lps * np.where(flipped, -1, 1)[:, None]
    voxels = np.flip(view.voxels, tuple(1 + np.flatnonzero(flipped))).transpose(0, *(1 + order))
    grid = Grid(
        voxels.shape[1:], steps[order] @ pose, view.grid.to_lps(flipped * (np.array(view.grid.shape) - 1)) @ pose
    )
    again = cardiacmotion.find_landmarks(View(900 * voxels + 40, grid))
    assert again.frame == found.frame
    assert (length(points(again) @ np.linalg.inv(pose) - points(found)) < [1, 1, 3, 3]).all()  # rays are 2 mm apart


def test_the_command_needs_only_images_and_its_landmarks_give_the_same_again(run, tmp_path):
    view, labels = chests.stack()
    write_sequence(path := tmp_path / "cine.seq.nrrd", view)
    assert run("fit", path, "--out", tmp_path / "first")[0] == 0
    assert run("fit", path, "--landmarks", tmp_path / "first/landmarks.mrk.json", "--out", tmp_path / "again")[0] == 0
    assert run("outline", path, "--out", tmp_path / "outline.nii.gz")[0] == 0
    first, again = (cardiacmotion.load(tmp_path / name) for name in ("first", "again"))
    assert first.settings.reference_frame == again.settings.reference_frame == chests.FULLEST
    assert figures(again) == pytest.approx(figures(first), abs=0.01)
    assert first.ventricle.axes.oriented
    assert "was found in the images" in first.warnings[0]
    drawn = read_drawn(tmp_path / "outline.nii.gz", "it")[None].voxels
    assert dice(drawn == 1, labels.voxels == 1) > 0.9
    assert dice(drawn == 2, labels.voxels == 2) > 0.8


@pytest.mark.usefixtures("no_workers", "no_page")
def test_a_manifest_needs_only_images(tmp_path):
    write_sequence(tmp_path / "cine.seq.nrrd", chests.stack()[0])
    (tmp_path / "manifest.csv").write_text("subject,method,sequence\na,fit,cine.seq.nrrd\n")
    assert not cardiacmotion.batch(tmp_path / "manifest.csv", tmp_path / "out", workers=1).failed
    assert json.loads((tmp_path / "out/a/summary.json").read_text())["ed_frame"] == chests.FULLEST


def test_a_named_frame_stands():
    assert cardiacmotion.find_landmarks(chests.stack()[0], reference_frame=2).frame == 2


def test_the_fullest_of_many_frames_is_found_between_those_that_are_looked_at():
    cuts = chests.stack()[0].voxels[:, 6:7]
    assert (
        end_diastole("bright-blood", 100, lambda frame: cuts[1 if frame == 52 else 2 if 48 < frame < 57 else 0]) == 52
    )


def test_an_unsure_septum_gives_global_figures_alone(pair, pair_result, tmp_path):
    """That simulator has neither lung nor liver."""
    result = cardiacmotion.fit(pair[0])
    assert not result.ventricle.axes.oriented
    assert figures(result)[0] == pytest.approx(figures(pair_result)[0], abs=5)
    assert any("Give all four landmarks" in warning for warning in result.warnings)
    result.save(tmp_path / "result")
    again = cardiacmotion.fit(pair[0], None, tmp_path / "result/landmarks.mrk.json")
    assert figures(again) == pytest.approx(figures(result), abs=0.01)


def test_what_shows_no_whole_beating_ventricle_is_refused():
    view, random = chests.stack()[0], np.random.default_rng(0)
    noise, still = random.standard_normal(view.voxels.shape, np.float32), view.voxels[[1, 1, 1]]
    for images, cause in (
        (replace(view, voxels=noise), "not found"),
        (replace(view, voxels=ndimage.gaussian_filter(noise, (0, 1, 4, 4))), "not found"),
        (replace(view, voxels=0 * noise), "nothing in the images"),
        (replace(view, voxels=still), "does not beat"),
        (replace(view, voxels=still + 0.03 * noise), "does not beat"),
        (slices(view, 10, 13), "not found"),
        (slices(view, 5, 13), "short of its apex"),
        (slices(view, 0, 5), "short of its base"),
    ):
        with pytest.raises(InputError, match=f"{cause}.*give its landmarks"):
            cardiacmotion.fit(images)


def test_a_plane_of_cine_asks_for_its_clicks(exam):
    with pytest.raises(InputError, match="only in an echo's sector"):
        cardiacmotion.fit(exam.sequence.long_axes[0], view="2ch")


@pytest.mark.parametrize("size", [1, 0.1])
def test_echo_with_its_probe_at_any_face(echo, size):
    view, truth = scaled_view(echo.sequence, size), echo.landmarks()
    steps = view.grid.steps_lps * [[-1], [1], [1]]
    voxels = view.voxels[:, ::-1].transpose(0, 2, 3, 1)
    turned = View(
        voxels, Grid(voxels.shape[1:], steps[[1, 2, 0]], view.grid.to_lps(np.array([len(view.voxels[0]) - 1, 0, 0])))
    )
    found = cardiacmotion.find_landmarks(turned)
    assert found.frame == 0
    assert length(points(found)[:2] / size - [truth.apex, truth.base]).max() < 8
    with pytest.raises(InputError, match="does not beat"):
        cardiacmotion.find_landmarks(replace(view, voxels=view.voxels[[0, 0]], times_ms=None))


def test_echo_with_no_insertions_has_no_mass(echo):
    marks = echo.landmarks()
    result = cardiacmotion.track(echo.sequence, None, {"apex": marks.apex, "base": marks.base})
    assert result.summary["mass_g"] is None
    assert result.summary["ef_percent"] == pytest.approx(studies.true_ef(echo, 1), abs=8)


def test_echo_that_shows_no_valve_is_refused():
    with pytest.raises(InputError, match="no valve shows"):
        cardiacmotion.find_landmarks(simulate_echo(Heart(), Echo(2, voxel_mm=1.5)).sequence)


def test_the_fat_around_an_atrium_is_no_wall_in_ct():
    study = simulate_ct(Heart(), Ct(2, pixel_mm=1.0, slice_mm=1.7))
    found, truth = cardiacmotion.find_landmarks(study.sequence), study.landmarks()
    assert length(points(found)[:2] - [truth.apex, truth.base]).max() < 8


@pytest.mark.parametrize("number", [1, 28, 53, 71, 91])
def test_real_cine(data, number):
    patient = studies.acdc(data, number)
    images, expert = read_sequence(patient.frames), read_drawn(patient.labels[0], "it")[None].voxels
    found, marks = cardiacmotion.find_landmarks(images), as_landmarks(patient.landmarks)
    drawn = cardiacmotion.outline(images, found.landmarks).voxels
    assert dice(drawn == 1, expert == 3) > 0.9
    assert (found.landmarks.insertions[0] - found.landmarks.insertions[1]) @ np.subtract(*marks.insertions) > 0


def test_real_echo(data):
    overlaps = []
    for folder in sorted((data / "camus").glob("patient*"))[::5]:
        frames = [folder / f"{folder.name}_4CH_{phase}.nii.gz" for phase in ("ES", "ED")]
        drawn = cardiacmotion.outline(frames, view="4ch")
        assert drawn.frame == 1
        expert = read_drawn(folder / f"{folder.name}_4CH_ED_gt.nii.gz", "it", planar=True)[None].voxels
        overlaps.append(dice(drawn.voxels == 1, expert == 1))
    assert np.mean(overlaps) > 0.88


def test_the_aorta_orders_the_insertions_in_echo(data):
    folder = data / "simulated/echo-poor"
    view, truth = read_sequence([folder / "sequence.nii.gz"]), as_landmarks(folder / "landmarks.mrk.json")
    for mirror in ([1, 1, 1], [-1, 1, 1]):
        grid = Grid(view.grid.shape, view.grid.steps_lps * mirror, view.grid.origin_lps * mirror)
        found = cardiacmotion.find_landmarks(View(view.voxels, grid)).landmarks
        assert length(found.insertions * mirror - truth.insertions).max() < 10

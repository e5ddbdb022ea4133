"""One apical plane: against known motion, saved in many ways, and on real ultrasound."""

import csv
from dataclasses import replace

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage
from scipy.spatial.transform import Rotation

import cardiacmotion
from cardiacmotion.api.inputs import as_labels_on, as_view
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.motion.motion import Motion
from cardiacmotion.settings import Settings
from cardiacmotion.strain.measures import measure
from cardiacmotion.study.outline_checks import outlined_frame
from Testing import studies
from Testing.studies import ECHO_SYSTOLE, dice

PLANE_FIGURES = ("edv_ml", "ef_percent", "gls_percent", "mapse_mm")


def figures(result):
    return [result.summary[name] for name in PLANE_FIGURES]


def measured_segments(result):
    return set(np.flatnonzero(np.isfinite(result.measures.segments.strain[0, :17, 2])) + 1)


@pytest.fixture(scope="module")
def healthy():
    return studies.echo(territory=None)


@pytest.fixture(scope="module")
def ends(healthy):
    """End-diastole and end-systole (2, j, i), and the first one's labels (j, i), with pixels of 0.6 mm."""
    clip, labels = studies.plane(healthy)
    return clip.voxels[[0, ECHO_SYSTOLE], 0], labels().voxels[0]


def track(frames, labels, landmarks=None, **settings):
    grid = Grid((1, *labels.shape), np.diag([1, 0.6, 0.6])[:, ::-1], np.zeros(3))
    return cardiacmotion.track(
        ImageSequence(frames[:, None], grid), Volume(labels[None], grid), landmarks, **{"view": "2ch"} | settings
    )


@pytest.fixture(scope="module")
def from_ends(ends):
    return track(*ends)


def write_image(path, voxels):
    image = sitk.GetImageFromArray(voxels, isVector=False)
    image.SetSpacing((0.6, 0.6, 33.0)[: voxels.ndim])
    sitk.WriteImage(image, path)
    return path


def test_a_clip_against_its_true_motion(healthy):
    clip, labels = studies.plane(healthy)
    result = cardiacmotion.track(clip, labels(), view="4ch", display="usual")
    assert (result.summary["modality"], result.summary["es_frame"]) == ("echo", ECHO_SYSTOLE)
    assert dice(result.labels.voxels[ECHO_SYSTOLE] == 1, labels(ECHO_SYSTOLE).voxels == 1) > 0.92
    assert result.summary["edv_ml"] == pytest.approx(
        (healthy.labels().voxels == 1).sum() * healthy.grid.voxel_ml, rel=0.1
    )
    assert result.summary["ef_percent"] == pytest.approx(studies.true_ef(healthy, ECHO_SYSTOLE), abs=6)
    meridians = np.linalg.norm(np.diff(healthy.true_points()[[0, ECHO_SYSTOLE], 1], axis=1), axis=-1).sum(axis=(1, 2))
    assert result.summary["gls_percent"] == pytest.approx(100 * (meridians[1] / meridians[0] - 1), abs=2.5)
    assert result.summary["mapse_mm"] == pytest.approx(healthy.heart.shortening * healthy.heart.length_mm, abs=2)
    assert measured_segments(result) == {3, 9, 14, 17, 16, 12, 6}
    for name in ("mass_g", "gcs_percent", "grs_percent", "twist_degrees", "dyssynchrony_percent"):
        assert result.summary[name] is None
        assert "one plane" in result.summary["left_out"][name]
    assert np.isnan(result.measures.segments.strain[..., [1, 3]]).all()


@pytest.mark.parametrize(("across", "along"), [(0.8, 0.8), (0.75, 0.9), (1, 1)])
def test_the_measures_of_a_known_motion(from_ends, across, along):
    axes, grid = from_ends.ventricle.axes, from_ends.motion.grid
    shifts = axes.to_lps(axes.to_heart(grid.points_lps()) * [across, across, along]) - grid.points_lps()
    shifts[..., 2] = 0
    motion = Motion(grid, np.moveaxis(np.stack([0 * shifts, shifts]), -1, 1).astype("f4"), 0)
    found = measure(motion, from_ends.ventricle, from_ends.evidence, Settings())
    assert found.figures["ef_percent"] == pytest.approx(100 * (1 - across**2 * along), abs=0.05)
    assert found.figures["mapse_mm"] == pytest.approx((1 - along) * axes.length_mm, abs=0.05)
    assert found.segments[4][1, [0, 2]] == pytest.approx([100 * (across - 1), 100 * (along - 1)], abs=1)


def test_the_discs_of_a_half_ellipsoid(ends):
    y, x = 0.6 * np.indices(ends[1].shape) - np.array([80.1, 42])[:, None, None]
    labels = (2 * (np.hypot(y / 68, x / 28) < 1) - (np.hypot(y / 60, x / 20) < 1)) * (y < 0)
    assert track(ends[0], labels).summary["edv_ml"] == pytest.approx(2 / 3 * np.pi * 20**2 * 60 / 1000, rel=0.015)


@pytest.mark.parametrize(("view", "left", "right"), [("2ch", 4, 1), ("3ch", 5, 2), ("4ch", 3, 6)])
@pytest.mark.parametrize("display", ["usual", "mirrored"])
def test_each_view_has_its_own_walls(ends, view, left, right, display):
    result = track(*ends, view=view, display=display)
    mesh = result.ventricle.mesh
    columns = [mesh.centres_lps[1][mesh.drawn & (mesh.segments == number), 0].mean() for number in (left, right)]
    assert (columns[0] < columns[1]) == (display == "usual")
    assert len(measured_segments(result)) == 7


def test_an_outline_of_end_systole(healthy):
    clip, labels = studies.plane(healthy)
    first, second = (
        cardiacmotion.track(clip, labels(frame), view="2ch", reference_frame=frame) for frame in (0, ECHO_SYSTOLE)
    )
    assert second.summary["ed_frame"] in (15, 0, 1)
    assert second.summary["ef_percent"] == pytest.approx(first.summary["ef_percent"], abs=4)


def test_an_atrium_other_label_values_and_landmarks(ends, from_ends):
    frames, labels = ends
    base, (tip, _) = np.flatnonzero(labels.any(axis=1))[-1], np.argwhere(labels == 1).min(axis=0)
    with_atrium = np.array([0, 7, 3], "u1")[labels]
    with_atrium[base + 1 :, labels[base] == 1] = 1
    assert figures(track(frames, with_atrium)) == pytest.approx(figures(from_ends), abs=0.02)
    marks = {"apex": [42, 0.6 * tip, 5], "base": [42, 0.6 * base, 5]}
    assert figures(track(frames, labels, marks)) == pytest.approx(figures(from_ends), abs=2)


def test_wall_outside_the_sector_is_left_out(ends, from_ends):
    frames, labels = ends[0].copy(), ends[1].copy()
    frames[:, :38] = labels[:38] = 0
    result = track(frames, labels)
    assert 17 not in measured_segments(result) >= {4, 10, 7, 1}
    assert figures(result)[1:] == pytest.approx(figures(from_ends)[1:], abs=4)


def test_noise_gives_no_figures(ends):
    result = track(np.random.default_rng(0).integers(1, 255, ends[0].shape), ends[1], modality="echo", check=False)
    assert result.summary["ef_percent"] is result.summary["gls_percent"] is None


@pytest.mark.parametrize("suffix", ["nii.gz", "nrrd", "mha"])
def test_a_clip_in_one_file_or_a_file_for_each_frame(ends, from_ends, tmp_path, suffix):
    frames, labels = ends
    clip, flat = write_image(tmp_path / f"clip.{suffix}", frames), write_image(tmp_path / f"ed.{suffix}", labels)
    each = [write_image(tmp_path / f"t{n}.{suffix}", frame) for n, frame in enumerate(frames)]
    on_clip = write_image(tmp_path / f"drawn.{suffix}", np.stack([labels, 0 * labels]))
    for given in ((clip, flat), (each, flat), (clip, on_clip)):
        assert figures(cardiacmotion.track(*given, view="2ch")) == pytest.approx(figures(from_ends), abs=0.1)


@pytest.mark.parametrize("order", [(2, 1, 0), (1, 2, 0), (1, 0, 2)])
def test_the_layout_and_the_pose_do_not_matter(ends, from_ends, tmp_path, order):
    pose = np.eye(4)
    pose[:3] = np.column_stack(
        [Rotation.from_rotvec([0.4, 1, -2]).as_matrix() @ np.diag([1, 0.6, -0.6])[::-1][:, order], [5, 6, 7]]
    )
    frames = np.moveaxis(ends[0][:, None, :, ::-1], 0, -1).transpose(*order, 3)
    nibabel.Nifti1Image(frames, pose).to_filename(tmp_path / "clip.nii")
    nibabel.Nifti1Image(ends[1][None, :, ::-1].transpose(order), pose).to_filename(tmp_path / "ed.nii")
    result = cardiacmotion.track(tmp_path / "clip.nii", tmp_path / "ed.nii", view="2ch")
    assert result.measures.segments.strain == pytest.approx(from_ends.measures.segments.strain, abs=1.5, nan_ok=True)


def test_a_nrrd_list_of_planes(ends, from_ends, tmp_path):
    header = {"kinds": ["list", "domain", "domain"], "spacings": [30, 0.6, 0.6], "units": ["ms", "mm", "mm"]}
    nrrd.write(str(tmp_path / "clip.nrrd"), ends[0].transpose(0, 2, 1), header)
    result = cardiacmotion.track(tmp_path / "clip.nrrd", write_image(tmp_path / "ed.nii", ends[1]), view="2ch")
    assert figures(result) == pytest.approx(figures(from_ends), abs=0.1)
    assert result.evidence.times_ms.tolist() == [0, 30]


def test_the_command_writes_a_result_that_reopens(ends, from_ends, run, tmp_path):
    pytest.importorskip("slicer")
    clip, labels = write_image(tmp_path / "clip.nii", ends[0]), write_image(tmp_path / "ed.nii", ends[1])
    assert run("track", clip, "--view", "2CH", "--labels", labels, "--scene", "--out", tmp_path / "out")[0] == 0
    result = cardiacmotion.load(tmp_path / "out")
    assert figures(result) == pytest.approx(figures(from_ends), abs=0.1)
    assert np.array_equal(nrrd.read(str(tmp_path / "out/labels.seq.nrrd"), index_order="C")[0][0, 0], ends[1])
    last = list(csv.DictReader((tmp_path / "out/strain.csv").open()))[-1]
    assert (float(last["longitudinal_percent"]), last["circumferential_percent"]) == (
        pytest.approx(result.summary["gls_percent"], abs=0.01),
        "",
    )
    assert "Transverse" in (tmp_path / "out/report.html").read_text()
    cardiacmotion.compare([result, from_ends]).save(tmp_path / "both")
    with pytest.raises(InputError, match="one plane"):
        cardiacmotion.build_atlas([(name, "g", tmp_path / "out") for name in "abc"])


@pytest.mark.usefixtures("no_workers", "no_page")
def test_a_manifest(ends, from_ends, tmp_path):
    write_image(tmp_path / "clip.nii", ends[0]), write_image(tmp_path / "ed.nii", ends[1])
    (tmp_path / "manifest.csv").write_text("subject,method,sequence,labels,view\na,track,clip.nii,ed.nii,2ch\n")
    (row,) = cardiacmotion.batch(tmp_path / "manifest.csv", tmp_path / "out").rows
    assert row["mapse_mm"] == pytest.approx(from_ends.summary["mapse_mm"], abs=0.1)


def test_a_correction(healthy, from_ends):
    wanted = studies.plane(healthy)[1](4).voxels
    corrected = cardiacmotion.correct(from_ends, {1: Volume(wanted, from_ends.ventricle.grid)})
    assert (
        dice(corrected.labels.voxels[1] == 2, wanted == 2) > 0.93 > dice(from_ends.labels.voxels[1] == 2, wanted == 2)
    )


def test_the_wrong_kind_of_input_says_which_to_use(ends, files, refused, tmp_path):
    clip, labels = (
        write_image(tmp_path / "clip.nii", ends[0].repeat(2, axis=0)),
        write_image(tmp_path / "ed.nii", ends[1]),
    )
    each = [write_image(tmp_path / f"t{n}.nii", frame) for n, frame in enumerate(ends[0])]
    sitk.WriteImage(sitk.GetImageFromArray(ends[0].repeat(2, axis=0)), tmp_path / "plain.nii")
    for sequence in ([clip], [tmp_path / "plain.nii"], each):
        refused("give --view", "track", *sequence, "--labels", labels)
    refused("leave it out", "track", files[0], "--labels", files[1], "--view", "4ch")
    refused("leave it out", "track", files[1], "--labels", files[1], "--view", "4ch")
    refused("neither works", "track", clip, "--labels", labels, "--view", "4ch", "--no-refine")
    ring = write_image(
        tmp_path / "ring.nii",
        np.where(ndimage.binary_dilation(ends[1] == 1, iterations=9) & (ends[1] != 1), 2, ends[1]),
    )
    refused("must be open", "track", clip, "--labels", ring, "--view", "4ch")


@pytest.mark.parametrize("mirrored", [False, True])
def test_real_ultrasound(data, mirrored):
    frames, first, last = (
        sitk.GetArrayFromImage(sitk.ReadImage(data / f"camus-clips/patient0001_4CH_{name}.nii.gz"))[
            ..., :: 1 - 2 * mirrored
        ]
        for name in ("clip", "ED_gt", "ES_gt")
    )
    grid = Grid((1, *first.shape), np.diag([1, 0.308, 0.308])[:, ::-1], np.zeros(3))
    result = cardiacmotion.track(ImageSequence(frames[:, None], grid), Volume(first[None], grid), view="4ch")
    assert dice(result.labels.voxels[-1, 0] == 1, last == 1) > 0.92
    assert result.summary["ef_percent"] == pytest.approx(62, abs=5)
    assert f"septum is taken to be on the {'right' if mirrored else 'left'}" in result.warnings[0]


def test_a_real_clip_outlined_at_either_end(data):
    stem = data / "camus-clips/patient0001_4CH"
    first, last = (
        cardiacmotion.track(f"{stem}_clip.nii.gz", f"{stem}_{phase}_gt.nii.gz", view="4ch", reference_frame=frame)
        for phase, frame in (("ED", 0), ("ES", 19))
    )
    assert figures(last)[1:] == pytest.approx(figures(first)[1:], abs=3)


def test_two_clicks(ends, from_ends):
    frames, labels = ends
    grid, marks = from_ends.ventricle.grid, {"apex": [43, 21, 0], "base": [41, 79, 0]}
    drawn = cardiacmotion.outline(ImageSequence(frames[:, None], grid), marks, view="2ch").voxels[0]
    assert dice(drawn == 1, labels == 1) > 0.92
    assert dice(drawn == 2, labels == 2) > 0.8
    for wrong, cause in (
        ({"apex": marks["base"], "base": marks["apex"]}, "swapped"),
        ({"apex": [60, 35, 0], "base": [66, 85, 0]}, "no wall"),
    ):
        with pytest.raises(InputError, match=cause):
            cardiacmotion.outline(ImageSequence(frames[:, None], grid), wrong, view="2ch")


def test_a_heart_that_stands_still_is_not_made_to_beat(ends):
    noise = np.random.default_rng(0).normal(0, 12, ends[0].shape) * (ends[0][0] > 0)
    result = track(ends[0][[0, 0]] + noise, ends[1])
    assert figures(result)[1:] == pytest.approx([0, 0, 0], abs=2)


def test_real_outlines_stay_on_their_frame(data):
    found = []
    for folder in sorted((data / "camus").iterdir()):
        view = as_view([folder / f"{folder.name}_4CH_{phase}.nii.gz" for phase in ("ED", "ES")], "4ch")
        drawn = (
            as_labels_on(folder / f"{folder.name}_4CH_{phase}_gt.nii.gz", "", view.grid, 0) for phase in ("ED", "ES")
        )
        found.append([outlined_frame(view, labels, None) for labels in drawn])
    assert np.sum(found, axis=0)[0] == 0
    assert np.sum(found, axis=0)[1] >= 15


@pytest.mark.parametrize("inwards_mm", [4, -3])
def test_a_click_is_met_within_the_plane(from_ends, inwards_mm):
    plane, motion = from_ends.ventricle.grid, from_ends.motion
    ring = from_ends.ventricle.mesh.nodes_lps[:2, 24]
    inner, middle = motion.move(plane.flattened(ring[:, np.abs(plane.to_index(ring[0])[:, 0]).argmin()]), 1)
    inwards = (inner - middle) / np.linalg.norm(inner - middle)
    click = inner + inwards_mm * inwards
    corrected = cardiacmotion.correct(replace(from_ends, sequence=None), through={1: [("endo", click)]})
    assert corrected.labels.frame(1).at(click + np.outer([1, -1], inwards)).tolist() == [1, 2]
    assert np.abs(np.tensordot(plane.steps_lps[0], corrected.motion.displacements[1], 1)).max() < 0.01

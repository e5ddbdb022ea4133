from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.markups import write_point_list
from cardiacmotion.io.writing import write_sequence, write_volume
from cardiacmotion.registration.correction import Surfaces
from Testing import studies
from Testing.studies import dice


def beside(result, frame, layer, angle, mm):
    """A point some way outside a surface."""
    inner, _, outer = nodes = result.motion.move(result.ventricle.mesh.nodes_lps[:, 24, angle], frame)
    return nodes[layer] + mm * (outer - inner) / np.linalg.norm(outer - inner)


def miss_mm(result, frame, surface, point):
    home = result.motion.move(point[None], result.motion.reference_frame, frame)
    return np.linalg.norm(Surfaces(result.ventricle.outline).offsets(home, np.array([surface])))


def test_a_surface_passes_through_a_point_and_the_change_fades(fitted):
    point = beside(fitted, 6, 0, 10, -3)
    corrected = cardiacmotion.correct(fitted, through={6: [point]})
    assert miss_mm(corrected, 6, 0, point) < 0.4 < 1.5 < miss_mm(fitted, 6, 0, point)
    change = np.abs(corrected.motion.displacements - fitted.motion.displacements).max(axis=(1, 2, 3, 4))
    assert change[0] == 0
    assert change.argmax() == 6
    assert change[5] > 0.6 * change[6] > 2 * change[13]


@pytest.mark.usefixtures("no_page")
def test_a_name_chooses_the_surface_and_earlier_corrections_hold(fitted, tmp_path, run):
    first, second = beside(fitted, 6, 0, 10, -3), beside(fitted, 7, 2, 12, -5.5)
    cardiacmotion.correct(fitted, through={6: [first]}).save(tmp_path / "result")
    write_point_list(tmp_path / "fix.mrk.json", {"Epi 1": second})
    assert (
        run("correct", tmp_path / "result", "--through", 7, tmp_path / "fix.mrk.json", "--out", tmp_path / "result")[0]
        == 0
    )
    corrected = cardiacmotion.load(tmp_path / "result")
    assert miss_mm(corrected, 6, 0, first) < 0.4
    assert miss_mm(corrected, 7, 1, second) < 0.7


@pytest.mark.parametrize("modality", ["cine", "echo"])
def test_an_outline_on_another_frame_is_followed(request, modality):
    study, result = (
        request.getfixturevalue(modality),
        request.getfixturevalue({"cine": "fitted", "echo": "tracked"}[modality]),
    )
    wanted = study.labels(3).voxels  # as if the heart had contracted only half as far
    corrected = cardiacmotion.correct(result, {6: Volume(wanted, study.grid)})
    within = slice(-4 if modality == "cine" else None)  # a stack's contours do not move the base
    for label in (1, 2):
        after, before = (
            dice(r.labels.voxels[6, within] == label, wanted[within] == label) for r in (corrected, result)
        )
        assert after > 0.93 > before
    assert min(corrected.motion.volume_ratios(frame).min() for frame in range(16)) > 0


def test_a_point_on_the_outlined_frame_changes_the_outline(fitted):
    fitted = replace(fitted, sequence=None)
    corrected = cardiacmotion.correct(fitted, through={0: [beside(fitted, 0, 0, 10, -3)]})
    assert corrected.summary["edv_ml"] < fitted.summary["edv_ml"] - 1
    assert corrected.motion is fitted.motion


def test_bad_corrections(fitted, saved, refused, tmp_path):
    write_volume(tmp_path / "a.nrrd", studies.cine().labels())
    refused("out of range", "correct", saved, "--labels-at", 16, tmp_path / "a.nrrd")
    refused("a frame number", "correct", saved, "--labels-at", tmp_path / "a.nrrd", 3)
    refused("nothing to correct", "correct", saved)
    with pytest.raises(InputError, match="point 0 of frame 3"):
        cardiacmotion.correct(fitted, through={3: [beside(fitted, 3, 2, 0, 40)]})


@pytest.mark.usefixtures("no_page")
def test_a_new_fit_does_not_replace_a_corrected_result(pair_result, files, run, tmp_path):
    corrected = cardiacmotion.correct(pair_result, {1: studies.cine().labels(3)})
    corrected.save(tmp_path / "result")
    status, message = run("fit", files[0], "--labels", files[1], "--out", tmp_path / "result")
    assert (status, "has corrections" in message) == (2, True)
    assert cardiacmotion.load(tmp_path / "result").summary == corrected.summary


def test_outlines_of_several_frames_are_fitted_with_the_images(cine, fitted, tmp_path):
    """The outline of frame 6 says that the heart contracted less than its images do."""
    wanted, frames = cine.labels(4), np.zeros(cine.sequence.voxels.shape, np.uint8)
    frames[[0, 6]] = cine.labels().voxels, wanted.voxels
    write_sequence(tmp_path / "labels.seq.nrrd", ImageSequence(frames, cine.grid))
    given = studies.fit(cine, labels_at={6: wanted})
    in_one_file = cardiacmotion.fit(cine.sequence, tmp_path / "labels.seq.nrrd", cine.landmarks())
    assert studies.figures(in_one_file) == pytest.approx(studies.figures(given), abs=0.01)
    within = slice(np.flatnonzero(wanted.voxels.any(axis=(1, 2)))[-1])  # the base passes through the last
    followed, unaided = (
        dice(found.labels.voxels[6, within] == 1, wanted.voxels[within] == 1) for found in (given, fitted)
    )
    change = (given.measures.volumes_ml - fitted.measures.volumes_ml)[:, 0]
    assert change[[5, 7]].min() > 0.6 * change[6] > 2 * change[12]
    assert followed > 0.95 > unaided
    assert given.summary["corrected_frames"] == []


def test_bad_outlines_of_other_frames(cine):
    flipped = Volume(np.roll(cine.labels(6).voxels, 9, axis=1), cine.grid)
    for cause, options in (
        ("second outline", {"labels_at": {0: cine.labels()}}),
        ("out of range", {"labels_at": {16: cine.labels()}}),
        ("frame 6: the outline does not lie", {"labels_at": {6: flipped}}),
        ("no-refine", {"labels_at": {6: cine.labels(6)}, "refine": False}),
    ):
        with pytest.raises(InputError, match=cause):
            studies.fit(cine, **options)


def test_a_stored_result_is_fitted_again_with_its_images(cine, fitted, saved, run, refused, tmp_path):
    write_volume(tmp_path / "fix.nrrd", cine.labels(4))
    for name, voxels in (("own", cine.sequence.voxels), ("other", cine.sequence.voxels[::-1, :, ::-1])):
        write_sequence(tmp_path / f"{name}.seq.nrrd", ImageSequence(voxels, cine.grid))
    asked = ("correct", saved, "--labels-at", 6, tmp_path / "fix.nrrd", "--images")
    assert run(*asked, tmp_path / "own.seq.nrrd", "--out", tmp_path / "out")[0] == 0
    in_memory = cardiacmotion.correct(fitted, {6: cine.labels(4)})
    assert studies.figures(cardiacmotion.load(tmp_path / "out")) == pytest.approx(studies.figures(in_memory), abs=0.1)
    assert in_memory.summary["quality"] != fitted.summary["quality"]
    refused("show something else", *asked, tmp_path / "other.seq.nrrd")


def test_a_correction_does_not_drop_the_long_axis_views(exam, whole):
    fix = {6: exam.labels(6)}
    assert cardiacmotion.correct(whole, fix).summary["mapse_mm"] == pytest.approx(whole.summary["mapse_mm"], abs=0.7)
    with pytest.raises(InputError, match="3 long-axis views"):  # a new outline is fitted to every view again
        cardiacmotion.correct(whole, through={0: [beside(whole, 0, 0, 10, -3)]}, images=studies.stack_of(exam))


def test_the_images_change_only_the_quality_of_a_correction(fitted):
    fix = {6: studies.cine().labels(4)}
    judged, unjudged = (cardiacmotion.correct(found, fix) for found in (fitted, replace(fitted, sequence=None)))
    assert np.array_equal(judged.motion.displacements, unjudged.motion.displacements)
    assert np.array_equal(unjudged.evidence.quality, fitted.evidence.quality)
    assert judged.evidence.quality[6].mean() < fitted.evidence.quality[6].mean() - 0.03
    assert judged.evidence.quality[13] == pytest.approx(fitted.evidence.quality[13], abs=0.1)


def test_an_edit_to_one_part_of_an_outline_leaves_the_far_wall_alone(fitted):
    labels = fitted.labels.frame(6)
    near = np.linalg.norm(labels.grid.points_lps() - beside(fitted, 6, 0, 5, 0), axis=-1) < 7
    corrected = cardiacmotion.correct(
        fitted, {6: Volume(np.where(near & (labels.voxels == 1), 2, labels.voxels), labels.grid)}
    )
    change = np.abs(corrected.measures.segments.strain - fitted.measures.segments.strain)[6, :16, 0]
    assert np.median(change) < 0.5
    assert change.max() > 3


def test_the_base_of_a_volume_goes_where_an_outline_has_it(echo, tracked):
    corrected = cardiacmotion.correct(tracked, {6: echo.labels(3)})
    rim, up = tracked.ventricle.mesh.nodes_lps[1, -1], tracked.ventricle.axes.directions_lps[2]
    wanted, before, after = (
        (found.motion.move(rim, frame) @ up).mean() for found, frame in ((tracked, 3), (tracked, 6), (corrected, 6))
    )
    assert abs(after - wanted) < 0.4 * abs(before - wanted)


def test_slices_do_not_coarsen_an_outline_that_long_axis_views_drew(exam):
    pair = replace(exam.sequence, voxels=exam.sequence.voxels[[0, 6]], times_ms=None)
    first = cardiacmotion.fit(pair, None, exam.landmarks())
    again = cardiacmotion.correct(first, {0: first.labels.frame(0)})
    assert studies.figures(again) == pytest.approx(studies.figures(first), abs=0.1)
    wider = first.labels.voxels[0].copy()
    wider[ndimage.binary_dilation(wider == 1, np.ones((1, 3, 3))) & (wider == 2)] = 1
    assert cardiacmotion.correct(first, {0: Volume(wider, exam.grid)}).summary["edv_ml"] > 1.1 * first.summary["edv_ml"]

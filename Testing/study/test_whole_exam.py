"""A stack with its long-axis views, against simulated hearts whose motion and breath-holds are known."""

from dataclasses import replace

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.cohort.manifest import read_manifest
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.io.reading import read_sequence
from cardiacmotion.settings import Settings
from cardiacmotion.strain.rotation import twist
from Testing import studies
from Testing.io.dicom_files import IDENTIFIERS, write_cine
from Testing.studies import CINE_SYSTOLE, dice, figures


def subject_of(exam, planes=None, sequence=None, **settings):
    sequence = sequence or exam.sequence
    return read_subject(sequence, exam.labels(), exam.landmarks(), Settings(**settings), planes or ())


@pytest.fixture(scope="module")
def joined(exam):
    """As they are fitted."""
    return subject_of(exam).exam.views[1:]


def test_long_axis_shortening_is_measured(exam, whole):
    gls, mapse = studies.true_figures(exam, whole)
    assert whole.summary["gls_percent"] == pytest.approx(gls, abs=1.2)
    assert whole.summary["mapse_mm"] == pytest.approx(mapse, abs=1)
    assert whole.summary["gcs_percent"] < 1.6 * gls
    assert whole.summary["ef_percent"] == pytest.approx(studies.true_ef(exam, CINE_SYSTOLE), abs=4)
    assert not any("least certain" in note for note in whole.warnings)


def test_the_stack_alone_says_what_it_lacks(fitted):
    assert any(note.startswith("GLS is the least certain") for note in fitted.warnings)
    assert fitted.summary["mapse_mm"] is None


def test_twist_is_read_from_the_trabeculae():
    results = [studies.fit(studies.exam(0, 0, twist_degrees=degrees)) for degrees in (11, -11)]
    for result, degrees in zip(results, (11, -11), strict=True):
        mesh = result.ventricle.mesh
        turns, _ = twist(result.motion.trajectories(mesh.nodes_lps[1]), mesh.segments, mesh.areas_mm2, 0)
        assert turns[CINE_SYSTOLE] == pytest.approx(degrees, abs=3.5)
    assert results[1].summary["twist_degrees"] == pytest.approx(-11, abs=3.5)


def test_views_are_named_by_their_geometry(exam):
    planes = [replace(plane, name="4ch") for plane in exam.sequence.long_axes[::-1]]
    assert [view.name for view in subject_of(exam, planes).exam.views[1:]] == ["4ch", "3ch", "2ch"]


def test_breath_holds_are_found_and_told(exam, whole):
    found = np.concatenate([view["shifts_lps_mm"] for view in whole.summary["views"]])
    inner = np.flatnonzero(np.append((exam.labels().voxels == 1).any(axis=(1, 2)), [True] * 3))
    miss = (found - exam.shifts_lps)[inner] @ exam.pose.directions_lps.T
    assert np.abs(miss - miss.mean(axis=0))[:, :2].mean() < 0.4
    assert np.ptp(miss[-3:, 2]) < 1.2 < np.ptp((exam.shifts_lps[-3:] @ exam.pose.directions_lps.T)[:, 2])
    farthest = np.linalg.norm(found[:-3], axis=1).argmax()
    assert any(f"slice {farthest} by" in note for note in whole.warnings)


@pytest.mark.parametrize("seed", range(3))
def test_a_planes_place_start_and_layout_do_not_matter(exam, joined, seed):
    random, (first, *rest) = np.random.default_rng(seed), exam.sequence.long_axes
    shift, grid = random.uniform(-4, 4, 3), first.grid
    turned = Grid((grid.shape[2], 1, grid.shape[1]), grid.steps_lps[[2, 0, 1]], grid.origin_lps + shift)
    voxels = np.roll(first.voxels, random.integers(1, len(first)), axis=0).transpose(0, 3, 1, 2)
    usual, other = joined[0], subject_of(exam, [View(voxels, turned, slice_thickness_mm=6), *rest]).exam.views[1]
    assert other.moved_lps + shift == pytest.approx(usual.moved_lps, abs=0.7)
    assert np.abs(other.voxels - usual.voxels.swapaxes(2, 3)).mean() < 3


def test_a_slower_beat_is_brought_into_step(joined):
    for plane in joined:
        dark = (plane.voxels < 180).sum(axis=(1, 2, 3))
        assert abs(np.abs(dark - dark[0]).argmax() - CINE_SYSTOLE) <= 1


def test_two_frames_take_their_moments_from_whole_beats(exam, whole):
    pair = replace(exam.sequence, voxels=exam.sequence.voxels[[0, CINE_SYSTOLE]], times_ms=None)
    result = cardiacmotion.fit(pair, exam.labels(), exam.landmarks())
    assert result.summary["mapse_mm"] == pytest.approx(whole.summary["mapse_mm"], abs=1)


def test_planes_that_do_not_belong(exam, cine):
    two, three, four = exam.sequence.long_axes
    aside = replace(two, grid=replace(two.grid, origin_lps=two.grid.origin_lps + 25 * two.grid.steps_lps[0]))
    noise = replace(three, voxels=np.random.default_rng(0).random(three.voxels.shape))
    subject = subject_of(exam, [aside, noise, four, four])
    assert [view.source for view in subject.exam.views[1:]] == ["long-axis view 4"]
    for cause in ("view 1, which misses", "view 2, which does not show", "view 3, which shows the same view"):
        assert any(cause in note for note in subject.notes)
    for planes, cause in (
        ([aside], "no long-axis view can be used"),
        ([replace(two, voxels=two.voxels[[0] * 9])], "does not beat"),
        (
            [replace(two, voxels=two.voxels[:, :, :58], grid=replace(two.grid, shape=(1, 58, two.grid.shape[2])))],
            "valve",
        ),
        ([cine.sequence], "several slices"),
        ([two.part(range(1))], "and has 1"),
    ):
        with pytest.raises(InputError, match=cause):
            subject_of(exam, planes)
    with pytest.raises(InputError, match="short-axis cine stack"):
        subject_of(studies.echo(), [two])


def test_a_dicom_folder_needs_no_option(exam, whole, tmp_path):
    write_cine(tmp_path, exam.sequence.voxels.astype("u2"), exam.grid, lambda k: 10 + k, SliceThickness=8)
    for number, plane in enumerate(exam.sequence.long_axes):
        write_cine(
            tmp_path / str(number),
            plane.voxels.astype("u2"),
            plane.grid,
            lambda _, n=number: n + 1,
            SeriesDescription=f"4CH {IDENTIFIERS[0]}",
            SliceThickness=6,
        )
    write_cine(
        tmp_path / "tags", plane.voxels[::-1].astype("u2"), plane.grid, lambda _: 40, SeriesDescription="4CH tag"
    )
    result = cardiacmotion.fit(tmp_path, exam.labels(), exam.landmarks())
    assert "series 1 (2ch), series 2 (3ch), series 3 (4ch)." in " ".join(result.warnings)
    assert figures(result) == pytest.approx(figures(whole), abs=0.3)
    assert IDENTIFIERS[0] not in str(result.summary)


def test_files_from_the_command_line_and_a_manifest(exam, whole, run, tmp_path):
    exam.save(tmp_path)
    inputs = [tmp_path / "sequence.seq.nrrd", "--landmarks", tmp_path / "landmarks.mrk.json"]
    inputs += [part for path in sorted(tmp_path.glob("long-axis-*")) for part in ("--long-axis", path)]
    assert run("fit", *inputs, "--labels", tmp_path / "labels.nii.gz", "--out", tmp_path / "result")[0] == 0
    result = cardiacmotion.load(tmp_path / "result")
    assert figures(result) == pytest.approx(figures(whole), abs=0.5)
    assert result.snapshots.images.shape[1] == 6
    assert run("outline", *inputs, "--out", tmp_path / "drawn.nrrd")[0] == 0
    assert dice(read_sequence([tmp_path / "drawn.nrrd"]).voxels[0] == 1, exam.labels().voxels == 1) > 0.9
    rows = "a,fit,sequence.seq.nrrd,labels.nii.gz,long-axis-*\nb,fit,sequence.seq.nrrd,labels.nii.gz,*2ch*; *4ch*\n"
    (tmp_path / "m.csv").write_text("subject,method,sequence,labels,Long axis\n" + rows)
    assert [len(entry.files["long_axis"]) for entry in read_manifest(tmp_path / "m.csv")] == [3, 2]


def test_the_outline_ends_at_the_valve_wherever_the_clicks_are(exam):
    marks, up = exam.landmarks(), exam.pose.directions_lps[2]
    heart, found = exam.heart, []
    for apex, base in ((0, 0), (7, -7), (-2, 7)):
        clicks = replace(marks, apex=marks.apex + apex * up, base=marks.base + base * up)
        ventricle = read_subject(exam.sequence, None, clicks, Settings()).ventricle
        assert ventricle.axes.length_mm == pytest.approx(heart.length_mm, abs=3.5)
        found.append(ventricle.outline.volume_ml(1))
    assert np.ptp(found) < 0.04 * np.mean(found)
    assert found == pytest.approx([2 / 3 * np.pi * heart.radius_mm**2 * heart.length_mm / 1000] * 3, rel=0.08)


def test_an_outline_of_end_systole_gives_the_same_strain(exam, whole):
    result = cardiacmotion.fit(exam.sequence, exam.labels(CINE_SYSTOLE), reference_frame=CINE_SYSTOLE)
    assert figures(result)[1:3] == pytest.approx(figures(whole)[1:3], abs=2)


def test_one_view_from_two_clicks(exam, whole):
    plane, marks = exam.sequence.long_axes[2], exam.landmarks()
    result = cardiacmotion.fit(plane, None, {"apex": marks.apex, "base": marks.base}, view="4ch")
    gls, mapse = studies.true_figures(exam, whole)
    assert (result.summary["gls_percent"], result.summary["mapse_mm"]) == pytest.approx((gls, mapse), abs=2)


@pytest.mark.parametrize("spoiled", [5, 9])
def test_an_excluded_slice_has_no_say(cine, pair_result, spoiled):
    found = []
    for seed in range(2):
        voxels, labels = cine.sequence.voxels[[0, CINE_SYSTOLE]], cine.labels().voxels
        voxels[:, spoiled] = np.random.default_rng(seed).integers(0, 400, voxels[:, spoiled].shape)
        labels[spoiled] = np.roll(labels[spoiled], 5 * seed, axis=0)
        inputs = ImageSequence(voxels, cine.grid), Volume(labels, cine.grid), cine.landmarks()
        found.append(figures(cardiacmotion.fit(*inputs, exclude_slices=str(spoiled))))
    assert found[0] == pytest.approx(found[1], abs=0.01)
    assert found[0][[0, 2]] == pytest.approx(figures(pair_result)[[0, 2]], abs=2.5)


def test_bad_exclusions(files, refused):
    inputs = ("fit", files[0], "--labels", files[1], "--exclude-slices")
    refused("its slices are 0 to", *inputs, 99, "--exclude-slice", 1)
    refused("whole numbers", *inputs, "2-4")
    refused("fewer than three", *inputs, ",".join(map(str, range(11))))


def test_the_real_exam(data):
    folder = data / "siemens"
    results = [
        cardiacmotion.fit(folder / "dicom", None, folder / f"landmarks-from-{name}.mrk.json") for name in ("2ch", "4ch")
    ]
    assert [view["name"] for view in results[0].views[1:]] == ["4ch", "3ch", "2ch"]
    assert results[0].summary["mapse_mm"] == pytest.approx(13, abs=2.5)
    assert results[0].summary["ef_percent"] == pytest.approx(64, abs=5)
    assert (np.abs(figures(results[0]) - figures(results[1]))[[0, 1, 4]] < [3, 1.5, 10]).all()


@pytest.mark.parametrize("change", ["two beats", "backwards", "a stack of half a beat"])
def test_other_spans_of_time(exam, change):
    plane, stack = exam.sequence.long_axes[2], exam.sequence
    usual = subject_of(exam, [plane]).exam.views[1].voxels
    voxels = {"two beats": np.tile(plane.voxels, (2, 1, 1, 1)), "backwards": plane.voxels[::-1]}.get(
        change, plane.voxels
    )
    stack = stack.part(range(9)) if "half" in change else stack
    found = subject_of(exam, [replace(plane, voxels=voxels)], stack).exam.views[1].voxels
    assert np.abs(found - usual[: len(found)])[6].mean() < 0.4 * np.abs(usual[6] - usual[0]).mean()


def test_an_outline_from_clicks_does_without_an_end_slice(exam):
    ends = np.flatnonzero((exam.labels().voxels == 1).any(axis=(1, 2)))[[0, -1]]
    usual, *others = (
        read_subject(exam.sequence, None, exam.landmarks(), Settings(exclude_slices=text)).ventricle
        for text in (None, *map(str, ends))
    )
    for without in others:
        assert without.outline.volume_ml(1) == pytest.approx(usual.outline.volume_ml(1), rel=0.03)
        assert without.axes.length_mm == pytest.approx(usual.axes.length_mm, abs=2)

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.atlas.alignment import SYSTOLE, align
from cardiacmotion.atlas.classifiers import Discriminant, TwoDimensionalLda
from cardiacmotion.atlas.member import member_of
from cardiacmotion.atlas.modes import KINDS, decompose
from cardiacmotion.atlas.space import from_common, template, to_common
from cardiacmotion.atlas.validation import cross_predict, folds_for
from Testing import studies
from Testing.studies import figures


@pytest.fixture(scope="module")
def results():
    """Hearts of several sizes, poses, EFs and frame counts. Every other one has a late lateral wall."""
    hearts = [{"ejection": 0.45 + 0.02 * n, "radius_mm": 18 + n % 3, "lateral_delay": 0.1 * (n % 2)} for n in range(8)]
    return [studies.fit(studies.cine(10 + n, 12 + n, **heart)) for n, heart in enumerate(hearts)]


@pytest.fixture(scope="module")
def atlas(results):
    return cardiacmotion.build_atlas(
        [(f"s{n}", ("Normal", "late", "normal", "LATE")[n % 4], r) for n, r in enumerate(results)]
    )


def test_a_late_wall_is_recognised_and_shuffled_groups_are_not(atlas):
    checks = atlas.validation
    assert atlas.groups == ("Normal", "late")
    assert checks["confusion"] == [[4, 0], [0, 4]]
    assert checks["shuffled_accuracy"] < 0.6
    assert 0.01 < checks["permutation_p"] < 0.1  # at least 2 of the 70 ways to halve eight hearts score as well
    assert max(checks["prediction_error_mm"].values()) < 2
    lateness = atlas.aligned.delays[:, [4, 5, 10, 11]].mean(axis=1) - atlas.aligned.delays[:, [1, 2, 7, 8]].mean(axis=1)
    assert lateness[1::2].min() > 0.04 > 0.02 > np.abs(lateness[::2]).max()


@pytest.mark.parametrize("method", ["warp", "shift", "regional", "none"])
def test_another_frame_rate_and_start_align_alike(fitted, method):
    member = member_of(fitted, "it")

    def faster(values):
        closed = np.concatenate([values, values[:1]])
        return np.roll(CubicSpline(np.arange(17) / 16, closed, bc_type="periodic")(np.arange(25) / 25), 7, axis=0)

    polyaffine = replace(member.polyaffine, parameters=faster(member.polyaffine.parameters), reference_frame=7)
    other = replace(
        member, polyaffine=polyaffine, cavity_ml=faster(member.cavity_ml), strain=faster(np.nan_to_num(member.strain))
    )
    here, there = (align(subject, method).parameters for subject in (member, other))
    assert np.linalg.norm(np.nan_to_num(there - here)) < 0.01 * np.linalg.norm(np.nan_to_num(here))


def test_shifted_in_frames_are_missing_and_regional_peaks_line_up(results):
    member = member_of(results[7], "it")
    spread = {}
    for method in ("shift", "regional"):
        aligned = align(member, method)
        spread[method] = np.nanargmin(aligned.strain[:, :12, 3], axis=0).std()
        assert np.isnan(aligned.parameters).any()
    assert spread["regional"] < 0.7 * spread["shift"]


def test_transport_inverts_and_distance_is_the_walls_displacement(fitted):
    common = to_common(fitted.polyaffine)
    assert from_common(common, fitted.polyaffine.regions).parameters == pytest.approx(fitted.polyaffine.parameters)
    shift = replace(
        fitted.polyaffine,
        regions=template().regions,
        parameters=np.zeros((1, 17, 3, 4)) + np.outer([3, 0, 4], [0, 0, 0, 1]),
    )
    assert np.linalg.norm(template().to_mm(to_common(shift))) == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_modes_rebuild_a_low_rank_tensor_whatever_the_order(kind):
    random = np.random.default_rng(0)
    parts = [random.normal(size=(size, 3)) for size in (12, 30, 17, 12)]
    tensor = template().from_mm(np.einsum("nr,tr,ar,br,r->ntab", *parts, [3, 2, 1]).reshape(12, 30, 204))
    modes, backwards = (decompose(values, kind, 0.99, (None, None, None)) for values in (tensor, tensor[::-1]))
    assert modes.patterns.shape[0] == modes.temporal.shape[1] == 3
    assert np.linalg.norm(
        template().to_mm(np.tensordot(modes.scores, modes.patterns, 1) - tensor)
    ) < 0.02 * np.linalg.norm(template().to_mm(tensor))
    assert backwards.scores[::-1] == pytest.approx(modes.scores, abs=0.02 * np.abs(modes.scores).max())


@pytest.mark.parametrize(("classifier", "shape"), [(Discriminant, (40,)), (TwoDimensionalLda, (4, 204))])
def test_folds_do_not_leak(classifier, shape):
    random, groups = np.random.default_rng(0), np.arange(30) % 2
    noise = random.normal(size=(30, *shape)).astype("f4")
    assert (classifier(noise, groups).classify(noise)[0] == groups).mean() > 0.85
    assert (cross_predict(classifier, noise, groups) == groups).mean() < 0.7
    assert (cross_predict(classifier, (noise.T + 1.5 * groups).T.astype("f4"), groups) == groups).all()


def test_a_large_cohort_gets_ten_stratified_folds():
    groups = np.repeat([0, 1], [30, 90])
    assert [np.bincount(groups[held]).tolist() for _, held in folds_for(groups).split(groups, groups)] == [[3, 9]] * 10


@pytest.mark.usefixtures("no_page")
def test_an_infarct_against_one_normal_group(results, tmp_path, run):
    normal = cardiacmotion.build_atlas([(f"s{n}", "normal", result) for n, result in enumerate(results[::2])])
    assert normal.validation["accuracy"] is None
    normal.save(tmp_path / "atlas")
    studies.fit(studies.cine(30, territory="rca", ejection=0.45)).save(tmp_path / "result")
    assert run("atlas", "compare", tmp_path / "atlas", tmp_path / "result", "--out", tmp_path / "out")[0] == 0
    comparison = json.loads((tmp_path / "out/comparison.json").read_text())
    assert comparison["abnormal_segments"]["normal"][0] == 10
    assert (
        comparison["distance"]["normal"]
        > cardiacmotion.compare_to_atlas(normal, results[2]).distances["distance"]["normal"]
    )
    assert cardiacmotion.load(tmp_path / "out").abnormal_segments == comparison["abnormal_segments"]
    worst = comparison["findings"]["normal"][0]
    assert (worst["segment"], worst["direction"], worst["real"]) == (10, "weaker", True)
    assert abs(worst["end_systolic_percent"]) < abs(worst["group_mean_percent"])
    assert f"{worst['strain']} strain is weaker" in (tmp_path / "out/report.html").read_text()

    result = cardiacmotion.load(tmp_path / "result")
    wide = {name: ends + np.array([-50, 50]) for name, ends in result.intervals.segments.items()}
    unsure = cardiacmotion.compare_to_atlas(normal, replace(result, intervals=replace(result.intervals, segments=wide)))
    assert (unsure.findings["normal"][0]["segment"], unsure.abnormal_segments) == (10, {"normal": []})


def test_a_comparison_leads_with_the_reference_group(results, tmp_path):
    atlas = cardiacmotion.build_atlas([(f"s{n}", ("late", "NOR")[n % 2], r) for n, r in enumerate(results[::-1])])
    found = cardiacmotion.compare_to_atlas(atlas, results[1])
    assert (found.reference_group, found.predicted_group) == ("NOR", "late")
    assert found.describe()[0].startswith("Against NOR")
    found.save(tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert page.index("Against NOR") < page.index("Against late")
    assert cardiacmotion.compare_to_atlas(atlas, results[1], reference="LATE").reference_group == "late"
    with pytest.raises(InputError, match="no group 'other'"):
        cardiacmotion.compare_to_atlas(atlas, results[1], reference="other")


def test_a_new_heart_beats_with_the_mean_and_a_fit_finds_it(atlas, cine, tmp_path):
    cardiacmotion.simulate_from_atlas(
        atlas, cine.sequence.part(range(1)), "normal", cine.labels(), cine.landmarks()
    ).save(tmp_path / "out")
    made = cardiacmotion.load(tmp_path / "out")
    assert made.truth.summary["es_frame"] == SYSTOLE
    assert made.truth.summary["gcs_percent"] == pytest.approx(atlas.means["Normal"].strain[SYSTOLE, -1, 1], abs=1.5)
    refit = cardiacmotion.fit(
        *(tmp_path / "out" / name for name in ("sequence.seq.nrrd", "labels.nii.gz", "landmarks.mrk.json"))
    )
    assert figures(refit)[:3] == pytest.approx(figures(made.truth)[:3], abs=5)
    assert np.array_equal(made.sequence.voxels[SYSTOLE, :, :2, :2], cine.sequence.voxels[0, :, :2, :2])


def test_pairs_and_whole_beats_mix(atlas, results, pair_result):
    mixed = cardiacmotion.build_atlas(
        [("pair", "a", pair_result), *((str(n), "ab"[n % 2], r) for n, r in enumerate(results))],
        classifier="2dlda",
        permutations=3,
    )
    assert mixed.covered.sum() == 2
    assert mixed.motion("b").shape == (30, 204)
    assert "end-systole alone" in cardiacmotion.compare_to_atlas(atlas, pair_result).warnings[0]


@pytest.mark.usefixtures("no_page")
def test_the_folder_reopens_and_names_stay_text(results, tmp_path, run):
    names = ["=1+1", "<script>", "../x"]
    for n in range(3):
        results[n].save(tmp_path / str(n))
    (tmp_path / "cohort.csv").write_text(
        "Subject;Group;Result\n" + "".join(f"{name};<b>$x^$;{n}\n" for n, name in enumerate(names))
    )
    assert run("atlas", "build", tmp_path / "cohort.csv", "--out", tmp_path / "atlas")[0] == 0
    assert "<b>$" not in (tmp_path / "atlas/report.html").read_text()
    assert [row["subject"] for row in csv.DictReader((tmp_path / "atlas/scores.csv").open())] == ["'=1+1", *names[1:]]
    cardiacmotion.load(tmp_path / "atlas").save(tmp_path / "again")
    for name in ("peaks.csv", "scores.csv", "held-out.csv", "means.csv", "atlas.json", "report.html"):
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / "atlas" / name).read_bytes()


def test_problems_name_their_subject_or_group(results, tracked, pair, tmp_path):
    rows = [(f"s{n}", "a", result) for n, result in enumerate(results[:3])]
    for extra, cause in (
        (("t", "b", results[3]), "group 'b' has 1"),
        (("S1", "a", results[3]), "subject 's1' is in the cohort twice"),
        (("t", "a", tmp_path), "subject 't' is missing"),
        (("t", "a", cardiacmotion.fit(*pair[:2])), "subject 't' has no segment orientation"),
        (("t", "a", tracked), "subject 't' is echo"),
    ):
        with pytest.raises(InputError, match=cause):
            cardiacmotion.build_atlas([*rows, extra])
    assert cardiacmotion.build_atlas([*rows, ("t", "a", tracked)], mix_modalities=True).modalities == ("cine", "echo")


@pytest.mark.usefixtures("no_page")
def test_rest_and_stress(results, tmp_path, run):
    for n in (0, 6):
        results[n].save(tmp_path / str(n))
    assert (
        run("compare", tmp_path / "0", tmp_path / "6", "--names", "rest", "stress", "--out", tmp_path / "out")[0] == 0
    )
    rows = {
        (r["result"], r["segment"], r["component"]): r for r in csv.DictReader((tmp_path / "out/segments.csv").open())
    }
    change = float(rows["stress", "global", "circumferential"]["change_in_end_systolic_percent"])
    assert change == pytest.approx(results[6].summary["gcs_percent"] - results[0].summary["gcs_percent"], abs=0.02)
    assert change < -2
    assert list(cardiacmotion.load(tmp_path / "out").figures) == ["rest", "stress"]


def test_a_mode_plays_either_side_of_the_mean(atlas, tmp_path):
    low, mean, high = (atlas.model("normal", 1, deviations).points_lps[SYSTOLE] for deviations in (-2, 0, 2))
    assert np.abs(high - low).max() > 1
    assert np.abs((low + high) / 2 - mean).max() < 0.2 * np.abs(high - low).max()
    atlas.save_model(tmp_path / "model", mode=2, deviations=2, kind="cp")
    assert len(list(tmp_path.glob("model/wall/*.vtp"))) == 30

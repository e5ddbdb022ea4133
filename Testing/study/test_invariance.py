"""The same heart gives the same answer, however it is posed, stored, sampled or outlined."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import cardiacmotion
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.mesh import build_mesh
from cardiacmotion.anatomy.wall import fit_wall
from cardiacmotion.api.inputs import as_landmarks, as_view
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.strain.curves import segment_shares
from Testing import studies
from Testing.studies import CINE_SYSTOLE, figures

SEEDS = range(3)


def segments(result):
    return result.measures.segments.strain[result.measures.es_frame, :16]


def stored_otherwise(image, random):
    """The same voxels in the same places, with the axes in another order and some of them reversed."""
    order, backwards, grid = random.permutation(3), np.flatnonzero(random.random(3) < 0.6), image.grid
    corner, signs = np.zeros(3), np.ones((3, 1))
    corner[backwards], signs[backwards] = np.subtract(grid.shape, 1)[backwards], -1
    voxels = np.moveaxis(np.flip(image.voxels, tuple(backwards - 3)), order - 3, (-3, -2, -1))
    return type(image)(voxels, Grid(voxels.shape[-3:], (signs * grid.steps_lps)[order], grid.to_lps(corner)))


def along_the_axis(landmarks, name, mm):
    axis = (landmarks.base - landmarks.apex) / np.linalg.norm(landmarks.base - landmarks.apex)
    return replace(landmarks, **{name: getattr(landmarks, name) + mm * axis})


@pytest.mark.parametrize("seed", SEEDS)
def test_pose(pair, pair_result, seed):
    random, grid = np.random.default_rng(seed), pair[0].grid
    turn, shift = Rotation.random(rng=random).as_matrix(), random.uniform(-200, 200, 3)
    moved = Grid(grid.shape, grid.steps_lps @ turn, grid.origin_lps @ turn + shift)
    landmarks = Landmarks(*(point @ turn + shift for point in pair[2].named().values()))
    result = cardiacmotion.fit(ImageSequence(pair[0].voxels, moved), Volume(pair[1].voxels, moved), landmarks)
    assert figures(result) == pytest.approx(figures(pair_result), abs=0.3)
    assert segments(result) == pytest.approx(segments(pair_result), abs=1)


@pytest.fixture(scope="module")
def breath_held(pair):
    images, labels = (replace(image, voxels=studies.out_of_line(image.voxels)) for image in pair[:2])
    return images, labels, cardiacmotion.fit(images, labels, pair[2])


@pytest.mark.parametrize("seed", SEEDS)
def test_storage_order(pair, breath_held, seed):
    random, (*images, expected) = np.random.default_rng(seed), breath_held
    result = cardiacmotion.fit(*(stored_otherwise(image, random) for image in images), pair[2])
    assert result.ventricle.shifts.count == expected.ventricle.shifts.count == 2
    assert figures(result) == pytest.approx(figures(expected), abs=0.3)
    assert segments(result) == pytest.approx(segments(expected), abs=1)


@pytest.mark.parametrize("frame", [5, 8])
def test_reference_frame(cine, fitted, frame):
    result = cardiacmotion.fit(cine.sequence, cine.labels(frame), reference_frame=frame)
    assert result.summary["ef_percent"] == pytest.approx(fitted.summary["ef_percent"], abs=3)
    assert result.summary["gcs_percent"] == pytest.approx(fitted.summary["gcs_percent"], abs=2)
    assert result.summary["gls_percent"] == pytest.approx(fitted.summary["gls_percent"], abs=4)  # a stack infers it


@pytest.mark.parametrize("seed", range(2))
def test_frame_rate(cine, fitted, seed):
    count, voxels = 16 * int(np.random.default_rng(seed).integers(2, 6)), cine.sequence.voxels
    before, share = np.divmod(np.arange(count) * len(voxels) / count, 1)
    before, share = before.astype(int), share[:, None, None, None]
    finer = ImageSequence((1 - share) * voxels[before] + share * np.roll(voxels, -1, 0)[before], cine.grid)
    result = cardiacmotion.fit(finer, cine.labels(), cine.landmarks())
    assert result.summary["ef_percent"] == pytest.approx(fitted.summary["ef_percent"], abs=1.5)
    assert figures(result)[1:3] == pytest.approx(figures(fitted)[1:3], abs=1)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["fitted", "tracked"])
def test_a_correction_that_changes_nothing(request, name, seed):
    result, frame = request.getfixturevalue(name), int(np.random.default_rng(seed).integers(1, 16))
    corrected = cardiacmotion.correct(result, {frame: result.labels.frame(frame)})
    assert figures(corrected) == pytest.approx(figures(result), abs=0.1)


def test_figures_are_continuous_as_the_base_click_crosses_a_slice(pair):
    base, grid = pair[2].base, pair[0].grid
    on_centre = grid.to_lps(
        grid.to_index(base) + np.array([1, 0, 0]) * (np.rint(grid.to_index(base)) - grid.to_index(base))
    )
    below, above = (
        figures(cardiacmotion.fit(pair[0], None, along_the_axis(replace(pair[2], base=on_centre), "base", mm)))
        for mm in (-0.01, 0.01)
    )
    assert below == pytest.approx(above, abs=0.5)


def test_global_strain_is_continuous_in_the_apex_click(pair):
    gls = [
        cardiacmotion.fit(*pair[:2], along_the_axis(pair[2], "apex", mm)).summary["gls_percent"]
        for mm in (-6, -3, 0, 3)
    ]
    assert np.abs(np.diff(gls)).max() < 1


def test_real_clicks_on_a_slices_centre(data):
    images, clicks = as_view(data / "siemens/dicom"), as_landmarks(data / "siemens/landmarks-from-short-axis.mrk.json")
    ends = ImageSequence(images.voxels[[0, len(images) // 3]], images.grid)
    below, above = (figures(cardiacmotion.fit(ends, None, along_the_axis(clicks, "base", mm))) for mm in (-0.01, 0.01))
    assert below == pytest.approx(above, abs=1)


def test_real_outlines_of_end_systole(data):
    apart = []
    for folder in sorted((data / "acdc").glob("patient06*")):
        study = studies.acdc(data, int(folder.name[-3:]))
        apart.append(np.subtract(*(figures(cardiacmotion.fit(study.frames, labels))[:2] for labels in study.labels)))
    assert (np.abs(apart).mean(axis=0) < [6, 3]).all()


def test_true_contours_say_little_about_the_bases_descent(cine, fitted):
    corrected = cardiacmotion.correct(fitted, {CINE_SYSTOLE: cine.labels(CINE_SYSTOLE)})
    assert corrected.summary["gls_percent"] == pytest.approx(fitted.summary["gls_percent"], abs=1)


def test_clicks_beside_the_axis_of_a_stack(pair, pair_result):
    aside = 4 * pair[0].grid.steps_lps[1]
    result = cardiacmotion.fit(*pair[:2], replace(pair[2], apex=pair[2].apex + aside, base=pair[2].base + aside))
    assert segments(result) == pytest.approx(segments(pair_result), abs=0.3)


def test_global_strain_does_not_favour_the_side_that_the_axis_passes(tracked):
    ventricle, axes = tracked.ventricle, tracked.ventricle.axes
    aside = replace(axes, apex_lps=axes.apex_lps + 5 * axes.directions_lps[0])
    centres = []
    for mesh in (ventricle.mesh, build_mesh(fit_wall(ventricle.outline, aside))):
        weights = segment_shares(replace(ventricle, mesh=mesh))["global"] * mesh.areas_mm2
        centres.append(np.average(axes.to_heart(mesh.centres_lps[1])[..., 0], weights=weights))
    assert centres[1] == pytest.approx(centres[0], abs=0.7)


def test_a_real_beat_fitted_again_from_its_own_end_systole(data):
    images = as_view(data / "volunteer/cine4d.nii.gz")
    first = cardiacmotion.fit(images, None, data / "volunteer/landmarks.mrk.json")
    again = cardiacmotion.fit(images, first.labels.frame(11), reference_frame=11)
    assert np.all(np.abs(figures(again) - figures(first))[:3] < [3, 1.5, 1.5])

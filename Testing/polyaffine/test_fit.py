from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.spatial.transform import Rotation

import cardiacmotion
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.atlas.space import template, to_common
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.polyaffine.penalties import incompressibility
from cardiacmotion.polyaffine.transform import Polyaffine
from Testing import studies
from Testing.studies import CINE_SYSTOLE, dice, error_mm, figures, true_ef


def everywhere(matrix):
    regions = template().regions
    each = [np.column_stack([matrix[:, :3], matrix @ [*centre, 1]]) for centre in regions.centres_lps]
    return Polyaffine(regions, np.array([each]), 0)


def test_one_matrix_in_every_region_is_its_exponential():
    matrix, points = np.random.default_rng(0).normal(0, 0.08, (3, 4)), template().mesh.nodes_lps
    exact = expm(np.vstack([matrix, np.zeros(4)]))
    assert everywhere(matrix).trajectories(points)[0] == pytest.approx(
        points @ exact[:3, :3].T + exact[:3, 3], abs=0.01
    )


def test_the_incompressibility_term_is_the_squared_trace():
    matrix, regions = np.random.default_rng(1).normal(0, 0.1, (3, 4)), template().regions
    coefficients = everywhere(matrix).coefficients.ravel()
    penalty = (
        coefficients
        @ incompressibility(regions, template().mesh.centres_lps[1, ::4, ::4].reshape(-1, 3))
        @ coefficients
    )
    assert np.sqrt(penalty) / regions.size_mm == pytest.approx(abs(np.trace(matrix)), abs=1e-3)


def test_each_region_rules_its_own_segment():
    weights = template().regions.weights(template().mesh.centres_lps[1])
    assert weights.sum(axis=-1) == pytest.approx(1, abs=1e-5)
    assert np.average(weights.argmax(axis=-1) + 1 == template().mesh.segments, weights=template().mesh.areas_mm2) > 0.85


def test_the_opposite_velocity_undoes_the_motion(fitted):
    forwards, points = (
        replace(fitted.polyaffine, parameters=fitted.polyaffine.parameters[[6]]),
        fitted.ventricle.mesh.nodes_lps,
    )
    backwards = replace(forwards, parameters=-forwards.parameters)
    assert backwards.trajectories(forwards.trajectories(points)[0])[0] == pytest.approx(points, abs=0.05)


def test_cine_against_its_true_motion(cine, fitted):
    assert error_mm(fitted, cine, CINE_SYSTOLE) < 2
    assert fitted.summary["ef_percent"] == pytest.approx(true_ef(cine, CINE_SYSTOLE), abs=4)
    assert dice(fitted.labels.voxels[CINE_SYSTOLE] == 2, cine.labels(CINE_SYSTOLE).voxels == 2) > 0.88
    assert np.array_equal(fitted.labels.voxels[0], cine.labels().voxels)
    assert fitted.summary["twist_degrees"] is None


def test_without_refinement_the_motion_is_the_parameters(cine):
    result, points = studies.fit(cine, refine=False), cine.true_points()[0]
    assert result.trajectories(points) == pytest.approx(result.polyaffine.trajectories(points), abs=0.25)
    assert error_mm(result, cine, CINE_SYSTOLE) < 2.3


@pytest.mark.parametrize("name", ["fitted", "tracked"])
def test_stored_parameters_match_the_motion(request, name):
    result = request.getfixturevalue(name)
    points = result.ventricle.mesh.centres_lps
    assert (
        np.linalg.norm(result.polyaffine.trajectories(points) - result.motion.trajectories(points), axis=-1)[6].mean()
        < 0.6
    )


def test_a_cavity_that_almost_closes_does_not_fold():
    study = studies.cine(seed=2, thickness_mm=14, ejection=0.88)
    result = cardiacmotion.fit(*studies.pair(study))
    assert result.motion.volume_ratios(1).min() > 0
    assert result.summary["ef_percent"] > 75


@pytest.mark.parametrize(("mirror", "scale", "order"), [(1, 1, (2, 0, 1)), (-1, 1, (0, 1, 2)), (1, 1.3, (0, 2, 1))])
def test_pose_size_and_file_layout_do_not_matter(pair, pair_result, mirror, scale, order):
    matrix, grid = scale * Rotation.from_rotvec([1, -2, 0.4]).as_matrix() * [1, mirror, 1], pair[0].grid
    moved = Grid(
        tuple(grid.shape[n] for n in order), grid.steps_lps[list(order)] @ matrix, grid.origin_lps @ matrix + 50
    )
    result = cardiacmotion.fit(
        ImageSequence(3.0 * pair[0].voxels.transpose(0, *np.add(order, 1)) + 100, moved),
        Volume(pair[1].voxels.transpose(order), moved),
        Landmarks(*(point @ matrix + 50 for point in pair[2].named().values())),
    )
    assert figures(result) / [1, 1, 1, 1, scale**3, scale**3] == pytest.approx(
        figures(pair_result), abs=0.3 if scale == 1 else 1
    )
    here, there = (template().to_mm(to_common(found.polyaffine)) for found in (pair_result, result))
    assert np.linalg.norm(there - here) < 0.05 * np.linalg.norm(here)


def test_real_cine(data):
    folder = data / "sunnybrook/SCD0000101"
    result = cardiacmotion.fit(
        folder / "dicom", folder / "label_frame18.nii.gz", folder / "landmarks.mrk.json", reference_frame=18
    )
    assert (result.summary["ed_frame"], result.summary["es_frame"]) == (18, 7)
    assert result.summary["edv_ml"] == pytest.approx(196.1, abs=0.1)
    assert result.summary["ef_percent"] == pytest.approx(26.0, abs=5)


def test_a_pair_whose_heart_also_moves_far_sideways(pair, pair_result):
    voxels = pair[0].voxels.copy()
    voxels[1] = np.roll(voxels[1], (4, -3), (1, 2))
    result = cardiacmotion.fit(ImageSequence(voxels, pair[0].grid), *pair[1:])
    assert result.summary["ef_percent"] == pytest.approx(pair_result.summary["ef_percent"], abs=4)

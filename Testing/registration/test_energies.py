"""Each energy's gradient against finite differences, and its value where that is known."""

from pathlib import Path

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion.anatomy.outline import find_ventricle
from cardiacmotion.anatomy.ventricle import model_ventricle
from cardiacmotion.anatomy.wendland import Wendland
from cardiacmotion.imaging.cycle import USUAL_FRAMES, Cycle
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.imaging.scales import ScaleSpace
from cardiacmotion.imaging.shifts import SliceShifts
from cardiacmotion.imaging.view import View
from cardiacmotion.registration.basis import WallBasis, WallMotion
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.registration.deformation import MaterialPoints, Tissue
from cardiacmotion.registration.energies.blood_hull import BloodHull
from cardiacmotion.registration.energies.contour_distance import ContourDistance
from cardiacmotion.registration.energies.evenness import Evenness
from cardiacmotion.registration.energies.incompressibility import Incompressibility
from cardiacmotion.registration.energies.ring_rotation import RingRotation
from cardiacmotion.registration.energies.shear import Shear
from cardiacmotion.registration.energies.similarity import Similarity
from cardiacmotion.registration.energies.smoothness import Smoothness
from cardiacmotion.registration.energies.sparsity import Sparsity
from cardiacmotion.registration.energies.track_distance import TrackDistance
from cardiacmotion.registration.parameters import PyramidLevel
from cardiacmotion.registration.samples import MovingSamples
from cardiacmotion.registration.tracks import Tracks

FRAMES = 4
CYCLE = Cycle(FRAMES, 0, True)
LEVEL = PyramidLevel(blur_mm=2, background_mm=9, spacing_mm=3, inner_margin_mm=3, outer_margin_mm=0)


@pytest.fixture(scope="module")
def basis(cine):
    wall = model_ventricle(find_ventricle(cine.labels(), cine.grid), cine.landmarks(), SliceShifts.none(cine.grid))[1]
    return WallBasis(wall, Wendland.covering(wall.ellipsoid, 20))


def tissue(kind, basis):
    points = MaterialPoints(basis, FRAMES)
    return Tissue(points, [kind(points, 20)])


def images(basis, cine):
    outline, view = basis.wall.outline, View(cine.sequence.voxels[: 2 * FRAMES : 2], cine.grid)
    return ScaleSpace(view, Modality("cine", True), 0, outline.points_lps(1), outline.points_lps(2))


def ring_rotation(basis, cine):
    return RingRotation(basis, images(basis, cine), CYCLE, 50)


def similarity(basis, cine):
    return Similarity(
        MovingSamples(basis, images(basis, cine), LEVEL), np.zeros((FRAMES, 3, len(basis))), 100, CYCLE.spokes()
    )


ENERGIES = {
    "incompressibility": lambda basis, _: tissue(Incompressibility, basis),
    "shear": lambda basis, _: tissue(Shear, basis),
    "smoothness": lambda basis, _: Smoothness(basis, CYCLE, whole=0.5, local=(1, 2, 3), acceleration=100),
    "sparsity": lambda basis, _: Sparsity(basis, FRAMES, 1),
    "track_distance": lambda basis, cine: TrackDistance(
        basis, Tracks.certain(cine.true_points()[:FRAMES].reshape(FRAMES, -1, 3)), 0, across=2, along=3
    ),
    "similarity": similarity,
    "evenness": lambda basis, _: tissue(Evenness, basis),
    "ring_rotation": ring_rotation,
    "blood_hull": lambda basis, cine: BloodHull(WallMotion.still(basis, FRAMES), images(basis, cine), 50),
    "contour_distance": lambda basis, cine: ContourDistance(
        basis, ContourPoints.at(2, 0, cine.true_points()[3, 0].reshape(-1, 3)), 50
    ),
}


def test_every_energy_is_tested():
    files = {path.stem for path in (Path(cardiacmotion.__file__).parent / "registration/energies").glob("*.py")}
    assert files - {"__init__", "energy", "along_normals"} == set(ENERGIES)


@pytest.mark.parametrize("name", ENERGIES)
def test_the_gradient(basis, cine, name):
    centre, at, way = np.random.default_rng(0).normal(0, 0.3, (3, FRAMES, 3, len(basis)))
    energy = ENERGIES[name](basis, cine).linearise(centre)
    way += np.sign(energy(at)[1])
    difference = (energy(at + 0.002 * way)[0] - energy(at - 0.002 * way)[0]) / 0.004
    assert (energy(at)[1] * way).sum() == pytest.approx(difference, rel=0.01)


@pytest.mark.parametrize("kind", [Incompressibility, Shear, Evenness])
def test_a_strain_energys_hessian_at_rest(basis, kind):
    energy, small = tissue(kind, basis), np.random.default_rng(0).normal(0, 0.003, (FRAMES, 3, len(basis)))
    flat = small.reshape(FRAMES, -1)
    assert energy(small)[0] == pytest.approx((flat @ energy.hessian.space * flat).sum() / 2, rel=0.03)


def test_similaritys_gradient_is_that_of_its_formula_where_two_frames_move_apart(basis, cine):
    term, random = similarity(basis, cine), np.random.default_rng(0)
    term = Similarity(term.samples, np.zeros((FRAMES, 3, len(basis))), 100, np.pad(1 - np.eye(2)[[0, 1]], (0, 2)))

    def formula(coefficients):
        values = term.samples.read(coefficients)[:, 0].astype(float)
        return term.precisions[0, 1] / 2 * (term.visible[0] * term.visible[1] * (values[0] - values[1]) ** 2).sum()

    at = random.normal(0, 0.1, (FRAMES, 3, len(basis)))
    gradient = term.linearise(at).gradient
    way = np.multiply.outer([-1, 1, 0, 0], np.sign(gradient[1]))
    difference = (formula(at + 0.001 * way) - formula(at - 0.001 * way)) / 0.002
    assert (gradient * way).sum() == pytest.approx(difference, rel=0.02)


def test_uniform_shrinking_changes_the_volume_and_shears_nothing(basis):
    points = basis.wall.points_lps(*basis.wall.ellipsoid.scatter(50), np.array([0, 1])).reshape(-1, 3)
    coefficients = np.zeros((FRAMES, 3, len(basis)))
    coefficients[:, :, :4] = np.linalg.lstsq(basis(points)[:, :4], -0.1 * (points - points.mean(axis=0)))[0].T
    expected = 20 * USUAL_FRAMES / 2 * (0.9**3 - 1) ** 2
    assert tissue(Incompressibility, basis)(coefficients)[0] == pytest.approx(expected, rel=1e-3)
    assert tissue(Shear, basis)(coefficients)[0] == pytest.approx(0, abs=1e-5)
    assert tissue(Evenness, basis)(coefficients)[0] == pytest.approx(0, abs=1e-5)

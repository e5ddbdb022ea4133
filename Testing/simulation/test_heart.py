import numpy as np
import pytest

from cardiacmotion.simulation.heart import FAMILIES, LIFELIKE, Heart


@pytest.mark.parametrize("family", FAMILIES)
def test_the_wall_keeps_its_volume_and_the_motion_inverts(family):
    heart = Heart.of_family(family)
    points = heart.lattice()[1, :22].reshape(-1, 3)
    columns = [heart.move(points + step, 0.375) - heart.move(points - step, 0.375) for step in 0.005 * np.eye(3)]
    assert np.linalg.det(100 * np.stack(columns, axis=1)) == pytest.approx(1, abs=2e-3)
    assert heart.rest(heart.move(points, 0.3), 0.3) == pytest.approx(points, abs=0.15)


def test_a_lifelike_heart_loses_the_volume_that_it_says_and_still_inverts():
    heart = Heart(**LIFELIKE)
    points = heart.lattice()[1, :22].reshape(-1, 3)
    columns = [heart.move(points + step, 0.375) - heart.move(points - step, 0.375) for step in 0.005 * np.eye(3)]
    assert np.linalg.det(100 * np.stack(columns, axis=1)) == pytest.approx(1 - heart.squeeze, abs=2e-3)
    assert heart.rest(heart.move(points, 0.3), 0.3) == pytest.approx(points, abs=0.15)
    assert np.linalg.norm(heart.move(np.zeros(3), 0.375)) > 0.5

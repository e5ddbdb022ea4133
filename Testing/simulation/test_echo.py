import pytest

from cardiacmotion.simulation.echo import REAL_WORLD, Echo, simulate_echo
from cardiacmotion.simulation.heart import Heart


def test_a_seed_gives_the_speckle_that_the_error_budget_was_calibrated_on():
    scan = Echo(3, voxel_mm=3, dropout_degrees=300, beats_late=(0, 0.05), beats_apart_mm=(0, 1), **REAL_WORLD)
    voxels = simulate_echo(Heart(60, 19, 8, territory="rca", lateral_delay=0.1), scan).sequence.voxels
    assert voxels[1, 8::8, 9::10, 9].ravel().tolist() == pytest.approx([142, 176, 220, 180, 222, 182], abs=1)
    assert voxels.mean(axis=(1, 2, 3)) == pytest.approx([105.237, 105.390, 105.366], abs=0.002)

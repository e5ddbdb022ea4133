from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import cardiacmotion


def write_crystals(path, study, turn, shift):
    """Three cubes that share faces, from the infarct round to healthy wall, and a crystal at the apex."""
    heart, crystals = study.heart, {"apex": (np.array([0, 0, -4.0]), "")}
    for column, z, depth in product(range(4), (27, 39), (0.1, 0.9)):
        angle = np.radians(165 + 35 * column)
        radius = np.sqrt(heart.radius_squared(angle, z, depth))
        cubes = " ".join(["ISC", "BOR", "REM"][max(column - 1, 0) : column + 1])
        crystals[str(len(crystals))] = np.array([radius * np.cos(angle), radius * np.sin(angle), z]), cubes
    lines = ["frame,crystal,l,p,s,cubes"]
    for frame, (name, (point, cubes)) in product(range(16), crystals.items()):
        at = Rotation.from_rotvec(turn).apply(study.pose.to_lps(heart.move(point, frame / 16))) + shift
        lines.append(f"{frame},{name},{at[0]},{at[1]},{at[2]},{cubes}")
    path.write_text("\n".join(lines))


@pytest.mark.parametrize(("turn", "shift"), [((0.03, 0, -0.05), 2), ((1.2, -2, 0.4), 80)])
def test_crystals_in_any_pose(echo, tracked, tmp_path, turn, shift):
    write_crystals(tmp_path / "markers.csv", echo, turn, shift)
    cardiacmotion.markers(tracked, tmp_path / "markers.csv").save(tmp_path / "out")
    found = cardiacmotion.load(tmp_path / "out")
    inside = echo.pose.to_lps(np.array([-20.0, -10, 33]))
    assert found.alignment(Rotation.from_rotvec(turn).apply(inside) + shift) == pytest.approx(inside, abs=2.5)
    assert found.summary["cubes"]["ISC"]["segment"] == 10
    assert min(found.summary["cubes"]["REM"]["correlation"].values()) > 0.9


def test_a_crystal_with_a_gap_is_named(echo, saved, tmp_path, refused):
    write_crystals(path := tmp_path / "markers.csv", echo, (0, 0, 0), 0)
    path.write_text("\n".join(line for line in path.read_text().splitlines() if not line.startswith("3,7,")))
    refused("crystal '7' on frame 3", "markers", saved, path)

"""Exams of a whole chest, with lung, liver, a right ventricle and atria. No network was trained on this one."""

import numpy as np

from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.view import View
from Testing.sharing import shared
from Training.chest import Chest, tissues_at
from Training.cine import acquired

STRAIGHT = {"bend_x": 0.0, "bend_y": 0.0, "tilt_x": 0.0, "tilt_y": 0.0, "flat_septum": 0.0, "scar": 0.0, "clutter": 0.0}
CHEST = Chest.random(np.random.default_rng([99, 1]))._replace(
    length=85.0,
    radius=25.0,
    thickness=8.0,
    right_width=36.0,
    right_depth=24.0,
    diaphragm=36.0,
    effusion=0.0,
    **STRAIGHT,
)
"""Its coordinates are the patient's: the tip is the origin, z runs to the base, x is anterior and y is septal."""
GRID = Grid((13, 112, 112), np.diag([1.7, 1.7, 10.0])[::-1], np.array([-95.0, -80.0, -10.0]))
FULLEST = 1


@shared
def stack(radii=(0.72, 1.0, 0.85)):
    """Its frames, which do not start at end-diastole, and the labels of that frame."""
    through = np.multiply.outer([-3, 0, 3], [0, 0, 1])[:, None, None, None]
    frames = []
    for share in radii:
        chest = CHEST._replace(radius=share * CHEST.radius, thickness=CHEST.thickness / share)
        tissues = tissues_at(chest, GRID.points_lps() + through)[0]
        frames.append([acquired(tissues[:, k], 1.7, np.random.default_rng(2)) for k in range(GRID.shape[0])])
    labels = tissues_at(CHEST, GRID.points_lps())[1]
    return View(np.array(frames, np.float32), GRID), Volume(labels * (labels <= 2), GRID)

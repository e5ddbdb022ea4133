"""Which side of the wall is the septum, however far the right ventricle wraps around it."""

import numpy as np
import pytest

from cardiacmotion.anatomy.axes import axes_from_landmarks
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.segments import segments_at
from cardiacmotion.errors import InputError

MID_LEVEL = np.array([0, 0, 40.0])


def spokes(*degrees):
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), np.zeros(len(degrees))], axis=1)


def landmarks(span):
    return Landmarks(np.zeros(3), 2 * MID_LEVEL, *(30 * spokes(0, span) + MID_LEVEL))


@pytest.mark.parametrize("span", [100, 150, 180, 210, -100, -180, -210])
def test_the_septum_is_where_the_right_ventricle_is(span):
    axes = axes_from_landmarks(landmarks(span), spokes(*np.linspace(0, span, 20)))
    assert np.degrees(axes.septum_rad) == pytest.approx(abs(span))
    assert segments_at(axes, 30 * spokes(0.25 * span, 0.75 * span) + MID_LEVEL).tolist() == [8, 9]


@pytest.mark.parametrize(("span", "known"), [(120, True), (-150, True), (170, False), (180, False), (200, False)])
def test_opposite_insertions_alone_give_no_segments(span, known):
    assert axes_from_landmarks(landmarks(span)).oriented == known


def test_insertions_side_by_side_are_refused():
    with pytest.raises(InputError, match="10 degrees apart"):
        axes_from_landmarks(landmarks(10))

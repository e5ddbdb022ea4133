import json

import numpy as np
import pytest

from cardiacmotion import InputError
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.io.markups import read_point_list

POINTS = [[1.5, -2, 3], [4, 5.25, -6]]
FCSV = "# Markups fiducial file version = 4.11\n# CoordinateSystem = {}\n"
ROW = "id,{},{},{},0,0,0,1,1,1,0,{},,\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "l,p,s\n1.5,-2,3\n4,5.25,-6\n"),
        ("a.CSV", "\ufeffL; P; S\r\n1,5;-2;3\r\n\r\n;;\r\n4;5,25;-6"),
        ("a.txt", "Points, from the lab\n\nS (mm)\tname\tL (mm)\tP (mm)\n3\tx\t1.5\t\N{MINUS SIGN}2\n-6\ty\t4\t5.25\n"),
        ("a.csv", 'r,a,s,\n"-1,5",2,3,\n-4,-5.25,-6E0,\n'),
        ("a.fcsv", FCSV.format("LPS") + ROW.format(1.5, -2, 3, "a") + ROW.format(4, 5.25, -6, "b")),
        ("a.fcsv", FCSV.format("0") + ROW.format(-1.5, 2, 3, "a") + "\n \n" + ROW.format(-4, -5.25, -6, "b")),
        (
            "a.fcsv",
            FCSV.format("LPS")
            + "".join(
                ROW.format(*point, "a").replace("\n", f",{status},0\n")
                for point, status in ((POINTS[0], 2), ([0, 0, 0], 0), ([1, 1, 1], 3), (POINTS[1], 2))
            ),
        ),
        (
            "a.mrk.json",
            json.dumps(
                {
                    "markups": [
                        {
                            "coordinateSystem": "RAS",
                            "controlPoints": [
                                {"position": [-1.5, 2, 3]},
                                {"positionStatus": "undefined"},
                                {"position": [-4, -5.25, -6]},
                            ],
                        }
                    ]
                }
            ),
        ),
    ],
)
def test_points_as_they_are_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert [point.tolist() for _, point in read_point_list(tmp_path / name)] == POINTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,z\n1,2,3", "no header row"),
        ("l,p,s\n1,5,2,3", "line 2 .* more cells"),
        ("l,p,s\n1,2,3\n1,2", "line 3 .* 's' must be a plain number"),
        ("l;p;s\n1.234,5;2;3", "plain number"),
        ("l,p,s\nnan,2,3", "plain number"),
        ("l,p,s\n", "no rows"),
    ],
)
def test_an_ambiguous_table_names_its_line(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_point_list(tmp_path / "a.csv")


def test_landmarks_in_any_case_and_order():
    names = ["Inferior_RV_insertion", "other", "BASE", "anterior-insertion", " Apex"]
    found = Landmarks.from_named((name, np.full(3, n)) for n, name in enumerate(names))
    assert [point[0] for point in found.named().values()] == [4, 2, 3, 0]
    with pytest.raises(InputError, match="no point named 'apex'"):
        Landmarks.from_named((name, np.zeros(3)) for name in names[:4])

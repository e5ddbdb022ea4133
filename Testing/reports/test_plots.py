"""The drawings, read back as a reader would: against their own axes."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.path import Path

from cardiacmotion.reports.bullseye import PALETTES
from cardiacmotion.reports.bullseye_plot import bullseye_plot
from cardiacmotion.reports.curve_plot import Curve, curve_plot
from cardiacmotion.reports.result_plots import curve_plots


def parsed(drawing):
    return ElementTree.fromstring(drawing.svg)


def strokes(path):
    return [np.array(re.findall(r"[-\d.]+", part), float).reshape(-1, 2) for part in path.get("d").split("M")[1:]]


def part(root, name):
    return root.find(f"*[@id='{name}']/*")


def read_off(root, points):
    """The values at some places of a curve plot, by its ticks and their labels."""
    _, *marks = strokes(root.find("{*}path"))
    labels = [float(text.text.replace("\N{MINUS SIGN}", "-")) for text in root.findall("{*}text")[: len(marks)]]
    values = []
    for axis in (0, 1):
        own = [(a[axis], label) for (a, b), label in zip(marks, labels, strict=True) if a[axis] == b[axis]]
        values.append(np.polyval(np.polyfit(*np.transpose(own), 1), points[:, axis]))
    return np.transpose(values)


def test_the_curves_and_the_error_bar_are_the_results(fitted):
    root, times, es = parsed(curve_plots(fitted)["longitudinal"]), fitted.evidence.times_ms, fitted.measures.es_frame
    across, up = read_off(root, strokes(part(root, "interval"))[0]).T
    assert across == pytest.approx([times[es]] * 2, abs=0.05)
    assert up == pytest.approx(fitted.intervals.figures["gls_percent"], abs=0.005)
    across, up = read_off(root, strokes(part(root, "segment-9"))[0]).T
    assert across == pytest.approx(times, abs=0.05)
    assert up == pytest.approx(fitted.measures.segments[9][:, 2], abs=0.005)
    assert read_off(root, strokes(part(root, "beat"))[0])[:2, 0] == pytest.approx(times[[0, -1]], abs=0.05)


@pytest.mark.parametrize("values", [[0.021, 0.052], [0.0, 0.0], [-480.0, 900.0]])
def test_two_frames_are_dots_on_axes_that_can_be_read(values):
    root = parsed(curve_plot(Curve("Cavity volume, ml", np.array(values)), np.array([4, 5]), "frame"))
    dots = np.array([(dot.get("cx"), dot.get("cy")) for dot in root.findall("{*}circle")], float)
    assert read_off(root, dots) == pytest.approx(np.transpose([[4, 5], values]), rel=1e-3, abs=1e-5)


def test_what_is_unknown_is_a_gap_and_what_tracked_poorly_is_dashed():
    segments = np.tile(np.arange(7.0)[:, None], 17)
    segments[2:4, 0] = segments[:, 1] = np.nan
    root = parsed(curve_plot(Curve("", np.full(7, np.nan), segments), np.arange(7), "frame", poor={"3"}))
    assert [len(stroke) for stroke in strokes(part(root, "segment-1"))] == [2, 3]
    assert part(root, "segment-2") is None
    assert [n for n in range(3, 18) if part(root, f"segment-{n}").get("stroke-dasharray") != "none"] == [3]


@pytest.mark.parametrize("poor", [2, 13, 17])
def test_only_the_segment_that_tracked_poorly_is_hatched(poor):
    root = parsed(bullseye_plot(np.zeros(17), PALETTES["quality"], "", {str(poor)}))
    middles = np.mean(strokes(root.find("{*}path")), axis=1)
    assert len(middles) > 5
    assert Path(strokes(part(root, f"segment-{poor}"))[0]).contains_points(middles).all()


def test_users_text_stays_text():
    name = '</text><g id="x"> & $a^$'
    drawing = bullseye_plot(np.full(17, np.nan), PALETTES["quality"], f"{name}\x01\nbelow")
    assert [text.text for text in ElementTree.fromstring(drawing.inline).findall("{*}text")[-2:]] == [name, "below"]


def test_a_result_is_saved_without_matplotlib(saved, tmp_path):
    script = "import sys, cardiacmotion; cardiacmotion.load(sys.argv[1]).save(sys.argv[2]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, saved, tmp_path], text=True).split()
    assert "cardiacmotion.reports.result_report" in modules
    assert "matplotlib" not in modules

from dataclasses import replace
from io import StringIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.formatting import figure_text
from cardiacmotion.reports.contours import drawn_loops
from cardiacmotion.reports.movie import write_movie
from cardiacmotion.reports.player import frame_durations_ms
from cardiacmotion.reports.result_plots import curve_plots, moment


def texts(path):
    return [text.text for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def durations_ms(path):
    with Image.open(path) as movie:
        return [frame.info["duration"] for frame in ImageSequence.Iterator(movie)]


def test_a_reopened_result_gives_its_figures_and_its_beat(saved, fitted, tmp_path):
    cardiacmotion.load(saved).export(tmp_path)
    strains = fitted.measures.segments.strain[fitted.measures.es_frame, :17, 1]
    assert texts(tmp_path / "bullseye-circumferential.svg")[:17] == [figure_text(value, 0) for value in strains]
    assert "time, ms" in texts(tmp_path / "curves-volume.svg")
    assert len(texts(tmp_path / "contours-es.svg")) == len(fitted.loops)
    assert (tmp_path / "contours-ed.svg").read_bytes() != (tmp_path / "contours-es.svg").read_bytes()
    assert {"septal", "lateral"} < set(texts(tmp_path / "wall-radial.svg"))
    durations = durations_ms(tmp_path / "beat.gif")
    assert (len(durations), sum(durations)) == (16, 900)


def test_it_does_not_replace_a_result(saved, fitted):
    with pytest.raises(InputError, match="not an earlier CardiacMotion export"):
        fitted.export(saved)


def test_a_fast_beat_is_slowed_to_what_a_player_shows(fitted, tmp_path):
    mouse = replace(fitted, evidence=replace(fitted.evidence, times_ms=7.0 * np.arange(16)))
    assert frame_durations_ms(mouse).sum() == pytest.approx(500)
    write_movie(drawn_loops(fitted)[4:5], list("abcdefghijklmnop"), np.full(16, 4.0), tmp_path / "beat.gif")
    assert durations_ms(tmp_path / "beat.gif") == [20] * 16


def test_frames_are_numbered_as_in_the_clip(fitted):
    later = replace(fitted, first_frame=20, evidence=replace(fitted.evidence, times_ms=None))
    assert moment(later, 0) == "Frame 20, end-diastole"
    assert texts(StringIO(curve_plots(later)["volume"].svg))[:4] == ["20", "25", "30", "35"]


@pytest.mark.usefixtures("no_page")
def test_the_command(pair_result, run, refused, tmp_path):
    pair_result.save(tmp_path / "result")
    assert run("export", tmp_path / "result", "--out", tmp_path / "figures")[0] == 0
    assert "Longitudinal strain, %" in texts(tmp_path / "figures/bullseye-longitudinal.svg")
    refused("not a CardiacMotion result", "export", tmp_path / "figures")

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.study.beats import find_beats
from Testing import studies
from Testing.studies import figures


def clip(study, frames):
    return ImageSequence(study.sequence.voxels[np.mod(frames, len(study.sequence))], study.grid)


@pytest.mark.parametrize("start", range(0, 16, 3))
@pytest.mark.parametrize("length", [11, 16, 17])
def test_one_beat_or_less_is_never_cut(cine, echo, start, length):
    """A seventeenth frame is a copy of the first."""
    for study in (cine, echo):
        frames = clip(study, range(start, start + length))
        assert find_beats(frames, study.true_points()[0], 2) == [(range(min(length, 16)), 2)]


def test_beats_of_unequal_length(cine):
    frames = clip(cine, [*range(16), *range(12), *range(11, 16), *range(16), *range(5)])
    found = find_beats(frames, cine.true_points()[0], 16)
    assert found == [(range(16, 33), 16), (range(16), 0), (range(33, 49), 33)]


def test_the_outlined_beat_keeps_the_clips_frame_numbers(cine, fitted, tmp_path):
    result = cardiacmotion.fit(
        clip(cine, range(5, 57)), cine.labels(), cine.landmarks(), reference_frame=27, beats="each"
    )
    assert figures(result) == pytest.approx(figures(fitted), abs=1)
    result.save(tmp_path / "out")
    summary = cardiacmotion.load(tmp_path / "out").summary
    assert (summary["first_frame"], summary["ed_frame"], summary["es_frame"] % 16) == (16, 27, 1)
    assert [beat["first_frame"] for beat in summary["beats"]] == [0, 16, 32]
    assert summary["beat_standard_deviation"]["ef_percent"] < 0.2
    assert (tmp_path / "out/volumes.csv").read_text().splitlines()[1].startswith("16,")


def test_part_of_a_beat_is_not_closed(cine, fitted):
    result = cardiacmotion.fit(clip(cine, range(9)), cine.labels(), cine.landmarks())
    assert not result.evidence.closed
    assert figures(result)[:3] == pytest.approx(figures(fitted)[:3], abs=1)
    assert result.summary["dyssynchrony_percent"] is None


def test_a_clip_that_stops_in_mid_ejection_has_no_ef(cine):
    summary = cardiacmotion.fit(clip(cine, range(-1, 5)), cine.labels(), cine.landmarks(), reference_frame=1).summary
    assert summary["ef_percent"] is None
    assert "short of end-systole" in summary["left_out"]["ef_percent"]


@pytest.mark.parametrize("frames", [15, 17, 19, 30])
def test_flickering_blood_and_a_late_wall_are_one_beat(frames):
    study = studies.cine(15, frames, lateral_delay=0.1, ejection=0.3)
    assert find_beats(study.sequence, study.true_points()[0], 0) == [(range(frames), 0)]


def test_a_copy_of_the_first_frame_does_not_lengthen_the_beat(cine, fitted):
    frames, step_ms = [*range(16), 0], cine.sequence.times_ms[1]
    closed = ImageSequence(cine.sequence.voxels[frames], cine.grid, step_ms * np.arange(17))
    result = cardiacmotion.fit(closed, cine.labels(), cine.landmarks())
    for name in ("heart_rate_per_min", "ef_percent", "peak_filling_rate_ml_per_s"):
        assert result.summary[name] == pytest.approx(fitted.summary[name], rel=0.01)
    assert not result.needs_attention[len(fitted.needs_attention) :]
    assert find_beats(closed, result.ventricle.mesh.nodes_lps, 16) == [(range(1, 17), 16)]

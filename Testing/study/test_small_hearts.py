"""An exam whose header is shrunk has a known answer: the same strain, with its lengths and volumes scaled."""

from dataclasses import replace

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.size import size_of_labels
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.atlas.member import member_of
from cardiacmotion.atlas.space import to_common
from cardiacmotion.atlas.synthesis import synthesise
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.view import View
from cardiacmotion.settings import Settings
from cardiacmotion.study.units import TOO_FAST
from Testing import studies
from Testing.study.test_markers import write_crystals

CHILD, MOUSE = 0.5, 0.08
STRAINS = ("ef_percent", "gls_percent", "gcs_percent", "grs_percent")


def shrunk(given, by, times=0.125):
    if isinstance(given, Landmarks):
        return Landmarks(*(by * point for point in given.named().values()))
    steps = given.grid.steps_lps * [[1 if given.grid.is_plane else by], [by], [by]]
    grid = Grid(given.grid.shape, steps, by * given.grid.origin_lps)
    if isinstance(given, Volume):
        return Volume(given.voxels, grid)
    return View(
        given.voxels,
        grid,
        None if given.times_ms is None else times * given.times_ms,
        long_axes=tuple(shrunk(plane, by, times) for plane in getattr(given, "long_axes", ())),
        source=getattr(given, "source", None),
    )


def inputs(study, by, **options):
    return [shrunk(part, by, **options) for part in (study.sequence, study.labels(), study.landmarks())]


def assert_alike(small, adult, by, within=1.5):
    for name in STRAINS:
        assert small.summary[name] == pytest.approx(adult.summary[name], abs=within * (1 + (name == "grs_percent")))
    for name, power in (("edv_ml", 3), ("mass_g", 3), ("mapse_mm", 1), ("torsion_degrees_per_cm", -1)):
        here, there = np.array([small.summary[name], adult.summary[name]], float)
        assert here == pytest.approx(there * by**power, rel=within * (0.03 if power == 3 else 0.1), nan_ok=True)
    here, there = (found.measures.segments.strain[adult.measures.es_frame, :16, 1:3] for found in (small, adult))
    assert np.nanmean(np.abs(here - there)) < within


@pytest.fixture(scope="module")
def mouse(cine, fitted):
    return cardiacmotion.fit(*inputs(cine, MOUSE), points=MOUSE * fitted.points_lps)


def test_a_stack(cine, fitted, mouse):
    assert_alike(mouse, fitted, MOUSE)
    assert mouse.summary["edv_ml"] == pytest.approx(fitted.summary["edv_ml"] * MOUSE**3, rel=1e-3)
    assert mouse.summary["views"][0]["kind"] == "stack"
    paths = mouse.trajectories(mouse.points_lps) / MOUSE
    assert np.abs(paths - fitted.trajectories(fitted.points_lps)).mean() < 0.2
    assert mouse.labels.grid.matches(shrunk(cine.labels(), MOUSE).grid)
    assert studies.dice(mouse.labels.voxels == 1, fitted.labels.voxels == 1) > 0.97
    assert fitted.magnification == 1
    assert "4.8 mm long" in " ".join(mouse.warnings)


def test_long_axis_views_and_clicks_give_one_answer_at_any_small_size(exam):
    child, mouse = (cardiacmotion.fit(*inputs(exam, by)[:1], None, shrunk(exam.landmarks(), by)) for by in (0.5, 0.08))
    assert_alike(mouse, child, MOUSE / CHILD, 0.2)
    assert mouse.summary["gls_percent"] == pytest.approx(-7, abs=2)
    assert [view["name"] for view in mouse.views] == [None, "2ch", "3ch", "4ch"]
    assert np.abs(mouse.views[0]["shifts_lps_mm"]).max() < 0.5
    assert "by 0." in next(note for note in mouse.notes if note.startswith("Moved"))


def test_echo(echo, tracked, tmp_path):
    small = cardiacmotion.track(*inputs(echo, MOUSE))
    assert_alike(small, tracked, MOUSE)
    write_crystals(path := tmp_path / "markers.csv", echo, (0, 0, 0), 0)
    head, *rows = (line.split(",") for line in path.read_text().splitlines())
    rows = [[*row[:2], *(str(MOUSE * float(at)) for at in row[2:5]), row[5]] for row in rows]
    path.write_text("\n".join(map(",".join, [head, *rows])))
    found, inside = cardiacmotion.markers(small, path), MOUSE * echo.pose.to_lps(np.array([-20.0, -10, 33]))
    assert found.summary["cubes"]["ISC"]["segment"] == 10
    assert found.alignment(inside) == pytest.approx(inside, abs=2.5 * MOUSE)


def test_planes_and_their_combination(echo):
    def views(by):
        for name, degrees in (("4ch", 120), ("2ch", 180)):
            clip, labels = studies.plane(echo, degrees)
            yield cardiacmotion.track(shrunk(clip, by), shrunk(labels(), by), view=name, display="usual")

    small, adult = (cardiacmotion.combine(list(views(by))).summary for by in (MOUSE, 1))
    assert small["edv_ml"] == pytest.approx(adult["edv_ml"] * MOUSE**3, rel=0.01)
    assert small["mapse_mm"] == pytest.approx(adult["mapse_mm"] * MOUSE, rel=0.15)
    assert small["gls_percent"] == pytest.approx(adult["gls_percent"], abs=1.5)


def test_saved_reopened_and_corrected(cine, mouse, tmp_path):
    mouse.save(tmp_path / "mouse")
    found = cardiacmotion.load(tmp_path / "mouse")
    assert found.summary == mouse.summary
    assert np.abs(found.motion.displacements - mouse.motion.displacements).max() < 1e-6
    assert np.array_equal(found.labels.voxels, mouse.labels.voxels)
    assert f"<b>{mouse.summary['edv_ml']:.3f}</b> ml" in (tmp_path / "mouse/report.html").read_text(encoding="utf-8")

    later = {6: shrunk(cine.labels(3), MOUSE)}  # as if the heart had contracted only half as far
    for images in (None, shrunk(cine.sequence, MOUSE)):
        corrected = cardiacmotion.correct(found, later, images=images)
        assert studies.dice(corrected.labels.voxels[6, :-4] == 1, later[6].voxels[:-4] == 1) > 0.93
        assert corrected.measures.volumes_ml[0] == pytest.approx(found.measures.volumes_ml[0])
    with pytest.raises(InputError, match=r"more than 0\.9\d mm from the wall"):
        cardiacmotion.correct(found, through={6: [found.ventricle.axes.apex_lps + 9]})


def test_an_atlas_sees_motion_and_not_size(cine, fitted, mouse):
    small, adult = (to_common(member_of(found, "it").polyaffine) for found in (mouse, fitted))
    assert np.linalg.norm(small - adult) < 0.2 * np.linalg.norm(adult)
    given = inputs(cine, MOUSE)
    made = synthesise(adult[[0, 6]], "it", read_subject(*given, Settings()), given[2])
    assert made.sequence.grid.matches(given[0].grid)
    assert made.truth.summary["edv_ml"] == pytest.approx(mouse.summary["edv_ml"], rel=1e-3)
    assert made.truth.summary["ef_percent"] == pytest.approx(fitted.summary["ef_percent"], abs=4)


def test_a_wrong_unit(cine):
    with pytest.raises(InputError, match=r"6\.0 mm long.*844 ms.*centimetres"):
        cardiacmotion.fit(*inputs(cine, 0.1, times=1))
    with pytest.raises(InputError, match="spacing is in millimetres"):
        cardiacmotion.fit(*inputs(cine, 0.001))
    with pytest.raises(InputError, match="spacing is in millimetres"):
        cardiacmotion.fit(cine.sequence, shrunk(cine.labels(), 0.1))
    with pytest.raises(InputError, match="landmark"):
        cardiacmotion.fit(cine.sequence, None, shrunk(cine.landmarks(), 0.1))


def test_a_rodent_that_is_stored_at_a_persons_size(cine, fitted):
    assert TOO_FAST in cardiacmotion.fit(*inputs(cine, 1), refine=False).warnings
    assert TOO_FAST not in fitted.warnings


def test_skipped_slices_and_a_stray_stroke_leave_the_size(cine):
    labels = cine.labels()
    voxels = labels.voxels * (np.arange(len(labels.voxels)) % 2)[:, None, None].astype(np.uint8)
    voxels[0, :3, :3] = 2
    assert size_of_labels(replace(labels, voxels=voxels)) == pytest.approx(size_of_labels(labels), rel=0.1)

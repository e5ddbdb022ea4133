"""The Cohort tab's statistics."""

import json
from unittest.mock import Mock

import pytest

import cardiacmotion
from Testing.host import pythonqt


def test_statistics_of_results_in_the_scene_and_in_a_batch(panel, fitted, saved, pair_result, tmp_path, monkeypatch):
    panel, batch = panel("PolyaffineAtlas"), tmp_path / "batch"
    ui, presenter = panel.ui, panel.presenter
    assert not ui.statisticsButton.enabled
    for name in "ab":
        pair_result.save(batch / name)
    (batch / "batch.json").write_text(json.dumps({"format": "CardiacMotion batch", "format_version": 1, "files": []}))
    (batch / "cohort.csv").write_text("subject,group,result,status,age\na,x,a,ok,40\nb,x,b,ok,50\n")
    panel.click("readCohort", batch / "cohort.csv")
    presenter.logic.addToCohort(presenter.cohort, "c", "y", presenter.logic.openResult(saved))
    presenter.set_value("figures", "EF")
    presenter.set_value("reference", "y")
    (tmp_path / "vendor.csv").write_text("Case;LVEF (%)\nA;50\nB;52\nC;57\n")

    panel.click("agreement", tmp_path / "vendor.csv", tmp_path / "out")
    found = cardiacmotion.load(tmp_path / "out")
    assert "3 subjects: y 1, x 2." in ui.statisticsLabel.text
    total = 2 * pair_result.summary["ef_percent"] + fitted.summary["ef_percent"]
    assert found.rows("agreement")[0]["bias"] == pytest.approx(total / 3 - 53)
    assert found.rows("groups", variable="age", group="x")[0]["mean"] == 45

    monkeypatch.setattr(pythonqt.qt, "QDesktopServices", browser := Mock(), raising=False)
    panel.click("statisticsReport")
    assert browser.openUrl.call_args.args[0].toLocalFile() == (tmp_path / "out/report.html").as_posix()
    monkeypatch.setattr(presenter, "compute_statistics", compute := Mock())
    panel.click("statistics", tmp_path / "out")
    compute.assert_called_once_with(str(tmp_path / "out"), None)

"""What the modules set up when Slicer starts, and install at first use."""

import importlib
import platform
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
import slicer

from cardiacmotion import InputError
from cardiacmotion.mrml.views import LAYOUTS


@pytest.fixture
def fresh(application, monkeypatch):
    """A Slicer with none of our packages. Gives the calls to pip, each with the constraints that it had."""
    calls = []

    def ensure(requirements, constraints, skip_in_testing=True, **_):
        if not skip_in_testing:  # as under --testing
            calls.append((requirements, constraints.read_text().split()))

    monkeypatch.setattr(slicer.packaging, "pip_check", lambda _: False)
    monkeypatch.setattr(slicer.packaging, "pip_ensure", ensure)
    monkeypatch.setattr(slicer.packaging, "pip_install", lambda arguments, **_: calls.append((arguments, [])))
    return calls


@pytest.mark.parametrize(("system", "machine"), [("Linux", "x86_64"), ("Windows", "AMD64"), ("Darwin", "x86_64")])
def test_numba_goes_apart_only_on_a_mac(fresh, monkeypatch, system, machine):
    from cardiacmotion.scene.panels.packages import ensure_packages
    from cardiacmotion.scene.requirements import WORKER_PACKAGES

    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    ensure_packages()
    (own, held), *apart = fresh
    assert {"--only-binary=:all:", f"numpy=={importlib.metadata.version('numpy')}"} <= set(held)
    assert any(line.startswith("numba") for line in own) == (system != "Darwin") == (not apart)
    for arguments, _ in apart:
        assert arguments[-3:-1] == ["--target", str(WORKER_PACKAGES)]
        assert arguments[-1].startswith("numba")


def test_nothing_is_downloaded_unasked(fresh, monkeypatch):
    from cardiacmotion.scene.panels.packages import ensure_packages

    monkeypatch.setattr(slicer.util, "confirmOkCancelDisplay", Mock(return_value=False))
    with pytest.raises(InputError, match="needs the packages"):
        ensure_packages()
    assert not fresh


@pytest.mark.parametrize("name", ["CardiacFlowTracking", "PolyaffineAtlas"])
def test_the_modules_own_tests_install_what_they_need(fresh, scene, name):
    getattr(importlib.import_module(name), f"{name}Test")().runTest()
    assert len(fresh) == 1


@pytest.mark.parametrize("name", ["CardiacFlowTracking", "PolyaffineAtlas"])
def test_start_up_offers_the_sample_and_restores_our_layout(panel, scene, monkeypatch, name):
    opened, layout = panel(name), scene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    monkeypatch.setitem(sys.modules, "SampleData", samples := Mock())
    monkeypatch.setattr(slicer.util, "getModuleWidget", {name: opened.widget}.get)
    monkeypatch.setattr(opened.presenter, "make_sample", simulate := Mock())
    signal, started = slicer.app.connect.call_args[0]
    assert signal == "startupCompleted()"
    started()
    assert all(map(layout.IsLayoutDescription, LAYOUTS.values()))
    source = samples.SampleDataLogic.registerCustomSampleDataSource.call_args.kwargs
    assert (source["uris"], Path(source["thumbnailFileName"]).is_file()) == ([], True)
    source["customDownloader"](source)
    simulate.assert_called_once()

"""Drives a panel through its widgets."""

import importlib
import time
import types

import slicer

from cardiacmotion.mrml.outline_nodes import add_sample
from Testing.host import desktop, pythonqt


def add_study(scene, study, name="cine"):
    """The sequence, outline and landmarks of a simulated study."""
    return add_sample(scene, study.sequence, study.labels(), study.landmarks(), name)


class Panel:
    def __init__(self, name, monkeypatch):
        self.qt, self.monkeypatch = desktop.install_qt(), monkeypatch
        module, qt = importlib.import_module(name), pythonqt.qt
        getattr(module, name)(about := types.SimpleNamespace())
        assert "not a medical device" in about.helpText
        self.window = qt.QWidget()
        self.window.setLayout(qt.QVBoxLayout())
        self.widget = getattr(module, f"{name}Widget")(self.window)
        self.widget.setup()
        self.window.show()
        self.ui, self.presenter = slicer.util.childWidgetVariables(self.window), self.widget.presenter

    def settle(self):
        self.qt.processEvents()
        while self.presenter.is_working:
            time.sleep(0.01)
            self.qt.processEvents()
        self.qt.processEvents()

    def click(self, name, *answers, wait=True):
        """`answers` are given to the file dialogs that open."""
        replies = iter(answers)
        dialog = types.SimpleNamespace(
            getExistingDirectory=lambda *_: str(next(replies)), getOpenFileNames=lambda *_: [str(next(replies))]
        )
        self.monkeypatch.setattr(pythonqt.qt, "QFileDialog", dialog, raising=False)
        self.qt.processEvents()
        button = getattr(self.ui, f"{name}Button")
        assert button.enabled
        button.click()
        if wait:
            self.settle()
            assert pythonqt.slot_errors == []

    def selector(self, name):
        return pythonqt.unwrap(getattr(self.ui, f"{name}Selector"))

    def pick(self, name, node):
        self.selector(name).pick(node)

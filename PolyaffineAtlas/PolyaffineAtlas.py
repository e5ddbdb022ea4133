"""Slicer module: fit polyaffine motion to cine MR, and build and apply population models."""

import sys
from pathlib import Path
from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleLogic,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

HERE = Path(__file__).resolve().parent
if (HERE.parent / "cardiacmotion").is_dir():  # in a checkout; an installed module has the engine beside it
    sys.path.insert(0, str(HERE.parent))

from cardiacmotion.scene.atlas_logic import AtlasLogic  # noqa: E402


class PolyaffineAtlas(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Polyaffine Atlas")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Cardiac")]
        parent.dependencies = ["Sequences", "Markups", "Segmentations", "SegmentEditor", "SampleData"]
        parent.contributors = ["The CardiacMotion contributors"]
        parent.helpText = _(
            "Fits the motion of the left ventricle's 17 segments to short-axis cine MR, builds mean models and modes "
            "of a cohort, and shows where one heart differs from them. To try it first, press Sample. "
            "This is research software, not a medical device."
        )
        parent.acknowledgementText = _(
            "It implements K. McLeod, M. Sermesant, P. Beerbaum and X. Pennec, 'Spatio-Temporal Tensor Decomposition "
            "of a Polyaffine Motion Model for a Better Analysis of Pathological Left Ventricular Dynamics'."
        )
        slicer.app.connect("startupCompleted()", self.onStartupCompleted)

    def onStartupCompleted(self) -> None:
        from cardiacmotion.scene.panels.startup import start_module

        start_module("PolyaffineAtlas", _("Simulated cine MR"), str(HERE / "Resources/Icons/PolyaffineAtlasSample.png"))


class PolyaffineAtlasWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from cardiacmotion.scene.panels.atlas_presenter import AtlasPresenter
        from cardiacmotion.scene.panels.atlas_view import AtlasView
        from cardiacmotion.scene.panels.study_view import StudyView
        from cardiacmotion.scene.panels.view import View

        super().setup()
        self.logic = PolyaffineAtlasLogic()
        self.presenter = AtlasPresenter(self.logic)
        self.view = View(self.presenter)
        self.ui = self.view.load(self.resourcePath("UI/PolyaffineAtlas.ui"), self.layout)
        self.study = StudyView(self.view, self.presenter, self.ui.studyWidget.layout(), self.ui.statusWidget.layout())
        self.atlas = AtlasView(self.view, self.presenter, self.ui)
        self.view.refresh()

    def enter(self) -> None:
        self.study.enter()

    def exit(self) -> None:
        self.study.exit()

    def cleanup(self) -> None:
        self.view.close()


class PolyaffineAtlasLogic(AtlasLogic, ScriptedLoadableModuleLogic):
    """Each of the panel's actions as one call on nodes. docs/console.md has recipes."""

    def __init__(self, scene: Any = None) -> None:
        ScriptedLoadableModuleLogic.__init__(self)
        AtlasLogic.__init__(self, scene)

    fit = AtlasLogic.analyse


class PolyaffineAtlasTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        self.test_theSampleIsWeakestInItsInfarct()

    def test_theSampleIsWeakestInItsInfarct(self) -> None:
        from cardiacmotion.scene.panels.packages import ensure_packages

        ensure_packages()
        slicer.mrmlScene.Clear()
        logic = PolyaffineAtlasLogic()
        sequence, outline, landmarks = logic.createSample("rca")
        nodes = logic.fit(sequence, outline, landmarks, wait=False).wait()  # in the worker, as the panel does
        result = logic.getResult(nodes)
        self.assertEqual(result.measures.segments.strain[result.measures.es_frame, :12, 0].argmin() + 1, 10)
        self.assertEqual(nodes["segments"].GetSegmentation().GetNumberOfSegments(), 17)

"""Slicer module: outline, track and show strain on 4D echo."""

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

from cardiacmotion.scene.study_logic import StudyLogic  # noqa: E402


class CardiacFlowTracking(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Cardiac Flow Tracking")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Cardiac")]
        parent.dependencies = ["Sequences", "Markups", "Segmentations", "SegmentEditor", "SampleData"]
        parent.contributors = ["The CardiacMotion contributors"]
        parent.helpText = _(
            "Tracks the left ventricle through one beat of 4D echo, and shows strain on the moving wall. Open a "
            "sequence, and press Apply. To try it first, press Sample. "
            "This is research software, not a medical device."
        )
        parent.acknowledgementText = _(
            "It implements N. Parajuli et al., 'Flow Network Tracking for Spatiotemporal and Periodic Point "
            "Matching: Applied to Cardiac Motion Analysis'."
        )
        slicer.app.connect("startupCompleted()", self.onStartupCompleted)

    def onStartupCompleted(self) -> None:
        from cardiacmotion.scene.panels.startup import start_module

        start_module(
            "CardiacFlowTracking", _("Simulated 4D echo"), str(HERE / "Resources/Icons/CardiacFlowTrackingSample.png")
        )


class CardiacFlowTrackingWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from cardiacmotion.scene.panels.apical_view import ApicalView
        from cardiacmotion.scene.panels.markers_view import MarkersView
        from cardiacmotion.scene.panels.stress_view import StressView
        from cardiacmotion.scene.panels.study_presenter import StudyPresenter
        from cardiacmotion.scene.panels.study_view import StudyView
        from cardiacmotion.scene.panels.view import View

        super().setup()
        self.logic = CardiacFlowTrackingLogic()
        self.presenter = StudyPresenter(self.logic)
        self.view = View(self.presenter)
        self.ui = self.view.load(self.resourcePath("UI/CardiacFlowTracking.ui"), self.layout)
        self.study = StudyView(self.view, self.presenter, self.ui.studyWidget.layout(), self.ui.statusWidget.layout())
        self.apical = ApicalView(self.view, self.presenter, self.ui)
        self.stress = StressView(self.view, self.presenter, self.ui)
        self.markers = MarkersView(self.view, self.presenter, self.ui)
        self.view.refresh()

    def enter(self) -> None:
        self.study.enter()

    def exit(self) -> None:
        self.study.exit()

    def cleanup(self) -> None:
        self.view.close()


class CardiacFlowTrackingLogic(StudyLogic, ScriptedLoadableModuleLogic):
    """Each of the panel's actions as one call on nodes. docs/console.md has recipes."""

    def __init__(self, scene: Any = None) -> None:
        ScriptedLoadableModuleLogic.__init__(self)
        StudyLogic.__init__(self, scene)

    track = StudyLogic.analyse


class CardiacFlowTrackingTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        self.test_theSampleIsWeakestInItsInfarct()

    def test_theSampleIsWeakestInItsInfarct(self) -> None:
        from cardiacmotion.scene.panels.packages import ensure_packages

        ensure_packages()
        slicer.mrmlScene.Clear()
        logic = CardiacFlowTrackingLogic()
        result = logic.getResult(logic.track(*logic.createSample("rca")))
        circumferential = result.measures.segments.strain[result.measures.es_frame, :12, 1]
        self.assertEqual(circumferential.argmax() + 1, 10)
        self.assertAlmostEqual(result.summary["ef_percent"], 49, delta=4)

"""The parts of the `slicer` namespace that only the desktop has."""

import contextlib
import sys
import traceback
import types
import unittest
from pathlib import Path
from unittest.mock import Mock

import slicer
import vtk

from cardiacmotion.mrml.headless import headless_scene
from cardiacmotion.mrml.views import SLICES

errors_shown = []
"""What the user would have seen in a dialog, with its details, which Slicer also logs."""
_lasting = contextlib.ExitStack()


class ScriptedLoadableModule:
    def __init__(self, parent):
        self.parent = parent


class ScriptedLoadableModuleWidget:
    def __init__(self, parent):
        self.parent, self.layout = parent, parent.layout()

    def setup(self):
        pass

    def resourcePath(self, name):
        return str(Path(sys.modules[self.__module__].__file__).parent / "Resources" / name)


class ScriptedLoadableModuleLogic:
    def __init__(self):
        self.moduleName = type(self).__name__.removesuffix("Logic")

    def getParameterNode(self):
        node = slicer.mrmlScene.GetSingletonNode(self.moduleName, "vtkMRMLScriptedModuleNode")
        if node is None:
            node = slicer.vtkMRMLScriptedModuleNode()
            node.SetSingletonTag(self.moduleName)
            node = slicer.mrmlScene.AddNode(node)
        return node


class ScriptedLoadableModuleTest(unittest.TestCase):
    pass


@contextlib.contextmanager
def _error_display(message, waitCursor=False):
    try:
        yield
    except Exception as error:
        errors_shown.append("".join(traceback.format_exception(error)))
        raise


def _module(name, **members):
    module = sys.modules[f"slicer.{name}"] = types.ModuleType(f"slicer.{name}")
    vars(module).update(members)
    setattr(slicer, name, module)


def _list_in_the_data_module(scene):
    """As the desktop's subject hierarchy does, a removed node's item goes with it."""

    @vtk.calldata_type(vtk.VTK_OBJECT)
    def removing(scene, _, node):
        tree = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(scene)
        if not scene.IsClosing() and tree and node is not tree and (item := tree.GetItemByDataNode(node)):
            tree.RemoveItem(item, False, False)

    scene.AddObserver(scene.NodeAboutToBeRemovedEvent, removing)


def _lay_out(scene):
    """Slicer's own logic makes the views' nodes. On the desktop it is each slice widget that adds its layers."""
    logic = slicer.vtkMRMLLayoutLogic()
    logic.SetMRMLScene(scene)
    _lasting.callback(logic.SetMRMLScene, None)
    for name in SLICES:
        layers = slicer.vtkMRMLSliceCompositeNode()
        layers.SetLayoutName(name)
        scene.AddNode(layers)


def install():
    """Returns the application logic. Calls that only the desktop can carry out are recorded."""
    slicer.mrmlScene, application = _lasting.enter_context(headless_scene())
    _list_in_the_data_module(slicer.mrmlScene)
    _lay_out(slicer.mrmlScene)
    bases = (
        ScriptedLoadableModule,
        ScriptedLoadableModuleWidget,
        ScriptedLoadableModuleLogic,
        ScriptedLoadableModuleTest,
    )
    _module("ScriptedLoadableModule", **{base.__name__: base for base in bases})
    _module("i18n", tr=lambda text: text, translate=lambda context, text: text)
    _module("packaging", pip_check=Mock(return_value=True), pip_ensure=Mock(), pip_install=Mock())
    slicer.app, slicer.modules = Mock(["connect"]), types.SimpleNamespace(sequences=Mock(["showSequenceBrowser"]))
    slicer.util.tryWithErrorDisplay, slicer.util.mainWindow = _error_display, lambda: None
    for name in ("selectModule", "getModuleWidget", "infoDisplay", "confirmOkCancelDisplay"):
        setattr(slicer.util, name, Mock())
    return application


def install_qt():
    from PySide6 import QtWidgets

    from Testing.host import pythonqt, widgets

    def children(widget):
        found = pythonqt.unwrap(widget).findChildren(QtWidgets.QWidget)
        return types.SimpleNamespace(
            **{child.objectName(): pythonqt.wrap(child) for child in found if child.objectName()}
        )

    sys.modules["qt"] = pythonqt.qt
    slicer.util.loadUI, slicer.util.childWidgetVariables = lambda path: pythonqt.wrap(widgets.load_ui(path)), children
    return QtWidgets.QApplication.instance() or QtWidgets.QApplication(["host", "-platform", "offscreen"])

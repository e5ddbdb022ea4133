"""The three Slicer and CTK widgets that the panels use, with only the members that `exposed` names."""

import types

from PySide6 import QtCore, QtUiTools, QtWidgets


class qMRMLWidget(QtWidgets.QWidget):
    exposed = ("setMRMLScene",)
    connected = ()

    def setMRMLScene(self, scene):
        for selector in self.connected:
            selector.scene = scene


class ctkCollapsibleButton(QtWidgets.QWidget):
    exposed = ()


class qMRMLNodeComboBox(QtWidgets.QWidget):
    exposed = (
        "addAttribute",
        "currentNode",
        "setCurrentNode",
        "nodeTypes",
        "sortFilterProxyModel",
        "nodeActivated(vtkMRMLNode*)",
    )
    nodeActivated = QtCore.Signal(object)

    def __init__(self, parent):
        super().__init__(parent)
        self.scene, self._node, self._attributes = None, None, []
        self._filter = types.SimpleNamespace(hiddenNodeIDs=[])

    def sortFilterProxyModel(self):
        return self._filter

    @property
    def nodeTypes(self):
        return tuple(self.property("nodeTypes"))

    def addAttribute(self, kind, name, value):
        self._attributes.append((kind, name, value))

    def offers(self, node):
        matches = all(node.GetAttribute(name) == value for kind, name, value in self._attributes if node.IsA(kind))
        matches &= node.GetID() not in self._filter.hiddenNodeIDs
        return node.GetScene() is self.scene and node.GetClassName() in self.nodeTypes and matches

    def setCurrentNode(self, node):
        self._node = node if node and self.offers(node) else None

    def currentNode(self):
        return self._node

    def pick(self, node):
        """What the user does."""
        assert node is None or self.offers(node)
        self._node = node
        self.nodeActivated.emit(node)


CLASSES = (qMRMLWidget, ctkCollapsibleButton, qMRMLNodeComboBox)


def load_ui(path):
    """The file's connections carry an MRML scene, which Qt cannot here, so they are made by hand."""
    from xml.etree import ElementTree

    tree, loader = ElementTree.parse(path).getroot(), QtUiTools.QUiLoader()
    receivers = [element.text for element in tree.iter("receiver")]
    tree.remove(tree.find("connections"))
    for kind in CLASSES:
        loader.registerCustomWidget(kind)
    text = QtCore.QBuffer()
    text.setData(ElementTree.tostring(tree))
    widget = loader.load(text)
    widget.connected = [widget.findChild(qMRMLNodeComboBox, name) for name in receivers]
    return widget

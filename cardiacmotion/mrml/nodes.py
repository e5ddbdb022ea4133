"""Finding and grouping nodes. Nothing heavy is imported here."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import slicer

from cardiacmotion.errors import InputError

Node = Any
"""A vtkMRMLNode, or any other of Slicer's wrapped objects."""
NOTES = "CardiacMotion.notes"
DRAWN_FROM = "CardiacMotion.drawnFrom"
MODALITY = "CardiacMotion.modality"
SLICE_THICKNESS = "CardiacMotion.sliceThickness"
FLAWS = "CardiacMotion.flaws"
SOURCE = "CardiacMotion.source"
"""What the header of a sequence said."""
LONG_AXIS = "CardiacMotion.longAxis"
"""The role by which a stack's sequence refers to those of its long-axis views."""
OWNED = "CardiacMotion.owned"
KIND = "CardiacMotion.kind"
VIEW = "CardiacMotion.view"
"""Which apical view a clip was opened or analysed as."""
WAITING = ("fix points", "fix outline")
"""The roles, each before a frame's number, of the corrections that a result has not yet taken in."""


def is_a(node: Node, kind: str) -> bool:
    return bool(hasattr(node, "IsA") and node.IsA(kind))


def nodes_of(scene: Node, kind: str) -> list[Node]:
    return [scene.GetNthNodeByClass(number, kind) for number in range(scene.GetNumberOfNodesByClass(kind))]


def browser_of(sequence: Node) -> Node | None:
    browsers = nodes_of(sequence.GetScene(), "vtkMRMLSequenceBrowserNode") if sequence.GetScene() else []
    return next((browser for browser in browsers if browser.IsSynchronizedSequenceNode(sequence, True)), None)


def proxy_of(sequence: Node) -> Node | None:
    """The node that shows its current frame."""
    browser = browser_of(sequence)
    return browser and browser.GetProxyNode(sequence)


def references(node: Node, role: str) -> list[Node]:
    found = (node.GetNthNodeReference(role, number) for number in range(node.GetNumberOfNodeReferences(role)))
    return [other for other in found if other is not None]


def references_by_frame(node: Node, role: str) -> dict[int, Node]:
    """Those whose role is this one, followed by a frame's number."""
    roles = map(node.GetNthNodeReferenceRole, range(node.GetNumberOfNodeReferenceRoles()))
    parts = (text.rpartition(" ") for text in roles)
    frames = sorted(int(number) for name, _, number in parts if name == role)
    return {frame: other for frame in frames if (other := node.GetNodeReference(f"{role} {frame}"))}


class Group:
    """The nodes of one output, in one folder of the subject hierarchy.

    A record node refers to each by its role, so a saved scene finds them again whatever their names.
    """

    def __init__(self, record: Node) -> None:
        self.record = record

    @classmethod
    @contextmanager
    def building(cls, scene: Node, kind: str, name: str) -> Iterator["Group"]:
        """A new group, which is removed again if filling it fails."""
        record = scene.AddNewNodeByClass("vtkMRMLTextNode", scene.GenerateUniqueName(name))
        record.SetForceCreateStorageNode(record.CreateStorageNodeAlways)
        record.SetAttribute(KIND, kind)
        tree = slicer.vtkMRMLSubjectHierarchyNode.ResolveSubjectHierarchy(scene)
        tree.CreateItem(tree.CreateFolderItem(tree.GetSceneItemID(), record.GetName()), record)
        try:
            yield cls(record)
        except BaseException:
            cls(record).remove()
            raise

    @property
    def scene(self) -> Node:
        return self.record.GetScene()

    @property
    def name(self) -> str:
        return str(self.record.GetName())

    def __getitem__(self, role: str) -> Node:
        """The node in a role, or None."""
        return self.record.GetNodeReference(f"CardiacMotion.{role}")

    def by_frame(self, role: str) -> dict[int, Node]:
        return references_by_frame(self.record, f"CardiacMotion.{role}")

    def note(self, name: str) -> Any:
        """A small value that is saved with the scene, or None."""
        text = self.record.GetAttribute(f"CardiacMotion.{name}")
        return json.loads(text) if text else None

    def set_note(self, name: str, value: Any) -> None:
        self.record.SetAttribute(f"CardiacMotion.{name}", json.dumps(value))

    def rename(self, name: str) -> None:
        for node in references(self.record, OWNED):
            node.SetName(node.GetName().replace(self.name, name, 1))
        self.record.SetName(name)
        self._tree.SetItemName(self._folder, name)

    def refer(self, role: str, node: Node | None) -> None:
        """Remember a node that belongs to the user."""
        self.record.SetNodeReferenceID(f"CardiacMotion.{role}", node.GetID() if node else None)

    def add(self, kind: str, role: str) -> Node:
        return self.own(self.scene.AddNewNodeByClass(kind, f"{self.name} {role}"), role)

    def own(self, node: Node, role: str) -> Node:
        self.refer(role, node)
        self.record.AddNodeReferenceID(OWNED, node.GetID())
        if not is_a(node, "vtkMRMLSequenceNode") and not node.GetHideFromEditors():
            self._tree.CreateItem(self._folder, node)
        return node

    def lists(self, node: Node) -> bool:
        """Whether the Data module shows the node."""
        return bool(self._tree.GetItemByDataNode(node))

    def remove(self) -> None:
        tree, folder = self._tree, self._folder
        if self["wall"]:  # its legend must go before the display that it describes
            for shown in references(self["wall"], "display")[::-1]:
                self.scene.RemoveNode(shown)
        for node in [*references(self.record, OWNED), self.record]:
            self.drop(node)
        if folder != tree.GetSceneItemID() and not tree.GetNumberOfItemChildren(folder):
            tree.RemoveItem(folder)

    def drop(self, node: Node) -> None:
        """Remove one of its nodes from the scene."""
        scene, tree = self.scene, self._tree
        if is_a(node, "vtkMRMLSequenceNode") and (browser := browser_of(node)):
            browser.RemoveSynchronizedSequenceNode(node.GetID())
        if item := tree.GetItemByDataNode(node):
            tree.RemoveItem(item, False, False)
        for part in [*references(node, "display"), *references(node, "storage"), node]:
            if part.GetScene():
                scene.RemoveNode(part)

    @property
    def _tree(self) -> Node:
        return slicer.vtkMRMLSubjectHierarchyNode.ResolveSubjectHierarchy(self.scene)

    @property
    def _folder(self) -> int:
        return int(self._tree.GetItemParent(self._tree.GetItemByDataNode(self.record)))


def groups_of(scene: Node, kind: str) -> list[Group]:
    return [Group(node) for node in nodes_of(scene, "vtkMRMLTextNode") if node.GetAttribute(KIND) == kind]


def as_group(given: Group | Node) -> Group:
    record = given.record if isinstance(given, Group) else given
    if not is_a(record, "vtkMRMLTextNode") or not record.GetScene() or not record.GetAttribute(KIND):
        raise InputError("that is not a result or an atlas of this scene; a result is replaced when it is run again")
    return Group(record)


def table_rows(table: Node) -> list[dict[str, str]]:
    names = [table.GetColumnName(column) for column in range(table.GetNumberOfColumns())]
    return [{name: table.GetCellText(row, n) for n, name in enumerate(names)} for row in range(table.GetNumberOfRows())]


def long_axes_of(sequence: Node) -> list[Node]:
    return references(sequence, LONG_AXIS)


def set_long_axes(sequence: Node, views: Sequence[Node]) -> None:
    if sequence in views:
        raise InputError("a stack cannot be its own long-axis view")
    sequence.RemoveNodeReferenceIDs(LONG_AXIS)
    for view in dict.fromkeys(views):
        sequence.AddNodeReferenceID(LONG_AXIS, view.GetID())

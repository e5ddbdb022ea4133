"""Finding and grouping nodes. Nothing heavy is imported here."""

from typing import Any

import slicer

Node = Any
"""A vtkMRMLNode, or any other of Slicer's wrapped objects."""
OWNED = "CardiacMotion.owned"


def is_a(node: Node, kind: str) -> bool:
    return bool(hasattr(node, "IsA") and node.IsA(kind))


def nodes_of(scene: Node, kind: str) -> list[Node]:
    return [scene.GetNthNodeByClass(number, kind) for number in range(scene.GetNumberOfNodesByClass(kind))]


def browser_of(sequence: Node) -> Node | None:
    browsers = nodes_of(sequence.GetScene(), "vtkMRMLSequenceBrowserNode") if sequence.GetScene() else []
    return next((browser for browser in browsers if browser.IsSynchronizedSequenceNode(sequence, True)), None)


def references(node: Node, role: str) -> list[Node]:
    found = (node.GetNthNodeReference(role, number) for number in range(node.GetNumberOfNodeReferences(role)))
    return [other for other in found if other is not None]


class Group:
    """The nodes of one output, in one folder of the subject hierarchy.

    A record node refers to each by its role, so a saved scene finds them again whatever their names.
    """

    def __init__(self, record: Node) -> None:
        self.record = record

    @classmethod
    def create(cls, scene: Node, kind: str, name: str) -> "Group":
        record = scene.AddNewNodeByClass("vtkMRMLTextNode", scene.GenerateUniqueName(name))
        record.SetForceCreateStorageNode(record.CreateStorageNodeAlways)
        record.SetAttribute("CardiacMotion.kind", kind)
        tree = slicer.vtkMRMLSubjectHierarchyNode.ResolveSubjectHierarchy(scene)
        tree.CreateItem(tree.CreateFolderItem(tree.GetSceneItemID(), record.GetName()), record)
        return cls(record)

    @property
    def scene(self) -> Node:
        return self.record.GetScene()

    @property
    def name(self) -> str:
        return str(self.record.GetName())

    def __getitem__(self, role: str) -> Node:
        """The node in a role, or None."""
        return self.record.GetNodeReference(f"CardiacMotion.{role}")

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

    def discard(self, role: str) -> None:
        if (node := self[role]) is not None:
            self._remove(node)

    def remove(self) -> None:
        tree, folder = self._tree, self._folder
        for node in [*references(self.record, OWNED), self.record]:
            self._remove(node)
        if folder != tree.GetSceneItemID() and not tree.GetNumberOfItemChildren(folder):
            tree.RemoveItem(folder)

    def _remove(self, node: Node) -> None:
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
    return [
        Group(node) for node in nodes_of(scene, "vtkMRMLTextNode") if node.GetAttribute("CardiacMotion.kind") == kind
    ]

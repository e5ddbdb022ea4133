"""Makes deleting in the Data module final. A sequence would otherwise make again the node that shows its frame."""

from functools import cache

import vtk

from cardiacmotion.mrml.nodes import KIND, OWNED, Group, Node, is_a, nodes_of, references


@cache
def follow_deletions(scene: Node) -> None:
    @vtk.calldata_type(vtk.VTK_OBJECT)
    def removing(scene: Node, _: str, node: Node) -> None:
        if not scene.IsClosing() and not is_a(node, "vtkMRMLDisplayNode"):
            for record in nodes_of(scene, "vtkMRMLTextNode"):
                if record.GetAttribute(KIND):
                    _remove_unlisted(Group(record), node)

    scene.AddObserver(scene.NodeAboutToBeRemovedEvent, removing)


def _remove_unlisted(group: Group, going: Node) -> None:
    """What the Data module lists is left to it, since it may be in the middle of deleting the whole folder."""
    if going is group.record:
        unlisted = [node for node in references(group.record, OWNED) if not group.lists(node)]
    elif group["browser"] and going in references(group.record, OWNED):
        unlisted = [group["browser"].GetSequenceNode(going)]
    else:
        return
    for node in filter(None, unlisted):
        for part in [*references(node, "storage"), node]:
            if part.GetScene():
                part.GetScene().RemoveNode(part)

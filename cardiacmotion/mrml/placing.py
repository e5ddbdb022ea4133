"""Point lists that the user clicks into."""

from cardiacmotion.anatomy.landmarks import needed_names
from cardiacmotion.mrml.nodes import Node

PERSISTED = "CardiacMotion.persistence"
"""On the list that is being placed: the user's own choice of whether placing persists."""


def add_landmarks(scene: Node, planar: bool = False) -> Node:
    """They also show, hollow, in the views whose plane they are not in."""
    points = scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode", scene.GenerateUniqueName("Landmarks"))
    points.CreateDefaultDisplayNodes()
    points.GetDisplayNode().SetSliceProjection(True)
    points.GetDisplayNode().SetSliceProjectionOutlinedBehindSlicePlane(True)
    points.GetDisplayNode().SetTextScale(2.2)
    for name in needed_names(planar):
        points.UnsetNthControlPointPosition(points.AddControlPoint([0.0, 0.0, 0.0], name))
    points.SetFixedNumberOfControlPoints(True)
    return points


def place_points(points: Node) -> None:
    """Make the next clicks in the views place this list's points."""
    stop_placing(points.GetScene())
    selection, interaction = _controls(points.GetScene())
    points.CreateDefaultDisplayNodes()
    points.SetDisplayVisibility(True)
    points.SetAttribute(PERSISTED, str(interaction.GetPlaceModePersistence()))
    selection.SetReferenceActivePlaceNodeClassName(points.GetClassName())
    selection.SetActivePlaceNodeID(points.GetID())
    interaction.SetPlaceModePersistence(True)
    interaction.SetCurrentInteractionMode(interaction.Place)


def stop_placing(scene: Node, only: Node | None = None) -> None:
    """Undo `place_points`, for any list or `only` one. Placing that the user began elsewhere goes on."""
    selection, interaction = _controls(scene)
    points = scene.GetNodeByID(selection.GetActivePlaceNodeID() or "")
    if points and only in (None, points) and (persisted := points.GetAttribute(PERSISTED)):
        points.RemoveAttribute(PERSISTED)
        interaction.SetPlaceModePersistence(int(persisted))
        if interaction.GetCurrentInteractionMode() == interaction.Place:
            interaction.SetCurrentInteractionMode(interaction.ViewTransform)


def _controls(scene: Node) -> list[Node]:
    return [scene.GetNodeByID(f"vtkMRML{name}NodeSingleton") for name in ("Selection", "Interaction")]

"""Outlines as nodes that the user can edit."""

from itertools import product
from typing import Any

import numpy as np

from cardiacmotion.anatomy.apical import apical_axes, long_axis, usual_left
from cardiacmotion.anatomy.axes import find_axes
from cardiacmotion.anatomy.boundary import boundary_between
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle
from cardiacmotion.arrays import length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.view import View
from cardiacmotion.mrml.building import fill_points, segmentation_node
from cardiacmotion.mrml.nodes import DRAWN_FROM, Node, is_a
from cardiacmotion.mrml.placing import add_landmarks
from cardiacmotion.mrml.reading import read_labels_node, read_points_node, sequence_grid
from cardiacmotion.mrml.result_nodes import add_images
from cardiacmotion.registration.constraints import ContourPoints

SURFACES = ("endo", "epi")


def add_outline(scene: Node, labels: Volume, name: str = "Outline") -> Node:
    node = segmentation_node(labels)
    node.SetName(scene.GenerateUniqueName(name))
    node.SetAttribute(DRAWN_FROM, labels.drawn_from)
    return _shown(scene.AddNode(node))


def add_copy(scene: Node, outline: Node, name: str) -> Node:
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode", scene.GenerateUniqueName(name))
    node.GetSegmentation().DeepCopy(outline.GetSegmentation())
    return _shown(node)


def _shown(node: Node) -> Node:
    node.CreateDefaultDisplayNodes()
    node.GetDisplayNode().SetOpacity2DFill(0.1)
    return node


def add_placed(scene: Node, landmarks: Landmarks) -> Node:
    return fill_points(add_landmarks(scene), landmarks.named())


def add_sample(scene: Node, images: View, labels: Volume, landmarks: Landmarks, name: str) -> tuple[Node, Node, Node]:
    return add_images(scene, images, name), add_outline(scene, labels), add_placed(scene, landmarks)


def add_handles(node: Node, sequence: Node) -> Node:
    """On both surfaces: six around each of four levels, or the two that a plane cuts."""
    outline = _outline(node, sequence_grid(sequence))
    grid, points = outline.labels.grid, {}
    if grid.is_plane:
        apex, base = long_axis(outline, None)
        axes = apical_axes(apex, base, usual_left(grid, apex, base), None)
    else:
        axes = find_axes(outline, None)
    turns = np.linspace(0, 2 * np.pi, 2 if grid.is_plane else 6, endpoint=False)
    for name, labels in zip(SURFACES, ((CAVITY, WALL), (WALL, 0)), strict=True):
        faces = boundary_between(outline.labels, *labels)
        surface = faces.centres_lps[np.abs(faces.normals @ axes.directions_lps[2]) < 0.7]
        x, y, z = axes.to_heart(surface).T
        for number, (level, turn) in enumerate(product(range(4), turns)):
            apart = np.stack(
                [
                    z - (0.2 + 0.21 * level) * axes.length_mm,
                    20 * np.angle((x + 1j * y) / np.exp(1j * turn)),
                ],
                -1,
            )
            points[f"{name} {number + 1}"] = surface[length(apart).argmin()]
    handles = node.GetScene().AddNewNodeByClass("vtkMRMLMarkupsFiducialNode", f"{node.GetName()} handles")
    handles.CreateDefaultDisplayNodes()
    handles.GetDisplayNode().SetPointLabelsVisibility(False)
    handles.GetDisplayNode().SetSelectedColor(1.0, 0.85, 0.2)
    return fill_points(handles, points)


def drag_arguments(node: Node, handles: Node, sequence: Node) -> dict[str, Any]:
    """For `tasks.dragged`."""
    grid, named = sequence_grid(sequence), read_points_node(handles)
    surfaces = np.array([int(name.startswith(SURFACES[1])) for name, _ in named])
    points = ContourPoints.at(0, surfaces, np.array([point for _, point in named]))
    return {"outline": _outline(node, grid), "through": points, "grid": grid}


def replace_outline(node: Node, labels: Volume) -> None:
    node.GetSegmentation().DeepCopy(segmentation_node(labels).GetSegmentation())
    node.SetAndObserveTransformNodeID(None)  # it is in world coordinates now


def _outline(node: Node, image: Grid) -> Outline:
    if not is_a(node, "vtkMRMLSegmentationNode") or node.GetSegmentation().GetNumberOfSegments() != 2:
        raise InputError("only a segmentation of just the cavity and the wall can be dragged; use Segment Editor")
    return find_ventricle(read_labels_node(node, "the outline"), image)

"""Outlines as nodes that the user can edit."""

from itertools import product

import numpy as np

from cardiacmotion.anatomy.apical import apical_axes, long_axis, usual_left
from cardiacmotion.anatomy.axes import find_axes
from cardiacmotion.anatomy.boundary import boundary_between
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.outline import CAVITY, WALL, Outline, find_ventricle
from cardiacmotion.arrays import length
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.mrml.building import fill_points, segmentation_node
from cardiacmotion.mrml.nodes import Node, add_landmarks, is_a
from cardiacmotion.mrml.reading import read_labels_node, read_points_node, sequence_grid
from cardiacmotion.mrml.result_nodes import add_images
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.registration.correction import drag
from cardiacmotion.simulation.study import Study

SURFACES = ("endo", "epi")


def add_outline(scene: Node, labels: Volume, name: str = "Outline") -> Node:
    node = segmentation_node(labels)
    node.SetName(scene.GenerateUniqueName(name))
    scene.AddNode(node).CreateDefaultDisplayNodes()
    node.GetDisplayNode().SetOpacity2DFill(0.1)
    return node


def add_placed(scene: Node, landmarks: Landmarks) -> Node:
    return fill_points(add_landmarks(scene), landmarks.named())


def add_sample(scene: Node, study: Study, modality: str) -> tuple[Node, Node, Node]:
    sequence = add_images(scene, study.sequence, f"Simulated {modality}")
    return sequence, add_outline(scene, study.labels()), add_placed(scene, study.landmarks())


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


@one_blas_thread()
def drag_outline(node: Node, handles: Node, sequence: Node) -> None:
    grid, named = sequence_grid(sequence), read_points_node(handles)
    surfaces = np.array([int(name.startswith(SURFACES[1])) for name, _ in named])
    bent = drag(_outline(node, grid), ContourPoints.at(0, surfaces, np.array([point for _, point in named]))).labels
    node.GetSegmentation().DeepCopy(segmentation_node(Volume(bent.at(grid.points_lps()), grid)).GetSegmentation())
    node.SetAndObserveTransformNodeID(None)  # it is in world coordinates now


def _outline(node: Node, image: Grid) -> Outline:
    if not is_a(node, "vtkMRMLSegmentationNode") or node.GetSegmentation().GetNumberOfSegments() != 2:
        raise InputError("only a segmentation of just the cavity and the wall can be dragged; use Segment Editor")
    return find_ventricle(read_labels_node(node, "the outline"), image)

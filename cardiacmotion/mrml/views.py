"""Lays a study out in Slicer's views: the short axis, the wall in 3D, and each long axis. It needs no Qt."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.mrml.geometry import flip, matrix_of, to_world
from cardiacmotion.mrml.nodes import Group, Node, browser_of, long_axes_of, nodes_of, proxy_of

SLICES = {"Red": "F34A33", "Green": "6EB04B", "Yellow": "EDD54C"} | {f"Cardiac{n}": "8C8C8C" for n in range(4, 8)}
"""Each slice view's name and colour. The first shows the short axis."""
LAYOUTS = {count: 7410 + count for count in range(3, len(SLICES))}
"""Our own, by their number of long axes. Saved scenes refer to these numbers."""
USUAL_RAS = np.array([[[-1, 0, 0], [0, 1, 0]], [[-1, 0, 0], [0, 0, 1]], [[0, -1, 0], [0, 0, 1]]], float)
"""Right and up in Slicer's axial, coronal and sagittal views."""


class Pane(NamedTuple):
    volume: Node | None
    square_ras: Array
    """(3, 3): the top left, bottom left and top right corners of what it shows."""
    acquired: bool = False
    """Whether it shows the volume's own slices, and so keeps to their rows, as Segment Editor needs."""


def register_layouts(scene: Node) -> None:
    layout = scene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    if layout is None:
        return
    for count, number in LAYOUTS.items():
        layout.AddLayoutDescription(number, _description(count))
    if layout.GetViewArrangement() in LAYOUTS.values():  # a scene that was opened before has no views yet
        layout.SetViewArrangement(layout.GetViewArrangement())


def show_study(
    sequence: Node | None, result: Group | None = None, cuts: Sequence[Any] = (), moved: bool = True
) -> None:
    """A result's own `cuts` take the place of those that are given. With none, the views keep to the images' axes.

    Unless they are `moved`, the views are only given their images and contours.
    """
    scene: Node = result.scene if result else sequence and sequence.GetScene()
    layout = scene and scene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    if not layout or not (panes := _panes(sequence, result, (result and result.note("cuts")) or cuts)[: len(SLICES)]):
        return
    register_layouts(scene)
    usual = layout.SlicerLayoutFourUpView if len(panes) > 1 else layout.SlicerLayoutOneUpRedSliceView
    if moved:
        layout.SetViewArrangement(LAYOUTS.get(len(panes) - 1, usual))
    views = [scene.GetSingletonNode(name, "vtkMRMLSliceNode") for name in SLICES][: len(panes)]
    for view, pane in zip(views, panes, strict=True):
        if view and moved:
            _aim(view, pane)
        if layers := view and scene.GetSingletonNode(view.GetSingletonTag(), "vtkMRMLSliceCompositeNode"):
            layers.SetLinkedControl(False)
            layers.SetForegroundVolumeID(None)
            layers.SetLabelVolumeID(None)  # a label map would cover the contours, and stay over the next exam
            layers.SetBackgroundVolumeID(pane.volume and pane.volume.GetID())
    if result:
        _assign_contours(result, views)


def is_showing(sequence: Node) -> bool:
    """Whether the first view has it. Another module, or loading anything, can take the views over."""
    layers = sequence.GetScene().GetSingletonNode(next(iter(SLICES)), "vtkMRMLSliceCompositeNode")
    return not (layers and (image := proxy_of(sequence))) or layers.GetBackgroundVolumeID() == image.GetID()


def show_label_map(labels: Node) -> None:
    for layers in nodes_of(labels.GetScene(), "vtkMRMLSliceCompositeNode"):
        layers.SetLabelVolumeID(labels.GetID())


def face_heart(group: Group) -> None:
    """In 3D: from the side, with the apex down, and clear of the legend. An atlas's long axis is upright already."""
    bounds, square = np.zeros(6), (group.note("cuts") or [[[0, 0, 0], [0, 0, 1], [1, 0, 0]]])[:2][-1]
    group["wall"].GetRASBounds(bounds)
    corner, below, beside = flip(np.array(square))
    up, right, size = unit(below - corner), unit(beside - corner), length(np.diff(bounds)[::2])
    centre = bounds.reshape(3, 2).mean(axis=1) + 0.12 * size * right
    for camera in nodes_of(group.scene, "vtkMRMLCameraNode")[:1]:
        camera.SetFocalPoint(*centre)
        camera.SetPosition(*centre + 1.9 * size * unit(np.cross(right, up) + 0.35 * up))
        camera.SetViewUp(*up)
        camera.ResetClippingRange()
    for view in nodes_of(group.scene, "vtkMRMLViewNode")[:1]:
        view.SetBoxVisible(False)
        view.SetAxisLabelsVisible(False)


def follow_beat(sequence: Node) -> None:
    """Bring each long-axis view to the stack's phase. Their frames and their heart rates are their own."""
    if not (browser := browser_of(sequence)) or not browser.GetNumberOfItems():
        return
    phase = browser.GetSelectedItemNumber() / browser.GetNumberOfItems()
    for other in filter(None, map(browser_of, long_axes_of(sequence))):
        if other is not browser and (count := other.GetNumberOfItems()):
            other.SetSelectedItemNumber(round(phase * count) % count)


def fitted_views(result: Group) -> list[tuple[Node, Node]]:
    """The image and the contours of each long-axis view that a result was fitted to."""
    pairs = ((result[f"long axis {n}"], result[f"long axis {n} contours"]) for n in range(1, len(SLICES)))
    return [pair for pair in pairs if all(pair)]


def _is_volume(image: Node) -> bool:
    """Whether it can be cut at any angle, unlike a plane or a stack of thick slices."""
    data, spacing = image.GetImageData(), image.GetSpacing()
    return data is not None and 1 not in data.GetDimensions() and max(spacing) <= 2 * min(spacing)


def _panes(sequence: Node | None, result: Group | None, cuts: Sequence[Any]) -> list[Pane]:
    volume = sequence and proxy_of(sequence)
    squares = [flip(np.array(cut)) for cut in cuts]
    if volume is None or volume.GetImageData() is None:
        panes, planes = [Pane(None, square) for square in squares], []
    else:
        sliced = not _is_volume(volume)
        panes = [Pane(volume, square, sliced and not n) for n, square in enumerate(squares)] or _own_planes(volume)
        planes = [_own_planes(proxy)[0] for proxy in map(proxy_of, long_axes_of(sequence)) if proxy]
        planes = [_turned_to(plane, *squares[:2]) for plane in planes] if len(squares) > 1 else planes
    if result and (fitted := fitted_views(result)):
        planes = [Pane(image, square) for (image, _), square in zip(fitted, squares[1:], strict=False)]
    return [panes[0], *planes] if planes else panes


def _turned_to(plane: Pane, short_ras: Array, long_ras: Array) -> Pane:
    """Framed on the heart as two squares across and along it are: with the apex up, and the septum on the left."""
    corner, below, beside = plane.square_ras
    normal, centre = unit(np.cross(beside - corner, corner - below)), long_ras[1:].mean(axis=0)
    up = unit(perpendicular(long_ras[0] - long_ras[1], normal))
    lateral, anterior = short_ras[2] - short_ras[0], short_ras[0] - short_ras[1]
    right = np.cross(up, normal) * (1 if np.cross(up, normal) @ (lateral + anterior / 2) > 0 else -1)
    centre, half = corner + perpendicular(centre - corner, normal), length(long_ras[0] - long_ras[1]) / 2
    return Pane(plane.volume, _square(centre, half * right, half * up))


def _square(centre: Array, right: Array, up: Array) -> Array:
    return centre + np.array([up - right, -up - right, up + right])


def _ijk_to_world(volume: Node) -> Array:
    return to_world(volume) @ matrix_of(volume.GetIJKToRASMatrix)


def _own_planes(volume: Node) -> list[Pane]:
    """Through the middle of a volume, with its slices first, each turned as near to Slicer's usual way as it can be."""
    matrix, shape = _ijk_to_world(volume), volume.GetImageData().GetDimensions()
    steps, centre = matrix[:3, :3].T, matrix[:3] @ [*(np.array(shape) - 1) / 2, 1]
    across = [shape.index(1)] if 1 in shape else np.lexsort([-np.arange(3), -length(steps).round(2)])
    panes = []
    for axis in across:
        sides = np.delete(steps * np.array(shape)[:, None], axis, axis=0)
        normal = unit(np.cross(*sides))
        right, up = USUAL_RAS[np.abs(np.cross(*USUAL_RAS.swapaxes(0, 1)) @ normal).argmax()]
        up = unit(perpendicular(up, normal))
        right, half = unit(perpendicular(perpendicular(right, normal), up)), length(sides).max() / 2
        panes.append(Pane(volume, _square(centre, half * right, half * up), True))
    return panes


def _aim(view: Node, pane: Pane) -> None:
    corner, below, beside = pane.square_ras
    right, up, side_mm = unit(beside - corner), unit(corner - below), length(beside - corner)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([right, up, np.cross(right, up), (below + beside) / 2])
    if pane.acquired:  # between two slices it would show their blend
        to_ras = _ijk_to_world(pane.volume)
        matrix[:, 3] = to_ras @ np.rint(np.linalg.solve(to_ras, matrix[:, 3]))
    view.GetSliceToRAS().DeepCopy(matrix.ravel().tolist())
    view.SetXYZOrigin(0, 0, 0)
    pixels = np.maximum(view.GetDimensions()[:2], 1)
    view.SetFieldOfView(*side_mm * pixels / pixels.min(), view.GetFieldOfView()[2])
    view.UpdateMatrices()
    if pane.acquired:
        view.RotateToVolumePlane(pane.volume, False)


def _assign_contours(result: Group, views: Sequence[Node]) -> None:
    """Each fitted view has its own. The stack's would show there as a staircase, and out of line."""
    own = [contours for _, contours in fitted_views(result)]
    for contours, view in zip([result["segmentation"], *own] if own else [], views, strict=False):
        if contours and view:
            contours.GetDisplayNode().RemoveAllViewNodeIDs()
            contours.GetDisplayNode().AddViewNodeID(view.GetID())
            contours.SetDisplayVisibility(True)


def _description(count: int) -> str:
    short, *long = (
        f'<item><view class="vtkMRMLSliceNode" singletontag="{name}">'
        '<property name="orientation" action="default">Axial</property>'
        f'<property name="viewlabel" action="default">{name[0] if number < 3 else number + 1}</property>'
        f'<property name="viewcolor" action="default">#{colour}</property></view></item>'
        for number, (name, colour) in enumerate(SLICES.items())
    )
    model = (
        '<item><view class="vtkMRMLViewNode" singletontag="1">'
        '<property name="viewlabel" action="default">1</property></view></item>'
    )
    upper = (count + 2) // 2 - 2  # the last long axes join the upper row, so that both are about as full
    lower, beside = "".join(long[: count - upper]), "".join(long[count - upper : count])
    rows = (f'<item><layout type="horizontal">{row}</layout></item>' for row in (short + model + beside, lower))
    return f'<layout type="vertical">{"".join(rows)}</layout>'

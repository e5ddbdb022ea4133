"""A result as nodes."""

import json
from collections.abc import Sequence

import numpy as np

from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.imaging.view import View
from cardiacmotion.io.writing import frame_index
from cardiacmotion.mrml.building import (
    fill_images,
    fill_table,
    segmentation_node,
    surface,
    transform_node,
    volume_node,
    wall_node,
)
from cardiacmotion.mrml.cohort_rows import IDENTITY, adopt_stored_rows
from cardiacmotion.mrml.content import Content
from cardiacmotion.mrml.display import colour_wall
from cardiacmotion.mrml.nodes import FLAWS, MODALITY, NOTES, SLICE_THICKNESS, SOURCE, VIEW, Group, Node, set_long_axes
from cardiacmotion.mrml.playing import Index, add_chart, add_playing, ensure_browser, index_of
from cardiacmotion.reports.bullseye import PALETTES
from cardiacmotion.strain.deformation import COMPONENTS


def add_images(scene: Node, images: ImageSequence, name: str) -> Node:
    sequence = fill_images(scene.AddNewNodeByClass("vtkMRMLSequenceNode", scene.GenerateUniqueName(name)), images)
    if isinstance(images, View):
        sequence.SetAttribute(NOTES, " ".join(images.notes))
        sequence.SetAttribute(MODALITY, images.header_modality or "")
        sequence.SetAttribute(SLICE_THICKNESS, str(images.slice_thickness_mm or ""))
        sequence.SetAttribute(FLAWS, json.dumps(list(images.flaws.items())))
        sequence.SetAttribute(VIEW, images.name or "")
        sequence.SetAttribute(SOURCE, images.source or "")
        set_long_axes(sequence, [add_images(scene, view, f"{name} {view.source}") for view in images.long_axes])
    ensure_browser(sequence)
    return sequence


def add_result(
    scene: Node, content: Content, name: str, images: Node | None = None, replaced: Sequence[Group] = ()
) -> Group:
    """With the sequence node of its `images`, the result plays in step with them. Failing changes nothing."""
    if images is not None and len(content.frames) != images.GetNumberOfDataNodes() < content.frames.stop:
        raise InputError("the sequence has fewer frames than the result")
    with Group.building(scene, "result", name) as group:
        group.record.SetText(content.text)
        for note in content.notes.items():
            group.set_note(*note)
        _add_moving(group, content, _index(group, content, images))
        _add_still(group, content)
        _add_tables(group, content)
    adopt_stored_rows(scene)  # before a node's ID is freed for another
    for earlier in replaced:
        group.set_note(IDENTITY, earlier.note(IDENTITY))
        earlier.remove()
    if replaced:
        group.rename(name)
    return group


def _index(group: Group, content: Content, images: Node | None) -> Index:
    """The images' own, with their browser, if there are any."""
    frames = content.frames
    start = 0 if images and images.GetNumberOfDataNodes() > len(frames) else frames.start
    group.set_note("browser_start", start)
    if images is None:
        return frame_index(content.times_ms, frames)
    group.refer("images", images)
    group.refer("browser", ensure_browser(images))
    name, unit, values = index_of(images)
    return name, unit, values[frames.start - start :][: len(frames)]


def _add_moving(group: Group, content: Content, index: Index) -> None:
    frames = range(len(content.frames))

    def add_contours(role: str, labels: ImageSequence) -> Node:
        contours = add_playing(group, role, (segmentation_node(labels.frame(frame)) for frame in frames), index)
        contours.GetDisplayNode().SetOpacity2DFill(0.1)
        return contours

    add_playing(group, "wall", (wall_node(content.wall, frame) for frame in frames), index)
    colour_wall(group, "longitudinal_percent")
    add_contours("segmentation", content.labels)
    add_playing(group, "transform", (transform_node(content.motion, frame) for frame in frames), index)
    for number, view in enumerate(content.long_axes, 1):
        images = (volume_node(view.images.frame(frame)) for frame in frames)
        (image := add_playing(group, f"long axis {number}", images, index)).SetName(f"{group.name} {view.name.lower()}")
        shown = image.GetDisplayNode()
        shown.SetAutoWindowLevel(False)  # it would flicker
        shown.SetWindowLevelMinMax(0, 255)
        add_contours(f"long axis {number} contours", view.labels).SetDisplayVisibility(False)


def _add_still(group: Group, content: Content) -> None:
    """Both are hidden at first. Put the segments under the transform to move them."""
    paths, model = content.paths_lps, group.add("vtkMRMLModelNode", "trajectories")
    lines = np.arange(paths.size // 3).reshape(len(paths), -1).T
    model.SetAndObservePolyData(surface(paths.reshape(-1, 3), lines, lines=True))
    model.CreateDefaultDisplayNodes()
    display = model.GetDisplayNode()
    display.SetColor(1.0, 0.85, 0.2)
    display.SetLighting(False)
    display.SetLineWidth(2)
    display.SetVisibility(False)
    if content.segments:
        segments = {n: (f"{n} {name}", PALETTES["segment"].rgb(n)) for n, name in enumerate(NAMES, 1)}
        node = segmentation_node(content.segments, segments)
        node.SetName(f"{group.name} segments")
        group.own(group.scene.AddNode(node), "segments").CreateDefaultDisplayNodes()
        node.SetDisplayVisibility(False)


def _add_tables(group: Group, content: Content) -> None:
    measures = content.measures
    for role, table in content.tables.items():
        fill_table(group.add("vtkMRMLTableNode", role), table)
    figures = {"figure": list(measures.figures), "value": np.array(list(measures.figures.values()), float)}
    fill_table(group.add("vtkMRMLTableNode", "summary"), figures)
    x = ("frame", np.array(content.frames)) if content.times_ms is None else ("ms", content.times_ms)
    for n, component in enumerate(COMPONENTS):
        curves = dict(zip(measures.segments.names, measures.segments.strain[..., n].T, strict=True))
        add_chart(group, f"{component} strain", x, curves, "%")
    add_chart(group, "volume", x, dict(zip(("cavity", "myocardium"), measures.volumes_ml.T, strict=True)), "ml")

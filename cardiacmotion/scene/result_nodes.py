"""A result as nodes."""

import numpy as np

from cardiacmotion.anatomy.mesh import cell_centres
from cardiacmotion.images.grid import Volume
from cardiacmotion.images.writing import frame_index
from cardiacmotion.results.result import Result
from cardiacmotion.results.storage import result_text
from cardiacmotion.results.surface import strained_wall
from cardiacmotion.results.tables import result_tables
from cardiacmotion.scene.building import fill_table, segmentation_node, surface, transform_node, wall_node
from cardiacmotion.scene.nodes import Group, Node
from cardiacmotion.scene.playing import add_chart, add_playing, colour_wall, ensure_browser, index_of
from cardiacmotion.strain.deformation import COMPONENTS


def add_result(scene: Node, result: Result, name: str, images: Node | None = None) -> Group:
    """With the sequence node of its `images`, the result plays in step with them. Failing adds nothing."""
    group = Group.create(scene, "result", name)
    try:
        _fill(group, result, images)
    except BaseException:
        group.remove()
        raise
    return group


def _fill(group: Group, result: Result, images: Node | None) -> None:
    frames, times, measures = range(len(result.motion)), result.evidence.times_ms, result.measures
    group.record.SetText(result_text(result))
    group.record.SetAttribute("CardiacMotion.method", result.method)
    index = frame_index(times, result.frames)
    if images is not None:
        group.refer("images", images)
        group.refer("browser", ensure_browser(images))
        name, unit, values = index_of(images)
        index = name, unit, values[result.first_frame :][: len(frames)] if len(values) > len(frames) else values

    wall, labels = strained_wall(result), result.labels
    add_playing(group, "wall", (wall_node(wall, frame) for frame in frames), index)
    colour_wall(group, "longitudinal_percent")
    contours = (segmentation_node(Volume(voxels, labels.grid)) for voxels in labels.voxels)
    add_playing(group, "segmentation", contours, index).GetDisplayNode().SetOpacity2DFill(0.1)
    add_playing(group, "transform", (transform_node(result.motion, frame) for frame in frames), index)
    _add_trajectories(group, result)

    for role, table in result_tables(result).items():
        fill_table(group.add("vtkMRMLTableNode", role), table)
    figures = {"figure": list(measures.figures), "value": np.array(list(measures.figures.values()), float)}
    fill_table(group.add("vtkMRMLTableNode", "summary"), figures)
    x = ("frame", np.array(result.frames)) if times is None else ("ms", times)
    for n, component in enumerate(COMPONENTS):
        curves = dict(zip(measures.segments.names, measures.segments.strain[..., n].T, strict=True))
        add_chart(group, f"{component} strain", x, curves, "%")
    add_chart(group, "volume", x, dict(zip(("cavity", "myocardium"), measures.volumes_ml.T, strict=True)), "ml")


def _add_trajectories(group: Group, result: Result) -> None:
    """The paths of the user's points, or else of points on the epicardium."""
    if result.points_lps is not None:
        paths = result.trajectories(result.points_lps)
    else:
        paths = result.motion.trajectories(cell_centres(result.ventricle.mesh.nodes_lps[2])[2::4, ::3].reshape(-1, 3))
    lines = np.arange(paths.size // 3).reshape(len(paths), -1).T
    model = group.add("vtkMRMLModelNode", "trajectories")
    closed = np.column_stack([lines, lines[:, 0]]) if result.evidence.closed else lines
    model.SetAndObservePolyData(surface(paths.reshape(-1, 3), closed, lines=True))
    model.CreateDefaultDisplayNodes()
    display = model.GetDisplayNode()
    display.SetColor(1.0, 0.85, 0.2)
    display.SetLighting(False)
    display.SetLineWidth(2)
    display.SetVisibility(False)

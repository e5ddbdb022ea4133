"""An atlas as nodes."""

from functools import lru_cache

from vtk.util.numpy_support import vtk_to_numpy

from cardiacmotion.atlas.alignment import PHASES
from cardiacmotion.atlas.atlas import Atlas
from cardiacmotion.atlas.comparison import AtlasComparison
from cardiacmotion.atlas.storage import atlas_from_text, atlas_text
from cardiacmotion.atlas.tables import atlas_tables
from cardiacmotion.formatting import json_number
from cardiacmotion.io.writing import frame_index
from cardiacmotion.mrml.building import fill_sequence, fill_table, named_array, wall_node
from cardiacmotion.mrml.display import colour_wall
from cardiacmotion.mrml.nodes import Group, Node
from cardiacmotion.mrml.playing import add_chart, add_playing
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.surface import MovingWall

stored_atlas = lru_cache(maxsize=1)(atlas_from_text)


def add_atlas(scene: Node, atlas: Atlas, wall: MovingWall) -> Group:
    """`wall` is the motion that it shows first."""
    with Group.building(scene, "atlas", "Atlas") as group:
        group.record.SetText(atlas_text(atlas))
        group.set_note("groups", atlas.groups)
        group.set_note("description", atlas.describe())
        group.set_note("modes", [[kind, name, len(modes.patterns)] for (kind, name), modes in atlas.modes.items()])
        for role, table in atlas_tables(atlas).items():
            fill_table(group.add("vtkMRMLTableNode", role), table)
        for n, component in enumerate(COMPONENTS[:3]):
            curves = {name: model.strain[:, -1, n] for name, model in atlas.means.items()}
            add_chart(group, f"{component} strain", ("aligned cycle, %", 100 * PHASES), curves, "%")
        show_motion(group, wall)
    return group


def show_motion(group: Group, wall: MovingWall) -> Node:
    """The same model is used again, so it keeps playing while a slider moves."""
    count = len(wall.points_lps)
    frames, index = (wall_node(wall, frame) for frame in range(count)), frame_index(None, range(count))
    if group["wall"] is None:
        add_playing(group, "wall", frames, index)
        colour_wall(group, "circumferential_percent")
    else:
        modifying = group["wall frames"].StartModify()
        if group["wall frames"].GetNumberOfDataNodes() != count:
            group["wall frames"].RemoveAllDataNodes()
        fill_sequence(group["wall frames"], frames, index).EndModify(modifying)
        group["browser"].Modified()
    return group["wall"]


def show_abnormality(result: Group, comparison: AtlasComparison) -> None:
    against = comparison.reference_group
    scores, frames = comparison.scores[comparison.groups.index(against)], result["wall frames"]
    for model in (*map(frames.GetNthDataNode, range(frames.GetNumberOfDataNodes())), result["wall"]):
        cells = model.GetPolyData().GetCellData()
        cells.AddArray(named_array("abnormality", scores[vtk_to_numpy(cells.GetArray("segment")).astype(int) - 1]))
    fill_table(result["abnormality"] or result.add("vtkMRMLTableNode", "abnormality"), comparison.table)
    result.set_note("abnormality", list(map(json_number, scores)))
    result.set_note("comparison", [*comparison.describe(), f"The wall shows how far each segment is from {against}."])
    colour_wall(result, "abnormality")

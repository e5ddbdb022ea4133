"""How a cohort table's rows name results in the scene.

A node's ID will not do: Slicer renumbers IDs when it loads one scene into another, and reuses those that are free.
"""

import re
import uuid
from pathlib import Path

from cardiacmotion.mrml.nodes import KIND, Group, Node, groups_of, nodes_of

IDENTITY, PREFIX = "identity", "scene:"
NODE_ID = re.compile(r"vtkMRMLTextNode\d+")


def reference_to(result: Group) -> str:
    """A text that stays with the result, and passes to the one that replaces it."""
    if not result.note(IDENTITY):
        result.set_note(IDENTITY, uuid.uuid4().hex)
    return f"{PREFIX}{result.note(IDENTITY)}"


def in_scene(cell: str) -> bool:
    """Whether a cell names a result in the scene, and not a folder."""
    return cell.startswith(PREFIX) or bool(NODE_ID.fullmatch(cell))


def referred_to(scene: Node, cell: str) -> Group | None:
    """None if the result is gone, or if a scene was loaded twice and its two copies now differ."""
    found = [result for result in groups_of(scene, "result") if f"{PREFIX}{result.note(IDENTITY)}" == cell]
    return found[0] if len(found) == 1 or len({result.record.GetText() for result in found}) == 1 else None


def adopt_stored_rows(scene: Node) -> None:
    """The first release stored node IDs. One still holds if its node was loaded from the same folder as the table."""
    for table in nodes_of(scene, "vtkMRMLTableNode"):
        if table.GetAttribute(KIND) != "cohort" or (column := table.GetColumnIndex("result")) < 0:
            continue
        for row in range(table.GetNumberOfRows()):
            if NODE_ID.fullmatch(cell := table.GetCellText(row, column)):
                record = scene.GetNodeByID(cell)
                sound = record and record.GetAttribute(KIND) == "result" and _loaded_together(record, table)
                table.SetCellText(row, column, reference_to(Group(record)) if sound else f"{PREFIX}lost")


def _loaded_together(*nodes: Node) -> bool:
    files = [node.GetStorageNode() and node.GetStorageNode().GetFileName() for node in nodes]
    return all(files) and len({Path(file).parent for file in files}) == 1

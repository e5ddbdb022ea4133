"""How a result's nodes are shown. It needs only what Slicer bundles."""

import numpy as np
import slicer
from vtkmodules.vtkFiltersCore import vtkAssignAttribute

from cardiacmotion.errors import InputError
from cardiacmotion.mrml.nodes import Group, Node
from cardiacmotion.reports.bullseye import PALETTES, Palette, measure_title

HIGHLIGHT = Palette(("ffd900", "ffd900"), 1, 17)
LEGEND_FONT = 8


def measures_of(group: Group) -> list[str]:
    cells = group["wall"].GetPolyData().GetCellData()
    return [name for name in PALETTES if cells.HasArray(name)]


def colour_wall(group: Group, measure: str) -> None:
    """With a legend. What is not measured is left open, because a saved scene forgets the colour of NaN."""
    if measure not in measures_of(group):
        raise InputError(f"the wall has no '{measure}'; it has {', '.join(measures_of(group))}")
    palette, shown = PALETTES[measure], group["wall"].GetDisplayNode()
    _colour_by(shown, measure, palette, group, "colours")
    shown.SetThresholdRange(-1e6, 1e6)
    shown.SetAmbient(0.3)
    shown.SetDiffuse(0.7)
    place_legend(group, measure)


def place_legend(group: Group, measure: str) -> None:
    legend = slicer.vtkSlicerColorLogic.AddDefaultColorLegendDisplayNode(group["wall"].GetDisplayNode())
    legend.SetTitleText(measure_title(measure).replace(" ", "\n", 1))  # in one line it would cross the wall
    legend.SetPosition(0.98, 0.5)
    legend.SetSize(0.12, 0.7)
    legend.SetVisibility2D(False)
    for text in (legend.GetTitleTextProperty(), legend.GetLabelTextProperty()):
        text.SetFontSize(LEGEND_FONT)
    legend.SetLabelFormat(f"%.{PALETTES.get(measure, HIGHLIGHT).digits}f")


def highlight(group: Group, segment: int | None) -> None:
    """A second display of the wall, cut down to one segment, so that it follows the frames."""
    wall, marked = group["wall"], group["highlight"]
    if segment is not None and ("segment" not in measures_of(group) or not 1 <= segment <= 17):
        raise InputError(f"the result has no segment {segment}")
    group.set_note("segment", segment)
    if marked is None:
        marked = group.scene.AddNewNodeByClass("vtkMRMLModelDisplayNode")
        group.refer("highlight", marked)
        wall.AddAndObserveDisplayNodeID(marked.GetID())
        _colour_by(marked, "segment", HIGHLIGHT, group, "highlight colours")
        marked.SetRepresentation(marked.WireframeRepresentation)
        marked.SetColor(*HIGHLIGHT.rgb(1))
        marked.SetLighting(False)
        marked.SetLineWidth(2)
        marked.SetVisibility2D(True)
        marked.SetSliceIntersectionThickness(4)
    marked.SetThresholdRange((segment or 0) - 0.5, (segment or 0) + 0.5)
    marked.SetVisibility(segment is not None)


def shown_frame(group: Group) -> int:
    """In the input's numbering."""
    return int(group["browser"].GetSelectedItemNumber() + group.note("browser_start"))


def place_of(group: Group, frame: int) -> int:
    """Among the result's own frames."""
    summary = group.note("summary")
    if not 0 <= (place := frame - summary["first_frame"]) < summary["frames"]:
        raise InputError(f"frame {frame} is out of range: it is not in the beat that was analysed")
    return int(place)


def show_frame(group: Group, frame: int) -> None:
    item = frame - group.note("browser_start")
    if not 0 <= item < group["browser"].GetNumberOfItems():
        raise InputError(f"frame {frame} is out of range")
    group["browser"].SetSelectedItemNumber(item)


def _colour_by(shown: Node, array: str, palette: Palette, group: Group, role: str) -> None:
    colours = group[role]
    if colours is None:
        colours = slicer.vtkMRMLProceduralColorNode()
        colours.SetName(f"{group.name} {role}")
        colours.SetAttribute("Category", "CardiacMotion")
        colours.SetSaveWithScene(True)
        group.own(group.scene.AddNode(colours), role)
    function = colours.GetColorTransferFunction()
    function.RemoveAllPoints()
    for value in np.linspace(palette.low, palette.high, len(palette.colours)):
        function.AddRGBPoint(value, *palette.rgb(value))
    shown.SetActiveScalar(array, vtkAssignAttribute.CELL_DATA)
    shown.SetAndObserveColorNodeID(colours.GetID())
    shown.SetScalarRangeFlag(shown.UseManualScalarRange)
    shown.SetScalarRange(palette.low, palette.high)
    shown.SetScalarVisibility(True)  # a threshold does nothing without it
    shown.SetThresholdEnabled(True)

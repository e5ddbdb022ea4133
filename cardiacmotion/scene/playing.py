"""Sequences that play together, and how their nodes are shown."""

from collections.abc import Iterable, Mapping

import numpy as np
import slicer
import vtk

from cardiacmotion.arrays import Array
from cardiacmotion.results.bullseye import PALETTES, Palette, measure_title
from cardiacmotion.scene.building import fill_colours, fill_sequence, fill_table
from cardiacmotion.scene.nodes import Group, Node, browser_of

Index = tuple[str, str, list[str]]


def index_of(sequence: Node) -> Index:
    values = [sequence.GetNthIndexValue(frame) for frame in range(sequence.GetNumberOfDataNodes())]
    return sequence.GetIndexName(), sequence.GetIndexUnit(), values


def ensure_browser(sequence: Node) -> Node:
    """The browser that plays a sequence of the scene."""
    browser = browser_of(sequence)
    if browser is None:
        browser = sequence.GetScene().AddNewNodeByClass("vtkMRMLSequenceBrowserNode", f"{sequence.GetName()} browser")
        browser.SetAndObserveMasterSequenceNodeID(sequence.GetID())
        browser.SetPlaybackRateFps(max(2, sequence.GetNumberOfDataNodes()))
    return browser


def add_playing(group: Group, role: str, frames: Iterable[Node], index: Index) -> Node:
    """Add a sequence that the group's browser plays. Returns the node that shows its current frame."""
    sequence, browser = group.add("vtkMRMLSequenceNode", f"{role} frames"), group["browser"]
    if browser is not None:
        sequence.SetIndexType(browser.GetMasterSequenceNode().GetIndexType())
    fill_sequence(sequence, frames, index)
    if browser is None:
        browser = group.own(ensure_browser(sequence), "browser")
    else:
        browser.AddSynchronizedSequenceNode(sequence)
    browser.Modified()
    shown = group.own(browser.GetProxyNode(sequence), role)
    shown.SetName(f"{group.name} {role}")
    shown.CreateDefaultDisplayNodes()
    return shown


def colour_wall(group: Group, measure: str, palette: Palette | None = None, role: str = "wall") -> None:
    """Colour a model by one of its arrays, with a legend."""
    palette, display = palette or PALETTES[measure], group[role].GetDisplayNode()
    colours = group[f"{role} colours"]
    if colours is None:
        colours = slicer.vtkMRMLProceduralColorNode()
        colours.SetName(f"{group.name} {role} colours")
        colours.SetAttribute("Category", "CardiacMotion")
        group.own(group.scene.AddNode(colours), f"{role} colours")
    display.SetActiveScalar(measure, vtk.vtkAssignAttribute.CELL_DATA)
    display.SetAndObserveColorNodeID(fill_colours(colours, palette).GetID())
    display.SetScalarRangeFlag(display.UseManualScalarRange)
    display.SetScalarRange(palette.low, palette.high)
    display.SetScalarVisibility(True)
    display.SetAmbient(0.25)
    display.SetDiffuse(0.75)
    legend = slicer.vtkSlicerColorLogic.AddDefaultColorLegendDisplayNode(display)
    legend.SetTitleText(measure_title(measure))
    legend.SetLabelFormat(f"%.{palette.digits}f")


def add_chart(group: Group, role: str, x: tuple[str, Array], curves: Mapping[str, Array], unit: str) -> Node:
    """A plot of some curves, with a table of its own."""
    table = fill_table(group.add("vtkMRMLTableNode", f"{role} data"), {x[0]: x[1], **curves})
    chart = group.add("vtkMRMLPlotChartNode", f"{role} plot")
    chart.SetTitle(role.capitalize())
    chart.SetXAxisTitle(x[0])
    chart.SetYAxisTitle(unit)
    for name, values in curves.items():
        if np.isfinite(values).any():
            series = group.add("vtkMRMLPlotSeriesNode", f"{role} {name}")
            series.SetName(name)
            series.SetAndObserveTableNodeID(table.GetID())
            series.SetPlotType(series.PlotTypeScatter)
            series.SetXColumnName(x[0])
            series.SetYColumnName(name)
            series.SetMarkerStyle(series.MarkerStyleNone)
            series.SetUniqueColor()
            chart.AddAndObservePlotSeriesNodeID(series.GetID())
    return chart

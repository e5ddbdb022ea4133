"""Sequences that play together, and how their nodes are shown."""

from collections.abc import Iterable, Mapping

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.mrml.building import fill_sequence, fill_table
from cardiacmotion.mrml.nodes import Group, Node, browser_of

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

"""The engine's inputs from nodes, in world coordinates, so that parent transforms count."""

import contextlib
import json
from dataclasses import replace

import numpy as np
import slicer
import vtk

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError, about
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.planes import as_long_axis
from cardiacmotion.imaging.sequence import believable_times
from cardiacmotion.imaging.view import View
from cardiacmotion.io.reading import flatten_segments
from cardiacmotion.mrml.geometry import flip, matrix_of, to_world, volume_of
from cardiacmotion.mrml.nodes import (
    DRAWN_FROM,
    FLAWS,
    MODALITY,
    NOTES,
    SLICE_THICKNESS,
    SOURCE,
    Node,
    is_a,
    long_axes_of,
    proxy_of,
)


def read_sequence_node(sequence: Node) -> View:
    """With its long-axis views."""
    view, planes = _read_frames(sequence), []
    for number, node in enumerate(long_axes_of(sequence), 1):
        with about(source := node.GetAttribute(SOURCE) or f"long-axis view {number}"):
            planes.append(as_long_axis(_read_frames(node), source))
    return replace(view, long_axes=tuple(planes))


def _read_frames(sequence: Node) -> View:
    if not is_a(sequence, "vtkMRMLSequenceNode") or not is_a(sequence.GetNthDataNode(0), "vtkMRMLScalarVolumeNode"):
        raise InputError("the sequence must be a sequence node that holds volumes")
    world = _world(sequence)
    frames = range(sequence.GetNumberOfDataNodes())
    volumes = [_volume(sequence.GetNthDataNode(frame), world) for frame in frames]
    return replace(
        View.from_volumes(volumes, _times_ms(sequence)),
        header_modality=sequence.GetAttribute(MODALITY) or None,
        slice_thickness_mm=float(sequence.GetAttribute(SLICE_THICKNESS) or 0) or None,
        flaws=dict(json.loads(sequence.GetAttribute(FLAWS) or "[]")),
        notes=tuple(filter(None, [sequence.GetAttribute(NOTES)])),
    )


def _times_ms(sequence: Node) -> Array | None:
    """From its index, or else from the trigger times that the DICOM browser keeps beside an index of frame numbers.

    Frames that the browser told apart by another tag have labels too, but those are not times in the beat.
    """
    frames = range(sequence.GetNumberOfDataNodes())
    triggered = sequence.GetAttribute("MultiVolume.FrameIdentifyingDICOMTagName") == "TriggerTime"
    for texts, unit in (
        ([sequence.GetNthIndexValue(frame) for frame in frames], sequence.GetIndexUnit()),
        ((sequence.GetAttribute("MultiVolume.FrameLabels") or "").split(",") * triggered, "ms"),
        ([sequence.GetNthDataNode(frame).GetAttribute("DICOM.triggerTime") or "" for frame in frames], "ms"),
    ):
        with contextlib.suppress(ValueError):
            if len(texts) == len(frames) and (times := believable_times(np.array(texts, float), unit)) is not None:
                return times
    return None


def sequence_grid(sequence: Node) -> Grid:
    return _volume(sequence.GetNthDataNode(0), _world(sequence)).grid


def read_labels_node(node: Node, role: str) -> Volume:
    """From a segmentation or a label map, with the segments' names."""
    if is_a(node, "vtkMRMLScalarVolumeNode"):
        labels = _volume(node, to_world(node))
        return Volume(labels.voxels.copy(), labels.grid)
    if not is_a(node, "vtkMRMLSegmentationNode"):
        raise InputError(f"{role} must be a segmentation or a label map")
    copy = slicer.vtkMRMLSegmentationNode()
    segmentation = copy.GetSegmentation()
    segmentation.DeepCopy(node.GetSegmentation())  # converting would change the user's node
    whole, union = slicer.vtkOrientedImageData(), segmentation.EXTENT_UNION_OF_SEGMENTS
    drawn = segmentation.GetNumberOfSegments() and segmentation.CreateRepresentation("Binary labelmap")
    if not drawn or not copy.GenerateMergedLabelmapForAllSegments(whole, union) or whole.IsEmpty():
        raise InputError(f"{role} is empty")
    world, masks, names = to_world(node) @ matrix_of(whole.GetImageToWorldMatrix), [], {}
    for number in range(segmentation.GetNumberOfSegments()):
        one, only = slicer.vtkOrientedImageData(), vtk.vtkStringArray()
        only.InsertNextValue(segmentation.GetNthSegmentID(number))
        copy.GenerateMergedLabelmapForAllSegments(one, union, whole, only)
        masks.append(volume_of(one, world).voxels != 0)
        names[number + 1] = segmentation.GetNthSegment(number).GetName()
    return Volume(
        flatten_segments(masks), volume_of(whole, world).grid, names, drawn_from=node.GetAttribute(DRAWN_FROM)
    )


def read_points_node(node: Node) -> list[tuple[str, Array]]:
    """The placed points, as (label, LPS position)."""
    if not is_a(node, "vtkMRMLMarkupsNode"):
        raise InputError("points must be given as a point list")
    points = []
    for number in range(node.GetNumberOfControlPoints()):
        if node.GetNthControlPointPositionStatus(number) == node.PositionDefined:
            position = vtk.vtkVector3d()
            node.GetNthControlPointPositionWorld(number, position)
            points.append((node.GetNthControlPointLabel(number), flip(np.array(position))))
    return points


def read_landmarks_node(node: Node, planar: bool = False) -> Landmarks:
    return Landmarks.from_named(read_points_node(node), planar)


def _volume(node: Node, world: Array) -> Volume:
    return volume_of(node.GetImageData(), world @ matrix_of(node.GetIJKToRASMatrix))


def _world(sequence: Node) -> Array:
    """A transform is set on the node that shows the current frame."""
    return to_world(proxy_of(sequence))

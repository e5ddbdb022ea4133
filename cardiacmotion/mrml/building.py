"""Nodes from the engine's objects. None of these is in a scene yet, unless it says so."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import slicer
import vtk
from scipy import ndimage
from vtk.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.arrays import Array
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.table_writing import Table
from cardiacmotion.io.writing import frame_index
from cardiacmotion.motion.motion import Motion
from cardiacmotion.mrml.geometry import fill_image, flip, ijk_to_ras, oriented_image, vtk_matrix
from cardiacmotion.mrml.nodes import Node
from cardiacmotion.strain.surface import MovingWall

SEGMENTS = {CAVITY: ("cavity", (1.0, 0.35, 0.31)), WALL: ("myocardium", (0.21, 0.82, 0.5))}


def volume_node(volume: Volume) -> Node:
    node = slicer.vtkMRMLScalarVolumeNode()
    node.SetAndObserveImageData(fill_image(vtk.vtkImageData(), volume.voxels))
    node.SetIJKToRASMatrix(ijk_to_ras(volume.grid))
    return node


def segmentation_node(labels: Volume, segments: Mapping[int, tuple[str, Any]] = SEGMENTS) -> Node:
    """Segments with these names and colours, by default the cavity and the wall, in one cropped label map."""
    box = next(iter(ndimage.find_objects((labels.voxels > 0).view(np.uint8))), tuple(slice(0, 1) for _ in range(3)))
    image, node = oriented_image(labels.crop(box).voxels, labels.grid, box), slicer.vtkMRMLSegmentationNode()
    geometry = slicer.vtkSegmentationConverter.SerializeImageGeometry(
        ijk_to_ras(labels.grid), [end for size in labels.grid.shape[::-1] for end in (0, size - 1)]
    )
    node.GetSegmentation().SetConversionParameter("Reference image geometry", geometry)
    for value, (name, colour) in segments.items():
        segment = slicer.vtkSegment()
        segment.SetName(name)
        segment.SetColor(*colour)
        segment.SetLabelValue(value)
        segment.AddRepresentation("Binary labelmap", image)
        node.GetSegmentation().AddSegment(segment, name)
    return node


def surface(points_lps: Array, cells: Array, lines: bool = False) -> Node:
    """A vtkPolyData of polygons or of lines; `cells` is (cells, corners)."""
    data, points, joined = vtk.vtkPolyData(), vtk.vtkPoints(), vtk.vtkCellArray()
    points.SetData(numpy_to_vtk(flip(points_lps).astype(np.float32), deep=True))
    joined.SetData(cells.shape[1], numpy_to_vtkIdTypeArray(cells.astype(np.int64).ravel(), deep=True))
    data.SetPoints(points)
    (data.SetLines if lines else data.SetPolys)(joined)
    return data


def wall_node(wall: MovingWall, frame: int) -> Node:
    data = surface(wall.points_lps[frame], wall.quads)
    for name, values in wall.values.items():
        data.GetCellData().AddArray(named_array(name, values[frame]))
    smooth = vtk.vtkPolyDataNormals()
    smooth.SetInputData(data)
    smooth.SplittingOff()
    smooth.ConsistencyOff()
    smooth.Update()
    node = slicer.vtkMRMLModelNode()
    node.SetAndObservePolyData(smooth.GetOutput())
    return node


def transform_node(motion: Motion, frame: int) -> Node:
    """Carries whatever is put under it from the reference frame to `frame`."""
    grid, shifts = motion.grid, flip(np.moveaxis(motion.displacements[frame], 0, -1))
    image, directions = fill_image(vtk.vtkImageData(), shifts), np.eye(4)
    image.SetOrigin(flip(grid.origin_lps))
    image.SetSpacing(grid.spacing_mm[::-1])
    directions[:3, :3] = flip(grid.steps_lps / grid.spacing_mm[:, None])[::-1].T
    transform, node = slicer.vtkOrientedGridTransform(), slicer.vtkMRMLTransformNode()
    transform.SetDisplacementGridData(image)
    transform.SetGridDirectionMatrix(vtk_matrix(directions))
    node.SetAndObserveTransformToParent(transform)
    return node


def fill_sequence(sequence: Node, frames: Iterable[Node], index: tuple[str, str, list[str]]) -> Node:
    name, unit, values = index
    sequence.SetIndexName(name)
    sequence.SetIndexUnit(unit)
    for node, value in zip(frames, values, strict=True):
        sequence.SetDataNodeAtValue(node, value)
    return sequence


def fill_images(sequence: Node, images: ImageSequence) -> Node:
    frames = (volume_node(Volume(voxels, images.grid)) for voxels in images.voxels)
    return fill_sequence(sequence, frames, frame_index(images.times_ms, range(len(images))))


def fill_table(node: Node, table: Table) -> Node:
    columns = vtk.vtkTable()
    for name, values in table.items():
        if isinstance(next(iter(values), None), str):
            column = vtk.vtkStringArray()
            column.SetName(name)
            for text in values:
                column.InsertNextValue(text)
        else:
            column = named_array(name, np.array(values, float))
        columns.AddColumn(column)
    node.SetAndObserveTable(columns)
    node.SetUseColumnTitleAsColumnHeader(True)
    return node


def fill_points(node: Node, points_lps: Mapping[str, Array]) -> Node:
    node.SetFixedNumberOfControlPoints(False)
    node.RemoveAllControlPoints()
    node.CreateDefaultDisplayNodes()
    for label, point in points_lps.items():
        node.AddControlPoint(vtk.vtkVector3d(*flip(point)), label)
    return node


def named_array(name: str, values: Array) -> Node:
    array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    return array

"""Between MRML's RAS matrices and the engine's LPS grids."""

from typing import Any

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import RAS_TO_LPS, Box, Grid, Volume
from cardiacmotion.mrml.nodes import Node


def flip(points: Array) -> Array:
    """RAS to LPS, and back."""
    return points * RAS_TO_LPS


def to_world(node: Node | None) -> Array:
    """(4, 4): what the node's parent transforms do to it."""
    parent = node.GetParentTransformNode() if node else None
    if parent is None:
        return np.eye(4)
    if not parent.IsTransformToWorldLinear():
        raise InputError("an input lies under a warping transform; harden the transform first")
    return matrix_of(parent.GetMatrixTransformToWorld)


def matrix_of(getter: Any) -> Array:
    """The matrix that a VTK method writes into its argument."""
    matrix = vtk.vtkMatrix4x4()
    getter(matrix)
    return np.reshape(matrix.GetData(), (4, 4))


def vtk_matrix(values: Array) -> Node:
    matrix = vtk.vtkMatrix4x4()
    matrix.DeepCopy(values.ravel().tolist())
    return matrix


def ijk_to_ras(grid: Grid) -> Node:
    matrix = np.eye(4)
    matrix[:3] = flip(np.vstack([grid.steps_lps[::-1], grid.origin_lps])).T
    return vtk_matrix(matrix)


def volume_of(image: Node, ijk_to_world: Array) -> Volume:
    """A view of a vtkImageData's voxels."""
    if image is None or image.GetNumberOfPoints() == 0 or image.GetNumberOfScalarComponents() != 1:
        raise InputError("an input volume is empty or in colour")
    voxels = vtk_to_numpy(image.GetPointData().GetScalars()).reshape(image.GetDimensions()[::-1])
    origin = ijk_to_world[:3] @ [*image.GetExtent()[::2], 1]
    return Volume(voxels, Grid(voxels.shape, flip(ijk_to_world[:3, 2::-1].T), flip(origin)))


def fill_image(image: Node, voxels: Array) -> Node:
    """Copy voxels (k, j, i) or vectors (k, j, i, 3) into a vtkImageData."""
    image.SetDimensions(voxels.shape[2::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(voxels.reshape(np.prod(voxels.shape[:3]), -1), deep=True))
    return image


def oriented_image(voxels: Array, grid: Grid, box: Box) -> Node:
    """The voxels of a box of the grid."""
    image = fill_image(slicer.vtkOrientedImageData(), voxels)
    image.SetExtent([end for part in box[::-1] for end in (part.start, part.stop - 1)])
    image.SetImageToWorldMatrix(ijk_to_ras(grid))
    return image

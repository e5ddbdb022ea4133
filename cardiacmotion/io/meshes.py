"""Closed surfaces as labels."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError, missing_package
from cardiacmotion.imaging.grid import RAS_TO_LPS, Grid

READERS = {".stl": "STL", ".obj": "OBJ", ".ply": "PLY", ".vtk": "PolyData", ".vtp": "XMLPolyData"}


def fill_meshes(paths: Sequence[Path], grid: Grid) -> list[Array]:
    """A mask on the grid for each closed surface in the files. They are in LPS, unless Slicer has marked them RAS."""
    try:
        import vtk
        from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy
    except ImportError as error:
        raise missing_package("reading surface meshes", "vtk") from error
    masks = []
    for path in paths:
        if not path.is_file():
            raise InputError("a surface of the outline does not exist as a file")
        reader = getattr(vtk, f"vtk{READERS[path.suffix.lower()]}Reader")(file_name=os.fspath(path))
        for event in ("ErrorEvent", "WarningEvent"):
            reader.AddObserver(event, lambda *_: None)  # its messages hold the path
        reader.GetExecutive().AddObserver("ErrorEvent", lambda *_: None)
        joined = (reader >> vtk.vtkCleanPolyData() >> vtk.vtkTriangleFilter())()
        gaps = vtk.vtkFeatureEdges(feature_edges=False, non_manifold_edges=False)(joined)
        if not joined.GetNumberOfPolys() or gaps.GetNumberOfCells():
            raise InputError("a surface of the outline is unreadable, truncated or not closed; cap it at the base")
        space = joined.GetFieldData().GetAbstractArray("SPACE")
        in_ras = space.GetValue(0) == "RAS" if space else b"SPACE=RAS" in path.read_bytes()[:1024]
        points = vtk_to_numpy(joined.GetPoints().GetData()) * (RAS_TO_LPS if in_ras else 1)
        joined.GetPoints().SetData(numpy_to_vtk(np.ascontiguousarray(grid.to_index(points)[:, ::-1]), deep=True))
        parts = vtk.vtkPolyDataConnectivityFilter(input_data=joined, extraction_mode=vtk.VTK_EXTRACT_SPECIFIED_REGIONS)
        parts.Update()
        if parts.GetNumberOfExtractedRegions() > 20:
            raise InputError("a surface of the outline is in more than 20 pieces; keep the ventricle's")
        for number in range(parts.GetNumberOfExtractedRegions()):
            parts.InitializeSpecifiedRegionList()
            parts.AddSpecifiedRegion(number)
            stencil = vtk.vtkPolyDataToImageStencil(
                output_whole_extent=[n for size in grid.shape[::-1] for n in (0, size - 1)]
            )
            stencil.SetInputConnection(parts.GetOutputPort())
            filled = vtk.vtkImageStencilToImage(
                input_connection=stencil.GetOutputPort(), inside_value=1, outside_value=0
            )
            filled.Update()
            masks.append(vtk_to_numpy(filled.GetOutput().GetPointData().GetScalars()).reshape(grid.shape) > 0)
    if not any(mask.any() for mask in masks):
        raise InputError("the outline misses the image: its surfaces enclose none of it")
    return masks

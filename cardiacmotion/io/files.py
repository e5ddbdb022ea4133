"""Reads an image file of any format. Messages name it by its role, since paths often hold patients' names."""

import math
import os
from pathlib import Path

import numpy as np

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, check_geometry
from cardiacmotion.imaging.planes import plane_grid
from cardiacmotion.imaging.sequence import check_size
from cardiacmotion.io.image_file import ImageFile, muted, not_frames, unreadable

CLOSED_FORMATS = (".vol", ".v00", ".4dv", ".3dus", ".mvl")
CLIPS = (".avi", ".mp4", ".mov", ".gif", ".png", ".jpg")


def read_image_file(path: Path, role: str, planar: bool = False) -> ImageFile:
    """A `planar` file is a 2D image or clip, so its third axis need not be a length."""
    name = path.name.lower()
    if not path.is_file():
        raise InputError(f"{role} does not exist as a file")
    if name.endswith(CLOSED_FORMATS + CLIPS):
        raise InputError(
            f"{role} is a picture with no scale, or a vendor's closed file. Export 3D volumes instead: Cartesian DICOM "
            "from Philips QLAB, or a .seq.nrrd through SlicerHeart's importers. Save a 2D clip as NIfTI or NRRD"
        )
    if name.endswith((".nii", ".nii.gz")):
        from cardiacmotion.io.nifti import read_nifti as read
    elif name.endswith((".nrrd", ".nhdr")):
        from cardiacmotion.io.nrrd_files import read_nrrd as read
    else:
        read = _read_with_itk
    with np.errstate(all="ignore"):
        file = read(path, role)
        check_geometry(plane_grid(file.grid) if planar or 1 in file.grid.shape else file.grid, role)
    if file.volumes.dtype.kind not in "uif":
        raise InputError(f"{role} holds colours or complex numbers; export grey values")
    return file


def _read_with_itk(path: Path, role: str) -> ImageFile:
    """MetaImage, and whatever else ITK knows."""
    import SimpleITK as sitk

    reader = sitk.ImageFileReader()
    reader.SetFileName(os.fspath(path))
    try:
        with muted():
            reader.ReadImageInformation()
            check_size(math.prod(reader.GetSize()) * reader.GetNumberOfComponents(), role)
            image = reader.Execute()
    except RuntimeError:
        raise unreadable(role) from None
    dimension, components = image.GetDimension(), image.GetNumberOfComponentsPerPixel()
    if dimension < 2 or dimension + (components > 1) > 4:
        raise not_frames(role)
    if dimension == 2:
        image, dimension = sitk.JoinSeries([image]), 3
    voxels = sitk.GetArrayViewFromImage(image)
    volumes = np.array(np.moveaxis(voxels, -1, 0) if components > 1 else voxels, order="C", ndmin=4)
    direction = np.reshape(image.GetDirection(), (dimension, dimension))[:3, :3]
    steps = (direction * image.GetSpacing()[:3]).T[::-1]
    return ImageFile(volumes, Grid(volumes.shape[1:], steps, np.array(image.GetOrigin()[:3])), {})

"""The stored values of a DICOM file, whatever its compression."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pydicom
import SimpleITK as sitk
from pydicom import uid

from cardiacmotion.arrays import Array
from cardiacmotion.io.dicom.planes import decoding
from cardiacmotion.io.image_file import muted

PIXEL_MODULE = (
    "SamplesPerPixel",
    "Rows",
    "Columns",
    "BitsAllocated",
    "BitsStored",
    "HighBit",
    "PixelRepresentation",
    "PixelData",
)


def stored_pixels(path: Path) -> Array:
    """(pages, rows, columns), before any rescaling."""
    with decoding():
        return pixels_in(pydicom.dcmread(path))


def pixels_in(data: pydicom.Dataset) -> Array:
    syntax, pages = data.file_meta.TransferSyntaxUID, int(data.get("NumberOfFrames") or 1)
    if not (data.PixelData and syntax.is_compressed and syntax != uid.RLELossless):
        return data.pixel_array.reshape(pages, data.Rows, data.Columns)
    # ITK takes a file for one volume: it refuses pages that lie in one place, and rescales them all alike.
    # So it is shown the pixels alone.
    bare = pydicom.Dataset({data[word].tag: data[word] for word in PIXEL_MODULE})
    bare.NumberOfFrames, bare.PhotometricInterpretation = pages, "MONOCHROME2"
    bare.SOPClassUID, bare.SOPInstanceUID = uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage, uid.generate_uid()
    bare.file_meta = pydicom.FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = syntax
    with TemporaryDirectory() as folder:
        bare.save_as(path := Path(folder, "pixels.dcm"), enforce_file_format=True)
        return decoded_by_itk(path).reshape(pages, data.Rows, data.Columns)


def decoded_by_itk(path: Path) -> Array:
    """It has every JPEG decoder. It also rescales, and turns colours into red, green and blue."""
    with muted():
        return sitk.GetArrayFromImage(sitk.ReadImage(path, imageIO="GDCMImageIO"))

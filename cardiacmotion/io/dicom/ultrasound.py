"""A 2D ultrasound clip, as scanners store it: a recording of their screen (DICOM PS3.3, C.8.5.5)."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import iter_pixels

from cardiacmotion.arrays import Array, length, perpendicular, unit
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Grid, check_geometry
from cardiacmotion.imaging.overlays import without_overlays
from cardiacmotion.imaging.sequence import MOST_FRAMES_IN_CLIP, believable_times, check_size
from cardiacmotion.imaging.view import View
from cardiacmotion.io.dicom.pixels import decoded_by_itk

PLANAR, M_MODE, SPECTRAL = 1, 2, 3
"""Of Region Spatial Format."""
TISSUE, COLOUR_FLOW = 1, 2
"""Of Region Data Type."""
CENTIMETRES = 3
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
OFF_COLOUR, MOST_COLOURED = 0.25, 0.1
"""Of white: how far a mark's colour lies from the clip's own tint. And the share of the image that marks may take."""
DOPPLER = "the ultrasound clip has Doppler or M-mode; give a plain grey-scale clip"
Header = tuple[Path, pydicom.Dataset]


def read_clip(headers: Sequence[Header]) -> View:
    """From one file, or from a still for each frame. Pixels keep their places, so that labels of the screen fit."""
    counts = [int(header.get("NumberOfFrames") or 1) for _, header in headers]
    if len(headers) > 1 and max(counts) > 1:
        raise InputError(f"there are {len(headers)} ultrasound clips and stills among the DICOM files; give one clip")
    headers = sorted(headers, key=lambda each: int(each[1].get("InstanceNumber") or 0))
    (grid, box), *others = (_calibration(header) for _, header in headers)
    if not all(other.matches(grid) for other, _ in others):
        raise InputError("the ultrasound stills differ in size or in depth")
    if sum(counts) > MOST_FRAMES_IN_CLIP:
        raise InputError(f"the clip has {sum(counts)} frames; the limit is {MOST_FRAMES_IN_CLIP}")
    check_size(sum(counts) * int(np.prod(grid.shape)), "the ultrasound clip")
    frames, marks = [], np.zeros(grid.shape[1:], bool)
    for pixels in (pixels for each in headers for pixels in _screens(*each)):
        frames.append(np.zeros(grid.shape, pixels.dtype))
        if pixels.ndim == 3:
            marks[box] |= _off_colour(pixels[box])
        frames[-1][0][box] = np.rint(pixels[box] @ LUMA) if pixels.ndim == 3 else pixels[box]
    if marks[box].mean() > MOST_COLOURED:
        raise InputError(DOPPLER)
    return without_overlays(
        View(np.stack(frames), grid, _times_ms(headers[0][1], len(frames)), header_modality="echo"), marks
    )


def _calibration(header: pydicom.Dataset) -> tuple[Grid, tuple[slice, slice]]:
    """The screen's grid, and the rows and columns of its 2D image."""
    regions = header.get("SequenceOfUltrasoundRegions") or []
    if any(
        r.get("RegionDataType") == COLOUR_FLOW or r.get("RegionSpatialFormat") in (M_MODE, SPECTRAL) for r in regions
    ):
        raise InputError(DOPPLER)
    words = ("RegionSpatialFormat", "RegionDataType", "PhysicalUnitsXDirection", "PhysicalUnitsYDirection")
    images = [r for r in regions if [r.get(word) for word in words] == [PLANAR, TISSUE, CENTIMETRES, CENTIMETRES]]
    if len(images) > 1:
        raise InputError(f"the ultrasound clip shows {len(images)} images side by side; give a clip of one view")
    if images:
        (image,) = images
        spacing = 10 * np.abs([image.PhysicalDeltaY, image.PhysicalDeltaX])
        rows, columns = (
            slice(image[f"RegionLocationMin{a}0"].value, image[f"RegionLocationMax{a}1"].value + 1) for a in "YX"
        )
        if rows.stop > header.Rows + 1 or columns.stop > header.Columns + 1:
            raise InputError("the ultrasound clip was resized or cut after it was calibrated; export it at full size")
    elif header.get("PixelSpacing"):
        spacing, rows, columns = np.array(header.PixelSpacing, float), slice(None), slice(None)
    else:
        raise InputError("the ultrasound clip has no calibration, so the size of its pixels is unknown")
    grid = Grid((1, header.Rows, header.Columns), np.diag([1, *spacing])[:, ::-1], np.zeros(3))
    check_geometry(grid, "the ultrasound clip")
    return grid, (rows, columns)


def _screens(path: Path, header: pydicom.Dataset) -> Iterator[Array]:
    """Each frame: (rows, columns) of grey, or (rows, columns, 3) of red, green and blue."""
    syntax, colours = header.file_meta.TransferSyntaxUID, header.PhotometricInterpretation
    if syntax in uid.MPEGTransferSyntaxes:
        raise InputError("the ultrasound clip is stored as MPEG video; export it as JPEG or uncompressed")
    if syntax == uid.JPEGBaseline8Bit or syntax in uid.JPEG2000TransferSyntaxes:
        pages = iter_pixels(path, decoding_plugin="pillow")
    elif syntax.is_compressed and syntax != uid.RLELossless:
        yield from decoded_by_itk(path)
        return
    else:
        pages = iter_pixels(path)
    for pixels in pages:
        if colours == "PALETTE COLOR":
            yield apply_color_lut(pixels, header)
        else:
            yield ~pixels if colours == "MONOCHROME1" else pixels


def _off_colour(pixels: Array) -> Array:
    colours = pixels.astype(np.float32)
    return length(perpendicular(colours, unit(colours.mean(axis=(0, 1))))) > OFF_COLOUR * np.iinfo(pixels.dtype).max


def _times_ms(header: pydicom.Dataset, frames: int) -> Array | None:
    """The rate at which a clip is to be played need not be that at which it was taken, so it is not used."""
    steps = np.array(header.get("FrameTimeVector") or [], float).ravel()
    steps = steps if len(steps) == frames else np.full(frames, float(header.get("FrameTime") or 0))
    return believable_times(steps.cumsum(), "ms")

"""DICOM files as a scanner writes them."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.pixels import convert_color_space
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid

IDENTIFIERS = ("Featherstonehaugh", "MRN4471902", "19570314")


def dataset(pixels, modality="MR"):
    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    data.SOPClassUID, data.StudyInstanceUID, data.Modality = MRImageStorage, "1.2.3", modality
    data.PatientName, data.PatientID, data.PatientBirthDate = IDENTIFIERS
    data.set_pixel_data(pixels, "MONOCHROME2", 8 * pixels.itemsize)
    return data


def macro(**members):
    item = Dataset()
    for name, value in members.items():
        setattr(item, name, value)
    return [item]


def placing(grid, k):
    """The tags that place a slice."""
    return {
        "ImagePositionPatient": grid.to_lps(np.array([k, 0, 0])).round(5).tolist(),
        "ImageOrientationPatient": (grid.steps_lps / grid.spacing_mm[:, None])[:0:-1].ravel().round(8).tolist(),
        "PixelSpacing": grid.spacing_mm[1:].round(8).tolist(),
    }


def functional_groups(grid, k, **macros):
    tags = placing(grid, k)
    return macro(
        PlanePositionSequence=macro(ImagePositionPatient=tags["ImagePositionPatient"]),
        PlaneOrientationSequence=macro(ImageOrientationPatient=tags["ImageOrientationPatient"]),
        PixelMeasuresSequence=macro(PixelSpacing=tags["PixelSpacing"]),
        **macros,
    )[0]


def write_cine(folder, voxels, grid, series_of, first_instance=0, **tags):
    """Without file extensions, and with a heart rate that differs from slice to slice."""
    folder.mkdir(parents=True, exist_ok=True)
    for t, k in np.ndindex(voxels.shape[:2]):
        data = dataset(voxels[t, k])
        data.SeriesNumber, data.SeriesInstanceUID = series_of(k), generate_uid(entropy_srcs=[str(series_of(k))])
        data.InstanceNumber, data.TriggerTime = first_instance + k * len(voxels) + t, t * (40 + k)
        data.update(placing(grid, k) | tags)
        data.save_as(folder / f"I{k}-{t}", enforce_file_format=True)


ENCODINGS = ("grey", "inverted", "rgb", "sepia", "ybr", "palette", "rle", "jpeg", "jpeg 2000")
MARGIN = 30


def screen_of(frames, name=IDENTIFIERS[0]):
    """(frames, rows, columns, 3): a clip inside a scanner's screen, with a name above, beside and on the sector."""
    screens = []
    for number, frame in enumerate(np.pad(frames, ((0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)))):
        picture = Image.fromarray(frame.astype(np.uint8)).convert("RGB")
        pen, (rows, columns) = ImageDraw.Draw(picture), frame.shape
        for place in ((5, 5), (MARGIN, MARGIN), (columns // 2 - 20, rows - MARGIN - 14)):
            pen.text(place, name[:7], fill="white")
        pen.line([(x, rows - MARGIN - 20 + 3 * (x % 3)) for x in range(0, columns, 4)], fill=(0, 255, 60))
        pen.line([(4 * number, rows - 22), (4 * number, rows - 8)], fill="white")
        screens.append(np.asarray(picture))
    return np.stack(screens)


def ultrasound(screens, pixel_mm, encoding="rgb", **tags):
    grey = np.stack([np.asarray(Image.fromarray(screen).convert("L")) for screen in screens])
    data, (count, rows, columns) = dataset(grey, "US"), grey.shape
    data.SOPClassUID, data.FrameTime, region = uid.UltrasoundMultiFrameImageStorage, 40, Dataset()
    region.RegionSpatialFormat = region.RegionDataType = 1
    region.RegionLocationMinX0 = region.RegionLocationMinY0 = MARGIN
    region.RegionLocationMaxX1, region.RegionLocationMaxY1 = columns - MARGIN - 1, rows - MARGIN - 1
    region.PhysicalUnitsXDirection = region.PhysicalUnitsYDirection = 3
    region.PhysicalDeltaX = region.PhysicalDeltaY = pixel_mm / 10
    data.SequenceOfUltrasoundRegions = [region]
    if encoding == "inverted":
        data.set_pixel_data(255 - grey, "MONOCHROME1", 8)
    elif encoding == "palette":
        order = np.random.default_rng(0).permutation(256)
        data.set_pixel_data(order.argsort().astype(np.uint8)[grey], "PALETTE COLOR", 8)
        for colour in ("Red", "Green", "Blue"):
            data.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [256, 0, 16])
            data.add_new(f"{colour}PaletteColorLookupTableData", "OW", (257 * order).astype("<u2").tobytes())
    elif encoding == "ybr":
        data.set_pixel_data(convert_color_space(screens, "RGB", "YBR_FULL"), "YBR_FULL", 8)
    elif encoding != "grey":
        data.set_pixel_data((screens * ([1, 0.8, 0.55] if encoding == "sepia" else 1)).astype(np.uint8), "RGB", 8)
    if encoding == "rle":
        data.compress(uid.RLELossless)
    elif encoding.startswith("jpeg"):
        files, lossy = [BytesIO() for _ in range(count)], encoding == "jpeg"
        for screen, file in zip(screens, files, strict=True):
            options = {"quality": 90, "subsampling": 1} if lossy else {"no_jp2": True}
            Image.fromarray(screen).save(file, encoding.replace(" ", ""), **options)
        data.PixelData = encapsulate([file.getvalue() for file in files])
        data["PixelData"].is_undefined_length = True
        data.PhotometricInterpretation = "YBR_FULL_422" if lossy else "RGB"
        data.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit if lossy else uid.JPEG2000Lossless
    data.update(tags)
    return data

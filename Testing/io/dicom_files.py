"""DICOM files as a scanner writes them."""

import numpy as np
from pydicom.dataset import Dataset, FileMetaDataset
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


def write_cine(folder, voxels, grid, series_of, first_instance=0, **tags):
    """Without file extensions, and with a heart rate that differs from slice to slice."""
    folder.mkdir(parents=True, exist_ok=True)
    for t, k in np.ndindex(voxels.shape[:2]):
        data = dataset(voxels[t, k])
        data.SeriesNumber, data.SeriesInstanceUID = series_of(k), generate_uid(entropy_srcs=[str(series_of(k))])
        data.InstanceNumber, data.TriggerTime = first_instance + k * len(voxels) + t, t * (40 + k)
        data.ImagePositionPatient = grid.to_lps(np.array([k, 0, 0])).round(5).tolist()
        data.ImageOrientationPatient = (grid.steps_lps / grid.spacing_mm[:, None])[:0:-1].ravel().round(8).tolist()
        data.PixelSpacing = grid.spacing_mm[1:].round(8).tolist()
        data.update(tags)
        data.save_as(folder / f"I{k}-{t}", enforce_file_format=True)

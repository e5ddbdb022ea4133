"""Slicer's DICOM database, and the sequences that its browser's plugins make."""

from pathlib import Path

import pydicom
import slicer

from cardiacmotion.mrml.building import fill_sequence, volume_node
from cardiacmotion.mrml.playing import ensure_browser


class Database:
    """The members of ctkDICOMDatabase that the panels use. It is its own ctkDICOMIndexer."""

    isOpen = True

    def __init__(self, *folders):
        self.headers = {}
        self.addListOfFiles(
            self, [str(file) for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
        )

    def addListOfFiles(self, database, files, copy=False):
        database.headers |= {file: pydicom.dcmread(file, stop_before_pixels=True) for file in files}

    def waitForImportFinished(self):
        pass

    def _values(self, wanted, **given):
        found = (h for h in self.headers.values() if all(h.get(name) == value for name, value in given.items()))
        return tuple(
            dict.fromkeys(header.filename if wanted == "file" else str(header.get(wanted, "")) for header in found)
        )

    def patients(self):
        return self._values("PatientID")

    def studiesForPatient(self, patient):
        return self._values("StudyInstanceUID", PatientID=patient)

    def seriesForStudy(self, study):
        return self._values("SeriesInstanceUID", StudyInstanceUID=study)

    def filesForSeries(self, series):
        return self._values("file", SeriesInstanceUID=series)

    def fieldForPatient(self, field, patient):
        return self._values(field.replace("Patients", "Patient"), PatientID=patient)[0]

    def fieldForStudy(self, field, study):
        return self._values(field, StudyInstanceUID=study)[0]

    def fileForInstance(self, uid):
        return next(iter(self._values("file", SOPInstanceUID=uid)), "")

    def seriesForFile(self, file):
        return self.headers[file].SeriesInstanceUID

    def studyForSeries(self, series):
        return self._values("StudyInstanceUID", SeriesInstanceUID=series)[0]


def loaded_as_volumes(images, tag, labels):
    """As MultiVolumeImporter leaves it: numbered frames, with the values of the tag that told them apart."""
    sequence = _sequence([volume_node(images.frame(frame)) for frame in range(len(images))], "")
    sequence.SetAttribute("MultiVolume.FrameIdentifyingDICOMTagName", tag)
    sequence.SetAttribute("MultiVolume.FrameIdentifyingDICOMTagUnits", "ms")
    sequence.SetAttribute("MultiVolume.FrameLabels", ",".join(map(str, labels)))
    return sequence


def loaded_as_slice(images, headers):
    """As DICOMImageSequencePlugin leaves a series of one slice: each frame knows its file and its trigger time."""
    frames = [
        volume_node(images.frame(frame).crop((slice(0, 1), *map(slice, (0, 0), images.grid.shape[1:]))))
        for frame in range(len(images))
    ]
    for frame, header in zip(frames, headers, strict=True):
        frame.SetAttribute("DICOM.instanceUIDs", header.SOPInstanceUID)
        frame.SetAttribute("DICOM.triggerTime", str(header.get("TriggerTime", "")))
    return _sequence(frames, "instance number")


def _sequence(frames, index):
    sequence = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSequenceNode", "Loaded")
    ensure_browser(fill_sequence(sequence, frames, (index, "", list(map(str, range(len(frames)))))))
    return sequence

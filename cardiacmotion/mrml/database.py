"""Slicer's DICOM database. What it says of patients is for the screen, and never for the scene."""

from collections.abc import Iterable
from os import PathLike, fspath
from typing import Any, NamedTuple

import slicer

from cardiacmotion.errors import InputError
from cardiacmotion.mrml.nodes import Node, nodes_of


class Listed(NamedTuple):
    title: str
    uid: str = ""
    """Of a study."""
    clip: str = ""
    """Or the file of one clip."""


def loaded_clips(scene: Node) -> list[Listed]:
    """An echo study holds many clips, which only the eye tells apart. These are the ones that the user has loaded."""
    clips = ((sequence.GetName(), clip_of(sequence)) for sequence in nodes_of(scene, "vtkMRMLSequenceNode"))
    return [Listed(name, clip=file) for name, file in clips if file]


def studies() -> list[Listed]:
    """The last that was imported comes first."""
    found, database = [], _opened()
    for patient in database.patients() if database else ():
        who = [database.fieldForPatient(field, patient).replace("^", " ") for field in ("PatientsName", "PatientID")]
        for uid in database.studiesForPatient(patient):
            what = [database.fieldForStudy(field, uid) for field in ("StudyDate", "StudyDescription")]
            title = ", ".join(filter(None, map(str.strip, who + what)))
            found.append((database.fieldForStudy("InsertTimestamp", uid), Listed(title, uid)))
    return [listed for _, listed in sorted(found, reverse=True)]


def files_of_study(uid: str) -> list[str]:
    series = database.seriesForStudy(uid) if (database := _opened()) else ()
    if not (files := [file for one in series for file in database.filesForSeries(one) if file]):
        raise InputError("Slicer's DICOM database has no files of that study")
    return files


def study_of(sequence: Node) -> str | None:
    """The study that the DICOM browser loaded a sequence from, if the database still has it."""
    file, database = _file_of(sequence) or _file_of(sequence, 0), _opened()
    return str(database.studyForSeries(database.seriesForFile(file))) if file else None


def clip_of(sequence: Node) -> str | None:
    """Its file, if it loaded all the frames from one."""
    first, last = (_file_of(sequence, frame) for frame in (0, sequence.GetNumberOfDataNodes() - 1))
    return first if first == last else None


def _file_of(sequence: Node, frame: int | None = None) -> str | None:
    """The first of the files that the browser named on a sequence, or on one of its frames."""
    if not (sequence.GetNumberOfDataNodes() and (database := _opened())):
        return None
    holder = sequence if frame is None else sequence.GetNthDataNode(frame)
    uids = (holder.GetAttribute("DICOM.instanceUIDs") or "").split()
    return (database.fileForInstance(uids[0]) or None) if uids else None


def add_files(files: Iterable[PathLike[str]]) -> None:
    """The database keeps copies of its own."""
    import ctk

    indexer = ctk.ctkDICOMIndexer()
    indexer.addListOfFiles(_opened(), [fspath(file) for file in files], True)
    indexer.waitForImportFinished()


def _opened() -> Any:
    """A ctkDICOMDatabase, or None."""
    database = getattr(slicer, "dicomDatabase", None)
    return database if database is not None and database.isOpen else None

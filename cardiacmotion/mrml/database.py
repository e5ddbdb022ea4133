"""Slicer's DICOM database. What it says of patients is for the screen, and never for the scene."""

from collections.abc import Iterable
from os import PathLike, fspath
from typing import Any, NamedTuple

import slicer

from cardiacmotion.errors import InputError
from cardiacmotion.mrml.nodes import Node


class Listed(NamedTuple):
    uid: str
    title: str


def studies() -> list[Listed]:
    """The last that was imported comes first."""
    found, database = [], _opened()
    for patient in database.patients() if database else ():
        who = [database.fieldForPatient(field, patient).replace("^", " ") for field in ("PatientsName", "PatientID")]
        for uid in database.studiesForPatient(patient):
            what = [database.fieldForStudy(field, uid) for field in ("StudyDate", "StudyDescription")]
            title = ", ".join(filter(None, map(str.strip, who + what)))
            found.append((database.fieldForStudy("InsertTimestamp", uid), Listed(uid, title)))
    return [listed for _, listed in sorted(found, reverse=True)]


def files_of_study(uid: str) -> list[str]:
    series = database.seriesForStudy(uid) if (database := _opened()) else ()
    if not (files := [file for one in series for file in database.filesForSeries(one) if file]):
        raise InputError("Slicer's DICOM database has no files of that study")
    return files


def study_of(sequence: Node) -> str | None:
    """The study that the DICOM browser loaded a sequence from, if the database still has it."""
    holders = (sequence, sequence.GetNthDataNode(0) if sequence.GetNumberOfDataNodes() else None)
    uids = next(filter(None, (node.GetAttribute("DICOM.instanceUIDs") for node in holders if node)), "").split()
    file = uids and (database := _opened()) and database.fileForInstance(uids[0])
    return str(database.studyForSeries(database.seriesForFile(file))) if file else None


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

"""What every DICOM object that we write has in common: its maker, and the patient and study of its source.

highdicom refuses the absent and impossible values of anonymised exams. So it is given stand-ins that name nobody,
and the source's own values are copied in afterwards, unchanged.
"""

import unicodedata
from copy import deepcopy
from io import BytesIO
from typing import Any

import highdicom as hd
from pydicom import Dataset, uid

from cardiacmotion import __version__
from cardiacmotion.io.dicom.sources import UIDS

MAKER = "CardiacMotion"
PATIENT = ("PatientID", "PatientName", "PatientBirthDate", "PatientSex")
STUDY = ("AccessionNumber", "StudyID", "StudyDate", "StudyTime")


def stand_in(instance: Dataset, **tags: Any) -> Dataset:
    """With the UIDs of an instance and nothing else of it, and with some more tags."""
    data = Dataset()
    values: Any = dict.fromkeys(PATIENT + STUDY) | {word: instance[word].value for word in UIDS} | tags
    data.update(values)
    return data


def new_series(number: int, description: str) -> dict[str, Any]:
    """highdicom's arguments for an instance in a series of its own."""
    return {
        "series_instance_uid": hd.UID(),
        "series_number": number,
        "series_description": f"{MAKER} {description} (research)",
        "sop_instance_uid": hd.UID(),
        "instance_number": 1,
        "manufacturer": MAKER,
        "manufacturer_model_name": MAKER,
        "software_versions": __version__,
        "device_serial_number": "0",
    }


def plain_text(text: str) -> str:
    """In ASCII, which every character set of a source includes.

    >>> plain_text("Zoë's 2 m², at 30°")
    "Zoe's 2 m2, at 30 degrees"
    """
    return unicodedata.normalize("NFKD", text.replace("°", " degrees")).encode("ascii", "ignore").decode()


def file_bytes(made: hd.SOPClass, header: Dataset) -> bytes:
    """The file, with the patient and the study of a source's header, in that one's character set."""
    made.copy_patient_and_study_information(as_known_class(header))
    if header.get("SpecificCharacterSet"):
        made.SpecificCharacterSet = header.SpecificCharacterSet
    made.save_as(file := BytesIO(), enforce_file_format=True)
    return file.getvalue()


def as_known_class(header: Dataset) -> Dataset:
    """highdicom looks up the modules to copy by the class, which may be private. All images have the same ones."""
    known = deepcopy(header)
    known.SOPClassUID = uid.MRImageStorage
    return known

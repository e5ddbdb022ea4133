"""The files of an exam as it was exported: a folder, a zip, or a DICOMDIR."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from cardiacmotion.errors import InputError
from cardiacmotion.imaging.sequence import MOST_VOXELS
from cardiacmotion.io.folders import SYSTEM_FILES

MOST_UNPACKED_BYTES = 2 * MOST_VOXELS
MOST_MEMBERS = 200_000
NIFTI = (".nii", ".nii.gz")


@dataclass(frozen=True)
class Export:
    dicom: list[Path]
    converted: list[Path]
    """NIfTI files."""
    notes: tuple[str, ...]


def is_export(path: Path) -> bool:
    return path.is_dir() or is_dicom(path) or _is_zip(path)


def is_dicom(path: Path) -> bool:
    return _start(path)[128:] == b"DICM"


def sidecar_of(path: Path) -> Path:
    """Where dcm2niix keeps what a NIfTI header has no place for."""
    return path.parent / f"{stem_of(path)}.json"


def stem_of(path: Path) -> str:
    return re.sub(r"(\.seg)?\.\w+(\.gz)?$", "", path.name, flags=re.IGNORECASE)


def files_in(path: Path) -> list[Path]:
    """Of a folder or a DICOMDIR, or else the file itself. A DICOMDIR may list some that are not there."""
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file())
    return _listed_in(path) if _plain_name(path.name) == "DICOMDIR" and is_dicom(path) else [path]


@contextmanager
def opened(paths: Sequence[Path]) -> Iterator[Export]:
    """What a zip holds lasts only as long as the block."""
    with ExitStack() as cleanup:
        files = []
        for path in paths:
            if not path.exists():
                raise InputError("a file or folder of the sequence does not exist")
            zipped = _is_zip(path)
            files += _unpacked(path, Path(cleanup.enter_context(TemporaryDirectory()))) if zipped else files_in(path)
        lost = sum(not file.is_file() for file in files)
        export = Export(
            [file for file in files if is_dicom(file) and _plain_name(file.name) != "DICOMDIR"],
            [file for file in files if file.name.lower().endswith(NIFTI) and not SYSTEM_FILES.fullmatch(file.name)],
            (f"{lost} of the files that the DICOMDIR lists are not there.",) * bool(lost),
        )
        if not export.dicom and not export.converted:
            if lost:
                raise InputError("the files that the DICOMDIR lists are not beside it; copy its whole folder")
            raise InputError(
                "no DICOM slices were found; for a zip or other formats, give the files themselves and not their folder"
            )
        yield export


def _start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(132)


def _is_zip(path: Path) -> bool:
    return _start(path)[:4] in (b"PK\x03\x04", b"PK\x05\x06") and not is_dicom(path)


def _plain_name(name: str) -> str:
    """A disc's names may be shown in small letters, or with ISO 9660's dot and version."""
    return name.upper().removesuffix(";1").removesuffix(".")


def _listed_in(dicomdir: Path) -> list[Path]:
    """Each part of a Referenced File ID is looked up among its folder's entries, so none leads out of that."""
    import pydicom

    from cardiacmotion.io.dicom.planes import decoding

    @cache
    def entries(folder: Path) -> dict[str, Path]:
        return {_plain_name(path.name): path for path in folder.iterdir()} if folder.is_dir() else {}

    with decoding():
        records = pydicom.dcmread(dicomdir).DirectoryRecordSequence
        identifiers = [found for record in records if (found := record.get("ReferencedFileID"))]
    files = []
    for identifier in identifiers:
        path = dicomdir.parent
        for part in identifier.split("/") if isinstance(identifier, str) else identifier:
            path = entries(path).get(_plain_name(part), dicomdir / "absent")
        files.append(path)
    return files


def _unpacked(path: Path, folder: Path) -> list[Path]:
    """Only images and sidecars are written, and never more than the zip declares, since zipfile stops there."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check_members(archive.infolist())
            for number, member in enumerate(members):
                with archive.open(member) as source:
                    if (start := source.read(132))[128:] == b"DICM" and not member.filename.endswith("DICOMDIR"):
                        with (folder / f"{number}.dcm").open("wb") as target:
                            target.write(start)
                            shutil.copyfileobj(source, target)
                    elif member.filename.lower().endswith((*NIFTI, ".json")):
                        archive.extract(member, folder / "named")
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
        raise InputError("the zip is damaged or truncated") from None
    return files_in(folder)


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MOST_MEMBERS:
        raise InputError(f"the zip holds {len(members):,} files; the limit is {MOST_MEMBERS:,}")
    if (size := sum(member.file_size for member in members)) > MOST_UNPACKED_BYTES:
        raise InputError(f"the zip unpacks to {size:,} bytes; the limit is {MOST_UNPACKED_BYTES:,}")
    for member in members:
        if re.search(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)", member.filename):
            raise InputError("the zip names a file outside its own folder, so it is not unpacked")
        if member.flag_bits & 1:
            raise InputError("the zip is locked with a password; unpack it, and give the folder")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others inflate with no bound
            raise InputError("the zip is compressed by another method than deflate; unpack it, and give the folder")

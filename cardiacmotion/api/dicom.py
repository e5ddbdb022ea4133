"""`to_dicom`: a result as files that an archive takes."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cardiacmotion.api.inputs import ResultInput, SeriesInput, as_paths, as_result, as_series, as_view
from cardiacmotion.api.outputs import File
from cardiacmotion.io.dicom.sources import read_source
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.reports.dicom_folder import DICOM_EXPORT, write_dicom


@one_blas_thread()
def to_dicom(result: ResultInput, dicom: File | Iterable[File], out: File, series: SeriesInput = ()) -> list[Path]:
    """Write a result as DICOM SEG and a structured report, and return those files' paths. See docs/archive.md.

    - `dicom`: a folder, a zip, a DICOMDIR or a list of files. It must hold the images that the result was made from.
    - `out`: the folder to write. It replaces only an earlier such export.
    - `series`: as in the run that made the result.
    """
    DICOM_EXPORT.check_target(Path(out))
    found = as_result(result)
    source = read_source(as_paths(dicom), bool(found.settings.view), as_series(series))
    return write_dicom(found, replace(source, view=as_view(source.view, found.settings.view)), Path(out))


def export_notes(out: File) -> list[str]:
    """Why an export lacks a segmentation, if it does."""
    return list(DICOM_EXPORT.read_index(Path(out), "the export")["notes"])

"""`series`: what an exported exam holds, and what would be used."""

from collections.abc import Iterable

from cardiacmotion.api.inputs import SeriesInput, as_paths, as_series
from cardiacmotion.api.outputs import File
from cardiacmotion.io.listing import SeriesRow, list_series

COLUMNS = ("number", "modality", "kind", "slices", "frames", "use", "description", "remark")


def series(dicom: File | Iterable[File], series: SeriesInput = ()) -> list[SeriesRow]:
    """List the series of an exported exam, and say which would be used. It writes nothing.

    - `dicom`: a DICOM folder, a zip, a DICOMDIR, a list of files, or a folder that dcm2niix wrote.
    - `series`: a choice of series, to see what that choice would use.

    It returns a row for each series. A row has its `number` and `modality` from the header, and counts its `slices` and
    `frames`. Its `kind` is such as "cine", "still", "tagged", "perfusion" or "outline". Its `use` is "stack", "long
    axis" or empty, though a long-axis view can still be turned down once the ventricle is known. Its `remark` says why
    it is not used, or which of the stack's slices are flawed. Its `description` is the header's free text, which can
    name the patient and reaches no result or log.
    """
    return list_series(as_paths(dicom), as_series(series))


def series_table(rows: list[SeriesRow]) -> list[str]:
    """Lines for a console."""
    cells = [["series", *COLUMNS[1:]]]
    cells += [
        [str(row.number), *(str(getattr(row, name) or "-") for name in COLUMNS[1:-1]), row.remark] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]

"""`series`: what an exported exam holds, and what would be used."""

from collections.abc import Iterable

from cardiacmotion.api.inputs import SeriesInput, as_paths, as_series
from cardiacmotion.api.outputs import File
from cardiacmotion.io.listing import SeriesRow, list_series

COLUMNS = ("number", "modality", "kind", "slices", "frames", "use", "description", "remark")


def series(dicom: File | Iterable[File], series: SeriesInput = ()) -> list[SeriesRow]:
    """A row for each series of a folder, a zip or a DICOMDIR. With `series`, their use is that of this choice."""
    return list_series(as_paths(dicom), as_series(series))


def series_table(rows: list[SeriesRow]) -> list[str]:
    """Lines for a console."""
    cells = [["series", *COLUMNS[1:]]]
    cells += [
        [str(row.number), *(str(getattr(row, name) or "-") for name in COLUMNS[1:-1]), row.remark] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]

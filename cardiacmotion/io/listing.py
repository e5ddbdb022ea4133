"""What series an export holds, and which of them would be used."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cardiacmotion.errors import InputError
from cardiacmotion.io.containers import opened
from cardiacmotion.io.dicom.cines import Cine, cines_of
from cardiacmotion.io.dicom.exams import choose
from cardiacmotion.io.dicom.kinds import CINE, PHASE
from cardiacmotion.io.dicom.planes import OUTLINES, Plane, decoding, planes_of
from cardiacmotion.io.dicom.reading import check_series, read_headers
from cardiacmotion.io.slice_files import converted_planes, sidecar_tags

STACK, LONG_AXIS = "stack", "long axis"
Key = tuple[str, int]
"""A study's UID, and a series number."""


@dataclass(frozen=True)
class SeriesRow:
    number: int
    """What `--series` takes."""
    description: str
    """Free text, which can name the patient. It is for the screen, and never for a result or a log."""
    modality: str
    kind: str
    slices: int = 0
    frames: int = 0
    """Of its longest slice."""
    use: str = ""
    """`STACK`, `LONG_AXIS`, or nothing. A long-axis view can still be turned down once the ventricle is known."""
    remark: str = ""
    """Why it is not used, or what is amiss with it."""


def list_series(paths: Sequence[Path], series: Collection[int] = ()) -> list[SeriesRow]:
    """In order of their numbers. Of DICOM, only the headers are read."""
    rows, planes = _contents(paths)
    check_series(series, {number for _, number in rows})
    for key, cines in _by_series(cines_of(planes, bool(series))).items():
        frames = [sum(_key(plane) == key for plane in cine.planes) for cine in cines]
        kinds = Counter(cine.kind if len(cine) > 1 or cine.kind != CINE else "still" for cine in cines)
        kind = max(kinds, key=lambda kind: (kind != PHASE, kinds[kind]))
        slices = len({(cine.matrix, round(cine.first.level_mm, 2)) for cine in cines})
        rows[key] = replace(rows[key], kind=kind, slices=slices, frames=max(frames), remark="")
    wanted = [plane for plane in planes if plane.kind != PHASE and (not series or plane.series[0] in series)]
    for key, (use, remark) in _uses(cines_of(wanted, bool(series)), bool(series)).items():
        rows[key] = replace(rows[key], use=use, remark=remark)
    listed = [
        replace(row, remark="not chosen") if series and row.number not in series else row for row in rows.values()
    ]
    return sorted(listed, key=lambda row: row.number)


def _contents(paths: Sequence[Path]) -> tuple[dict[Key, SeriesRow], list[Plane]]:
    rows, planes = dict[Key, SeriesRow](), list[Plane]()
    with opened(paths) as export:
        for path, header, number in read_headers(export.dicom):
            with decoding():
                row = _row(number, header.get("SeriesDescription"), header.get("Modality"))
                if row.modality == "US":
                    row = replace(row, frames=int(header.get("NumberOfFrames") or 1))
                rows.setdefault((str(header.get("StudyInstanceUID") or None), number), row)
                planes += planes_of(path, header)
        if not export.dicom:
            planes = converted_planes(export.converted, found=True)
            for key, path in {_key(plane): plane.path for plane in planes}.items():
                rows[key] = _row(key[1], *map(sidecar_tags(path).get, ("SeriesDescription", "Modality")))
    return rows, planes


def _row(number: int, description: object, modality: object) -> SeriesRow:
    """As for a series with no slices. Control characters would act on a terminal."""
    text, code = ("".join(filter(str.isprintable, str(value or ""))) for value in (description, modality))
    if code in OUTLINES:
        return SeriesRow(number, text, code, "outline", remark="give its file as the labels")
    if code == "US":
        return SeriesRow(number, text, code, "ultrasound", remark="read if it is the only clip, or is chosen")
    return SeriesRow(number, text, code, "other", remark="no grey images with a position")


def _uses(cines: list[Cine], chosen: bool) -> dict[Key, tuple[str, str]]:
    try:
        choice = choose(cines, chosen)
    except InputError as error:
        return dict.fromkeys(_by_series(cines), ("", str(error)))
    uses = {key: ("", choice.why_not(found[0])) for key, found in _by_series(choice.others).items()}
    uses |= dict.fromkeys(_by_series(choice.long_axes), (LONG_AXIS, ""))
    flaws = [f"slice {number} {flaw}" for number, flaw in choice.stack.flaws.items()]
    remark = "; ".join(flaws[:2] + [f"and {len(flaws) - 2} more"] * (len(flaws) > 2))
    return uses | dict.fromkeys(_by_series(choice.stack.cines), (STACK, remark))


def _by_series(cines: list[Cine]) -> dict[Key, list[Cine]]:
    found: dict[Key, list[Cine]] = {}
    for cine in cines:
        for key in set(map(_key, cine.planes)):
            found.setdefault(key, []).append(cine)
    return found


def _key(plane: Plane) -> Key:
    return plane.study, plane.series[0]

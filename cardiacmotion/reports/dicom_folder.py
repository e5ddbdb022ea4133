"""A folder of DICOM files that put a result beside its exam in an archive."""

from pathlib import Path

import highdicom as hd
from pydicom.sr.codedict import codes

from cardiacmotion.anatomy.outline import CAVITY, WALL
from cardiacmotion.imaging.reordering import reordered
from cardiacmotion.io.dicom.derived import MAKER, file_bytes, new_series
from cardiacmotion.io.dicom.planes import decoding
from cardiacmotion.io.dicom.segmentations import segmentation
from cardiacmotion.io.dicom.sources import Source
from cardiacmotion.io.folders import Format
from cardiacmotion.reports.contours import CONTOUR_COLOURS
from cardiacmotion.reports.structured_report import structured_report
from cardiacmotion.study.identity import check_own_images
from cardiacmotion.study.result import Result

DICOM_EXPORT = Format("CardiacMotion DICOM export", "dicom-export.json", 1)
REPORT_SERIES = 9900
"""The segmentations follow it. Scanners count from 1, or in hundreds or thousands."""
PHASES = {"edv_ml": "end-diastole", "esv_ml": "end-systole"}
PARTS = {CAVITY: ("LV cavity", codes.SCT.LeftVentricle), WALL: ("LV myocardium", codes.SCT.LeftVentricleMyocardium)}
NO_PLACE = "There is no segmentation, because ultrasound images are not placed in the patient's coordinates."


def write_dicom(result: Result, source: Source, out: Path) -> list[Path]:
    """The segmentations, and then the report that refers to them."""
    check_own_images(result, source.view)
    volumes, notes = _segmented_volumes(result, source)
    with decoding():
        made = {volume: _segmentation(result, source, volume) for volume in volumes}
        objects: dict[str, hd.SOPClass] = {f"seg-{PHASES[volume]}.dcm": one for volume, one in made.items()}
        objects["report.dcm"] = structured_report(result, source, made, notes, REPORT_SERIES)
        files = {name: file_bytes(one, source.header) for name, one in objects.items()}
    with DICOM_EXPORT.writing(out, {"notes": notes}) as draft:
        for name, content in files.items():
            (draft / name).write_bytes(content)
    return [out / name for name in files]


def _segmented_volumes(result: Result, source: Source) -> tuple[list[str], list[str]]:
    """Those of `PHASES` that get a segmentation, and why the others do not."""
    if source.stack is None:
        return [], [NO_PLACE]
    gaps = {volume: result.measures.left_out[volume] for volume in PHASES if result.measures.figures[volume] is None}
    notes = [f"There is no segmentation of {PHASES[volume]}, because {why}." for volume, why in gaps.items()]
    return [volume for volume in PHASES if volume not in gaps], notes


def _segmentation(result: Result, source: Source, volume: str) -> hd.seg.Segmentation:
    """A phase has a file of its own, since viewers cannot tell apart frames that lie in one place."""
    phase, order = PHASES[volume], list(PHASES).index(volume)
    place = (result.measures.ed_frame, result.measures.es_frame)[order]
    (labels,), _ = reordered(result.labels.voxels[place, None], result.labels.grid, source.view.grid)
    return segmentation(
        source,
        result.frames[place],
        labels,
        _segments(result, phase),
        content_label=phase.upper().replace("-", "_"),
        content_description=f"Left ventricle at {phase}; research use, unverified",
        **new_series(REPORT_SERIES + 1 + order, f"LV {phase}"),
    )


def _segments(result: Result, phase: str) -> list[hd.seg.SegmentDescription]:
    """They are automatic only if the user gave no point and no outline, on any frame."""
    helped = result.outline_source != "nothing" or bool(result.corrected_frames or result.corrections)
    name = f"{MAKER} {result.method}"
    return [
        hd.seg.SegmentDescription(
            number,
            f"{label}, {phase}",
            codes.SCT.AnatomicalStructure,
            code,
            "SEMIAUTOMATIC" if helped else "AUTOMATIC",
            hd.AlgorithmIdentificationSequence(name, codes.DCM.DeformableModels, result.analysed_with),
            tracking_uid=hd.UID(),
            tracking_id=f"{label}, {phase}",
            display_color=hd.color.CIELabColor.from_string(colour),
        )
        for (number, (label, code)), colour in zip(PARTS.items(), CONTOUR_COLOURS, strict=True)
    ]

"""A result's figures as a DICOM measurement report (PS3.16, TID 1500)."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import highdicom as hd
import numpy as np
from highdicom import sr
from pydicom import Dataset, uid
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from cardiacmotion.anatomy.outline import CAVITY
from cardiacmotion.anatomy.segments import NAMES
from cardiacmotion.io.dicom.cines import grouped
from cardiacmotion.io.dicom.derived import MAKER, as_known_class, new_series, plain_text, stand_in
from cardiacmotion.io.dicom.sources import Source
from cardiacmotion.reports import dicom_codes as coded
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.strain.figures import FIGURES, Figure
from cardiacmotion.study.intervals import stacked
from cardiacmotion.study.result import Result

RESEARCH = "Made by research software that is not a medical device. No physician has verified these figures."
NO_INTERVALS = "This result has no 95% intervals."
MODIFIER, PROPERTY, CONTAINS = "HAS CONCEPT MOD", "HAS PROPERTIES", "CONTAINS"
SEGMENT_STRAIN = FIGURES["gls_percent"]
"""Whose unit and digits a segment's strain has."""


class _Report(sr.ComprehensiveSR):
    """Its evidence may be of a private class, as 3D echo is."""

    def copy_patient_and_study_information(self, dataset: Dataset) -> None:
        super().copy_patient_and_study_information(as_known_class(dataset))


def structured_report(
    result: Result, source: Source, segmentations: Mapping[str, hd.seg.Segmentation], notes: Sequence[str], number: int
) -> sr.ComprehensiveSR:
    """`segmentations` are by the name of the volume that each shows. `number` is that of the new series."""
    device = sr.DeviceObserverIdentifyingAttributes(uid.generate_uid(entropy_srcs=[MAKER]), MAKER)
    # DCMTK refuses a whole report whose content names a malformed UID, as some anonymisers write them.
    linked = segmentations if all(one.SOPInstanceUID.is_valid for one in source.instances.values()) else {}
    report = sr.MeasurementReport(
        sr.ObservationContext(observer_device_context=sr.ObserverContext(codes.DCM.Device, device)),
        coded.PROCEDURES[result.modality],
        [*_figure_groups(result, linked), *_segment_groups(result)],
    )
    remarks = sr.ContainerContentItem(
        coded.QUALITATIVE_EVALUATIONS, is_content_continuous=False, relationship_type=CONTAINS
    )
    texts = [RESEARCH, *[NO_INTERVALS] * (not result.intervals.figures), *result.warnings, *notes]
    remarks.ContentSequence = sr.ContentSequence(
        [sr.TextContentItem(codes.DCM.Comment, plain_text(text), CONTAINS) for text in texts]
    )
    report[0].ContentSequence.append(remarks)
    return _Report(
        [stand_in(instance) for instance in (*source.instances.values(), *segmentations.values())],
        report[0],
        is_complete=True,
        coding_schemes=[hd.coding_schemes.CodingSchemeIdentificationItem(coded.PRIVATE, f"{MAKER} figures")],
        **new_series(number, "LV function and strain"),
    )


def _figure_groups(result: Result, segmentations: Mapping[str, hd.seg.Segmentation]) -> Iterator[Any]:
    """One for each heading of the figures. A volume that has a segmentation is in a group of its own, with that."""
    given = [name for name in FIGURES if result.measures.figures.get(name) is not None]
    for names in grouped(given, lambda name: name if name in segmentations else FIGURES[name].group):
        content = _content(result, codes.SCT.LeftVentricle, [_figure(result, name) for name in names])
        if names[0] not in segmentations:
            tracking = sr.TrackingIdentifier(identifier=FIGURES[names[0]].group)
            yield sr.MeasurementsAndQualitativeEvaluations(tracking, **content)
            continue
        made = segmentations[names[0]]
        cavity = made.get_segment_description(CAVITY)
        shown = [
            sr.SourceImageForSegmentation(
                item.ReferencedSOPClassUID,
                item.ReferencedSOPInstanceUID,
                [item.ReferencedFrameNumber] if "ReferencedFrameNumber" in item else None,
            )
            for item in made.SourceImageSequence
        ]
        yield sr.VolumetricROIMeasurementsAndQualitativeEvaluations(
            sr.TrackingIdentifier(cavity.tracking_uid, cavity.tracking_id),
            referenced_segment=sr.ReferencedSegment(made.SOPClassUID, made.SOPInstanceUID, CAVITY, None, shown),
            **content,
        )


def _segment_groups(result: Result) -> Iterator[Any]:
    settings, curves = result.settings, result.measures.segments
    method = coded.strain_method(settings.strain, settings.layer)
    intervals = stacked(result.intervals.segments, curves.names)
    for name, strains, bounds in zip(curves.names, curves.strain[result.measures.es_frame], intervals, strict=True):
        if not name.isdecimal() or not np.isfinite(strains).any():
            continue
        measurements = [
            _measurement(
                coded.strain_code(component, settings.strain),
                SEGMENT_STRAIN,
                SEGMENT_STRAIN.rounded(value),
                ends.tolist() if np.isfinite(ends).all() else None,
                method,
                at_systole=True,
            )
            for component, value, ends in zip(COMPONENTS, strains, bounds, strict=True)
            if np.isfinite(value)
        ]
        tracking = sr.TrackingIdentifier(identifier=f"Segment {name}, {NAMES[int(name) - 1]}")
        site = coded.segment_code(int(name))
        yield sr.MeasurementsAndQualitativeEvaluations(tracking, **_content(result, site, measurements))


def _content(result: Result, site: Code, measurements: list[sr.Measurement]) -> dict[str, Any]:
    return {
        "finding_sites": [sr.FindingSite(site)],
        "algorithm_id": sr.AlgorithmIdentification(f"{MAKER} {result.method}", result.analysed_with),
        "measurements": measurements,
    }


def _figure(result: Result, name: str) -> sr.Measurement:
    figure, settings, value = FIGURES[name], result.settings, result.measures.figures[name]
    assert value is not None
    layer = "endocardial" if "endocardial" in name else settings.layer
    method = coded.strain_method(settings.strain, layer) if figure.group.startswith("Strain") else None
    code, ends = coded.figure_code(name, settings.strain), result.intervals.figures.get(name)
    return _measurement(code, figure, value, ends, method, at_systole=name in coded.GLOBAL_STRAINS)


def _measurement(
    code: Code, figure: Figure, value: float, ends: Sequence[float] | None, method: Code | None, at_systole: bool
) -> sr.Measurement:
    """The interval is TID 310's uncertainties, which highdicom would give no unit. Its level has no code."""
    unit = coded.unit_code(figure.unit)
    measurement = sr.Measurement(code, float(value), unit, method=method)
    items: list[sr.ContentItem] = [sr.CodeContentItem(coded.CYCLE_POINT, codes.SCT.EndSystole, MODIFIER)] * at_systole
    items += measurement[0].get("ContentSequence", [])
    if ends is not None:
        for name, reach in (
            (codes.SCT.RangeOfUpperMeasurementUncertainty, ends[1] - value),
            (codes.SCT.RangeOfLowerMeasurementUncertainty, value - ends[0]),
        ):
            items.append(sr.NumContentItem(name, float(f"{reach:.6g}"), unit, relationship_type=PROPERTY))
        items.append(sr.TextContentItem(codes.DCM.Comment, f"95% interval: {figure.interval(ends)}", PROPERTY))
    if items:
        measurement[0].ContentSequence = items
    return measurement

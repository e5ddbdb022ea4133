"""Small hearts: exams whose headers are shrunk, against the same exams at their own size."""

from dataclasses import replace

import numpy as np
from cases import Case
from public import DATA, acdc, needs
from running import table
from scoring import apical_ends

import cardiacmotion
from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.api.inputs import as_labels, as_landmarks, as_view
from cardiacmotion.imaging.magnification import scaled_view

SIZES = {"child": (0.5, 0.6), "mouse": (0.08, 0.125)}
"""What lengths and times are multiplied by."""
NAMES = ("ef_percent", "gls_percent", "gcs_percent", "grs_percent")
TITLES = ("EF", "GLS", "GCS", "GRS", "segments", "EDV, %")


def shrunk(view, lengths, times):
    planes = tuple(shrunk(plane, lengths, times) for plane in view.long_axes)
    times_ms = None if view.times_ms is None else view.times_ms * times
    return replace(scaled_view(view, lengths), times_ms=times_ms, long_axes=planes)


def changes(method, view, labels, landmarks, /, **settings):
    """For each size: how far each figure moves, and the mean change in the segments' strains at end-systole."""

    def figures(lengths, times):
        given = labels and labels.scaled(lengths), landmarks and landmarks.scaled(lengths)
        result = method(shrunk(view, lengths, times), *given, **settings)
        segments = result.measures.segments.strain[result.measures.es_frame, :16, :3]
        return (
            np.array([result.summary[name] for name in NAMES], float),
            segments,
            result.summary["edv_ml"] / lengths**3,
        )

    own, segments, edv = figures(1, 1)
    return [
        [*np.abs(found - own), np.nanmean(np.abs(others - segments)), 100 * abs(volume / edv - 1)]
        for found, others, volume in (figures(*factors) for factors in SIZES.values())
    ]


def exams():
    """Each with its name, its command, its view, its labels, its landmarks and its settings."""

    def read(sequence, labels, landmarks, long_axes=(), plane=None):
        view = as_view(sequence, plane, long_axes)
        return view, labels and as_labels(labels, "the labels", view.grid)[None], as_landmarks(landmarks, bool(plane))

    cine, echo = Case.named("cine-infarct"), Case.named("echo-infarct")
    yield "cine with long-axis views", cardiacmotion.fit, *read(*cine.inputs, cine.long_axes), {}
    yield "cine, a stack", cardiacmotion.fit, *read(*cine.inputs), {}
    yield "3D echo", cardiacmotion.track, *read(*echo.inputs), {}
    plane = read(cine.long_axes[2], None, cine.inputs[2], plane="4ch")
    yield "one cine plane", cardiacmotion.fit, *plane, {"view": "4ch"}
    stem = DATA / "camus-clips/patient0001_4CH"
    clip = as_view(f"{stem}_clip.nii.gz", "4ch")
    drawn = as_labels(f"{stem}_ED_gt.nii.gz", "the labels", clip.grid)[None]
    ends = drawn.grid.to_lps(np.pad(apical_ends(drawn.voxels[0]), ((0, 0), (1, 0))))
    yield "a CAMUS clip", cardiacmotion.track, clip, drawn, Landmarks(*ends), {"view": "4ch"}
    yield "`siemens`", cardiacmotion.fit, *read(DATA / "siemens/dicom", None, DATA / "siemens/landmarks.mrk.json"), {}
    for real in acdc()[::4]:
        yield "10 ACDC pairs", cardiacmotion.fit, *read(real.sequence, real.labels, real.landmarks), {}


@needs("simulated")
@needs("siemens")
@needs("acdc")
@needs("camus-clips")
def run():
    found = {}
    for name, method, view, labels, landmarks, settings in exams():
        for start, drawn in ([("labels", labels)] if labels else []) + [("clicks", None)]:
            found.setdefault((name, start), []).append(changes(method, view, drawn, landmarks, **settings))
    rows = [[*key, *np.mean(each, axis=0).max(axis=0)] for key, each in found.items()]
    table("Small hearts: the change at a child's or a mouse's size, whichever is more", ["exam", "from", *TITLES], rows)

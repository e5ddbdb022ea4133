"""From the images alone: no outline and no clicks."""

import apical
import gated_ct
import numpy as np
from cases import FRESH, GIVEN, Case
from public import DATA, acdc, needs, sunnybrook
from running import clocked, table
from scoring import area_length_ejection, dice, ejection

import cardiacmotion
from cardiacmotion.api.inputs import as_view
from cardiacmotion.io.reading import read_sequence


def attempt(name, call):
    try:
        return call()
    except cardiacmotion.InputError as error:
        print(f"{name}: {error}")


def turn_degrees(result, other):
    """How far the segments are turned about the axis, at the middle of the septum. NaN if the numbering is mirrored."""
    own, theirs = result.ventricle.axes, other.ventricle.axes
    if not (own.oriented and theirs.oriented):
        return "none"
    if np.linalg.det(own.directions_lps) * np.linalg.det(theirs.directions_lps) < 0:
        return "MIRRORED"
    x, y, _ = theirs.directions_lps @ ([np.cos(own.septum_rad / 2), np.sin(own.septum_rad / 2), 0] @ own.directions_lps)
    return float(np.degrees(np.angle((x + 1j * y) / np.exp(0.5j * theirs.septum_rad))))


@needs("acdc")
def pairs():
    found, turns, enclosed, studies = [], [], [], acdc()
    for study in studies:
        images = read_sequence(study.sequence)
        if not (result := attempt(study.name, lambda images=images: cardiacmotion.fit(images))):
            found.append([np.nan] * 6)
            continue
        (before, after), drawn, summary = study.expert(images.grid), result.labels.voxels[0], result.summary
        miss = np.array(summary["ef_percent"], float) - ejection(before == 3, after == 3)
        edv_ml, mass_g = (before == 3).sum() * images.grid.voxel_ml, 1.05 * (before == 2).sum() * images.grid.voxel_ml
        sizes = 100 * (np.array([summary["edv_ml"], summary["mass_g"]], float) / [edv_ml, mass_g] - 1)
        found.append([dice(drawn == 1, before == 3), dice(drawn == 2, before == 2), abs(miss), miss, *sizes])
        enclosed.append(100 * ((drawn > 0).sum() / (before > 1).sum() - 1))
        turns.append(turn_degrees(result, cardiacmotion.fit(images, study.labels, study.landmarks, refine=False)))
    found = np.array(found)
    parts = {"all 40": found} | {g: found[[s.group == g for s in studies]] for g in sorted({s.group for s in studies})}
    rows = [
        [name, int(np.isnan(part[:, 0]).sum()), *np.nanmean(part, axis=0), np.nanstd(part[:, 5]), np.nanmin(part[:, 0])]
        for name, part in parts.items()
    ]
    head = ["cavity Dice", "wall Dice", "EF error", "EF bias", "EDV bias, %", "mass bias, %", "its SD", "worst cavity"]
    table("ACDC from the images alone", ["patients", "refused", *head], rows)
    angles = np.abs([turn for turn in turns if not isinstance(turn, str)])
    print(
        f"\nThe worst EF error is {np.nanmax(found[:, 2]):.1f}, and {np.isnan(found[:, 2]).sum()} get no EF. "
        f"{turns.count('none')} get no segments, {turns.count('MIRRORED')} are mirrored, and the others are turned by "
        f"{angles.mean():.0f} degrees on average and {angles.max():.0f} at most. The volume within the epicardium is "
        f"{np.mean(enclosed):+.1f}% off, with an SD of {np.std(enclosed):.1f}."
    )


@needs("camus")
def views():
    found = []
    for stem in apical.patients():
        before, after = (apical.pixels(f"{stem}_{phase}_gt.nii.gz") for phase in ("ED", "ES"))
        if result := attempt(stem.name, lambda stem=stem: cardiacmotion.track(apical.ends(stem), view="4ch")):
            miss = np.array(result.summary["ef_percent"], float) - area_length_ejection(before, after)
            found.append([*(dice(result.labels.voxels[0, 0] == n, before == n) for n in (1, 2)), abs(miss), miss])
    found = np.array(found)
    row = [40 - len(found), int(np.isnan(found[:, 2]).sum()), *np.nanmean(found, axis=0), found[:, 0].min()]
    head = ["refused", "no EF", "cavity Dice", "wall Dice", "EF error", "EF bias", "worst cavity"]
    table("CAMUS from the images alone", head, [row])


def _compared(title, cases):
    """Each case has its command, its images, and what the run beside it is given."""
    rows = []
    for name, (method, images, given) in cases.items():
        run, view = getattr(cardiacmotion, method), given.get("view")
        marked = run(images, **given)
        if not (alone := attempt(name, lambda run=run, images=images, view=view: run(images, view=view))):
            rows.append([name, "refused", *[""] * 6])
            continue
        seconds, _ = clocked(lambda images=images, view=view: cardiacmotion.find_landmarks(images, view=view))
        names = ("ef_percent", "gls_percent", "gcs_percent", "edv_ml", "mass_g")
        own, other = (np.array([result.summary[key] for key in names], float) for result in (alone, marked))
        turn = "" if view else turn_degrees(alone, marked)
        rows.append([name, *(own - other)[:3], *100 * (own / other - 1)[3:], turn, seconds])
    table(title, ["exam", "EF", "GLS", "GCS", "EDV, %", "mass, %", "segments turned, degrees", "seconds to find"], rows)


def _simulated(names):
    for name, case in ((name, Case.named(name)) for name in names):
        sequence, labels, landmarks = case.inputs
        images = as_view(sequence, None, case.long_axes)
        yield name, (case.method, images, {"labels": labels, "landmarks": landmarks})
        if case.long_axes and name in GIVEN:
            yield f"{name}, stack alone", ("fit", as_view(sequence), {"labels": labels, "landmarks": landmarks})


@needs("siemens")
@needs("volunteer")
@needs("sunnybrook")
@needs("camus-clips")
@needs("simulated")
def exams():
    cases = {
        name: ("fit", as_view(DATA / name / images), {"landmarks": DATA / name / "landmarks.mrk.json"})
        for name, images in (("siemens", "dicom"), ("volunteer", "cine4d.nii.gz"))
    }
    for study in sunnybrook():
        given = {"labels": study.labels, "landmarks": study.landmarks, "reference_frame": study.ed}
        cases[study.name] = "fit", as_view(study.sequence), given
    for view in ("4ch", "2ch"):
        stem = DATA / f"camus-clips/patient0001_{view.upper()}"
        given = {"labels": f"{stem}_ED_gt.nii.gz", "view": view}
        cases[f"CAMUS clip, {view}"] = "track", as_view(f"{stem}_clip.nii.gz", view), given
    _compared("The images alone, less the run with an outline or clicks", cases | dict(_simulated(GIVEN)))


def fresh():
    cases = dict(_simulated(FRESH))
    for name, (heart, scan) in gated_ct.HELD_OUT.items():
        images, labels, landmarks, _ = gated_ct.own(heart, scan)
        cases[f"CT: {name}"] = "fit", images, {"labels": labels(), "landmarks": landmarks}
    _compared("The same on our simulator's hearts", cases)

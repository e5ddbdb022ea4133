"""Results as DICOM, read back with pydicom alone."""

import json
import logging
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pydicom
import pytest
from pydicom import uid

import cardiacmotion
from cardiacmotion.api.inputs import as_labels_on, as_view
from cardiacmotion.cli.main import main
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.reports import dicom_codes, dicom_folder
from cardiacmotion.strain.figures import FIGURES
from Testing import studies
from Testing.io.dicom_files import IDENTIFIERS, dataset, functional_groups, macro, screen_of, ultrasound, write_cine

ED, ES, REPORT = "seg-end-diastole.dcm", "seg-end-systole.dcm", "report.dcm"
UPPER, LOWER = "371886008", "371885007"


def whole_numbers(voxels):
    return np.rint((voxels - voxels.min()) * (4000 / np.ptp(voxels))).astype(np.uint16)


def exam_of(folder, sequence, **tags):
    write_cine(folder, whole_numbers(sequence.voxels), sequence.grid, lambda k: 7 + k, **tags)
    return folder


def edit(paths, **tags):
    for path in list(paths):
        (data := pydicom.dcmread(path)).update(tags)
        data.save_as(path)


def check_segmentation(path, result, frame, sources, shown):
    """Each pixel has the result's label at its place in the patient, and each frame names the image `shown` there."""
    seg, labels = pydicom.dcmread(path), result.labels.frame(result.place_of(frame))
    images, counts = {data.SOPInstanceUID: data for data in map(pydicom.dcmread, sources)}, {1: 0, 2: 0}
    shared = seg.SharedFunctionalGroupsSequence[0]
    right, down = np.reshape(shared.PlaneOrientationSequence[0].ImageOrientationPatient, (2, 3))
    steps = np.array(shared.PixelMeasuresSequence[0].PixelSpacing)[:, None] * [down, right]
    series = {
        item.ReferencedSOPInstanceUID: one.SeriesInstanceUID
        for one in seg.ReferencedSeriesSequence
        for item in one.ReferencedInstanceSequence
    }
    for mask, groups in zip(seg.pixel_array, seg.PerFrameFunctionalGroupsSequence, strict=True):
        number = groups.SegmentIdentificationSequence[0].ReferencedSegmentNumber
        points = np.argwhere(mask) @ steps + groups.PlanePositionSequence[0].ImagePositionPatient
        assert (labels.at(points) == number).all()
        counts[number] += len(points)
        (reference,) = groups.DerivationImageSequence[0].SourceImageSequence
        image = images[reference.ReferencedSOPInstanceUID]
        assert series[image.SOPInstanceUID] == image.SeriesInstanceUID
        pixels = image.pixel_array.reshape(-1, image.Rows, image.Columns)[reference.get("ReferencedFrameNumber", 1) - 1]
        if reference.SpatialLocationsPreserved == "YES":
            assert np.array_equal(pixels[mask > 0], labels.grid.nearest(shown, points))
    assert counts == {number: (labels.voxels == number).sum() for number in counts}
    return seg


def code_of(sequence):
    return sequence[0].get("CodeValue") or sequence[0].LongCodeValue


def contents(item):
    return [(code_of(child.ConceptNameCodeSequence), child) for child in item.get("ContentSequence", [])]


def number_in(item):
    return float(item.MeasuredValueSequence[0].NumericValue)


def read_report(path):
    """Each measurement, by the codes of its site and its name, and the comments."""
    root, found = dict(contents(pydicom.dcmread(path))), {}
    for _, group in contents(root["126010"]):
        site = code_of(dict(contents(group))["363698007"].ConceptCodeSequence)
        found |= {(site, name): item for name, item in contents(group) if item.ValueType == "NUM"}
    return found, [item.TextValue for _, item in contents(root["C0034375"])]


def with_interval(item):
    value, properties = number_in(item), dict(contents(item))
    return pytest.approx([value, value - number_in(properties[LOWER]), value + number_in(properties[UPPER])], abs=0.01)


@pytest.fixture(scope="module")
def exported(cine, saved, tmp_path_factory):
    """From shuffled files, with a series for each slice, a scout, and a name that is not ASCII."""
    folder = tmp_path_factory.mktemp("exam")
    tags = {"SpecificCharacterSet": "ISO_IR 100", "PatientName": "Müller^Zoë", "FrameOfReferenceUID": "1.2.9"}
    exam_of(folder, cine.sequence, AccessionNumber="A17", **tags)
    scout = Grid((3, 9, 9), np.diag([8.0, 2, 2])[:, ::-1], np.zeros(3))
    write_cine(folder / "scout", np.zeros((1, *scout.shape), np.uint16), scout, lambda k: 1, **tags)
    files = list(np.random.default_rng(0).permutation(sorted(folder.rglob("I*"))))
    assert main(["to-dicom", *map(str, [saved, *files, "--out", folder / "out"])]) == 0
    return files, [folder / "out" / name for name in (ED, ES, REPORT)]


@pytest.fixture
def small(pair, tmp_path):
    return exam_of(tmp_path / "exam", pair[0])


def test_the_segmentations_lie_on_their_images(exported, cine, fitted):
    files, written = exported
    for path, frame in zip(written, (fitted.summary["ed_frame"], fitted.summary["es_frame"]), strict=False):
        seg = check_segmentation(path, fitted, frame, files, whole_numbers(cine.sequence.voxels)[frame])
        assert seg.FrameOfReferenceUID == "1.2.9"
        assert [code_of(s.SegmentedPropertyTypeCodeSequence) for s in seg.SegmentSequence] == ["87878005", "49848007"]
        assert {one.SegmentAlgorithmType for one in seg.SegmentSequence} == {"SEMIAUTOMATIC"}


def test_they_join_the_study_and_only_they_name_the_patient(exported):
    made = [pydicom.dcmread(path) for path in exported[1]]
    for data in made:
        owner = [data.PatientName, data.PatientID, data.PatientBirthDate, data.StudyInstanceUID, data.AccessionNumber]
        assert owner == ["Müller^Zoë", *IDENTIFIERS[1:], "1.2.3", "A17"]
    assert len({data.SeriesInstanceUID for data in made}) == len(made)
    index = json.loads(exported[1][0].with_name("dicom-export.json").read_text())
    assert index.keys() == {"format", "format_version", "software_version", "notes", "files"}


def test_the_report_has_the_figures(exported, fitted):
    (found, comments), summary = read_report(exported[1][-1]), fitted.summary
    standard = {"ef_percent": "70822001", "edv_ml": "8821-1", "esv_ml": "8823-7", "sv_ml": "90096001"}
    standard |= {"mass_g": "18087-7", "gls_percent": "130670", "gcs_percent": "130677", "grs_percent": "130675"}
    for name, code in standard.items():
        assert [summary[name], *summary["intervals"][name]] == with_interval(found["87878005", code])
    given = [value for value in fitted.measures.figures.values() if value is not None]
    assert len(given) < len(fitted.measures.figures)
    assert sorted(number_in(item) for (site, _), item in found.items() if site == "87878005") == sorted(given)
    inferior = [fitted.measures.segments[10][summary["es_frame"], 1], *fitted.intervals.segments["10"][1]]
    assert inferior == with_interval(found["264847005", "130677"])
    links = [one for one in pydicom.dcmread(exported[1][-1]).iterall() if one.keyword == "ReferencedSegmentNumber"]
    assert [one.value for one in links] == [1, 1]
    assert "research software" in comments[0]
    assert comments[1:] == fitted.warnings
    assert pydicom.dcmread(exported[1][-1]).VerificationFlag == "UNVERIFIED"


def test_we_read_our_own_files_back(exported, cine, fitted):
    files, written = exported
    drawn, labels = as_labels_on(written[1], "it", cine.grid, 0), fitted.labels.frame(fitted.measures.es_frame)
    assert np.array_equal(drawn.at(cine.grid.points_lps()), labels.voxels)
    assert np.array_equal(as_view([*written, *files]).voxels, whole_numbers(cine.sequence.voxels))
    uses = [row.use for row in cardiacmotion.series([*written, *files])]
    assert uses == ["", *["stack"] * cine.grid.shape[0], "", "", ""]


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="dicom3tools is not installed")
def test_the_files_are_valid(exported):
    for path in exported[1]:
        said = subprocess.run(["dciodvfy", path], capture_output=True, encoding="latin-1").stderr
        assert not [line for line in said.splitlines() if line.startswith(("Error", "Abort"))]


def test_a_mouse_out_of_line_late_in_one_enhanced_file(pair, tmp_path):
    sequence, labels, landmarks = pair
    voxels = whole_numbers(studies.out_of_line(sequence.voxels))
    adult = cardiacmotion.fit(
        ImageSequence(voxels, sequence.grid), replace(labels, voxels=studies.out_of_line(labels.voxels)), landmarks
    )
    assert adult.ventricle.shifts.count == 2
    mouse = replace(adult.scaled(0.1), magnification=10.0, first_frame=2)
    clip = np.concatenate([voxels // 2, voxels])
    order = np.random.default_rng(1).permutation(list(np.ndindex(clip.shape[:2])))
    data = dataset(np.stack([clip[t, k] for t, k in order]))
    data.SOPClassUID, data.SeriesInstanceUID = uid.EnhancedMRImageStorage, "1.2.4"
    data.PerFrameFunctionalGroupsSequence = [
        functional_groups(
            mouse.ventricle.grid, k, CardiacSynchronizationSequence=macro(NominalCardiacTriggerDelayTime=20.0 * t)
        )
        for t, k in order
    ]
    data.save_as(file := tmp_path / "enhanced", enforce_file_format=True)
    for frame, path in enumerate(cardiacmotion.to_dicom(mouse, file, tmp_path / "out")[:2], 2):
        check_segmentation(path, mouse, frame, [file], clip[frame])


def test_slices_with_another_field_of_view_and_axes_in_another_order(pair, pair_result, tmp_path):
    voxels, grid = whole_numbers(pair[0].voxels)[:, :, ::-1].swapaxes(2, 3), pair[0].grid
    origin = grid.to_lps(np.array([0, grid.shape[1] - 1, 0]))
    turned = Grid(voxels.shape[1:], grid.steps_lps[[0, 2, 1]] * [[1], [1], [-1]], origin)
    write_cine(tmp_path, voxels, turned, lambda k: 7)
    for t in range(2):
        moved, wider = np.roll(voxels[t, 5], -2, axis=0), np.pad(voxels[t, 6], ((0, 4), (0, 0)))
        position = turned.to_lps(np.array([5, 2, 0])).round(5).tolist()
        edit([tmp_path / f"I5-{t}"], PixelData=moved.tobytes(), ImagePositionPatient=position)
        edit([tmp_path / f"I6-{t}"], PixelData=wider.tobytes(), Rows=len(wider))
    path = cardiacmotion.to_dicom(pair_result, tmp_path, tmp_path / "out")[1]
    seg = check_segmentation(path, pair_result, 1, tmp_path.glob("I*"), whole_numbers(pair[0].voxels)[1])
    assert sum(one.value == "NO" for one in seg.iterall() if one.keyword == "SpatialLocationsPreserved") == 2


@pytest.mark.filterwarnings("ignore:Invalid value for VR UI")
def test_what_is_automatic_and_what_is_left_out(pair_result, small, tmp_path, caplog):
    """The exam is anonymised carelessly, and the export takes the place of an earlier one."""
    with pydicom.config.disable_value_validation():
        edit(small.iterdir(), PatientBirthDate="00000000", PatientSex="unknown")
        edit([small / "I5-0"], SOPInstanceUID="1.2.03")
    measures = replace(
        pair_result.measures,
        figures=pair_result.measures.figures | {"esv_ml": None},
        left_out={"esv_ml": "the clip stops short of end-systole"},
    )
    found = replace(pair_result, outline_source="nothing")
    caplog.clear()
    with caplog.at_level(logging.DEBUG):
        first = cardiacmotion.to_dicom(replace(found, corrected_frames=(1,)), small, tmp_path / "out")
    assert first == [tmp_path / "out" / name for name in (ED, ES, REPORT)]
    assert not any(word in caplog.text for word in (*IDENTIFIERS, pydicom.dcmread(small / "I0-0").SOPInstanceUID))
    assert pydicom.dcmread(first[0]).SegmentSequence[0].SegmentAlgorithmType == "SEMIAUTOMATIC"
    written = cardiacmotion.to_dicom(replace(found, measures=measures), small, tmp_path / "out")
    assert sorted((tmp_path / "out").glob("*.dcm")) == sorted(written) == [first[2], first[0]]
    assert pydicom.dcmread(written[0]).SegmentSequence[0].SegmentAlgorithmType == "AUTOMATIC"
    figures, comments = read_report(written[1])
    assert ("87878005", "8823-7") not in figures
    assert not [one for one in pydicom.dcmread(written[1]).iterall() if one.value == "IMAGE"]
    assert comments[-1].startswith("There is no segmentation of end-systole, because the clip stops short")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda voxels: voxels[::-1], "not this result's"),
        (lambda voxels: voxels[..., ::-1], "they show something else"),
        (lambda voxels: voxels[..., 1:], "their size, position or number of frames"),
        (lambda voxels: voxels + np.random.default_rng(0).normal(0, voxels.std() / 20, voxels.shape), "pixels differ"),
        (lambda voxels: np.concatenate([voxels[:, :1] / 2, voxels[:, 1:]], axis=1), "pixels differ"),
    ],
    ids=["other frames", "another heart", "another size", "acquired again", "one other slice"],
)
def test_other_images_are_refused(pair, pair_result, tmp_path, change, cause):
    voxels = change(pair[0].voxels)
    exam_of(tmp_path / "exam", ImageSequence(voxels, replace(pair[0].grid, shape=voxels.shape[1:])))
    with pytest.raises(cardiacmotion.InputError, match=cause):
        cardiacmotion.to_dicom(pair_result, tmp_path / "exam", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("tags", "cause"),
    [({"PatientID": "another"}, "more than one patient"), ({"SOPInstanceUID": ""}, "has no SOPInstanceUID")],
)
def test_images_that_cannot_be_filed_are_refused(pair_result, small, tmp_path, tags, cause):
    edit([small / "I3-1"], **tags)
    with pytest.raises(cardiacmotion.InputError, match=cause):
        cardiacmotion.to_dicom(pair_result, small, tmp_path / "out")


def test_the_command_refuses(saved, small, run, refused):
    refused("not this result's", "to-dicom", saved, small)
    refused("no series 99", "to-dicom", saved, small, "--series", 99)
    assert "not an earlier" in run("to-dicom", saved, small, "--out", small)[1]


def test_ultrasound_has_a_report_alone(cine, tmp_path):
    """Any plane's pixels will do. Its class is private, as that of 3D echo is."""
    clip, labels = studies.plane(cine, pixel_mm=1.2)
    frames = (whole_numbers(clip.voxels[[0, studies.CINE_SYSTOLE], 0]) // 16).astype(np.uint8)
    data = ultrasound(screen_of(frames), 1.2, SeriesInstanceUID="1.2.4", SOPClassUID="1.2.5")
    data.save_as(tmp_path / "a", enforce_file_format=True)
    grid = as_view(tmp_path / "a", "4ch").grid
    drawn = replace(labels(), voxels=np.pad(labels().voxels, ((0, 0), (30, 30), (30, 30))), grid=grid)
    result = cardiacmotion.track(tmp_path / "a", drawn, view="4ch", check=False)
    (path,) = cardiacmotion.to_dicom(result, tmp_path / "a", tmp_path / "out")
    assert read_report(path)[1][-1] == dicom_folder.NO_PLACE
    (series,) = pydicom.dcmread(path).CurrentRequestedProcedureEvidenceSequence[0].ReferencedSeriesSequence
    assert (series.SeriesInstanceUID, series.ReferencedSOPSequence[0].ReferencedSOPClassUID) == ("1.2.4", "1.2.5")


@pytest.mark.parametrize(("version", "name"), [(1, "result"), (2, "plane")])
def test_stored_results(tmp_path, monkeypatch, version, name):
    """Their images are not stored, so blank ones stand in."""
    monkeypatch.setattr(dicom_folder, "check_own_images", lambda *_: None)
    shutil.unpack_archive(Path(__file__).parents[1] / f"stored/version-{version}.zip", tmp_path)
    result = cardiacmotion.load(tmp_path / name)
    blank = np.zeros((result.frames.stop, *result.ventricle.grid.shape), np.uint16)
    write_cine(tmp_path / "exam", blank, result.ventricle.grid, lambda k: 7)
    written = cardiacmotion.to_dicom(tmp_path / name, tmp_path / "exam", tmp_path / "out")
    check_segmentation(written[1], result, result.summary["es_frame"], (tmp_path / "exam").iterdir(), blank[0])
    found, comments = read_report(written[2])
    assert number_in(found["87878005", "8821-1"]) == result.summary["edv_ml"]
    assert "no 95% intervals" in comments[1]


def test_codes():
    segments = [dicom_codes.segment_code(number).value for number in range(1, 18)]
    assert (len(set(segments)), segments[0], segments[13], segments[16]) == (17, "264850008", "264845002", "128564006")
    for definition in ("engineering", "green-lagrange"):
        found = [dicom_codes.figure_code(name, definition) for name in FIGURES]
        assert len({code.value for code in found}) == len(found)
        assert all(len(code.meaning) <= 64 and code.meaning.isascii() for code in found)
    assert not any("Lagrangian" in code.meaning for code in found)
    units = {dicom_codes.unit_code(figure.unit).value for figure in FIGURES.values()}
    assert all(unit.isascii() and " " not in unit for unit in units)

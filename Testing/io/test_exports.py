"""Exams as scanners, archives and converters export them."""

import json
import shutil
import zipfile
from dataclasses import replace
from io import BytesIO

import nibabel
import numpy as np
import pytest
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.cli.main import main
from cardiacmotion.cohort.manifest import read_manifest
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.io.dicom.levels import even_levels
from cardiacmotion.io.reading import read_sequence
from cardiacmotion.settings import Settings
from Testing.io.dicom_files import IDENTIFIERS, dataset, functional_groups, macro, placing, write_cine
from Testing.studies import affine_of

GRID = Grid((6, 10, 12), np.array([[0, 6, 8], [0, 1.2, -0.9], [1.25, 0, 0]]), np.array([9.0, -30, 4]))
STILL = np.pad(np.random.default_rng(0).integers(100, 400, (6, 6, 8)), [(0, 0), (2, 2), (2, 2)])
FRAMES = 6


def beat(frames=FRAMES, phases=None):
    phases = np.arange(frames) / frames if phases is None else np.array(phases)
    return np.rint(STILL * (1.5 + np.cos(2 * np.pi * phases) / 2)[:, None, None, None]).astype(np.uint16)


VOXELS = beat()


def image(pixels, k, number, grid=GRID, **tags):
    data = dataset(np.ascontiguousarray(pixels))
    data.update({"SeriesNumber": number, "SeriesInstanceUID": f"1.2.3.{number}", "SliceThickness": 8})
    data.update(placing(grid, k) | {"FlipAngle": 60} | tags)
    return data


def cine(frames, k, number, step_ms=100, **tags):
    return [
        image(pixels, k, number, **{"InstanceNumber": t + 1, "TriggerTime": t * step_ms} | tags)
        for t, pixels in enumerate(frames)
    ]


def stack():
    return [cine(VOXELS[:, k], k, 10 + k) for k in range(6)]


@pytest.fixture
def export(tmp_path):
    """Writes lists of images under names that tell nothing."""

    def write(groups):
        images = [one for group in groups for one in group]
        (folder := tmp_path / "dicom").mkdir()
        for name, data in zip(np.random.default_rng(1).permutation(len(images)), images, strict=True):
            data.save_as(folder / f"IM{name}", enforce_file_format=True)
        return folder

    return write


def same(found, within=0):
    assert found.grid.matches(GRID)
    assert np.abs(found.voxels - VOXELS.astype(float)).max() <= within


def test_some_slices_have_a_shifted_field_of_view(export):
    shifted = replace(GRID, origin_lps=GRID.to_lps(np.array([0, 2, -1])))
    moved = [cine(np.roll(VOXELS[:, k], (-2, 1), (1, 2)), k, 20 + k, grid=shifted) for k in (4, 5)]
    same(found := read_sequence([export(stack()[:4] + moved)]))
    assert not found.flaws


@pytest.mark.parametrize(("level", "used"), [(2.05, True), (2.5, False), (2.4, False), (15, False)])
def test_a_repeat_is_used_and_a_cine_elsewhere_is_not(export, level, used):
    found = read_sequence([export([*stack(), cine(VOXELS[:, 2] // 2, level, 30)])])
    assert found.grid.matches(GRID)
    assert np.array_equal(found.voxels[:, 2], VOXELS[:, 2] // (1 + used))
    assert not found.flaws
    assert "Passed over" in " ".join(found.notes)


def test_a_series_own_slice_is_never_dropped_for_a_stray(export):
    found = read_sequence([export([cine(VOXELS[:, 0], k, 7) for k in (0, 2, 3, 4, 6, 8)])])
    assert "not evenly spaced" in " ".join(found.flaws.values())


@pytest.mark.parametrize(
    ("levels", "thickness", "step"),
    [
        ([0, 10, 15, 20, 25, 30, 35, 40, 50], 8, 10),
        ([0, 10, 30, 40, 60, 70, 80], 8, 10),
        ([0, 0.5, 10, 10.5, 20, 20.5, 30, 30.5], None, 10),
        ([-3, 10, 20, 30, 40, 57], 10, 10),
        (np.delete((0.625 * np.arange(300)).round(1), [7, 90]), 1.25, 0.625),
    ],
)
def test_the_spacing_is_that_of_most_slices(levels, thickness, step):
    assert even_levels(np.array(levels, float), thickness).step_mm == pytest.approx(step, rel=1e-3)


@pytest.mark.parametrize(
    ("own", "step_ms", "tags"),
    [
        (beat(9), 70, {}),
        (beat(4), 150, {}),
        (beat(5), 130, {"CardiacNumberOfImages": 5}),
        (beat(phases=np.arange(8) / FRAMES), 100, {}),
    ],
)
def test_a_slice_with_another_number_of_phases(export, own, step_ms, tags):
    slices = stack()
    slices[3] = cine(own[:, 3], 3, 13, step_ms, **tags)
    same(found := read_sequence([export(slices)]), within=12)
    assert not found.flaws
    assert f"Slice 3 has {len(own)} phases" in found.notes[-1]


@pytest.mark.parametrize("lost", [0, 2, 5])
def test_a_lost_file_is_not_taken_for_fewer_phases(export, lost):
    slices = stack()
    del slices[1][lost]
    found = read_sequence([export(slices)])
    assert list(found.flaws) == [1]
    assert np.array_equal(np.delete(found.voxels, lost, 0), np.delete(VOXELS, lost, 0))


@pytest.mark.parametrize(
    ("fault", "cause"), [("file", "files are missing"), ("slice", "is missing"), ("gap", "mm out of place")]
)
def test_a_flaw_is_refused_within_the_ventricle_and_told_outside_it(cine_study, tmp_path, fault, cause):
    voxels, grid, labels = cine_study

    def subject(k, **settings):
        write_cine(folder := tmp_path / str(k), voxels, grid, lambda _: 7)
        for path in folder.glob(f"I{k}-1" if fault == "file" else f"I{k}-*"):
            path.unlink()
        if fault == "gap":
            moved = replace(grid, origin_lps=grid.to_lps(np.array([k - 0.35, 0, 0])))
            write_cine(folder / "moved", voxels[:, k : k + 1], moved, lambda _: 8)
        return read_subject(folder, labels, None, Settings(check=False, **settings))

    with pytest.raises(InputError, match=f"slice 7, within the ventricle, .*{cause}.*--exclude-slices 7"):
        subject(7)
    assert subject(7, exclude_slices="7").exam.outlined.excluded == (7,)
    assert cause in " ".join(subject(1).notes)


@pytest.fixture
def cine_study(pair):
    """With two more slices at one end, and in the order that DICOM slices are read in."""
    sequence, labels, _ = pair
    voxels = np.pad(sequence.voxels[[0, 1, 0]], [(0, 0), (2, 0), (0, 0), (0, 0)], "edge").astype(np.uint16)
    grid = Grid(voxels.shape[1:], sequence.grid.steps_lps, sequence.grid.to_lps(np.array([-2, 0, 0])))
    if np.linalg.det(grid.steps_lps) > 0:
        steps = grid.steps_lps * [[1], [1], [-1]]
        voxels, grid = (
            voxels[..., ::-1].copy(),
            Grid(grid.shape, steps, grid.to_lps(np.array([0, 0, grid.shape[2] - 1]))),
        )
    return voxels, grid, labels


OTHER_KINDS = [
    ("tagged", {"SequenceName": "*tfl2d1_tag"}),
    ("perfusion", {"SeriesDescription": "SA_rest_perf"}),
    ("mapping", {"ImageType": ["DERIVED", "PRIMARY", "T1 MAP"]}),
    ("mapping", {"SeriesDescription": "ShMOLLI_192i"}),
    ("flow", {"SequenceName": "*fl2d1_v150in"}),
    ("phase images", {"ImageType": ["ORIGINAL", "PRIMARY", "P"]}),
    ("inversion recovery", {"ScanningSequence": ["GR", "IR"]}),
    ("one phase of many beats", {"TriggerTime": 420}),
    ("stress cine", {"SeriesDescription": "cine dobutamine 20"}),
    ("derived", {"ImageType": ["DERIVED", "SECONDARY"]}),
    ("cine", {"FlipAngle": 15}),
]


def test_other_series_in_the_same_planes_are_listed_and_passed_over(export, capfd):
    others = [cine(VOXELS[:4, 2] // 2, 2, 50 + n, **tags) for n, (_, tags) in enumerate(OTHER_KINDS)]
    named = cine(VOXELS[:, 0], 0, 10, SeriesDescription=f"cine after perfusion {IDENTIFIERS[0]}")
    same(found := read_sequence([folder := export([named, *stack()[1:], *others])]))
    assert IDENTIFIERS[0] not in " ".join(found.notes)
    rows = cardiacmotion.series(folder)
    assert [(row.number, row.use, row.frames) for row in rows[:6]] == [(10 + k, "stack", FRAMES) for k in range(6)]
    assert [(row.kind, row.use) for row in rows[6:]] == [(kind, "") for kind, _ in OTHER_KINDS]
    assert main(["series", str(folder)]) == 0
    assert capfd.readouterr().out.splitlines()[1].split()[:7] == ["10", "MR", "cine", "1", "6", "stack", "cine"]


def test_another_sequence_does_not_stand_in_for_a_missing_cine(export):
    slices = stack()
    slices[2] = cine(VOXELS[:, 2], 2, 50, FlipAngle=15)
    slices[4] = cine(VOXELS[:, 4], 4, 51, SeriesDescription="tagging")
    flaws = read_sequence([export(slices)]).flaws
    assert ("another flip angle" in flaws[2], "is missing" in flaws[4], len(flaws)) == (True, True, 2)


def test_perfusion_alone_is_refused_unless_it_is_chosen(export):
    folder = export([cine(VOXELS[:, k], k, 7, SeriesDescription="perf") for k in range(6)])
    with pytest.raises(InputError, match="series 7 is perfusion"):
        read_sequence([folder])
    assert "series 7 is perfusion" in cardiacmotion.series(folder)[0].remark
    same(found := read_sequence([folder], series=[7]))
    assert "no plain cine" in found.notes[1]


@pytest.mark.usefixtures("no_workers", "no_page")
def test_the_series_are_chosen_in_every_command(pair, files, run, refused, tmp_path):
    folder, voxels, grid = tmp_path / "dicom", pair[0].voxels.astype("u2"), pair[0].grid
    write_cine(folder / "a", voxels, grid, lambda k: 3 + k % 2)
    write_cine(folder / "b", voxels[..., ::-1, :-2].copy(), grid, lambda _: 9)
    given, choice = [folder, "--landmarks", files[2]], ["--series", 3, "--series", 4]
    refused("--series chooses", "fit", *given)
    refused("there is no series 5", "track", *given, "--series", 5)
    refused("neither", "fit", files[0], "--labels", files[1], "--series", 3)
    assert [row.use for row in cardiacmotion.series(folder, [3, 4])] == ["stack", "stack", ""]
    assert run("outline", *given, *choice, "--out", tmp_path / "drawn.nrrd")[0] == 0
    (tmp_path / "manifest.csv").write_text(
        f"subject,method,sequence,labels,series\na,fit,dicom,{files[1]},3; 4\nb,fit,dicom,{files[1]},SA\n"
    )
    assert "whole numbers" in read_manifest(tmp_path / "manifest.csv")[1].problem
    cardiacmotion.batch(tmp_path / "manifest.csv", tmp_path / "out", workers=1)
    assert "series 3, 4:" in cardiacmotion.load(tmp_path / "out/a").warnings[0]
    again = ["correct", tmp_path / "out/a", "--labels-at", 0, files[1], "--images", folder]
    refused("not this result's", *again, "--series", 9)


PHASE_TAGS = {
    "nominal": lambda percent: {"NominalPercentageOfCardiacPhase": percent, "TriggerTime": 0},
    "description": lambda percent: {"SeriesDescription": f"CorCTA 0.75 ASIR 40% {percent} %"},
    "comments": lambda percent: {"SeriesDescription": "Func 0 - 90 %", "ImageComments": f"75bpm, {percent}%, 83ms"},
    "options": lambda percent: {"ScanOptions": ["XOP", f"TP{percent}PC0601"]},
}


@pytest.mark.parametrize("series_each", [False, True])
@pytest.mark.parametrize("where", PHASE_TAGS)
def test_gated_ct(export, where, series_each):
    thin = Grid(GRID.shape, GRID.steps_lps * [[0.05], [0.3], [0.3]], GRID.origin_lps)
    common = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024, "SliceThickness": 0.75, "HeartRate": 75}
    order = [3, 0, 5, 1, 4, 2]
    phases = [
        [
            image(VOXELS[t, k], k, 4 + turn * series_each, thin, InstanceNumber=6 * turn + k, **common)
            for k in range(6)
            if (t, k) != (1, 3)
        ]
        for turn, t in enumerate(order)
    ]
    for t, images in zip(order, phases, strict=True):
        for data in images:
            data.update(PHASE_TAGS[where](15 * t))
    found = read_sequence([export(phases)])
    assert found.grid.matches(thin)
    assert (found.header_modality, found.voxels.dtype, found.times_ms[1], found.flaws) == ("ct", np.int16, 120, {})
    assert np.array_equal(np.delete(found.voxels, 3, 1), np.delete(VOXELS, 3, 1).astype(int) - 1024)
    assert np.abs(found.voxels[:, 3] - found.voxels[:, [2, 4]].mean(axis=1)).max() <= 0.5


def test_a_series_for_each_phase_with_no_times_and_one_that_is_lost(export):
    folder = export([[image(VOXELS[t, k], k, 20 + t) for k in range(6)] for t in range(FRAMES)])
    same(found := read_sequence([folder]))
    assert "in order of series" in found.notes[-1]
    shutil.rmtree(folder)
    folder = export([[image(VOXELS[t, k], k, t, TriggerTime=100 * t) for k in range(6)] for t in (0, 1, 2, 4, 5)])
    assert "no phase is missing" in read_sequence([folder]).notes[-1]


def test_file_names_never_order_the_frames(export):
    with pytest.raises(InputError, match="nothing tells the order"):
        read_sequence([export([[image(pixels, k, 7) for pixels in VOXELS[:, k]] for k in range(6)])])


def test_a_compressed_enhanced_file_for_each_slice_with_a_rescaling_for_each_frame(export):
    files = []
    for k in range(6):
        data, stored = dataset(VOXELS[:, k].copy()), [(VOXELS[t, k] + 10) * 2 ** (t % 3) for t in range(FRAMES)]
        data.SOPClassUID, data.SeriesNumber, data.InstanceNumber = uid.EnhancedMRImageStorage, 7, k
        data.PerFrameFunctionalGroupsSequence = [
            functional_groups(
                GRID,
                k,
                CardiacSynchronizationSequence=macro(NominalCardiacTriggerDelayTime=40.0 * t),
                PixelValueTransformationSequence=macro(RescaleSlope=0.5 ** (t % 3), RescaleIntercept=-10),
            )
            for t in range(FRAMES)
        ]
        streams = [BytesIO() for _ in stored]
        for pixels, stream in zip(stored, streams, strict=True):
            Image.fromarray(pixels).save(stream, "JPEG2000", no_jp2=True)
        data.PixelData = encapsulate([stream.getvalue() for stream in streams])
        data["PixelData"].is_undefined_length, data.file_meta.TransferSyntaxUID = True, uid.JPEG2000Lossless
        files.append(data)
    same(read_sequence([export([files])]))


def test_a_zip_leaves_nothing_behind(export, tmp_path, monkeypatch):
    archive = shutil.make_archive(tmp_path / "exam", "zip", export(stack()))
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    same(read_sequence([path := tmp_path / archive]))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="zip is damaged"):
        read_sequence([path])
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("../x.nii", 9, "outside its own folder"), ("a\\..\\..\\x", 9, "outside"), ("x.nii", 2**33, "unpacks to")],
)
def test_a_zip_is_refused_by_its_list_of_files(tmp_path, monkeypatch, name, size, cause):
    with zipfile.ZipFile(tmp_path / "exam.zip", "w") as archive:
        archive.writestr(name, "123456789")
        archive.infolist()[0].file_size = size
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(InputError, match=cause):
        read_sequence([tmp_path / "exam.zip"])
    assert [path.name for path in tmp_path.rglob("*")] == ["exam.zip"]


def test_a_dicomdir_gives_its_own_files_in_whatever_case(export, tmp_path):
    names = [path.name for path in export(stack()).iterdir()]
    write_cine(tmp_path / "unlisted", VOXELS // 2, GRID, lambda _: 99)
    index = dataset(VOXELS[0, 0])
    index.DirectoryRecordSequence = [macro(ReferencedFileID=["DICOM", name])[0] for name in [*names, "LOST"]]
    index.save_as(tmp_path / "DICOMDIR", enforce_file_format=True)
    same(found := read_sequence([tmp_path / "DICOMDIR"]))
    assert found.notes[-1].startswith("1 of the files")
    shutil.rmtree(tmp_path / "dicom")
    with pytest.raises(InputError, match="not beside it"):
        read_sequence([tmp_path / "DICOMDIR"])


def write_nifti(path, voxels, k, **sidecar):
    made = nibabel.Nifti1Image(voxels.T, affine_of(replace(GRID, origin_lps=GRID.to_lps(np.array([k, 0, 0])))))
    made.header["descrip"], made.header["pixdim"][4] = "TE=1.5;Time=83920.638", 0.0033
    made.header.set_xyzt_units("mm", "sec")
    nibabel.save(made, path)
    if sidecar:
        path.with_suffix(".json").write_text(json.dumps(sidecar))
    return path


def test_a_nifti_for_each_slice_is_placed_by_its_header(tmp_path):
    paths = [write_nifti(tmp_path / f"sax_{5 * k % 6}.nii", VOXELS[:, k : k + 1], k) for k in range(6)]
    write_nifti(tmp_path / "labels.nii", VOXELS // 300, 0)
    for given in (paths, [tmp_path]):
        same(found := read_sequence(given))
        assert found.times_ms is None  # its step is the repetition time
    with pytest.raises(InputError, match="lie in one plane"):
        read_sequence([*paths, write_nifti(tmp_path / "again.nii", VOXELS[:, 2:3], 2)])


def test_sidecars_tell_the_series_and_the_phases(tmp_path):
    for t in range(FRAMES):
        write_nifti(
            tmp_path / f"sax_{5 * t % 6}.nii", VOXELS[t], 0, SeriesNumber=7, **{"TriggerDelayTime": 90 * t} if t else {}
        )
    write_nifti(tmp_path / "tags.nii", VOXELS // 2, 0, SeriesNumber=9, SeriesDescription="tagging")
    same(found := read_sequence([tmp_path]))
    assert found.times_ms[1] == 90
    assert [(row.number, row.use) for row in cardiacmotion.series(tmp_path)] == [(7, "stack"), (9, "")]
    assert np.array_equal(read_sequence([tmp_path], series=[9]).voxels, VOXELS // 2)

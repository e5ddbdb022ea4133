import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian, RLELossless

from cardiacmotion import InputError
from cardiacmotion.imaging.grid import Grid
from cardiacmotion.io.reading import read_sequence
from Testing.io.dicom_files import IDENTIFIERS, dataset, macro, write_cine

VOXELS = np.random.default_rng(0).integers(0, 250, (6, 5, 12, 14)).astype(np.uint16)
GRID = Grid((5, 12, 14), np.array([[0, 6, 8], [0, 1.2, -0.9], [1.25, 0, 0]]), np.array([9.0, -30, 4]))


def same(found, grid=GRID):
    assert np.array_equal(found.voxels, VOXELS)
    assert found.grid.matches(grid)


@pytest.mark.parametrize("series_each", [False, True])
def test_the_stack_is_found_among_other_images(tmp_path, series_each):
    write_cine(tmp_path / "a" / "b", VOXELS, GRID, lambda k: 7 + k * series_each)
    long_axis = Grid((3, 12, 14), np.array([[8, 0, 0], [0, 1.5, 0], [0, 0, 1.5]]), np.zeros(3))
    write_cine(tmp_path / "long", VOXELS[:, :3], long_axis, lambda k: 2)
    scout = Grid((9, 12, 14), np.diag([8.0, 2, 2])[:, ::-1], np.zeros(3))
    write_cine(tmp_path / "scout", np.zeros((1, 9, 12, 14), np.uint16), scout, lambda k: 1)
    write_cine(tmp_path / "first try", VOXELS[:, :1] // 2, GRID, lambda k: 3)
    (tmp_path / "notes.txt").write_text("not an image")
    same(found := read_sequence([tmp_path]))
    assert f"series {'7, 8, 9, 10, 11' if series_each else 7}:" in found.notes[0]
    assert "more than once" in found.notes[1]
    assert found.times_ms[1] == pytest.approx(42)  # the slices' mean


def test_a_slice_twice_in_one_series_and_a_file_copied_twice(tmp_path):
    write_cine(tmp_path, VOXELS, GRID, lambda k: 7, first_instance=100)
    write_cine(tmp_path / "first try", VOXELS[:, :1] // 2, GRID, lambda k: 7)
    (tmp_path / "copy").write_bytes(next(tmp_path.glob("I*")).read_bytes())
    same(read_sequence([tmp_path]))


@pytest.mark.parametrize("codec", ["RLE", "JPEG", "JPEG2000"])
def test_compressed_pixels(tmp_path, codec):
    write_cine(tmp_path, VOXELS, GRID, lambda k: 7)
    for path in list(tmp_path.iterdir()):
        data = pydicom.dcmread(path)
        if codec == "RLE":
            data.compress(RLELossless)
        else:
            sitk.WriteImage(sitk.GetImageFromArray(data.pixel_array), tmp_path / "coded.dcm", True, compressor=codec)
            coded = pydicom.dcmread(tmp_path / "coded.dcm")
            assert coded.file_meta.TransferSyntaxUID.is_compressed
            data["PixelData"], data.file_meta.TransferSyntaxUID = coded["PixelData"], coded.file_meta.TransferSyntaxUID
            (tmp_path / "coded.dcm").unlink()
        data.save_as(path)
    same(read_sequence([tmp_path]))


@pytest.mark.parametrize("modality", ["MR", "US"])
def test_enhanced_multi_frame(tmp_path, modality):
    order = np.random.default_rng(1).permutation(list(np.ndindex(6, 5)))
    data = dataset(np.stack([VOXELS[t, k] for t, k in order]), modality)
    cosines = (GRID.steps_lps / GRID.spacing_mm[:, None])[:0:-1].ravel().round(8).tolist()
    shared, each = macro(PixelMeasuresSequence=macro(PixelSpacing=GRID.spacing_mm[1:].round(8).tolist())), []
    for t, k in order:
        position = GRID.to_lps(np.array([k, 0, 0])).tolist()
        if modality == "MR":
            shared[0].PlaneOrientationSequence = macro(ImageOrientationPatient=cosines)
            time = macro(NominalCardiacTriggerDelayTime=40.0 * t)
            each += macro(
                PlanePositionSequence=macro(ImagePositionPatient=position), CardiacSynchronizationSequence=time
            )
        else:
            shared[0].PlaneOrientationVolumeSequence = macro(ImageOrientationVolume=cosines)
            time = macro(TemporalPositionTimeOffset=0.04 * t)
            each += macro(
                PlanePositionVolumeSequence=macro(ImagePositionVolume=position), TemporalPositionSequence=time
            )
    data.SharedFunctionalGroupsSequence, data.PerFrameFunctionalGroupsSequence = shared, each
    data.save_as(tmp_path / "IM1", enforce_file_format=True)
    for given in (tmp_path, tmp_path / "IM1"):
        same(found := read_sequence([given]))
        assert found.times_ms[1] == 40


@pytest.mark.parametrize("syntax", [ExplicitVRLittleEndian, ImplicitVRLittleEndian])
def test_philips_cartesian(tmp_path, syntax):
    data = dataset(VOXELS[:, 0].astype(np.uint8), "US")
    data.file_meta.TransferSyntaxUID, data.PixelData = syntax, VOXELS.astype(np.uint8).tobytes()
    data.PhysicalDeltaX, data.PhysicalDeltaY, data.FrameTime = 0.07, 0.08, 45
    data.add_new((0x3001, 0x1001), "UL", 5)
    data.add_new((0x3001, 0x1003), "FD", 0.06)
    data.save_as(tmp_path / "a.dcm", enforce_file_format=True)
    found = read_sequence([tmp_path / "a.dcm"])
    same(found, Grid(GRID.shape, np.array([[0, 0, 0.6], [0, -0.8, 0], [-0.7, 0, 0]]), np.zeros(3)))
    assert found.times_ms[1] == 45
    assert found.placed_at(np.array([[4.0, 4, 1]])).grid.contains(np.array([4.0, 4, 1]))
    (tmp_path / "a.dcm").write_bytes((tmp_path / "a.dcm").read_bytes()[:-40])
    with pytest.raises(InputError, match="truncated"):
        read_sequence([tmp_path / "a.dcm"])


def test_a_2d_clip_and_a_closed_file_say_what_to_export(tmp_path):
    dataset(VOXELS[:, 0], "US").save_as(tmp_path / "clip.dcm", enforce_file_format=True)
    (tmp_path / "heart.vol").write_bytes(b"KRETZFILE")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="Export 3D volumes"):
            read_sequence([path])


def test_two_short_axis_stacks_are_not_guessed_between(tmp_path):
    write_cine(tmp_path / "a", VOXELS, GRID, lambda k: 7)
    write_cine(tmp_path / "b", VOXELS, Grid(GRID.shape, 1.1 * GRID.steps_lps, GRID.origin_lps), lambda k: 9)
    with pytest.raises(InputError, match="several cine stacks"):
        read_sequence([tmp_path])


def test_no_identifier_reaches_a_result_a_scene_or_the_log(pair, files, tmp_path, capfd):
    pytest.importorskip("slicer")
    import zipfile

    from cardiacmotion.cli.main import main

    folder = tmp_path / IDENTIFIERS[1]
    write_cine(folder, pair[0].voxels.astype(np.uint16), pair[0].grid, lambda k: 7)
    assert main(["fit", str(folder), "--labels", str(files[1]), "--scene", "--out", str(tmp_path / "out")]) == 0
    texts = ["".join(capfd.readouterr()).encode()]
    for path in (path for path in (tmp_path / "out").rglob("*") if path.is_file()):
        texts.append(path.read_bytes())
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                texts += map(archive.read, archive.namelist())
    assert len(texts) > 40
    assert not [word for word in (*IDENTIFIERS, str(tmp_path)) for text in texts if word.encode() in text]


@pytest.mark.parametrize(
    "tags", [{"SeriesDescription": "SA_tagging"}, {"ImageType": ["DERIVED", "X"]}, {"FlipAngle": 12}]
)
def test_a_later_series_of_another_kind_is_no_repeat(tmp_path, tags):
    write_cine(tmp_path, VOXELS, GRID, lambda k: 7, FlipAngle=60)
    write_cine(tmp_path / "later", VOXELS[:, :2] // 2, GRID, lambda k: 9, **tags)
    same(read_sequence([tmp_path]))


@pytest.mark.parametrize("other", ["wider", "turned"])
def test_a_slice_on_another_matrix_stays_in_the_stack(tmp_path, other):
    write_cine(tmp_path, VOXELS[:, :4], GRID, lambda k: 7)
    if other == "wider":
        voxels, steps, corner = np.pad(VOXELS[:, 4:], [(0, 0), (0, 0), (2, 2), (3, 3)]), GRID.steps_lps, [4, -2, -3]
    else:
        voxels, steps = np.rot90(VOXELS[:, 4:], axes=(2, 3)), GRID.steps_lps[[0, 2, 1]] * [[1], [-1], [1]]
        corner = [4, 0, 13]
    write_cine(
        tmp_path / "last", voxels.copy(), Grid(voxels.shape[1:], steps, GRID.to_lps(np.array(corner))), lambda k: 8
    )
    same(read_sequence([tmp_path]))

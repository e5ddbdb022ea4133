"""One sequence, saved each way that tools save it, must read as the same voxels in the same places."""

import gzip

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from cardiacmotion import InputError
from cardiacmotion.imaging.grid import Grid, Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.files import read_image_file
from cardiacmotion.io.reading import frame_order, read_drawn, read_sequence
from cardiacmotion.io.writing import is_our_outline, write_sequence, write_volume
from Testing.io.itk_files import write_with_itk
from Testing.studies import affine_of

VOXELS = np.random.default_rng(0).integers(0, 999, (11, 5, 6, 7)).astype(np.int16)
GRID = Grid(
    (5, 6, 7), np.diag([8, 1.5, 1.25]) @ Rotation.from_rotvec([0.3, -0.8, 0.5]).as_matrix(), np.array([9.0, -30, 4])
)


def same(found, grid=GRID):
    assert np.array_equal(found.voxels, VOXELS)
    assert found.grid.matches(grid)


def nifti(path, voxels=VOXELS.T, affine=None, change=None):
    image = nibabel.Nifti1Image(voxels, affine_of(GRID) if affine is None else affine)
    if change:
        change(image)
    image.to_filename(path)
    return read_sequence([path])


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd"])
def test_itk_reads_what_we_write(tmp_path, name):
    (tmp_path / "Zoë").mkdir()
    write_volume(tmp_path / "Zoë" / name, Volume(VOXELS[0], GRID, drawn_from='{"a": [1.5]}'))
    write_with_itk(tmp_path / name, Volume(VOXELS[0], GRID))
    ours, its = (sitk.ReadImage(folder / name) for folder in (tmp_path / "Zoë", tmp_path))
    assert np.array_equal(sitk.GetArrayFromImage(ours), VOXELS[0])
    for part in ("GetOrigin", "GetSpacing", "GetDirection"):
        assert getattr(ours, part)() == pytest.approx(getattr(its, part)(), abs=1e-4)
    assert is_our_outline(tmp_path / "Zoë" / name)
    origins = [read_image_file(folder / name, "it").drawn_from for folder in (tmp_path / "Zoë", tmp_path)]
    assert origins == ['{"a": [1.5]}', None]


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd", "a.nhdr", "a.mha", "a.mhd"])
def test_what_itk_writes(tmp_path, name):
    frames = []
    for number, voxels in enumerate(VOXELS):
        write_with_itk(tmp_path / f"t{number}{name}", Volume(voxels, GRID))
        frames.append(sitk.ReadImage(tmp_path / f"t{number}{name}"))
    same(read_sequence(sorted(tmp_path.glob(f"t*{name}"))))
    for image in (sitk.JoinSeries(frames), sitk.Compose(frames)):
        sitk.WriteImage(image, tmp_path / name)
        same(found := read_sequence([tmp_path / name]))
        assert found.times_ms is None


@pytest.mark.parametrize("axis", range(4))
@pytest.mark.parametrize(("space", "signs"), [("LPS", 1), ("right-anterior-superior", [-1, -1, 1])])
def test_nrrd_with_time_on_any_axis(tmp_path, axis, space, signs):
    header = {
        "space": space,
        "space directions": np.insert(GRID.steps_lps[::-1] * signs / 10, axis, np.nan, axis=0),
        "space origin": GRID.origin_lps * signs / 10,
        "space units": ["cm"] * 3,
        "kinds": np.insert(["domain"] * 3, axis, "time").tolist(),
    }
    nrrd.write(str(tmp_path / "a.nrrd"), np.moveaxis(VOXELS.T, 3, axis), header)
    same(read_sequence([tmp_path / "a.nrrd"]))


def test_our_sequences_keep_their_times_and_open_in_itk(tmp_path):
    write_sequence(tmp_path / "a.seq.nrrd", ImageSequence(VOXELS, GRID, 33.5 * np.arange(11)))
    same(found := read_sequence([tmp_path / "a.seq.nrrd"]))
    assert found.times_ms[2] == 67
    assert sitk.ReadImage(tmp_path / "a.seq.nrrd").GetOrigin() == pytest.approx(GRID.origin_lps)


@pytest.mark.parametrize(
    ("step", "unit", "ms"),
    [(0.04, "sec", 40), (40, "msec", 40), (1, "sec", None), (0, "sec", None), (40, "unknown", None)],
)
def test_a_frame_time_is_known_or_stays_unknown(tmp_path, step, unit, ms):
    def change(image):
        image.header["pixdim"][4] = step
        image.header.set_xyzt_units("mm", unit)

    times = nifti(tmp_path / "a.nii", change=change).times_ms
    assert times is None if ms is None else times[1] == ms


def test_nifti_in_metres(tmp_path):
    in_metres = np.diag([0.001, 0.001, 0.001, 1]) @ affine_of(GRID)
    same(nifti(tmp_path / "a.nii", affine=in_metres, change=lambda image: image.header.set_xyzt_units("meter")))


def test_nifti_with_its_spacing_only_in_pixdim(tmp_path):
    directions = affine_of(GRID) / [1.25, 1.5, 8, 1]
    same(nifti(tmp_path / "a.nii", affine=directions, change=lambda image: image.header.set_zooms((1.25, 1.5, 8, 1))))


def test_nifti_a_little_off_orthonormal(tmp_path):
    skewed = Grid(GRID.shape, GRID.steps_lps + 0.01 * np.eye(3), GRID.origin_lps)
    same(nifti(tmp_path / "a.nii", affine=affine_of(skewed)), skewed)


def test_scaled_nifti_with_frames_on_its_fifth_axis(tmp_path):
    found = nifti(
        tmp_path / "a.nii", 2 * VOXELS.T[:, :, :, None] - 6, change=lambda image: image.header.set_slope_inter(0.5, 3)
    )
    same(found)


def test_the_outline_settles_forms_that_disagree(tmp_path):
    moved = Grid(GRID.shape, GRID.steps_lps, GRID.origin_lps + 3)
    found = nifti(tmp_path / "a.nii", change=lambda image: image.header.set_qform(affine_of(moved), 1))
    for grid in (GRID, moved):
        same(found.placed_like(Volume(np.ones(GRID.shape), grid)), grid)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd", "a.mha"])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.97])
def test_a_truncated_file_is_refused(tmp_path, name, kept):
    write_with_itk(path := tmp_path / name, Volume(VOXELS.reshape(55, 6, 7), Grid((55, 6, 7), np.eye(3), np.zeros(3))))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match="truncated"):
        read_sequence([path])


def test_a_header_past_the_limit_is_refused_unread(tmp_path):
    header = nibabel.Nifti1Header()
    header.set_data_shape((2000, 2000, 2000, 30))
    (tmp_path / "a.nii.gz").write_bytes(gzip.compress(header.binaryblock + bytes(4)))
    (tmp_path / "a.nrrd").write_text("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 9000 9000 9000\nencoding: raw\n\n")
    (tmp_path / "a.mha").write_text(
        "NDims = 3\nDimSize = 9000 9000 9000\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
    )
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="the limit is"):
            read_sequence([path])


def test_files_keep_their_order_unless_they_differ_only_in_a_number(tmp_path):
    assert [path.name for path in frame_order([tmp_path / "t10", tmp_path / "t2"])] == ["t2", "t10"]
    assert [path.name for path in frame_order([tmp_path / "es", tmp_path / "ed"])] == ["es", "ed"]


def test_a_4d_outline_gives_its_one_drawn_frame(tmp_path):
    frames = np.zeros_like(VOXELS)
    frames[7, 1:3] = 2
    write_sequence(tmp_path / "a.seq.nrrd", ImageSequence(frames, GRID))
    ((frame, labels),) = read_drawn(tmp_path / "a.seq.nrrd", "the outline").items()
    assert frame == 7
    assert np.array_equal(labels.voxels, frames[7])

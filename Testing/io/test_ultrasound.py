"""2D ultrasound DICOM: each encoding gives the same clip, at its true size, with nothing burnt in."""

from copy import deepcopy

import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import uid

import cardiacmotion
from cardiacmotion.api.inputs import as_view
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.io.markups import write_point_list
from Testing import studies
from Testing.io.dicom_files import ENCODINGS, IDENTIFIERS, MARGIN, screen_of, ultrasound
from Testing.studies import ECHO_SYSTOLE

INSIDE = (..., slice(MARGIN, -MARGIN), slice(MARGIN, -MARGIN))


@pytest.fixture(scope="module")
def frames():
    return studies.plane(studies.echo(territory=None))[0].voxels[:, 0].astype(np.uint8)


@pytest.fixture(scope="module")
def screens(frames):
    return screen_of(frames)


def saved(data, path):
    data.save_as(path, enforce_file_format=True)
    return path


def likeness(view, frames):
    return np.corrcoef(view.voxels[:, 0][INSIDE].ravel(), frames.ravel())[0, 1]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding(frames, screens, tmp_path, encoding):
    view = as_view(saved(ultrasound(screens, 0.6, encoding), tmp_path / "clip"), "4ch")
    assert view.grid.spacing_mm[1:] == pytest.approx(0.6)
    assert (view.header_modality, view.times_ms[:3].tolist()) == ("echo", [0, 40, 80])
    assert likeness(view, frames) > 0.97
    assert not view.voxels[:, 0, : MARGIN + 10, : MARGIN + 35].any()


@pytest.mark.parametrize("compressor", ["JPEG", "JPEGLS"])
def test_lossless_jpeg(frames, screens, tmp_path, compressor):
    import pydicom

    writer = sitk.ImageFileWriter()
    writer.SetImageIO("GDCMImageIO"), writer.SetCompressor(compressor), writer.UseCompressionOn()
    writer.SetFileName(str(tmp_path / "packed.dcm"))
    writer.Execute(sitk.GetImageFromArray(np.ascontiguousarray(screens[..., 0])))
    packed, data = pydicom.dcmread(tmp_path / "packed.dcm"), ultrasound(screens, 0.6, "grey")
    data["PixelData"], data.file_meta.TransferSyntaxUID = packed["PixelData"], packed.file_meta.TransferSyntaxUID
    assert data.file_meta.TransferSyntaxUID.is_compressed
    assert likeness(as_view(saved(data, tmp_path / "clip"), "4ch"), frames) > 0.95


@pytest.mark.parametrize("kind", ["dicom", "array"])
def test_what_a_result_keeps_does_not_tell_two_names_apart(frames, tmp_path, kind):
    labels = np.pad(studies.plane(studies.echo(territory=None))[1]().voxels[0], MARGIN)
    kept, shown = [], []
    for name in ("HHHHHHH", "EEEEEEEE"):
        screens = screen_of(frames[[0, 2, 4, ECHO_SYSTOLE]], name)
        view = as_view(saved(ultrasound(screens, 0.6), tmp_path / name), "2ch")
        given = view if kind == "dicom" else ImageSequence(screens[:, None, ..., 0], view.grid)
        result = cardiacmotion.track(given, Volume(labels[None], view.grid), view="2ch")
        kept.append(result.sequence.voxels[0, 0].astype(float))
        shown.append(screens[0, ..., 0].astype(float))
    strokes = shown[0] - shown[1]
    assert abs((strokes * (kept[0] - kept[1])).sum()) < 0.05 * np.square(strokes).sum()


def test_uneven_frame_times_and_stills(frames, screens, tmp_path):
    data = ultrasound(screens[:3], 0.6, FrameTimeVector=[0, 30, 50])
    assert as_view(saved(data, tmp_path / "clip"), "4ch").times_ms.tolist() == [0, 30, 80]
    (tmp_path / "stills").mkdir()
    for name, number, frame in (("b", 1, 0), ("a", 2, ECHO_SYSTOLE)):
        still = ultrasound(screens[[frame]], 0.6, InstanceNumber=number, FrameTime=None)
        saved(still, tmp_path / "stills" / name)
    view = as_view(tmp_path / "stills", "4ch")
    assert view.times_ms is None
    assert likeness(view, frames[[0, ECHO_SYSTOLE]]) > 0.95


def test_what_cannot_be_measured_is_refused_by_its_cause(screens, tmp_path):
    def changed(second=False, **words):
        data = ultrasound(screens[:2], 0.6)
        data.SequenceOfUltrasoundRegions += deepcopy(data.SequenceOfUltrasoundRegions)[:second]
        data.SequenceOfUltrasoundRegions[-1].update(words)
        return data

    video = ultrasound(screens[:2], 0.6, "jpeg")
    video.file_meta.TransferSyntaxUID = uid.MPEG4HP41
    flowing = screens[:2].copy()
    flowing[:, 70:150, 70:130] = (250, 20, 0)
    for cause, data in (
        ("no calibration", changed(PhysicalUnitsXDirection=0)),
        ("resized", changed(RegionLocationMaxX1=900)),
        ("side by side", changed(True)),
        ("Doppler", changed(True, RegionDataType=2)),
        ("Doppler", ultrasound(flowing, 0.6)),
        ("MPEG", video),
    ):
        with pytest.raises(InputError, match=cause):
            as_view(saved(data, tmp_path / "clip"), "4ch")
    with pytest.raises(InputError, match="give --view"):
        as_view(saved(changed(), tmp_path / "other"))
    with pytest.raises(InputError, match="give one clip"):
        as_view(tmp_path, "4ch")


def test_three_beats_from_two_clicks(screens, run, tmp_path):
    study, clip = (
        studies.echo(territory=None),
        saved(ultrasound(np.tile(screens, (3, 1, 1, 1)), 0.6), tmp_path / "clip"),
    )
    x, y = 42 + 0.6 * MARGIN, 20 + 0.6 * MARGIN
    write_point_list(marks := tmp_path / "a.mrk.json", {"apex": np.array([x, y, 0]), "base": np.array([x, y + 60, 0])})
    assert run("outline", clip, "--view", "2ch", "--landmarks", marks, "--out", tmp_path / "ed.nii.gz")[0] == 0
    for start in (("--landmarks", marks), ("--labels", tmp_path / "ed.nii.gz")):
        assert run("track", clip, "--view", "2ch", *start, "--beats", "each", "--out", tmp_path / "out")[0] == 0
        summary = cardiacmotion.load(tmp_path / "out").summary
        assert (len(summary["beats"]), summary["es_frame"]) == (3, ECHO_SYSTOLE)
        assert summary["ef_percent"] == pytest.approx(studies.true_ef(study, ECHO_SYSTOLE), abs=7)
    assert not any(IDENTIFIERS[0].encode() in path.read_bytes() for path in (tmp_path / "out").glob("*.*"))

"""The modality comes from the header or the pixels, and never from the command."""

import numpy as np
import pydicom
import pytest

import cardiacmotion
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.modality import Modality
from cardiacmotion.imaging.sequence import ImageSequence
from cardiacmotion.settings import Settings
from cardiacmotion.simulation.cine import Cine, simulate_cine
from Testing import studies
from Testing.io.dicom_files import write_cine


def modality(study, change=lambda voxels: voxels, outlined=True, **settings):
    sequence = ImageSequence(change(study.sequence.voxels[:2]), study.grid)
    labels = study.labels() if outlined else None
    return read_subject(sequence, labels, study.landmarks(), Settings(**settings)).exam.modality


@pytest.fixture(scope="module")
def thin_slices():
    return simulate_cine(studies.SMALL, Cine(2, pixel_mm=1.8, slice_mm=2.0))


def with_contrast_agent(voxels):
    return np.where(voxels, 256 - voxels.astype(int), 0)


@pytest.mark.parametrize("outlined", [True, False])
def test_from_the_pixels(cine, echo, thin_slices, outlined):
    assert modality(cine, outlined=outlined) == modality(thin_slices, outlined=outlined) == Modality("cine", True)
    assert modality(echo, outlined=outlined) == Modality("echo", False)
    assert modality(echo, with_contrast_agent, outlined) == Modality("echo", True)


def test_hounsfield_units_and_a_masked_background(thin_slices):
    def surrounded(by):
        return lambda voxels: np.where(np.indices(voxels.shape)[2] < 8, by, voxels)

    assert modality(thin_slices, surrounded(-1000)).name == "ct"
    assert modality(thin_slices, surrounded(0)).name == "cine"


def test_the_header_outranks_the_pixels_and_the_user_the_header(pair, tmp_path):
    write_cine(tmp_path, pair[0].voxels.astype("u2"), pair[0].grid, lambda k: 1)
    for path in tmp_path.iterdir():
        data = pydicom.dcmread(path)
        data.Modality, data.SliceThickness = "CT", 6
        data.save_as(path)
    exam = read_subject(tmp_path, *pair[1:], Settings()).exam
    assert (exam.modality.name, exam.outlined.slice_thickness_mm) == ("ct", 6)
    assert read_subject(tmp_path, *pair[1:], Settings(modality="cine")).exam.modality.name == "cine"


def test_the_command_does_not_decide(echo, pair, pair_result, tmp_path):
    assert cardiacmotion.track(*pair, surface_points=100).summary["modality"] == "cine"
    cardiacmotion.fit(echo.sequence, echo.labels(), echo.landmarks(), refine=False).save(tmp_path / "echo")
    assert cardiacmotion.load(tmp_path / "echo").summary["modality"] == "echo"
    with pytest.raises(InputError, match="subject 'c' is echo"):
        cardiacmotion.build_atlas([("a", "g", pair_result), ("b", "g", pair_result), ("c", "g", tmp_path / "echo")])

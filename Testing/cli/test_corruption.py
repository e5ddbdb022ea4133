"""500 seeded corruptions of inputs, results and atlases. Each must be read, or be refused with its cause."""

import numpy as np
import pytest

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.api.inputs import read_subject
from cardiacmotion.settings import Settings
from Testing.io.dicom_files import write_cine
from Testing.io.itk_files import write_with_itk


def corruptions(path, count):
    """Rewrites a file in turn, and says whether it was cut short."""
    whole = path.read_bytes()
    for seed in range(count):
        random, data = np.random.default_rng(seed), bytearray(whole)
        if cut := seed % 3 == 0:
            del data[int(0.98 * len(data) * random.random() ** 2) :]
        for place in random.integers(min(len(data), 700) if seed % 3 == 1 else len(data), size=2) if not cut else []:
            data[place] = random.choice([random.integers(256), random.integers(48, 58)])
        path.write_bytes(data)
        yield cut
    path.write_bytes(whole)


def survives(path, count, read):
    refusals = 0
    for cut in corruptions(path, count):
        try:
            read()
        except InputError:
            refusals += 1
        else:
            assert not cut
    assert refusals >= count // 3


@pytest.mark.parametrize("which", range(3))
def test_a_studys_files(files, which):
    survives(files[which], 50, lambda: read_subject(*files, Settings()))


@pytest.mark.parametrize("suffix", [".nii", ".mha"])
def test_other_formats(pair, files, tmp_path, suffix):
    frames = [tmp_path / f"t{frame}{suffix}" for frame in range(2)]
    for frame, path in enumerate(frames):
        write_with_itk(path, pair[0].frame(frame))
    survives(frames[0], 50, lambda: read_subject(frames, *files[1:], Settings()))


def test_dicom(pair, files, tmp_path):
    write_cine(tmp_path / "dicom", pair[0].voxels.astype("u2"), pair[0].grid, lambda k: 1)
    survives(tmp_path / "dicom/I5-1", 50, lambda: read_subject(tmp_path / "dicom", *files[1:], Settings()))


@pytest.mark.parametrize("name", ["summary.json", "result.npz"])
@pytest.mark.usefixtures("no_page")
def test_a_result(pair_result, tmp_path, name):
    pair_result.save(tmp_path / "a")
    survives(tmp_path / "a" / name, 50, lambda: cardiacmotion.compare([tmp_path / "a", pair_result]).describe())


@pytest.mark.parametrize("name", ["atlas.json", "atlas.npz"])
def test_an_atlas(pair_result, fitted, tmp_path, name):
    cardiacmotion.build_atlas([("a", "g", pair_result), ("b", "g", fitted), ("c", "g", fitted)]).save(tmp_path / "a")
    survives(tmp_path / "a" / name, 50, lambda: cardiacmotion.compare_to_atlas(tmp_path / "a", fitted).describe())

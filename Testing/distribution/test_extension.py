"""The archive, CMake and the wheel each hold the whole engine."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import cardiacmotion
from cardiacmotion.scene.requirements import BUNDLED, REQUIREMENTS

ROOT = Path(__file__).parents[2]
# Stands in for Slicer's build: its macro only copies the files that it is given.
SLICER_CONFIG = """
set(Slicer_USE_FILE ${CMAKE_CURRENT_LIST_DIR}/empty.cmake)
set(Slicer_EXTENSION_GENERATE_CONFIG ${Slicer_USE_FILE})
set(Slicer_EXTENSION_CPACK ${Slicer_USE_FILE})
function(slicerMacroBuildScriptedModule)
  cmake_parse_arguments(GIVEN WITH_GENERIC_TESTS NAME "SCRIPTS;RESOURCES" ${ARGN})
  foreach(name ${GIVEN_SCRIPTS} ${GIVEN_RESOURCES})
    configure_file(${name} ${CMAKE_BINARY_DIR}/installed/${name} COPYONLY)
  endforeach()
endfunction()
"""


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in found if "__pycache__" not in path.parts}


def engine():
    return {f"cardiacmotion/{name}" for name in files_in(ROOT / "cardiacmotion")}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder, name = tmp_path_factory.mktemp("extension"), f"CardiacMotion-{cardiacmotion.__version__}"
    subprocess.run([sys.executable, ROOT / "Resources/make_extension.py", folder], check=True)
    shutil.unpack_archive(folder / f"{name}.zip", folder)
    assert "category Cardiac" in (folder / name / "share/Slicer-5.12/CardiacMotion.s4ext").read_text()
    return folder / name / "lib/Slicer-5.12/qt-scripted-modules"


def test_the_archive_holds_the_engine_and_what_cmake_installs(unpacked, tmp_path):
    assert files_in(unpacked) > engine()
    if not shutil.which("cmake"):
        pytest.skip("CMake is not installed")
    (tmp_path / "SlicerConfig.cmake").write_text(SLICER_CONFIG)
    (tmp_path / "empty.cmake").touch()
    subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path / "build", f"-DSlicer_DIR={tmp_path}"], check=True)
    assert files_in(tmp_path / "build/installed") == files_in(unpacked)


def test_the_modules_open_without_the_engines_packages(unpacked, tmp_path):
    code = """
import sys, types
from unittest.mock import MagicMock
for name in ("slicer", "slicer.i18n", "qt"):
    sys.modules[name] = MagicMock()
sys.modules["slicer.ScriptedLoadableModule"] = bases = types.ModuleType("bases")
bases.__getattr__ = lambda name: type(name, (), {})
sys.modules.update(dict.fromkeys(sys.argv[1:]))  # importing any of these now fails
import CardiacFlowTracking, PolyaffineAtlas, cardiacmotion
from cardiacmotion.scene.panels import apical_view, atlas_view, markers_view, startup, stress_view, study_view
print(cardiacmotion.__file__)
"""
    missing = ["nrrd", "sklearn", "scipy", *(line.partition(">")[0] for line in REQUIREMENTS.read_text().split())]
    environment = os.environ | {"PYTHONPATH": str(unpacked)}
    found = subprocess.check_output([sys.executable, "-c", code, *missing], cwd=tmp_path, env=environment, text=True)
    assert found.startswith(str(unpacked))


def test_slicer_is_asked_for_all_that_it_does_not_bundle():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [
        line for line in needed if line.partition(">")[0].lower() not in BUNDLED
    ] == REQUIREMENTS.read_text().split()


def test_the_wheel_holds_the_engine(tmp_path):
    shutil.copytree(ROOT / "cardiacmotion", tmp_path / "cardiacmotion")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert set(wheel.namelist()) > engine()

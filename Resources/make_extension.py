"""Writes the archives for Slicer's "Install from file": `make_extension.py FOLDER`. It needs no Slicer build."""

import json
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
SLICER = "Slicer-5.12"
MODULES = ("CardiacFlowTracking", "PolyaffineAtlas")


def description() -> str:
    """The `.s4ext` file, from CMake's variables and the catalogue entry."""
    cmake = re.findall(r'set\(EXTENSION_(\w+) "(.*)"\)', (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))
    entry = json.loads((ROOT / "Resources/CardiacMotion.json").read_bytes())
    source = {"scm": "git", "scmurl": entry["scm_url"], "scmrevision": entry["scm_revision"], "enabled": "1"}
    return "".join(f"{key.lower()} {value}\n" for key, value in [*source.items(), *cmake])


def main(out: Path) -> None:
    version = re.findall(r'__version__ = "(.*)"', (ROOT / "cardiacmotion/__init__.py").read_text(encoding="utf-8"))[0]
    name, skipped = f"CardiacMotion-{version}", shutil.ignore_patterns("__pycache__", "CMakeLists.txt", ".*")
    with TemporaryDirectory() as staging:
        scripts, share = Path(staging, name, "lib", SLICER, "qt-scripted-modules"), Path(staging, name, "share", SLICER)
        shutil.copytree(ROOT / "cardiacmotion", scripts / "cardiacmotion", ignore=skipped)
        for module in MODULES:
            shutil.copytree(ROOT / module, scripts, ignore=skipped, dirs_exist_ok=True)
        share.mkdir(parents=True)
        shutil.copy(ROOT / "LICENSE", share)
        (share / "CardiacMotion.s4ext").write_text(description(), encoding="utf-8")
        for kind in ("gztar", "zip"):
            print(shutil.make_archive(str(out.resolve() / name), kind, staging, name))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Asks pip's resolver whether the panels' first-use install would succeed in Slicer 5.12, on each system.

It needs the package index, and so is not one of the tests: `make resolve` runs it.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cardiacmotion.scene.requirements import WHEELS_ONLY, constraints, requirements

SLICERS_OWN = {
    "numpy": "2.4.6",
    "scipy": "1.17.1",
    "SimpleITK": "2.5.5",
    "pydicom": "3.0.2",
    "pillow": "12.2.0",
    "packaging": "26.2",
    "setuptools": "82.0.1",
}
SYSTEMS = {
    ("Linux", "x86_64"): ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 29))],
    ("Windows", "AMD64"): ["win_amd64"],
    ("Darwin", "x86_64"): ["macosx_14_0_x86_64"],
}


def resolve(folder, platforms, *arguments):
    options = ["--dry-run", "--quiet", "--disable-pip-version-check", "--target", folder, "--python-version", "3.12"]
    options += [f"--platform={name}" for name in platforms]
    subprocess.run([sys.executable, "-m", "pip", "install", WHEELS_ONLY, *options, *arguments], check=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        held = Path(folder, "constraints.txt")
        held.write_text(constraints(SLICERS_OWN), encoding="utf-8")
        for system, platforms in SYSTEMS.items():
            own, apart = requirements(*system)
            resolve(folder, platforms, "-c", held, *own)
            if apart:  # Slicer's scipy runs on the worker's numpy
                resolve(folder, platforms, *apart, f"scipy=={SLICERS_OWN['scipy']}")
            print(f"{' '.join(system)}: {len(own)} packages resolve beside Slicer's own, and {len(apart)} apart")

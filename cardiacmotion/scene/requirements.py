"""What the engine needs that Slicer does not bundle, and where each package goes.

Slicer on a Mac is built for x86_64, also on Apple silicon. numba's last release for that needs an older numpy than
Slicer's. There numba and its numpy go in a folder that only the worker reads.
"""

import platform
import sysconfig
from pathlib import Path

REQUIREMENTS = Path(__file__).with_name("panels") / "requirements.txt"
BUNDLED = ("numpy", "scipy", "simpleitk", "pydicom", "vtk", "pillow", "packaging", "setuptools")
WHEELS_ONLY = "--only-binary=:all:"
"""Users have no compiler, and a package's newest release may have no wheel for their machine."""
WORKER_PACKAGES = Path(sysconfig.get_path("purelib"), "cardiacmotion-worker")


def requirements(system: str | None = None, machine: str | None = None) -> tuple[list[str], list[str]]:
    """Those for Slicer's own Python, and those for the worker alone. By default they are this machine's."""
    lines = REQUIREMENTS.read_text(encoding="utf-8").split()
    is_intel_mac = (system or platform.system(), machine or platform.machine()) == ("Darwin", "x86_64")
    apart = [line for line in lines if is_intel_mac and line.startswith("numba")]
    return [line for line in lines if line not in apart], apart


def constraints(versions: dict[str, str]) -> str:
    """A file for pip that holds Slicer's own packages, among those installed, at their versions."""
    held = [f"{name}=={version}" for name, version in versions.items() if name.lower() in BUNDLED]
    return "\n".join([WHEELS_ONLY, *held, ""])

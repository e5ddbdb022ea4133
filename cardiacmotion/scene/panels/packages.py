"""Installs what the engine needs and Slicer does not bundle."""

from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
BUNDLED = ("numpy", "scipy", "simpleitk", "pydicom", "vtk", "pillow", "packaging", "setuptools")


def ensure_packages() -> None:
    """Asks once. Slicer's own packages are held at their versions, so pip cannot replace one."""
    import slicer.packaging

    held = {found.name: found.version for found in distributions() if (found.name or "").lower() in BUNDLED}
    with TemporaryDirectory() as folder:
        constraints = Path(folder, "constraints.txt")
        constraints.write_text("".join(f"{name}=={version}\n" for name, version in held.items()), encoding="utf-8")
        slicer.packaging.pip_ensure(
            slicer.packaging.load_requirements(REQUIREMENTS), constraints, requester="CardiacMotion"
        )

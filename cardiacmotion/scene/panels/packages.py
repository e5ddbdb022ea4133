"""Installs what the engine needs and Slicer does not bundle."""

from importlib.metadata import distributions
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

import slicer

from cardiacmotion.errors import InputError
from cardiacmotion.scene import requirements as needs
from cardiacmotion.scene.jobs import stop_idle_workers
from cardiacmotion.scene.panels.text import _

NAME = "CardiacMotion"


def missing_packages() -> tuple[list[str], list[str]]:
    """From Slicer's own Python, and from the worker's folder."""
    import slicer.packaging

    own, apart = needs.requirements()
    has_worker = any(found.name == "numba" for found in distributions(path=[str(needs.WORKER_PACKAGES)]))
    return [line for line in own if not slicer.packaging.pip_check(line)], [] if has_worker else apart


def ensure_packages() -> None:
    """Asks first, unless Slicer runs with `--testing`. pip cannot replace a package of Slicer's own."""
    own, apart = missing_packages()
    if not own and not apart:
        return
    question = _("CardiacMotion needs to download and install some Python packages. Slicer's own stay as they are.")
    if not slicer.util.confirmOkCancelDisplay(question, NAME, detailedText="\n".join(own + apart)):
        raise InputError(_("That needs the packages to be installed."))
    stop_idle_workers()  # Windows cannot replace a library that is loaded
    try:
        _install(own, apart)
    except CalledProcessError:  # Slicer has shown pip's own words
        raise InputError(
            _("pip could not install the packages. It needs the network, and to write in Slicer's folder.")
        ) from None


def _install(own: list[str], apart: list[str]) -> None:
    with TemporaryDirectory() as folder:
        held = Path(folder, "constraints.txt")
        versions = {found.name or "": found.version for found in distributions()}
        held.write_text(needs.constraints(versions), encoding="utf-8")
        slicer.packaging.pip_ensure(own, held, prompt_install=False, requester=NAME, skip_in_testing=False)
    if apart:
        options = [needs.WHEELS_ONLY, "--upgrade", "--target", str(needs.WORKER_PACKAGES)]
        slicer.packaging.pip_install([*options, *apart], requester=NAME)

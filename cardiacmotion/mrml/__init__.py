"""MRML nodes from the engine's objects, and back. Only this package knows RAS."""

import sys
from importlib.util import find_spec

from cardiacmotion.errors import InputError, missing_package


def check_available() -> None:
    if find_spec("slicer") is None:
        if sys.version_info >= (3, 14):
            raise InputError("writing a scene needs slicer-core, which has no build for this Python; use Python 3.12")
        raise missing_package("writing a scene", "slicer-core==5.12.4.0")

"""MRML nodes from the engine's objects, and back. Only this package knows RAS."""

from importlib.util import find_spec

from cardiacmotion.errors import missing_package


def check_available() -> None:
    if find_spec("slicer") is None:
        raise missing_package("writing a scene", "slicer-core==5.12.4.0")

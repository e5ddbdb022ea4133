"""MRML nodes in and out. This is the only package that imports slicer, and the only one that knows RAS."""

from importlib.util import find_spec

from cardiacmotion.errors import missing_package


def check_available() -> None:
    if find_spec("slicer") is None:
        raise missing_package("writing a scene", "slicer-core==5.12.4.0")

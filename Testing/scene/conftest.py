import pytest
import slicer

from Testing import studies
from Testing.host import desktop


@pytest.fixture(scope="session")
def application():
    return desktop.install()


@pytest.fixture
def scene(application):
    slicer.mrmlScene.Clear()
    desktop.errors_shown.clear()
    return slicer.mrmlScene


@pytest.fixture
def logic(scene):
    import PolyaffineAtlas

    return PolyaffineAtlas.PolyaffineAtlasLogic()


@pytest.fixture
def nodes(scene):
    """The sequence, outline and landmarks of a simulated cine study."""
    from cardiacmotion.mrml.outline_nodes import add_sample

    return add_sample(scene, studies.cine(), "cine")

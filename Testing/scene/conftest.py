import pytest

slicer = pytest.importorskip("slicer", reason="slicer-core is not installed; it has no build for Python 3.14 or later")

from Testing import studies
from Testing.host import desktop, pythonqt
from Testing.scene.driving import Panel, add_study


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
    return add_study(scene, studies.cine())


@pytest.fixture
def panel(scene, monkeypatch):
    """Opens a module's panel by its name."""
    opened = []
    yield lambda name: opened.append(Panel(name, monkeypatch)) or opened[-1]
    for each in opened:
        each.widget.cleanup()
    errors, pythonqt.slot_errors[:] = pythonqt.slot_errors[:], []
    assert errors == []


@pytest.fixture(scope="session")
def exam_content(whole):
    from cardiacmotion.mrml.content import content_of

    return content_of(whole)


@pytest.fixture
def exam_nodes(logic, scene, exam, exam_content):
    """The stack of an exam with long-axis views, and its result."""
    from cardiacmotion.mrml.result_nodes import add_images, add_result

    sequence = add_images(scene, exam.sequence, "Exam")
    return sequence, add_result(scene, exam_content, "Exam fit", sequence)

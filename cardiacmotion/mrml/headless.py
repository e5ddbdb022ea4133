"""A scene without the desktop, from the slicer-core package."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import slicer

from cardiacmotion.mrml.content import content_of
from cardiacmotion.mrml.nodes import Node
from cardiacmotion.mrml.result_nodes import add_images, add_result
from cardiacmotion.study.result import Result

_LOGICS = {"Colors": "Color", "Segmentations": "SegmentationsModule", "Transforms": "Transform"} | {
    name: name for name in ("Volumes", "Sequences", "Markups", "Models", "Tables", "Plots", "Texts")
}


@contextmanager
def headless_scene() -> Iterator[tuple[Node, Node]]:
    """An empty scene and its application logic, with the module logics that keep sequences playing."""
    with TemporaryDirectory() as home:
        Path(home, "share", "ColorFiles").mkdir(parents=True)
        application, scene = slicer.vtkSlicerApplicationLogic(), slicer.vtkMRMLScene()
        application.SetHomeDirectory(home)
        application.SetShareDirectory("share")
        cache, files = slicer.vtkCacheManager(), slicer.vtkDataIOManager()
        cache.SetRemoteCacheDirectory(os.fspath(Path(home, "cache")))
        files.SetCacheManager(cache)
        scene.SetDataIOManager(files)
        application.SetMRMLScene(scene)
        logics = {module: getattr(slicer, f"vtkSlicer{stem}Logic")() for module, stem in _LOGICS.items()}
        for module, logic in logics.items():
            logic.SetMRMLApplicationLogic(application)
            application.SetModuleLogic(module, logic)
            logic.SetMRMLScene(scene)
        yield scene, application


def write_scene(result: Result, path: Path) -> None:
    """A scene with the result and its images, and nothing of what the desktop may have open."""
    with headless_scene() as (scene, _):
        images = result.sequence and add_images(scene, result.sequence, "Images")
        group = add_result(scene, content_of(result), "Strain", images)
        if images:
            for view in ("Red", "Yellow", "Green"):
                layers = slicer.vtkMRMLSliceCompositeNode()
                layers.SetLayoutName(view)
                layers.SetBackgroundVolumeID(group["browser"].GetProxyNode(images).GetID())
                scene.AddNode(layers)
        if not scene.WriteToMRB(os.fspath(path)):
            raise OSError(0, "Slicer's libraries could not write the scene")

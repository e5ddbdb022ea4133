"""What both modules do with one study. The engine is imported late, so a module opens with nothing installed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import slicer

import cardiacmotion
from cardiacmotion.errors import InputError
from cardiacmotion.mrml import database, display, views
from cardiacmotion.mrml.deleting import follow_deletions
from cardiacmotion.mrml.nodes import WAITING, Group, Node, as_group, groups_of, long_axes_of, set_long_axes
from cardiacmotion.mrml.placing import add_landmarks
from cardiacmotion.scene.jobs import Job

File = str | PathLike[str]


class StudyLogic:
    """Nodes in, nodes out. A result is a `Group`: `result["wall"]`, `result["strain"]` and so on are its nodes.

    Calls that take `wait` block by default. With `wait=False` they return a `Job` to poll or cancel.
    """

    method = "track"
    sample = "echo"

    def __init__(self, scene: Node | None = None) -> None:
        self.scene = scene or slicer.mrmlScene
        follow_deletions(self.scene)

    def openSequence(
        self, paths: File | Sequence[File], wait: bool = True, view: str | None = None, series: Sequence[int] = ()
    ) -> Any:
        """A sequence node from a 4D file, a DICOM folder, a file for each frame, or a 2D clip of a named `view`."""
        from cardiacmotion.api.inputs import as_view
        from cardiacmotion.mrml.result_nodes import add_images

        arguments = {"given": paths, "plane": view, "series": series}
        return self._run(as_view, arguments, lambda images: add_images(self.scene, images, "Study"), wait)

    def studyFiles(self, uid: str) -> list[str]:
        """Of a study in Slicer's DICOM database, by its Study Instance UID. Give them to `openSequence`."""
        return database.files_of_study(uid)

    def listSeries(self, paths: File | Sequence[File], wait: bool = True) -> Any:
        """A row for each series of an exam, with what `openSequence` would use it for."""
        return self._run(cardiacmotion.series, {"dicom": paths}, list, wait)

    def openLongAxes(self, sequence: Node, paths: Sequence[File], wait: bool = True) -> Any:
        """Add long-axis views to a stack, from a file or a DICOM folder for each. A stack's own folder needs none."""
        from cardiacmotion.api.inputs import as_long_axes
        from cardiacmotion.mrml.result_nodes import add_images

        def finish(views: Sequence[Any]) -> list[Node]:
            nodes = [add_images(self.scene, replace(view, source=None), "Long axis") for view in views]
            self.setLongAxes(sequence, self.longAxes(sequence) + nodes)
            return nodes

        return self._run(as_long_axes, {"given": paths}, finish, wait)

    def longAxes(self, sequence: Node) -> list[Node]:
        """The sequence nodes that are fitted together with a stack's."""
        return long_axes_of(sequence)

    def setLongAxes(self, sequence: Node, views: Sequence[Node]) -> None:
        set_long_axes(sequence, views)

    def createSample(self, family: str = "rca", wait: bool = True) -> Any:
        """The sequence, outline and landmarks of a simulated study."""
        from cardiacmotion.mrml.outline_nodes import add_sample
        from cardiacmotion.scene import tasks

        add = partial(add_sample, self.scene, name=f"Simulated {self.sample}")
        return self._run(tasks.sample, {"modality": self.sample, "family": family}, lambda parts: add(*parts), wait)

    def createLandmarks(self, view: str | None = None) -> Node:
        """A point list with the four names, or the two of an apical `view`, none of them placed yet."""
        return add_landmarks(self.scene, bool(view))

    def findLandmarks(self, sequence: Node, wait: bool = True, **settings: Any) -> Any:
        """A new point list with the landmarks that the images show, and the frame that it belongs to."""
        from cardiacmotion.mrml.outline_nodes import add_placed
        from cardiacmotion.mrml.reading import read_sequence_node

        def finish(found: Any) -> tuple[Node, int]:
            return add_placed(self.scene, found.landmarks), found.frame

        return self._run(
            cardiacmotion.find_landmarks, {"sequence": read_sequence_node(sequence)} | settings, finish, wait
        )

    def findCuts(self, sequence: Node, landmarks: Node | None = None, wait: bool = True) -> Any:
        """The heart's short axis and apical views, for `showStudy`. They are empty if it cannot be found."""
        from cardiacmotion.mrml.reading import read_landmarks_node, read_sequence_node
        from cardiacmotion.scene import tasks

        if landmarks:
            return self._run(tasks.cuts_through, {"landmarks": read_landmarks_node(landmarks)}, list, wait)
        return self._run(tasks.heart_cuts, {"sequence": read_sequence_node(sequence)}, list, wait)

    def showStudy(self, sequence: Node | None, result: Group | Node | None = None, cuts: Sequence[Any] = ()) -> None:
        """Lay the views out: the short axis, the wall and each long axis, along a result's axes or along `cuts`."""
        views.show_study(sequence, result and as_group(result), cuts)

    def copyLandmarks(self, result: Group | Node) -> Node | None:
        """Those that a result started from, as a point list to move and give to `analyse`."""
        from cardiacmotion.mrml.outline_nodes import add_placed

        landmarks = self.getResult(result).landmarks
        return landmarks and add_placed(self.scene, landmarks)

    def drawOutline(
        self, sequence: Node, landmarks: Node, reference_frame: int = 0, wait: bool = True, **settings: Any
    ) -> Any:
        """A new segmentation node with the cavity and the wall."""
        from cardiacmotion.mrml.outline_nodes import add_outline
        from cardiacmotion.mrml.reading import read_landmarks_node, read_sequence_node
        from cardiacmotion.study.own_outlines import Origin

        images = read_sequence_node(sequence)
        images.check_frame(reference_frame, "the reference frame")
        placed = read_landmarks_node(landmarks, bool(settings.get("view")))
        settings |= {"reference_frame": reference_frame}
        arguments = {"sequence": images, "landmarks": placed, **settings}
        if not images.long_axes:  # those are brought into step by the whole beat
            arguments |= {"sequence": images.part(range(reference_frame, reference_frame + 1)), "reference_frame": 0}
        origin = Origin(replace(placed, frame=reference_frame)).text

        def finish(drawn: Any) -> Node:
            return add_outline(self.scene, replace(drawn, drawn_from=origin))

        return self._run(cardiacmotion.outline, arguments, finish, wait)

    def addHandles(self, outline: Node, sequence: Node) -> Node:
        """Points on an outline's surfaces. Move some, then call `dragOutline`."""
        from cardiacmotion.mrml.outline_nodes import add_handles

        return add_handles(outline, sequence)

    def dragOutline(self, outline: Node, handles: Node, sequence: Node) -> None:
        """Bend the outline so that it passes through its handles again."""
        from cardiacmotion.mrml.outline_nodes import drag_arguments, replace_outline
        from cardiacmotion.scene import tasks

        replace_outline(outline, self._compute(tasks.dragged, **drag_arguments(outline, handles, sequence)))

    def analyse(
        self,
        sequence: Node,
        outline: Node | None = None,
        landmarks: Node | None = None,
        points: Node | None = None,
        regions: Node | None = None,
        wait: bool = True,
        *,
        labels_at: Mapping[int, Node] | None = None,
        **settings: Any,
    ) -> Any:
        """The result. It replaces this module's earlier one for the sequence, unless that was corrected.

        With no outline and no landmarks, the heart is found. `labels_at` are outlines of other frames, and
        `settings` are the command's options.
        """
        from cardiacmotion.mrml import reading
        from cardiacmotion.scene import tasks

        placed = landmarks and reading.read_landmarks_node(landmarks, bool(settings.get("view")))
        arguments = {
            "method": self.method,
            "sequence": reading.read_sequence_node(sequence),
            "labels": outline and reading.read_labels_node(outline, "the outline"),
            "landmarks": placed,
            "points": points and reading.read_points_node(points),
            "regions": regions and reading.read_labels_node(regions, "the regions"),
            "labels_at": {t: reading.read_labels_node(node, "an outline") for t, node in (labels_at or {}).items()},
        }

        def finish(content: Any) -> Group:
            earlier = [
                group for group in self.results() if group["images"] is sequence and group.note("method") == self.method
            ]
            return self._show(content, sequence, [group for group in earlier if not is_corrected(group)])

        return self._run(tasks.analysed, arguments | settings, finish, wait)

    def results(self) -> list[Group]:
        return groups_of(self.scene, "result")

    def getResult(self, result: Group | Node) -> Any:
        """The engine's `Result`, with its summary, curves and motion."""
        from cardiacmotion.api.outputs import ResultOutput
        from cardiacmotion.study.storage import result_from_text

        return ResultOutput.of(result_from_text(as_group(result).record.GetText()))

    def openResult(self, folder: File, sequence: Node | None = None, wait: bool = True) -> Any:
        """Show a result folder, over its images if their sequence is given."""
        from cardiacmotion.scene import tasks

        return self._run(tasks.opened, {"result": folder}, lambda content: self._show(content, sequence, []), wait)

    def deleteResult(self, result: Group | Node) -> None:
        """With all its nodes. Its images stay."""
        as_group(result).remove()

    def exportResult(self, result: Group | Node, folder: File, wait: bool = True) -> Any:
        """Write the result folder that the command line would."""
        return self.saveOutput(self.getResult(result), folder, wait)

    def saveOutput(self, output: Any, folder: File, wait: bool = True) -> Any:
        """Write a comparison, a combination, or anything else of the engine's that has a `save`."""
        return self._run(output.save, {"folder": folder}, lambda _: folder, wait)

    def exportFigures(self, result: Group | Node, folder: File, wait: bool = True) -> Any:
        """Write its figures as SVG, and its beat as a movie."""
        return self._run(self.getResult(result).export, {"out": folder}, lambda _: folder, wait)

    def exportDicom(
        self,
        result: Group | Node,
        dicom: File | Sequence[File],
        folder: File,
        wait: bool = True,
        series: Sequence[int] = (),
    ) -> Any:
        """Write DICOM SEG and a structured report for the exam's own `dicom` files. Gives the files' paths."""
        arguments = {"result": self.getResult(result), "dicom": dicom, "out": folder, "series": series}
        return self._run(cardiacmotion.to_dicom, arguments, list, wait)

    def showMeasure(self, result: Group | Node, measure: str) -> None:
        """Colour the wall by "radial_percent", "circumferential_percent", "quality", "segment" and so on."""
        display.colour_wall(as_group(result), measure)

    def showFrame(self, result: Group | Node, frame: int) -> None:
        display.show_frame(as_group(result), frame)

    def showTrajectories(self, result: Group | Node, shown: bool = True) -> None:
        as_group(result)["trajectories"].GetDisplayNode().SetVisibility(shown)

    def highlightSegment(self, result: Group | Node, segment: int | None) -> None:
        """Mark one of the 17 segments in the 3D and slice views, or none."""
        display.highlight(as_group(result), segment)

    def showWorstFrame(self, result: Group | Node) -> int:
        """Go to the frame that the images bear out least."""
        frame = int(as_group(result).note("worst_frame"))
        self.showFrame(result, frame)
        return frame

    def copyContours(self, result: Group | Node, frame: int) -> Node:
        """One frame's contours as a segmentation of its own, to edit and give to `correct`."""
        from cardiacmotion.mrml.outline_nodes import add_copy

        group = as_group(result)
        if group["segmentation frames"] is None:
            raise InputError("the result's contours were deleted; export it, and open it again")
        contours = group["segmentation frames"].GetNthDataNode(display.place_of(group, frame))
        return add_copy(self.scene, contours, f"Outline of frame {frame}")

    def correct(
        self,
        result: Group | Node,
        frame: int | None = None,
        points: Node | None = None,
        outline: Node | None = None,
        wait: bool = True,
        *,
        through: Mapping[int, Node] | None = None,
        labels_at: Mapping[int, Node] | None = None,
    ) -> Any:
        """Replace a result with one whose wall passes through the points, or follows the outline, on a frame.

        `through` and `labels_at` give the same for any number of frames.
        """
        from cardiacmotion.mrml.reading import read_labels_node, read_points_node, read_sequence_node
        from cardiacmotion.scene import tasks

        if frame is None and (points or outline):
            raise InputError("name the frame that the points or the outline are on")
        group = as_group(result)
        clicked, drawn = dict(through or {}), dict(labels_at or {})
        for by_frame, node in ((clicked, points), (drawn, outline)):
            if node and frame is not None:
                by_frame[frame] = node
        arguments = {
            "stored": group.record.GetText(),
            "through": {t: placed for t, node in clicked.items() if (placed := read_points_node(node))},
            "planes": np.array(group.note("cuts")[1:]) if views.fitted_views(group) else [],
            "labels_at": {t: read_labels_node(node, f"the outline of frame {t}") for t, node in drawn.items()},
            "images": group["images"] and read_sequence_node(group["images"]),
        }
        name, images = group.name, group["images"]
        return self._run(tasks.corrected, arguments, lambda content: self._show(content, images, [group], name), wait)

    def compareResults(self, results: Sequence[Group | Node], names: Sequence[str] | None = None) -> Any:
        """Rest against stress: the engine's comparison, with its `table` and `save`."""
        return cardiacmotion.compare([self.getResult(result) for result in results], names)

    def combineResults(self, results: Sequence[Group | Node]) -> Any:
        """Apical views of one heart: the engine's combination, with its `summary` and `save`."""
        return self._compute(cardiacmotion.combine, results=[self.getResult(result) for result in results])

    def compareMarkers(self, result: Group | Node, crystals: File) -> Any:
        """Against implanted crystals in a CSV file: the engine's comparison, with its `describe` and `save`."""
        return self._compute(cardiacmotion.markers, result=self.getResult(result), crystals=crystals)

    def _show(self, content: Any, sequence: Node | None, earlier: list[Group], name: str = "") -> Group:
        from cardiacmotion.mrml.result_nodes import add_result

        if sequence is not None and sequence.GetScene() is None:
            raise InputError("the sequence was removed from the scene while it was being analysed")
        earlier = [group for group in earlier if group.scene]
        own = f"{sequence.GetName()} {content.notes['method']}" if sequence else "Result"
        return add_result(self.scene, content, earlier[0].name if earlier else name or own, sequence, earlier)

    def _compute(self, function: Callable[..., Any], **arguments: Any) -> Any:
        return self._run(function, arguments, lambda value: value, wait=True)

    @staticmethod
    def _run(function: Callable[..., Any], arguments: dict[str, Any], finish: Callable[[Any], Any], wait: bool) -> Any:
        """A blocking call runs in Slicer's own process, unless that has no numba."""
        from cardiacmotion.imaging.kernels import CAN_COMPILE

        if wait and CAN_COMPILE:
            return finish(function(**arguments))
        job = Job(function, arguments, finish)
        return job.wait() if wait else job


def is_corrected(result: Group) -> bool:
    """Or is being corrected. The first release has it only in the description."""
    waiting = any(map(result.by_frame, WAITING))
    return (
        waiting or bool(result.note("corrected")) or "The user corrected" in " ".join(result.note("description") or [])
    )

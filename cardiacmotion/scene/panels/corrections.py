"""The corrections that wait for Update: points and contours, on any number of frames.

They are the result's own nodes, so they stay with it while another is shown.
"""

from cardiacmotion.mrml import display
from cardiacmotion.mrml.nodes import WAITING, Group, Node
from cardiacmotion.mrml.placing import place_points, stop_placing
from cardiacmotion.scene.panels.presenter import Presenter

POINTS, OUTLINE = WAITING


class Corrections:
    def __init__(self, presenter: Presenter) -> None:
        self.presenter = presenter

    def waiting(self, role: str) -> dict[int, Node]:
        """Of the chosen result, by frame. Scenes from before 0.7 hold one node in each role on the panel."""
        if not (record := self.presenter.node("result")):
            return {}
        if stored := self.presenter.node(role):
            Group(record).own(stored, f"{role} {self.presenter.value('fix_frame')}")
            self.presenter.choose(role, None)
        return Group(record).by_frame(role)

    @property
    def frames(self) -> list[int]:
        return sorted({*self.waiting(POINTS), *self.waiting(OUTLINE)})

    def begin(self, role: str) -> Node:
        """A node for the user to correct the shown frame in."""
        result = Group(self.presenter.node("result"))
        result["browser"].SetPlaybackActive(False)
        stop_placing(result.scene)
        display.place_of(result, frame := display.shown_frame(result))
        node = self.waiting(role).get(frame) or result.own(
            result.scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode", f"Frame {frame}")
            if role == POINTS
            else self.presenter.logic.copyContours(result, frame),
            f"{role} {frame}",
        )
        if role == POINTS:
            place_points(node)
            node.GetDisplayNode().SetPointLabelsVisibility(False)
        return node

    def show(self, frame: int | None) -> None:
        """Only that frame's. Placing ends on leaving a frame, or a click would be kept for the wrong one."""
        for role in WAITING:
            for own, node in self.waiting(role).items():
                node.SetDisplayVisibility(own == frame)
                if own != frame:
                    stop_placing(node.GetScene(), node)

    def discard(self) -> None:
        self.show(None)  # or the point that was last under the mouse stays drawn
        for role in WAITING:
            for node in self.waiting(role).values():
                Group(self.presenter.node("result")).drop(node)

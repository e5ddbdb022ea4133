"""The corrections that wait for Update: points and contours, on any number of frames."""

from cardiacmotion.mrml import display
from cardiacmotion.mrml.nodes import Group, Node
from cardiacmotion.mrml.placing import place_points, stop_placing
from cardiacmotion.scene.panels.presenter import Presenter

POINTS, OUTLINE = "fix points", "fix outline"


class Corrections:
    def __init__(self, presenter: Presenter) -> None:
        self.presenter = presenter

    def waiting(self, role: str) -> dict[int, Node]:
        """By frame. Scenes from before 0.7 hold one node in each role, and its frame apart."""
        if stored := self.presenter.node(role):
            self.presenter.choose(f"{role} {self.presenter.value('fix_frame')}", stored)
            self.presenter.choose(role, None)
        return self.presenter.by_frame(role)

    @property
    def frames(self) -> list[int]:
        return sorted({*self.waiting(POINTS), *self.waiting(OUTLINE)})

    def begin(self, role: str) -> Node:
        """A node for the user to correct the shown frame in."""
        presenter, result = self.presenter, Group(self.presenter.node("result"))
        result["browser"].SetPlaybackActive(False)
        stop_placing(result.scene)
        display.place_of(result, frame := display.shown_frame(result))
        node = self.waiting(role).get(frame) or (
            result.scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode", f"Frame {frame}")
            if role == POINTS
            else presenter.logic.copyContours(result, frame)
        )
        presenter.choose(f"{role} {frame}", node)
        if role == POINTS:
            place_points(node)
            node.GetDisplayNode().SetPointLabelsVisibility(False)
        return node

    def show(self, frame: int) -> None:
        """Only that frame's. Placing ends on leaving a frame, or a click would be kept for the wrong one."""
        for role in (POINTS, OUTLINE):
            for own, node in self.waiting(role).items():
                node.SetDisplayVisibility(own == frame)
                if own != frame:
                    stop_placing(node.GetScene(), node)

    def discard(self) -> None:
        for role in (POINTS, OUTLINE):
            for frame, node in self.waiting(role).items():
                stop_placing(node.GetScene(), node)
                self.presenter.remove(f"{role} {frame}")

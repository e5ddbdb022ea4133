"""A panel's state. All of it is on the module's parameter node, so a saved scene brings it back."""

import json
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from cardiacmotion.errors import InputError
from cardiacmotion.mrml.nodes import Group, Node, references_by_frame
from cardiacmotion.scene.jobs import Job


class Presenter:
    def __init__(self, logic: Any) -> None:
        self.logic = logic
        self._running: Job | None = None
        self._aside = False
        self._then: Callable[[Any], Any] = str

    @property
    def parameters(self) -> Node:
        return self.logic.getParameterNode()

    def node(self, role: str) -> Node:
        """Or None."""
        return self.parameters.GetNodeReference(role)

    def group(self, role: str) -> Group | None:
        """None also if the user has deleted the nodes that show it."""
        record = self.node(role)
        return Group(record) if record and Group(record)["wall"] and Group(record)["browser"] else None

    def choose(self, role: str, node: Node | Group | None) -> None:
        node = node.record if isinstance(node, Group) else node
        self.parameters.SetNodeReferenceID(role, node.GetID() if node else None)

    def by_frame(self, role: str) -> dict[int, Node]:
        return references_by_frame(self.parameters, role)

    def remove(self, role: str) -> None:
        """From the scene."""
        if node := self.node(role):
            self.choose(role, None)
            node.SetDisplayVisibility(False)  # or the point that was last under the mouse stays drawn
            node.GetScene().RemoveNode(node)

    def value(self, name: str, default: Any = None) -> Any:
        text = self.parameters.GetParameter(name)
        return default if text in ("", "null") and default is not None else json.loads(text or "null")

    def set_value(self, name: str, value: Any) -> None:
        self.parameters.SetParameter(name, json.dumps(value))

    def settings(self, kind: type[Any]) -> dict[str, Any]:
        return {setting.name: self.value(setting.name, setting.default) for setting in fields(kind)}

    def settings_problem(self, kind: type[Any]) -> str:
        try:
            kind(**self.settings(kind))
        except InputError as error:
            return f"{str(error)[0].upper()}{str(error)[1:]}."
        return ""

    def start(self, job: Job, then: Callable[[Any], Any] = str, aside: bool = False) -> None:
        """Work that is put `aside` leaves the panel free, and gives way to any other."""
        self.cancel()
        self._running, self._then, self._aside = job, then, aside

    def save(self, output: Any, folder: str) -> None:
        self.start(self.logic.saveOutput(output, folder, wait=False))

    @property
    def job(self) -> Job | None:
        """The one that the user is waiting for."""
        return None if self._aside else self._running

    @property
    def is_working(self) -> bool:
        return self._running is not None

    def poll(self) -> None:
        job, self._running = self._running, None  # a job that fails is over too
        if job and job.poll():
            self._then(job.output)
        else:
            self._running = job

    def leave_scene(self) -> None:
        """The scene is about to close, or to take in another, which replaces the panel's state."""
        self.cancel()

    def cancel(self) -> None:
        if self._running:
            self._running.cancel()
        self._running = None

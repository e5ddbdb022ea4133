"""Apical views of one heart, joined."""

from functools import partial
from typing import Any

from cardiacmotion.mrml.nodes import Node
from cardiacmotion.reports.bullseye import PALETTES
from cardiacmotion.scene.panels.charts import Bullseye
from cardiacmotion.scene.panels.study_presenter import StudyPresenter
from cardiacmotion.scene.panels.text import _
from cardiacmotion.scene.panels.view import View, ask_folder, if_given

ROLES = ("firstView", "secondView", "thirdView")


class ApicalView:
    def __init__(self, view: View, presenter: StudyPresenter, ui: Any) -> None:
        self.presenter, self.ui = presenter, ui
        self._bullseye = Bullseye(ui.combinedView)
        self._joined: list[Node] = []
        self._combination: Any = None
        for role in ROLES:
            view.bind_node(getattr(ui, f"{role}Selector"), role, kind="result")
        view.on_click(ui.combineButton, self._combine)
        view.on_click(ui.exportCombinationButton, if_given(partial(ask_folder, _("An empty folder")), self._export))
        view.painters.append(self._paint)

    @property
    def _chosen(self) -> list[Node]:
        return [node for role in ROLES if (node := self.presenter.node(role))]

    def _combine(self) -> None:
        self._combination, self._joined = self.presenter.logic.combineResults(self._chosen), self._chosen
        self._bullseye.show(
            self._combination.at_end_systole[:, 2],
            PALETTES["longitudinal_percent"],
            self._combination.segments.poor(),
            None,
        )
        self.ui.combinedLabel.setText("\n".join(self._combination.describe()))
        self._paint()

    def _export(self, folder: str) -> None:
        self.presenter.save(self._combination, folder)

    def _paint(self) -> None:
        """What is shown goes as soon as a view is changed, corrected or removed."""
        self.ui.combineButton.setEnabled(len(self._chosen) > 1)
        self.ui.combinationWidget.setVisible(bool(self._joined) and self._joined == self._chosen)

"""A result against implanted crystals."""

from functools import partial
from typing import Any

from cardiacmotion.mrml.nodes import Node
from cardiacmotion.scene.panels.study_presenter import StudyPresenter
from cardiacmotion.scene.panels.text import _
from cardiacmotion.scene.panels.view import View, ask_files, ask_folder, if_given


class MarkersView:
    def __init__(self, view: View, presenter: StudyPresenter, ui: Any) -> None:
        self.presenter, self.ui = presenter, ui
        self._compared: Node | None = None
        ask = partial(ask_files, _("A table with the columns frame,crystal,l,p,s,cubes"), "*.csv")
        view.on_click(ui.markersButton, if_given(ask, self._compare))
        view.painters.append(self._paint)

    def _compare(self, files: list[str]) -> None:
        result = self.presenter.node("result")
        comparison = self.presenter.logic.compareMarkers(result, files[0])
        self.ui.markersLabel.setText("\n".join(comparison.describe()))
        self._compared = result
        if folder := ask_folder(_("An empty folder, for the comparison")):
            self.presenter.save(comparison, folder)

    def _paint(self) -> None:
        result = self.presenter.node("result")
        self.ui.markersButton.setEnabled(result is not None and self.presenter.job is None)
        self.ui.markersLabel.setVisible(result is not None and result is self._compared)

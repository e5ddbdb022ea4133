"""The choice among an exam's series. Their descriptions can name a patient, so none of this is kept in the scene."""

from functools import partial
from typing import Any

from cardiacmotion.scene.panels.study_presenter import StudyPresenter
from cardiacmotion.scene.panels.text import _
from cardiacmotion.scene.panels.view import View, ask_folder, if_given


class SeriesView:
    def __init__(self, view: View, presenter: StudyPresenter, ui: Any) -> None:
        self.presenter, self.ui = presenter, ui
        self._folder, self._numbers = "", list[int]()
        view.on_click(ui.seriesButton, if_given(partial(ask_folder, _("A DICOM folder")), self._list))
        view.on_click(ui.openSeriesButton, self._open)
        view.on(ui.seriesList, "itemSelectionChanged()", view.refresh)
        view.painters.append(self._paint)

    @property
    def _selected(self) -> list[int]:
        return [number for row, number in enumerate(self._numbers) if self.ui.seriesList.item(row).isSelected()]

    def _list(self, folder: str) -> None:
        self.presenter.start(self.presenter.logic.listSeries(folder, wait=False), partial(self._show, folder))

    def _show(self, folder: str, rows: list[Any]) -> None:
        """What would be used is selected."""
        line, listing = _("{number}  {description}: {kind}, {slices} × {frames} frames  {remark}"), self.ui.seriesList
        self._numbers = []
        listing.clear()
        listing.addItems([line.format(**vars(row)) for row in rows])
        for place, row in enumerate(rows):
            listing.item(place).setSelected(bool(row.use))
        self._folder, self._numbers = folder, [row.number for row in rows]

    def _open(self) -> None:
        self.presenter.open(self._folder, self._selected)
        self._numbers = []

    def _paint(self) -> None:
        self.ui.seriesWidget.setVisible(bool(self._numbers))
        self.ui.openSeriesButton.setEnabled(bool(self._selected))

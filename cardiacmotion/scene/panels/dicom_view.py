"""DICOM in and out: a study from Slicer's database, the choice among its series, and a result for the archive.

The lists can name a patient, so none of this is kept in the scene.
"""

from functools import partial
from typing import Any

import slicer

from cardiacmotion.errors import InputError
from cardiacmotion.mrml import database
from cardiacmotion.mrml.nodes import Group
from cardiacmotion.scene.panels.study_presenter import Source, StudyPresenter
from cardiacmotion.scene.panels.text import _
from cardiacmotion.scene.panels.view import View, ask_folder, if_given


class DicomView:
    def __init__(self, view: View, presenter: StudyPresenter, ui: Any) -> None:
        self.presenter, self.ui = presenter, ui
        self._studies: list[database.Listed] = []
        self._numbers: list[int] = []
        self._listed: Source | None = None
        view.on_click(ui.databaseButton, self._list_studies, engine=False)
        view.on(ui.studyFilterEdit, "textChanged(QString)", self._filter)
        view.on_click(ui.openStudyButton, self._open_study)
        view.on_click(ui.seriesButton, self._list_series)
        view.on_click(ui.openSeriesButton, self._open_series)
        view.on_click(ui.exportDicomButton, if_given(partial(ask_folder, _("An empty folder")), self._export))
        for listing in (ui.studyList, ui.seriesList):
            view.on(listing, "itemSelectionChanged()", view.refresh)
        view.painters.append(self._paint)

    @staticmethod
    def _selected(listing: Any, rows: list[Any]) -> list[Any]:
        items = map(listing.item, range(len(rows)))
        return [row for row, item in zip(rows, items, strict=True) if item.isSelected() and not item.isHidden()]

    def _list_studies(self) -> None:
        """Or put the list away. The study that the chosen sequence was loaded from is selected."""
        shown, self._studies, sequence = self._studies, [], self.presenter.node("sequence")
        if shown:
            return
        if not (studies := database.loaded_clips(self.presenter.logic.scene) + database.studies()):
            raise InputError(_("Slicer's DICOM database is empty. Import the exam there, or open its folder here."))
        own = (sequence and (database.clip_of(sequence) or database.study_of(sequence))) or None
        self.ui.studyFilterEdit.clear()
        self.ui.studyList.clear()
        self.ui.studyList.addItems([_("Loaded clip: ") * bool(study.clip) + study.title for study in studies])
        self.ui.studyList.setCurrentRow(
            next((row for row, study in enumerate(studies) if own in (study.uid, study.clip)), 0)
        )
        self._studies = studies

    def _filter(self, text: str) -> None:
        for row, study in enumerate(self._studies):
            self.ui.studyList.item(row).setHidden(text.casefold() not in study.title.casefold())

    def _open_study(self) -> None:
        (study,) = self._selected(self.ui.studyList, self._studies)
        self.presenter.open(Source(study.clip or self.presenter.logic.studyFiles(study.uid), in_database=True))
        self._studies = []

    def _list_series(self) -> None:
        """Or put the list away."""
        shown, self._numbers, source = self._numbers, [], self.presenter.source
        if source and not shown:
            job = self.presenter.logic.listSeries(source.paths, wait=False)
            self.presenter.start(job, partial(self._show_series, source))

    def _show_series(self, source: Source, rows: list[Any]) -> None:
        """What is used, or would be, is selected."""
        line, listing = _("{number}  {description}: {kind}, {slices} × {frames} frames  {remark}"), self.ui.seriesList
        listing.clear()
        listing.addItems([line.format(**vars(row)) for row in rows])
        for place, row in enumerate(rows):
            listing.item(place).setSelected(row.number in source.series if source.series else bool(row.use))
        self._listed, self._numbers = source, [row.number for row in rows]

    def _open_series(self) -> None:
        assert self._listed
        self.presenter.open(self._listed._replace(series=self._selected(self.ui.seriesList, self._numbers)))
        self._numbers = []

    def _export(self, folder: str) -> None:
        """A study of the database is given the files too, from where the DICOM module can send them."""
        presenter, result = self.presenter, Group(self.presenter.node("result"))
        source = presenter.source_of(result["images"])
        if source is None and (paths := ask_folder(_("The exam's own DICOM folder"))):
            source = Source(paths)
        if source is None:
            return

        def written(files: list[Any]) -> None:
            from cardiacmotion.api.dicom import export_notes

            text = _("Written: {files}.")
            if source.in_database:
                database.add_files(files)
                text = _("Written, and added to the study in Slicer's DICOM database: {files}.")
            slicer.util.infoDisplay(
                "\n".join([text.format(files=", ".join(file.name for file in files)), *export_notes(folder)])
            )

        job = presenter.logic.exportDicom(result, source.paths, folder, wait=False, series=source.series)
        presenter.start(job, written)

    def _paint(self) -> None:
        ui, source = self.ui, self.presenter.source
        self._numbers = self._numbers if self._listed is source else []
        ui.studiesWidget.setVisible(bool(self._studies))
        ui.openStudyButton.setEnabled(bool(self._selected(ui.studyList, self._studies)))
        ui.seriesButton.setVisible(source is not None)
        ui.seriesWidget.setVisible(bool(self._numbers))
        ui.openSeriesButton.setEnabled(bool(self._selected(ui.seriesList, self._numbers)))

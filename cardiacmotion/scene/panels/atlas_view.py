"""The cohort and atlas tabs."""

from functools import partial
from typing import Any

import qt

from cardiacmotion.scene.panels.atlas_presenter import AtlasPresenter
from cardiacmotion.scene.panels.text import _
from cardiacmotion.scene.panels.view import View, ask_files, ask_folder, if_given
from cardiacmotion.settings import AtlasSettings, BatchSettings, StatsSettings

TENTHS = 10


class AtlasView:
    def __init__(self, view: View, presenter: AtlasPresenter, ui: Any) -> None:
        self.view, self.presenter, self.ui = view, presenter, ui
        self._rows: list[tuple[str, str, str]] = []
        self._groups: list[str] | None = None
        self._wire_cohort()
        self._wire_statistics()
        self._wire_atlas()
        view.on(ui.tabWidget, "currentChanged(int)", partial(presenter.set_value, "tab"))
        view.painters += [self._paint_cohort, self._paint_statistics, self._paint_atlas]

    def _wire_cohort(self) -> None:
        ui, view, presenter = self.ui, self.view, self.presenter
        view.bind_settings(ui.atlasSettingsWidget.layout(), AtlasSettings)
        view.bind_settings(ui.atlasSettingsWidget.layout(), BatchSettings)
        view.on_click(ui.addSceneButton, lambda: presenter.add_scene_results(ui.groupLineEdit.text), engine=False)
        ask = partial(ask_folder, _("A result, or a folder of results"))
        view.on_click(
            ui.addFolderButton,
            if_given(ask, lambda folder: presenter.add_folder(ui.groupLineEdit.text, folder)),
            engine=False,
        )
        ask_table = partial(ask_files, _("A table with the columns subject,group,result"), "*.csv")
        view.on_click(
            ui.readCohortButton,
            if_given(ask_table, lambda files: presenter.logic.readCohort(presenter.cohort, files[0])),
        )
        view.on_click(ui.batchButton, if_given(partial(ask_files, _("A batch manifest"), "*.csv"), self._run_batch))
        view.on_click(ui.removeRowButton, lambda: presenter.cohort.RemoveRow(ui.cohortTable.currentRow()), engine=False)
        view.on(ui.cohortTable, "cellChanged(int,int)", self._edit_cell)
        view.on_click(ui.buildButton, presenter.build)

    def _wire_statistics(self) -> None:
        ui, view = self.ui, self.view
        view.bind_settings(ui.statisticsSettingsWidget.layout(), StatsSettings)
        view.on_click(ui.statisticsButton, self._compute_statistics)
        ask = partial(ask_files, _("Another run's cohort.csv, or a vendor's table"), "*.csv *.tsv *.txt")
        view.on_click(ui.agreementButton, if_given(ask, lambda files: self._compute_statistics(files[0])))
        view.on_click(
            ui.statisticsReportButton,
            lambda: qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(self.presenter.report))),
            engine=False,
        )

    def _wire_atlas(self) -> None:
        ui, view, presenter, logic = self.ui, self.view, self.presenter, self.presenter.logic
        view.bind_node(ui.atlasSelector, "atlas", presenter.choose_atlas, "atlas")
        view.on_click(
            ui.openAtlasButton,
            if_given(
                partial(ask_folder, _("An atlas folder")),
                lambda folder: presenter.choose_atlas(logic.openAtlas(folder)),
            ),
        )
        view.on_click(
            ui.saveAtlasButton,
            if_given(
                partial(ask_folder, _("An empty folder, or an earlier atlas")),
                lambda folder: presenter.start(logic.saveAtlas(presenter.node("atlas"), folder, wait=False)),
            ),
        )
        view.on(
            ui.groupComboBox,
            "activated(int)",
            lambda n: presenter.explore("group", [*presenter.groups(), None][n]),
            True,
        )
        view.on(ui.kindComboBox, "currentTextChanged(QString)", partial(presenter.explore, "kind"), True)
        view.on(ui.modeSpinBox, "valueChanged(int)", partial(presenter.explore, "mode"), True)
        view.on(
            ui.deviationSlider,
            "valueChanged(int)",
            lambda tenths: presenter.explore("deviations", tenths / TENTHS),
            True,
        )
        view.on(ui.playMeanButton, "toggled(bool)", self._play, True)
        view.on_click(ui.compareButton, presenter.compare)
        view.on_click(
            ui.exportAtlasComparisonButton,
            if_given(
                partial(ask_folder, _("An empty folder")), lambda folder: presenter.save(presenter.compare(), folder)
            ),
        )
        view.on_click(ui.simulateButton, presenter.simulate)

    def _paint_cohort(self) -> None:
        ui, presenter, rows = self.ui, self.presenter, self.presenter.rows()
        self.view.watch("cohort", presenter.node("cohort"), ["ModifiedEvent"])
        ui.tabWidget.setCurrentIndex(presenter.value("tab", 0))
        if rows != self._rows:
            self._rows = rows
            ui.cohortTable.setRowCount(len(rows))
            for row, texts in enumerate(rows):
                for column, text in enumerate(texts):
                    item = qt.QTableWidgetItem(text)
                    if column == 2:
                        item.setFlags(qt.Qt.ItemIsEnabled)
                    ui.cohortTable.setItem(row, column, item)
        problem = presenter.why_not_build()
        ui.cohortTab.setEnabled(presenter.job is None)
        ui.buildButton.setEnabled(not problem)
        ui.buildButton.setToolTip(problem or _("Align the cohort, find its means and modes, and validate them."))
        ui.buildLabel.setText("\n".join([*presenter.value("batch", []), problem]))

    def _paint_statistics(self) -> None:
        ui, presenter = self.ui, self.presenter
        for button in (ui.statisticsButton, ui.agreementButton):
            button.setEnabled(bool(self._rows))
        ui.statisticsReportButton.setEnabled(presenter.report is not None)
        ui.statisticsLabel.setText("\n".join(presenter.value("statistics", [])))

    def _paint_atlas(self) -> None:
        ui, presenter, atlas, result = (
            self.ui,
            self.presenter,
            self.presenter.group("atlas"),
            self.presenter.group("result"),
        )
        ui.atlasWidget.setEnabled(atlas is not None and presenter.job is None)
        ui.validationLabel.setText("\n".join(atlas.note("description")) if atlas else _("Build an atlas, or open one."))
        if (groups := presenter.groups()) != self._groups:
            self._groups = groups
            ui.groupComboBox.clear()
            ui.groupComboBox.addItems([*groups, _("all groups together")])
        ui.groupComboBox.setCurrentIndex([*groups, None].index(presenter.chosen_group if atlas else None))
        ui.kindComboBox.setCurrentText(presenter.value("kind", "tucker"))
        ui.modeSpinBox.setRange(1, max(presenter.mode_count(), 1))
        ui.modeSpinBox.setValue(presenter.value("mode", 1))
        ui.deviationSlider.setValue(round(TENTHS * presenter.value("deviations", 0)))
        ui.deviationLabel.setText(_("{value:+.1f} SD").format(value=presenter.value("deviations", 0)))
        ui.playMeanButton.setChecked(bool(atlas and atlas["browser"].GetPlaybackActive()))
        for button in (ui.compareButton, ui.exportAtlasComparisonButton):
            button.setEnabled(result is not None and presenter.chosen_group is not None)
        ui.simulateButton.setEnabled(
            bool(presenter.node("sequence") and presenter.node("landmarks") and presenter.chosen_group)
        )
        ui.comparisonLabel.setText("\n".join((result and result.note("comparison")) or []))

    def _edit_cell(self, row: int, column: int) -> None:
        self.presenter.cohort.SetCellText(row, column, self.ui.cohortTable.item(row, column).text())
        self._rows = self.presenter.rows()  # the item that is being edited must not be replaced under Qt

    def _run_batch(self, manifests: list[str]) -> None:
        if folder := ask_folder(_("A folder for the results")):
            self.presenter.run_batch(manifests[0], folder)

    def _compute_statistics(self, against: str | None = None) -> None:
        if folder := ask_folder(_("An empty folder, or earlier statistics")):
            self.presenter.compute_statistics(folder, against)

    def _play(self, playing: bool) -> None:
        self.presenter.explore("group", self.presenter.chosen_group)
        self.presenter.group("atlas")["browser"].SetPlaybackActive(playing)  # type: ignore[index]

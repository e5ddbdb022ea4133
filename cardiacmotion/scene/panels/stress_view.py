"""Rest and stress, side by side."""

from functools import partial
from typing import Any

from cardiacmotion.errors import InputError, describe_failure
from cardiacmotion.mrml.nodes import Node
from cardiacmotion.reports.bullseye import PALETTES
from cardiacmotion.scene.panels.charts import Bullseye
from cardiacmotion.scene.panels.shown import Shown
from cardiacmotion.scene.panels.study_presenter import StudyPresenter
from cardiacmotion.scene.panels.text import _
from cardiacmotion.scene.panels.view import View, ask_folder, if_given

ROLES = ("rest", "stress")


class StressView:
    def __init__(self, view: View, presenter: StudyPresenter, ui: Any) -> None:
        self.presenter, self.ui = presenter, ui
        self._bullseyes = [Bullseye(getattr(ui, f"{role}View")) for role in ROLES]
        self._compared: list[Node] = []
        for role in ROLES:
            view.bind_node(getattr(ui, f"{role}Selector"), role, kind="result")
        view.on_click(ui.exportComparisonButton, if_given(partial(ask_folder, _("An empty folder")), self._export))
        view.painters.append(self._paint)

    def _comparison(self) -> Any:
        return self.presenter.logic.compareResults([self.presenter.node(role) for role in ROLES], ["Rest", "Stress"])

    def _export(self, folder: str) -> None:
        self.presenter.save(self._comparison(), folder)

    def _changes(self) -> list[str]:
        """Whether each headline figure's change is real."""
        try:
            return list(self._comparison().verdicts())
        except (InputError, ImportError) as error:  # a stored scene also opens where the packages are missing
            return [describe_failure(error)]

    def _paint(self) -> None:
        """Each at its own end-systole, in the measure and with the segment that the main result shows."""
        results, main, shown = (
            [self.presenter.group(role) for role in ROLES],
            self.presenter.group("result"),
            self.presenter.shown,
        )
        measure = shown.measure if shown and shown.measure.endswith("_percent") else "longitudinal_percent"
        self.ui.comparisonWidget.setVisible(all(results))
        if all(results) and (chosen := [self.presenter.node(role) for role in ROLES]) != self._compared:
            self._compared = chosen
            self.ui.changesLabel.setText("\n".join(self._changes()))
        for role, result, bullseye in zip(ROLES, results, self._bullseyes, strict=True):
            if result:
                found = Shown.of(result, measure)
                bullseye.show(
                    found.at(found.es_frame), PALETTES[measure], found.poor, main.note("segment") if main else None
                )
                getattr(self.ui, f"{role}Label").setText(result.note("description")[0].replace("   ", "\n"))

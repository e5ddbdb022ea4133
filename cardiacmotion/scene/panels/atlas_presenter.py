"""What the cohort and atlas parts of the panel show and do."""

from pathlib import Path
from typing import Any

from cardiacmotion.errors import InputError
from cardiacmotion.mrml.cohort_rows import adopt_stored_rows, in_scene, reference_to, referred_to
from cardiacmotion.mrml.nodes import Group, Node, table_rows
from cardiacmotion.mrml.views import face_heart
from cardiacmotion.scene.panels.study_presenter import StudyPresenter
from cardiacmotion.scene.panels.text import _
from cardiacmotion.settings import AtlasSettings, BatchSettings, StatsSettings
from cardiacmotion.study.groups import usual_reference


class AtlasPresenter(StudyPresenter):
    report: Path | None = None
    """Of the last statistics. It is not saved with the scene, which may be shared."""

    @property
    def cohort(self) -> Node:
        if self.node("cohort") is None:
            self.choose("cohort", self.logic.createCohort())
        return self.node("cohort")

    def rows(self) -> list[tuple[str, str, str]]:
        """The subject, the group, and where the result is."""
        adopt_stored_rows(self.logic.scene)
        rows = table_rows(self.node("cohort")) if self.node("cohort") else []
        return [(row["subject"], row["group"], self._place(row["result"])) for row in rows]

    def _place(self, cell: str) -> str:
        result = referred_to(self.logic.scene, cell)
        return result.name if result else _("not in the scene") if in_scene(cell) else cell

    def why_not_build(self) -> str:
        rows = self.rows()
        if self.job:
            return _("Wait for the work that is running, or cancel it.")
        if len(rows) < 3:
            return _("Add at least three results to the cohort.")
        for subject, _group, _result in (row for row in rows if not row[1].strip()):
            return _("Give subject '{subject}' a group.").format(subject=subject)
        return self.settings_problem(AtlasSettings)

    def add_scene_results(self, group: str) -> None:
        adopt_stored_rows(self.logic.scene)
        listed = {row["result"] for row in table_rows(self.cohort)}
        for result in self.logic.results():
            if reference_to(result) not in listed and result.note("method") != "simulate":
                self._add(group, result)

    def add_folder(self, group: str, folder: str) -> None:
        """A result, or every result in a folder."""
        found = [
            path.parent
            for pattern in ("summary.json", "[!.]*/summary.json")
            for path in sorted(Path(folder).glob(pattern))
        ]
        if not found:
            raise InputError(_("The folder holds no results."))
        listed = {row["result"] for row in table_rows(self.cohort)}
        for result in (result for result in found if str(result) not in listed):
            self._add(group, result)

    def run_batch(self, manifest: str, folder: str) -> None:
        job = self.logic.runBatch(self.cohort, manifest, folder, wait=False, **self.settings(BatchSettings))
        self.start(job, lambda batch: self.set_value("batch", batch.describe()))

    def build(self) -> None:
        self.start(self.logic.buildAtlas(self.cohort, wait=False, **self.settings(AtlasSettings)), self.choose_atlas)

    def compute_statistics(self, folder: str, against: str | None = None) -> None:
        def show(found: Any) -> None:
            self.set_value("statistics", found.describe())
            self.report = Path(folder, "report.html")

        self.set_value("statistics", [])
        self.report = None
        settings = self.settings(StatsSettings)
        self.start(self.logic.computeStatistics(self.cohort, folder, against, wait=False, **settings), show)

    def choose_atlas(self, atlas: Group | Node | None) -> None:
        self.choose("atlas", atlas)
        for name in ("group", "mode", "deviations", "facing"):
            self.parameters.UnsetParameter(name)

    def groups(self) -> list[str]:
        atlas = self.group("atlas")
        return list(atlas.note("groups")) if atlas else []

    @property
    def chosen_group(self) -> str | None:
        """None is the whole cohort."""
        return self.value("group", usual_reference(self.groups()) if self.groups() else None)

    def mode_count(self) -> int:
        atlas, key = self.group("atlas"), [self.value("kind", "tucker"), self.chosen_group]
        return next((count for *found, count in atlas.note("modes") if found == key), 0) if atlas else 0

    def explore(self, name: str, value: Any) -> None:
        """Change one of the group, kind, mode and deviations, and show that motion alone in 3D."""
        self.set_value(name, value)
        self.set_value("mode", min(self.value("mode", 1), self.mode_count()))
        deviations = self.value("deviations", 0.0)
        mode = self.value("mode") if deviations else None
        model = self.logic.showMotion(
            self.node("atlas"), self.chosen_group, mode, deviations, self.value("kind", "tucker")
        )
        shown = [wall for result in self.logic.results() if (wall := result["wall"]) and wall.GetDisplayVisibility()]
        if shown or not self.value("facing", False):
            face_heart(Group(self.node("atlas")))
            self.set_value("facing", True)
        model.SetDisplayVisibility(True)
        for wall in shown:
            wall.SetDisplayVisibility(False)

    def compare(self) -> Any:
        comparison = self.logic.compareToAtlas(
            self.node("atlas"), self.node("result"), self.chosen_group, self.value("mix_modalities", False)
        )
        self.present(Group(self.node("result")))
        return comparison

    def simulate(self) -> None:
        inputs = map(self.node, ("sequence", "outline", "landmarks"))
        job = self.logic.simulate(
            self.node("atlas"), self.chosen_group, *inputs, self.value("reference_frame", 0), wait=False
        )
        self.start(job, self.choose_result)

    def _add(self, group: str, result: Group | Path) -> None:
        """Subjects are numbered, because a node's or a folder's name can identify a patient, and atlases are shared."""
        taken = {row[0] for row in self.rows()}
        subject = next(name for number in range(1, len(taken) + 2) if (name := f"subject {number}") not in taken)
        self.logic.addToCohort(self.cohort, subject, group, result)

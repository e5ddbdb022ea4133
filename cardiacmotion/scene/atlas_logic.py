"""What the atlas module does with cohorts."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cardiacmotion
from cardiacmotion.errors import InputError
from cardiacmotion.mrml.cohort_rows import adopt_stored_rows, in_scene, reference_to, referred_to
from cardiacmotion.mrml.nodes import KIND, Group, Node, as_group, is_a, table_rows
from cardiacmotion.scene.jobs import Job
from cardiacmotion.scene.study_logic import File, StudyLogic

COHORT_COLUMNS = ("subject", "group", "result")
Rows = Iterable[tuple[str, str, Any]]


class AtlasLogic(StudyLogic):
    """An atlas is a `Group`, like a result. A cohort is a table node, whose results are folders or are in the scene."""

    method = "fit"
    sample = "cine"

    def createCohort(self) -> Node:
        cohort = self.scene.AddNewNodeByClass("vtkMRMLTableNode", self.scene.GenerateUniqueName("Cohort"))
        cohort.SetAttribute(KIND, "cohort")
        cohort.SetUseColumnTitleAsColumnHeader(True)
        for name in COHORT_COLUMNS:
            cohort.AddColumn().SetName(name)
        return cohort

    def addToCohort(self, cohort: Node, subject: str, group: str, result: Group | Node | File) -> None:
        result = (isinstance(result, str) and self.scene.GetNodeByID(result)) or result
        held = isinstance(result, Group) or is_a(result, "vtkMRMLTextNode")
        place, row = reference_to(as_group(result)) if held else str(result), cohort.AddEmptyRow()
        for column, text in enumerate((subject, group, place)):
            cohort.SetCellText(row, column, text)

    def readCohort(self, cohort: Node, path: File) -> None:
        """Add the rows of a CSV file with the columns subject,group,result."""
        from cardiacmotion.api.atlases import read_cohort

        for row in read_cohort(Path(path).resolve()):
            self.addToCohort(cohort, *row)

    def runBatch(self, cohort: Node, manifest: File, folder: File, wait: bool = True, **settings: Any) -> Any:
        """Run a manifest into a folder, and add the subjects that have a result to the cohort.

        `settings` are `workers` and `scheduler`. It is always the worker that starts the batch's processes, since
        Slicer's own `sys.executable` is a launcher, which on Windows does not pass their handles on.
        """

        def finish(batch: Any) -> Any:
            listed = {row["subject"] for row in table_rows(cohort)}
            for row in batch.rows:
                if row["result"] and row["subject"] not in listed:
                    self.addToCohort(cohort, row["subject"], row["group"], batch.folder / row["result"])
            return batch

        job = Job(cardiacmotion.batch, {"manifest": manifest, "out": folder, **settings}, finish)
        return job.wait() if wait else job

    def buildAtlas(self, cohort: Node | Rows, wait: bool = True, **settings: Any) -> Any:
        """From a cohort table, or from rows of a subject, a group and a result."""
        from cardiacmotion.atlas.member import member_of

        rows = self._rows(cohort, lambda result, subject: member_of(result, f"the result of subject '{subject}'"))
        return self._run(cardiacmotion.build_atlas, {"cohort": rows, **settings}, self._add_atlas, wait)

    def computeStatistics(
        self, cohort: Node | Rows, folder: File, against: File | None = None, wait: bool = True, **settings: Any
    ) -> Any:
        """Write the folder that `cardiacmotion stats` would, of the results as they are now. Gives the `Statistics`."""
        from cardiacmotion.api.statistics import saved_stats
        from cardiacmotion.cohort.stored import Measured

        rows = self._rows(cohort, lambda result, _: Measured.of(result))
        arguments = {"cohort": rows, "against": against, "out": folder, **settings}
        return self._run(saved_stats, arguments, lambda found: found, wait)

    def _rows(self, cohort: Node | Rows, needed: Callable[[Any, str], Any]) -> Rows:
        """Of a result in the scene, only what is `needed` of it and its subject goes to the other process."""
        if is_a(cohort, "vtkMRMLTableNode"):
            adopt_stored_rows(self.scene)
            cohort = [(row["subject"].strip(), row["group"].strip(), row["result"]) for row in table_rows(cohort)]
        rows = []
        for subject, group, result in cohort:
            if isinstance(result, str) and in_scene(result):
                result = self.scene.GetNodeByID(result) or referred_to(self.scene, result)
            if result is None:
                raise InputError(f"the result of subject '{subject}' can no longer be told in the scene; add it again")
            if isinstance(result, Group) or is_a(result, "vtkMRMLTextNode"):
                result = needed(self.getResult(result), subject)
            rows.append((subject, group, result))
        return rows

    def getAtlas(self, atlas: Group | Node) -> Any:
        """The engine's `Atlas`."""
        from cardiacmotion.api.atlas_outputs import AtlasOutput
        from cardiacmotion.mrml.atlas_nodes import stored_atlas

        return AtlasOutput.of(stored_atlas(as_group(atlas).record.GetText()))

    def saveAtlas(self, atlas: Group | Node, folder: File, wait: bool = True) -> Any:
        return self.saveOutput(self.getAtlas(atlas), folder, wait)

    def openAtlas(self, folder: File) -> Group:
        from cardiacmotion.api.atlases import as_atlas

        return self._add_atlas(as_atlas(folder))

    def _add_atlas(self, atlas: Any) -> Group:
        from cardiacmotion.mrml.atlas_nodes import add_atlas

        return add_atlas(self.scene, atlas, self._compute(atlas.model, group=atlas.groups[0]))

    def showMotion(
        self,
        atlas: Group | Node,
        group: str | None = None,
        mode: int | None = None,
        deviations: float = 0.0,
        kind: str = "tucker",
    ) -> Node:
        """A model that beats with a group's mean, or the cohort's, moved along a mode that counts from 1."""
        from cardiacmotion.mrml.atlas_nodes import show_motion

        wall = self._compute(self.getAtlas(atlas).model, group=group, mode=mode, deviations=deviations, kind=kind)
        return show_motion(as_group(atlas), wall)

    def compareToAtlas(
        self, atlas: Group | Node, result: Group | Node, group: str | None = None, mix_modalities: bool = False
    ) -> Any:
        """Colour the result's wall by how abnormal each segment is against a group, by default the reference one."""
        from cardiacmotion.mrml.atlas_nodes import show_abnormality

        comparison = self._compute(
            cardiacmotion.compare_to_atlas,
            atlas=self.getAtlas(atlas),
            result=self.getResult(result),
            reference=group,
            mix_modalities=mix_modalities,
        )
        show_abnormality(as_group(result), comparison)
        return comparison

    def simulate(
        self,
        atlas: Group | Node,
        group: str | None,
        sequence: Node,
        outline: Node | None,
        landmarks: Node | None,
        reference_frame: int = 0,
        wait: bool = True,
    ) -> Any:
        """A result with the true motion, whose "images" are the reference frame beating with the group's mean."""
        from cardiacmotion.mrml import reading
        from cardiacmotion.mrml.result_nodes import add_images
        from cardiacmotion.scene import tasks

        if group is None:
            raise InputError("choose the group whose motion is to be simulated")
        arguments = {
            "atlas": self.getAtlas(atlas),
            "group": group,
            "sequence": reading.read_sequence_node(sequence),
            "labels": outline and reading.read_labels_node(outline, "the outline"),
            "landmarks": landmarks and reading.read_landmarks_node(landmarks),
            "reference_frame": reference_frame,
        }

        def finish(made: Any) -> Group:
            return self._show(made[1], add_images(self.scene, made[0], f"Mean {group} motion"), [])

        return self._run(tasks.simulated, arguments, finish, wait)

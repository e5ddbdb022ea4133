"""`atlas build`, `atlas compare` and `atlas simulate`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from cardiacmotion.api.atlas_outputs import AtlasOutput, ComparisonOutput, SyntheticOutput
from cardiacmotion.api.inputs import LabelsInput, LandmarksInput, ResultInput, SequenceInput, as_landmarks, read_subject
from cardiacmotion.api.outputs import File
from cardiacmotion.atlas.atlas import Atlas
from cardiacmotion.atlas.building import build
from cardiacmotion.atlas.comparison import compare_member
from cardiacmotion.atlas.member import Member, member_of
from cardiacmotion.atlas.storage import load_atlas
from cardiacmotion.atlas.synthesis import synthesise
from cardiacmotion.errors import InputError
from cardiacmotion.io.tables import read_table
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.progress import Progress, silent
from cardiacmotion.settings import AtlasSettings, Settings
from cardiacmotion.study.result import Result

AtlasInput = File | Atlas
Cohort = Iterable[tuple[str, str, ResultInput | Member]]


def read_cohort(path: Path) -> list[tuple[str, str, Path]]:
    rows = read_table(path, "the cohort", ("subject", "group", "result"))
    for row in rows:
        if not row.text("result"):
            raise InputError(
                f"subject '{row.text('subject')}' has no result, on {row.place}; run it, or remove the row"
            )
    return [(row.text("subject"), row.text("group"), row.path("result", path.parent)) for row in rows]


@one_blas_thread()
def build_atlas(cohort: File | Cohort, *, progress: Progress = silent, **settings: Any) -> AtlasOutput:
    """Build each group's mean motion and its modes, and validate a classifier. See docs/cohorts.md#atlases.

    - `cohort`: a CSV file with the columns `subject,group,result`, or such rows.
    - `settings`: any of `AtlasSettings`.
    """
    chosen = AtlasSettings(**settings)
    progress("Reading the results", 0.0)
    rows: list[Any] = read_cohort(Path(cohort)) if isinstance(cohort, str | PathLike) else list(cohort)
    members = (_member(result, f"the result of subject '{subject}'") for subject, _, result in rows)
    return AtlasOutput.of(build(tuple(row[0] for row in rows), [row[1] for row in rows], members, chosen, progress))


@one_blas_thread()
def compare_to_atlas(
    atlas: AtlasInput, result: ResultInput, *, reference: str | None = None, mix_modalities: bool = False
) -> ComparisonOutput:
    """Say which of an atlas's groups a heart is most like, and which segments differ from each group.

    - `reference`: the group to report first. By default it is one with a name such as `normal`, `NOR` or `control`, or
      else the first.
    - `mix_modalities`: allow a result of another modality than the atlas's.
    """
    member = _member(result, "the result")
    return ComparisonOutput.of(compare_member(as_atlas(atlas), member, mix_modalities, reference))


@one_blas_thread()
def simulate_from_atlas(
    atlas: AtlasInput,
    sequence: SequenceInput,
    group: str,
    labels: LabelsInput | None = None,
    landmarks: LandmarksInput | None = None,
    *,
    reference_frame: int | None = None,
    modality: str | None = None,
) -> SyntheticOutput:
    """Make one image beat with a group's mean motion, which gives a sequence whose true motion is known.

    - `sequence`, `reference_frame`: the image. It should be of end-diastole.
    - `labels`, `landmarks`: as for `track`. The landmarks are needed.
    """
    if landmarks is None:
        raise InputError("carrying a mean motion to a heart needs its landmarks, which orient the segments")
    mean, marks = as_atlas(atlas).motion(group), as_landmarks(landmarks)
    settings = Settings(reference_frame=reference_frame, modality=modality)
    return SyntheticOutput.of(
        synthesise(mean, group, read_subject(sequence, labels, marks, settings, moving=False), marks)
    )


def as_atlas(given: AtlasInput) -> Atlas:
    return given if isinstance(given, Atlas) else load_atlas(Path(given))


def _member(given: ResultInput | Member, role: str) -> Member:
    return given if isinstance(given, Member) else member_of(given if isinstance(given, Result) else Path(given), role)

"""`batch`: every subject of a manifest."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cardiacmotion
from cardiacmotion.api.batch_updates import join_views, problem_of
from cardiacmotion.api.outputs import CohortOutput, File
from cardiacmotion.cohort.batch import run_batch
from cardiacmotion.cohort.manifest import Entry, read_manifest
from cardiacmotion.cohort.table import BATCH
from cardiacmotion.cohort.workers import run_here, run_on_cluster
from cardiacmotion.errors import InputError
from cardiacmotion.progress import Progress, silent
from cardiacmotion.study.storage import check_result_target


def batch(
    manifest: File,
    out: File,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress = silent,
    tell: Callable[[str], Any] = str,
) -> CohortOutput:
    """Analyse every subject of a manifest, and save each result as it is made. See docs/cohorts.md#batches.

    - `out`: the batch's folder. A subject is skipped if its result there is from the same inputs and settings.
    - `scheduler`, `workers`: see `BatchSettings`.
    - `tell`: a function, such as `print`, that is given each problem of the manifest before any work starts.
    """
    entries, folder = read_manifest(Path(manifest), tell), Path(out).resolve()
    if workers is not None and workers < 1:
        raise InputError("the number of workers must be at least 1")
    BATCH.check_target(folder)
    for entry in entries:
        if entry.problem:
            tell(f"{entry.subject} cannot run: {entry.problem}")
    job = partial(_run_entry, out=folder)
    run = (
        partial(run_on_cluster, job=job, address=scheduler)
        if scheduler
        else partial(run_here, job=job, workers=workers)
    )
    cohort = CohortOutput.of(run_batch(entries, folder, run, join_views, progress))
    cohort.save()
    return cohort


def _run_entry(entry: Entry, out: Path) -> str:
    def analyse() -> None:
        from cardiacmotion.reports.result_folder import writing_result

        folder, fingerprint = out / entry.folder_name, entry.fingerprint()
        check_result_target(folder)
        files: dict[str, Any] = {name: paths[0] if len(paths) == 1 else paths for name, paths in entry.files.items()}
        result = getattr(cardiacmotion, entry.method)(**files, **entry.settings)
        with writing_result(replace(result, fingerprint=fingerprint), folder):
            pass  # not `save`, which would write the batch's tables again for each subject

    return problem_of(analyse)

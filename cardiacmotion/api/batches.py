"""`batch`: every subject of a manifest."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cardiacmotion
from cardiacmotion.api.outputs import CohortOutput, File
from cardiacmotion.cohort.batch import run_batch
from cardiacmotion.cohort.manifest import Entry, read_manifest
from cardiacmotion.cohort.table import BATCH
from cardiacmotion.cohort.workers import run_here, run_on_cluster
from cardiacmotion.errors import InputError, anonymous_traceback, describe_failure
from cardiacmotion.progress import Progress, silent
from cardiacmotion.study.storage import check_result_target

logger = logging.getLogger(__name__)


def batch(
    manifest: File,
    out: File,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress = silent,
    tell: Callable[[str], Any] = str,
) -> CohortOutput:
    """Write a result for each subject in `out`, unless one from the same inputs and settings is there.

    `tell` is given each problem of the manifest before any work starts.
    """
    entries, folder = read_manifest(Path(manifest)), Path(out).resolve()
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
    cohort = CohortOutput.of(run_batch(entries, folder, run, partial(_join, out=folder), progress))
    cohort.save()
    return cohort


def _run_entry(entry: Entry, out: Path) -> str:
    def analyse() -> None:
        folder, fingerprint = out / entry.folder_name, entry.fingerprint()
        check_result_target(folder)
        files: dict[str, Any] = {name: paths[0] if len(paths) == 1 else paths for name, paths in entry.files.items()}
        replace(getattr(cardiacmotion, entry.method)(**files, **entry.settings), fingerprint=fingerprint).save(folder)

    return _problem_of(analyse)


def _join(entry: Entry, views: list[Entry], out: Path) -> str:
    return _problem_of(
        lambda: cardiacmotion.combine([out / view.folder_name for view in views]).save(out / entry.folder_name)
    )


def _problem_of(work: Callable[[], None]) -> str:
    try:
        work()
    except Exception as error:
        logger.debug("%s", anonymous_traceback(error))
        return describe_failure(error)
    return ""

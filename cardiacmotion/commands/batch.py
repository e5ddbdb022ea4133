"""`batch`: every subject of a manifest."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cardiacmotion.cohort.manifest import Entry, read_manifest
from cardiacmotion.cohort.workers import run_here, run_on_cluster
from cardiacmotion.commands.inputs import File
from cardiacmotion.errors import InputError
from cardiacmotion.progress import Progress, silent
from cardiacmotion.results.archive import reading_archive
from cardiacmotion.results.cohort import BATCH, OK, Cohort
from cardiacmotion.results.folders import replacing_file
from cardiacmotion.results.storage import ARRAYS, RESULT


def batch(
    manifest: File,
    out: File,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress = silent,
    tell: Callable[[str], Any] = str,
) -> Cohort:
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
    folder.mkdir(parents=True, exist_ok=True)
    with replacing_file(folder / BATCH.index) as draft:
        draft.write_text(json.dumps(BATCH.head | {"files": []}), encoding="utf-8")

    due = [entry for entry in entries if not entry.problem and not _up_to_date(entry, folder)]
    problems = {}
    if due:
        progress(f"Running {len(due)} of {len(entries)} subjects", 0.001)
        outcomes = run_on_cluster(due, folder, scheduler) if scheduler else run_here(due, folder, workers)
        for number, (entry, problem) in enumerate(outcomes, 1):
            problems[entry.subject] = problem
            progress(
                f"{number} of {len(due)}: {entry.subject} {'failed' if problem else 'done'}", 0.99 * number / len(due)
            )
    cohort = Cohort(folder, [_row(entry, entry.problem or problems.get(entry.subject), folder) for entry in entries])
    cohort.save()
    return cohort


def _up_to_date(entry: Entry, out: Path) -> bool:
    folder = out / entry.folder_name
    try:
        summary = RESULT.read_index(folder, "the result")
        with reading_archive(folder / ARRAYS, "the result"):
            whole = all((folder / file).is_file() for file in summary["files"])
        return whole and summary.get("fingerprint") == entry.fingerprint()
    except (InputError, OSError):
        return False


def _row(entry: Entry, problem: str | None, out: Path) -> dict[str, Any]:
    row = {"subject": entry.subject, "group": entry.group}
    if problem:
        return row | {"result": "", "status": f"failed: {problem}"}
    return RESULT.read_index(out / entry.folder_name, "a result") | row | {"result": entry.folder_name, "status": OK}

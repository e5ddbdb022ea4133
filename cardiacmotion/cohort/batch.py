"""Runs the subjects of a manifest that have no result yet."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cardiacmotion.cohort.manifest import Entry
from cardiacmotion.cohort.table import BATCH, OK, Cohort
from cardiacmotion.cohort.workers import Outcomes
from cardiacmotion.errors import InputError
from cardiacmotion.io.archive import reading_archive
from cardiacmotion.io.folders import replacing_file
from cardiacmotion.progress import Progress
from cardiacmotion.study.storage import ARRAYS, RESULT


def run_batch(entries: list[Entry], folder: Path, run: Callable[[list[Entry]], Outcomes], progress: Progress) -> Cohort:
    """`run` is given the entries that are due, and writes their results in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with replacing_file(folder / BATCH.index) as draft:
        draft.write_text(json.dumps(BATCH.head | {"files": []}), encoding="utf-8")

    due = [entry for entry in entries if not entry.problem and not _up_to_date(entry, folder)]
    problems = {}
    if due:
        progress(f"Running {len(due)} of {len(entries)} subjects", 0.001)
        for number, (entry, problem) in enumerate(run(due), 1):
            problems[entry.subject] = problem
            progress(
                f"{number} of {len(due)}: {entry.subject} {'failed' if problem else 'done'}", 0.99 * number / len(due)
            )
    return Cohort(folder, [_row(entry, entry.problem or problems.get(entry.subject), folder) for entry in entries])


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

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
from cardiacmotion.study.combination import COMBINATION
from cardiacmotion.study.storage import ARRAYS, RESULT


def run_batch(
    entries: list[Entry],
    folder: Path,
    run: Callable[[list[Entry]], Outcomes],
    join: Callable[[Entry, list[Entry]], str],
    progress: Progress,
) -> Cohort:
    """`run` is given the entries that are due, and writes their results in the folder. `join` then writes each
    combination, from its views' entries, and gives its problem if it has one.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with replacing_file(folder / BATCH.index) as draft:
        draft.write_text(json.dumps(BATCH.head | {"files": []}), encoding="utf-8")

    due = [entry for entry in entries if not entry.problem and not entry.views and not _up_to_date(entry, folder)]
    problems = {entry.subject: entry.problem for entry in entries}
    if due:
        progress(f"Running {len(due)} of {len(entries)} subjects", 0.001)
        for number, (entry, problem) in enumerate(run(due), 1):
            problems[entry.subject] = problem
            progress(
                f"{number} of {len(due)}: {entry.subject} {'failed' if problem else 'done'}", 0.99 * number / len(due)
            )
    for entry in (entry for entry in entries if entry.views and not entry.problem):
        views = [other for other in entries if other.subject.casefold() in map(str.casefold, entry.views)]
        failed = any(problems[view.subject] for view in views)
        problems[entry.subject] = "one of its views failed" if failed else join(entry, views)
    return Cohort(folder, [_row(entry, entry.problem or problems[entry.subject], folder) for entry in entries])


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
    kind = COMBINATION if entry.views else RESULT
    return kind.read_index(out / entry.folder_name, "a result") | row | {"result": entry.folder_name, "status": OK}

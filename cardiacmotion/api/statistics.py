"""`stats`: a cohort by group, and against another table."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from cardiacmotion.api.outputs import File, Output
from cardiacmotion.cohort.statistics.analysis import STATISTICS, Statistics, analyse_cohort
from cardiacmotion.cohort.statistics.matching import OTHER
from cardiacmotion.cohort.statistics.members import given_members, read_members, subject_key
from cardiacmotion.cohort.stored import Measured
from cardiacmotion.cohort.table import COHORT_TABLE, Cohort
from cardiacmotion.errors import InputError
from cardiacmotion.settings import StatsSettings
from cardiacmotion.study.result import Result

CohortInput = File | Cohort | Iterable[tuple[str, str, File | Result | Measured]]


class StatisticsOutput(Statistics, Output):
    """A cohort's statistics.

    - `groups`: the number of subjects in each.
    - `tables`: the rows of each CSV file, by its name without `.csv`. A row is a dict, and None is an empty cell.
    - `rows(table, **wanted)`: those rows of one table that have the wanted values.
    - `warnings`, `methods`: what to be careful of, and the paragraph for a manuscript.
    """

    def save(self, folder: File) -> None:
        """Write the report, the tables and the plots. They replace only earlier statistics."""
        from cardiacmotion.reports.statistics_report import save_statistics

        save_statistics(self, Path(folder))


def stats(cohort: CohortInput, against: File | Cohort | None = None, **settings: Any) -> StatisticsOutput:
    """Describe and test a cohort's figures by group. See docs/cohorts.md#statistics.

    - `cohort`: a CSV file, a batch or its folder, or rows of a subject, a group and a result.
    - `against`: another run, or a vendor's table, of the same subjects. See docs/cohorts.md#agreement.
    - `settings`: any of `StatsSettings`.

    ```python
    found = cardiacmotion.stats("results/cohort.csv", reference="NOR", figures="EF,GCS")
    found.rows("contrasts", variable="gcs_percent", group="DCM")[0]["hedges_g"]
    ```
    """
    chosen = StatsSettings(**settings)
    if isinstance(cohort, str | PathLike | Cohort):
        members = read_members(_table(cohort), "the cohort")
    else:
        members = given_members([(subject, group, _result(result)) for subject, group, result in cohort])
    if not members:
        raise InputError("the cohort has no subjects")
    wanted = {subject_key(member.subject) for member in members}
    others = None if against is None else read_members(_table(against), OTHER, wanted)
    return StatisticsOutput.of(analyse_cohort(members, others, chosen))


def saved_stats(out: File, **arguments: Any) -> StatisticsOutput:
    """`stats` and `save` as one piece of work, with the output's place checked first."""
    STATISTICS.check_target(Path(out))
    found = stats(**arguments)
    found.save(out)
    return found


def _table(given: File | Cohort) -> Path:
    path = given.folder if isinstance(given, Cohort) else Path(given)
    return path / COHORT_TABLE if path.is_dir() else path


def _result(given: File | Result | Measured) -> Path | Measured:
    return Measured.of(given) if isinstance(given, Result) else given if isinstance(given, Measured) else Path(given)

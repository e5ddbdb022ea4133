"""The subjects of a table. Those that have results get their figures from them, so none is out of date."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from cardiacmotion.cohort.statistics.headers import figure_named
from cardiacmotion.cohort.stored import TRAITS, Measured, outdated
from cardiacmotion.cohort.table import BATCH, COHORT_TABLE, own_cells
from cardiacmotion.errors import InputError
from cardiacmotion.io.tables import Row, is_missing, parse_number, read_table, split_names
from cardiacmotion.strain.figures import FIGURES

SUBJECT_COLUMNS = (
    *("subject", "subject_id", "subjectid", "id", "patient_id", "patientid", "patient", "case", "case_id"),
    *("participant", "participant_id", "study_id"),
)
NAME_COLUMNS = ("patient_name", "name")
"""They can match another table's rows to our subjects, but are never given out."""
ROUNDING = 1e-3
LONG_AXIS_VIEWS = "long_axis_views"
"""Of a stack: yes or no. Without them GLS is inferred, and can read several points weaker."""


@dataclass(frozen=True, eq=False)
class Member:
    subject: str
    group: str
    place: str
    """Names it in messages."""
    own: dict[str, str] = field(default_factory=dict)
    """The user's own cells, by their headers."""
    measured: Measured | None = None
    folder: Path | None = None
    row: Row | None = None
    """Where its figures are typed."""
    failed: bool = False
    combined_from: tuple[str, ...] = ()

    @cached_property
    def figures(self) -> dict[str, float]:
        if self.measured:
            return {name: value for name in FIGURES if (value := self.measured.summary.get(name)) is not None}
        cells = figure_columns(self.row).items() if self.row else ()
        return {name: value for name, column in cells if (value := self._typed(name, column)) is not None}

    @cached_property
    def cells(self) -> dict[str, str]:
        """What it can be grouped or chosen by."""
        typed = {name: text for name, text in self.row.cells.items() if parse_number(text) is None} if self.row else {}
        known = self.measured.description if self.measured else typed
        traits = {name: known[name] for name in TRAITS if name in known}
        if self.measured and (views := self.measured.summary["views"])[0].get("kind") == "stack":
            traits[LONG_AXIS_VIEWS] = "yes" if len(views) > 1 else "no"
        return {"group": self.group, **traits, **self.own}

    @property
    def table_differs(self) -> bool:
        """Whether its row shows other figures than its result has."""
        if not (self.row and self.measured):
            return False
        shown = {name: parse_number(self.row.text(column)) for name, column in figure_columns(self.row).items()}
        return any(
            (value is None) != (name not in self.figures) or abs((value or 0) - self.figures.get(name, 0)) > ROUNDING
            for name, value in shown.items()
        )

    def _typed(self, name: str, column: str) -> float | None:
        assert self.row
        text = self.row.text(column)
        value = parse_number(re.sub(rf"\s*{re.escape(FIGURES[name].unit)}$", "", text, flags=re.IGNORECASE))
        if value is None and not is_missing(text):
            header = self.row.headers[column]
            raise InputError(f"{self.place}: '{header}' must be a plain number or empty, not {text[:20]!r}")
        return value


def figure_columns(row: Row) -> dict[str, str]:
    """The column of each figure that the row's table has."""
    found: dict[str, str] = {}
    for column, header in row.headers.items():
        if (name := figure_named(header)) and not column.startswith("manifest_"):
            found.setdefault(name, column)
    return found


def unused_columns(row: Row) -> list[str]:
    """The headers that give neither a figure nor the subject. A batch's table has none to speak of."""
    used = {*figure_columns(row).values(), *SUBJECT_COLUMNS, *NAME_COLUMNS, "group"}
    return [] if _from_batch(row) else [header for name, header in row.headers.items() if name not in used]


def read_members(path: Path, role: str, wanted: Collection[str] = ()) -> list[Member]:
    """Of several columns that could name the subjects, the one with most of the `wanted` keys does."""
    keys = (*SUBJECT_COLUMNS, *NAME_COLUMNS) if wanted else SUBJECT_COLUMNS
    rows = read_table(path, role, *((name,) for name in keys))
    headers, columns = rows[0].headers, figure_columns(rows[0])
    key = max(
        (name for name in keys if name in headers),
        key=lambda name: sum(subject_key(row.text(name)) in wanted for row in rows),
    )
    if "result" in headers and (
        not columns or "status" in headers or any(header in FIGURES for header in headers.values())
    ):
        return checked_combinations([_with_result(row, key, path.parent) for row in rows])
    if not columns:
        raise InputError(f"{role} has no column that names a figure, such as ef_percent, LVEF (%) or GLS")
    for column, header in headers.items():  # in a batch's table, the manifest's own LVEF can stand beside ours
        if (name := figure_named(header)) and columns.get(name, column) != column and not _from_batch(rows[0]):
            raise InputError(f"{role} has two columns for one figure, '{headers[columns[name]]}' and '{header}'")
    taken = {headers[column] for column in (key, *columns.values())}
    return [
        replace(_member(row, key, taken), failed=row.text("status").casefold().startswith("failed")) for row in rows
    ]


def given_members(rows: Sequence[tuple[str, str, Path | Measured]]) -> list[Member]:
    """A result that lies in a batch brings the user's columns from that batch's table."""
    batches = {result.parent for *_, result in rows if isinstance(result, Path)}
    listed = {
        row.path("result", folder): _member(row, "subject")
        for folder in batches
        if BATCH.is_in(folder) and (folder / COHORT_TABLE).is_file()
        for row in read_table(folder / COHORT_TABLE, "a batch's cohort.csv", ("subject", "result"))
    }
    members = []
    for number, (subject, group, result) in enumerate(rows, 1):
        member = Member(subject, group, f"row {number} of the cohort")
        if isinstance(result, Path):
            known = listed.get(result, member)
            member = replace(member, own=known.own, combined_from=known.combined_from, folder=result.resolve())
            result = Measured.read(result, f"the result of subject '{subject}'")
        members.append(replace(member, measured=result))
    return checked_combinations(members)


def checked_combinations(members: list[Member]) -> list[Member]:
    """Refuses a batch's combination whose views have changed since it was made."""
    for batch in filter(BATCH.is_in, {member.folder.parent for member in members if member.folder}):
        subjects = {m.measured: m.subject for m in members if m.measured and m.folder and m.folder.parent == batch}
        for found in outdated(batch, subjects):
            raise InputError(f"a view of subject '{subjects[found]}' has changed; run its batch again")
    return members


def subject_key(subject: str) -> str:
    """Whatever its letter case, and the zeros that a spreadsheet drops from a number or adds to it."""
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", " ".join(subject.casefold().split()))


def _from_batch(row: Row) -> bool:
    return {"subject", "status", "ef_percent"} <= set(row.headers)


def _member(row: Row, key: str, taken: Collection[str] = ()) -> Member:
    own = {header: text for header, text in own_cells(row).items() if header not in taken}
    views = tuple(split_names(row.text("combined_from")))
    return Member(row.text(key), row.text("group"), row.place, own, row=row, combined_from=views)


def _with_result(row: Row, key: str, folder: Path) -> Member:
    member = _member(row, key, [row.headers[key]])
    if not row.text("result"):
        return replace(member, failed=True)
    result = row.path("result", folder).resolve()
    if not result.is_dir():
        raise InputError(
            f"{row.place}: its result is not there; keep the table in its batch's folder, "
            "or delete the 'result' column to use the figures as they stand"
        )
    return replace(member, measured=Measured.read(result, f"the result on {row.place}"), folder=result)

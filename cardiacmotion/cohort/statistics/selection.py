"""Which subjects can stand in one table, and in which groups."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from cardiacmotion.cohort.statistics.headers import same_column
from cardiacmotion.cohort.statistics.members import LONG_AXIS_VIEWS, Member, subject_key
from cardiacmotion.errors import InputError
from cardiacmotion.io.tables import is_missing
from cardiacmotion.settings import StatsSettings, listed
from cardiacmotion.strain.curves import POOR_QUALITY

MOST_GROUPS = 12
MOST_NAMED = 10
EVERYONE = "All"
INCOMPARABLE = ("modality", "view", "strain", "layer", LONG_AXIS_VIEWS)
"""Figures that differ in one of these are not of the same quantity."""
REPEATS = ("visit", "timepoint", "time point", "session")
Excluded = dict[Member, str]
"""Subjects that are left out, with the cause."""


def select(members: list[Member], settings: StatsSettings) -> tuple[list[Member], Excluded]:
    """Those that have figures, and that `only` keeps. A combination stands for its views, unless it is not kept."""
    for member in (member for member in members if not member.subject):
        raise InputError(f"{member.place} has no subject")
    refuse_repeats(members)
    excluded = {member: "its analysis failed" for member in members if member.failed}
    for condition in listed(settings.only):
        column, equals, value = (part.strip() for part in condition.partition("="))
        if not equals:
            raise InputError(f"--only takes COLUMN=VALUE, such as modality=cine, not '{condition}'")
        cells = cells_of(members, column)
        others = (member for member in members if cells[member].casefold() != value.casefold())
        excluded = dict.fromkeys(others, f"its {column} is not {value}") | excluded
    views = {subject_key(name) for member in members if member not in excluded for name in member.combined_from}
    excluded = {m: "it is a view of a combination" for m in members if subject_key(m.subject) in views} | excluded
    if not (kept := [member for member in members if member not in excluded]):
        raise InputError(f"no subject is left: of the first, {excluded[members[0]]}")
    return kept, excluded


def refuse_repeats(members: Sequence[Member]) -> None:
    for what, key in (("subject", lambda m: subject_key(m.subject)), ("result", lambda m: m.folder)):
        for first, second, *_ in _sharing(members, key):
            raise InputError(f"{second.place} has the same {what} as {first.place}; each subject can count only once")


def mixtures(members: Sequence[Member], settings: StatsSettings, role: str) -> list[str]:
    """Refuses results that are not comparable, unless that is allowed, or is what the groups are."""
    notes = []
    for trait in (*INCOMPARABLE, "method"):
        counts = Counter(member.cells[trait] for member in members if member.cells.get(trait))
        if len(counts) > 1:
            mixed = f"{role} mixes results that differ in {trait}: {', '.join(f'{n} {v}' for v, n in counts.items())}"
            if trait in INCOMPARABLE and not (settings.mix or same_column(settings.by or "", trait)):
                raise InputError(f"{mixed}; choose with --only {trait}={next(iter(counts))}, or allow it with --mix")
            notes.append(f"{mixed[0].upper()}{mixed[1:]}. That alone changes the figures.")
    return notes


def grouped(members: list[Member], settings: StatsSettings) -> tuple[dict[str, list[Member]], Excluded]:
    """The reference comes first, and the others in the table's order. Letter case does not make another group."""
    column, spellings = settings.by or "group", dict[str, str]()
    cells = {member: cell for member, cell in cells_of(members, column).items() if cell}
    if settings.by:
        cells = {member: cell for member, cell in cells.items() if not is_missing(cell)}
    if not cells and settings.by:
        raise InputError(f"the column '{column}' is empty")
    groups: dict[str, list[Member]] = {}
    for member, cell in (cells or dict.fromkeys(members, EVERYONE)).items():
        groups.setdefault(spellings.setdefault(cell.casefold(), cell), []).append(member)
    if len(groups) > MOST_GROUPS:
        raise InputError(f"'{column}' makes {len(groups)} groups; choose with --by a column with at most {MOST_GROUPS}")
    if settings.reference:
        if not (reference := spellings.get(settings.reference.strip().casefold())):
            raise InputError(f"the reference '{settings.reference}' is not one of the groups: {', '.join(groups)}")
        groups = {reference: groups[reference]} | groups
    return groups, {member: f"it has no {column}" for member in members if cells and member not in cells}


def cells_of(members: Sequence[Member], column: str) -> dict[Member, str]:
    headers = dict.fromkeys(header for member in members for header in member.cells)
    if not (found := next((header for header in headers if same_column(header, column)), None)):
        raise InputError(f"the cohort has no column '{column}' to group or choose by; it has {', '.join(headers)}")
    return {member: member.cells.get(found, "") for member in members}


def cautions(members: Sequence[Member]) -> list[str]:
    """What the reader of the table should know of the subjects that are in it."""
    summaries = {member: member.measured.summary for member in members if member.measured}
    notes = [
        f"{names(same)} were made from the same files. They count as separate subjects, which overstates n."
        for same in _sharing(summaries, lambda member: summaries[member].get("fingerprint"))
    ]
    for header in (header for header in members[0].own if any(same_column(header, name) for name in REPEATS)):
        if len({member.own.get(header) for member in members}) > 1:
            notes.append(f"'{header}' varies. The tests are not paired: they take each row for another subject.")
    if stale := [member for member in members if member.table_differs]:
        notes.append(f"The table's figures differ from the results' for {names(stale)}. The results' are used.")
    if poor := [member for member, summary in summaries.items() if summary["quality"] < POOR_QUALITY]:
        notes.append(f"These tracked poorly, and are included: {names(poor)}.")
    stacks = [cell for member in members if (cell := member.cells.get(LONG_AXIS_VIEWS))]
    if alone := stacks.count("no"):
        notes.append(f"{alone} of {len(stacks)} stacks have no long-axis view: their longitudinal strain is inferred.")
    if len(versions := {each["analysed_with"] for each in summaries.values()}) > 1:
        notes.append(f"The results are from different versions of CardiacMotion: {', '.join(sorted(versions))}.")
    return notes


def names(members: Sequence[Member]) -> str:
    return some([member.subject for member in members])


def some(texts: Sequence[str]) -> str:
    return ", ".join(texts[:MOST_NAMED]) + (f" and {len(texts) - MOST_NAMED} more" if len(texts) > MOST_NAMED else "")


def _sharing(members: Iterable[Member], key: Callable[[Member], Hashable]) -> list[list[Member]]:
    found: dict[Hashable, list[Member]] = {}
    for member in members:
        found.setdefault(key(member), []).append(member)
    return [same for value, same in found.items() if value and len(same) > 1]

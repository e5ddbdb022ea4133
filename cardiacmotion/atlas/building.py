"""From a cohort's members to an atlas."""

from collections import Counter
from collections.abc import Iterable
from warnings import catch_warnings, filterwarnings

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.atlas.alignment import Aligned, align
from cardiacmotion.atlas.atlas import Atlas
from cardiacmotion.atlas.means import filled, mean_and_spread
from cardiacmotion.atlas.member import Member, check_alike
from cardiacmotion.atlas.modes import KINDS, Modes, decompose
from cardiacmotion.errors import InputError
from cardiacmotion.progress import Progress
from cardiacmotion.settings import AtlasSettings
from cardiacmotion.strain.timing import PEAK_COLUMNS, peak_measures

FEWEST_IN_GROUP, MOST_GROUPS, MOST_SUBJECTS = 3, 10, 20_000


def build(
    subjects: tuple[str, ...],
    named_groups: list[str],
    read: Iterable[Member],
    chosen: AtlasSettings,
    progress: Progress,
) -> Atlas:
    """The members are `read` only once the names and the groups are found sound."""
    from cardiacmotion.atlas.validation import validate  # scikit-learn is slow to load

    groups, membership = _grouped(subjects, named_groups)
    members = list(read)
    for subject, member in zip(subjects, members, strict=True):
        check_alike(
            member, f"subject '{subject}'", (members[0].modality,), members[0].strain_kind, chosen.mix_modalities
        )

    progress("Aligning", 0.15)
    aligned = Aligned.stack([align(member, chosen.alignment) for member in members])
    covered, warnings = aligned.shared_phases, []
    if not covered.all():
        warnings.append(
            f"{int((~aligned.covered.all(axis=1)).sum())} of the results do not cover a whole beat, "
            "so the modes and the classifiers use end-systole alone."
        )
    if repeats := len(members) - len({member.polyaffine.parameters.tobytes() for member in members}):
        warnings.append(f"{repeats} subjects repeat another's motion exactly, which flatters the validation.")

    progress("Finding the modes", 0.3)
    modes: dict[tuple[str, str | None], Modes] = {}
    for number, group in enumerate((None, *groups)):
        parameters = aligned.parameters[membership == number - 1 if number else slice(None)][:, covered]
        whole = filled(parameters, mean_and_spread(parameters)[0])
        ranks = chosen.spatial_rank, chosen.temporal_rank, chosen.subject_rank
        modes |= {(kind, group): decompose(whole, kind, chosen.explained_variance, ranks) for kind in KINDS}

    progress("Cross-validating", 0.6)
    sizes = np.array([member.polyaffine.regions.size_mm for member in members])
    ef = np.array([100 * (1 - m.cavity_ml[m.es_frame] / m.cavity_ml[m.polyaffine.reference_frame]) for m in members])
    with catch_warnings():
        filterwarnings("ignore", "The least populated class")  # a small group is then absent from some folds' tests
        validation, held_out = validate(aligned, membership, groups, sizes, ef, chosen)
    modalities, peaks = tuple(sorted({member.modality for member in members})), np.stack(list(map(_peaks, members)))
    return Atlas(
        settings=chosen,
        subjects=subjects,
        groups=groups,
        membership=membership,
        aligned=aligned,
        peaks=peaks,
        modes=modes,
        validation=validation,
        held_out=held_out,
        modalities=modalities,
        strain_kind=members[0].strain_kind,
        warnings=tuple(warnings),
    )


def _grouped(subjects: tuple[str, ...], groups: list[str]) -> tuple[tuple[str, ...], Array]:
    """The groups as they are first spelled, and each subject's number among them. Case does not matter."""
    if not 0 < len(subjects) <= MOST_SUBJECTS:
        raise InputError(
            f"the cohort has {len(subjects)} subjects; an atlas takes {FEWEST_IN_GROUP} to {MOST_SUBJECTS:,}"
        )
    names = Counter(subject.casefold() for subject in subjects)
    spellings: dict[str, str] = {}
    for subject, group in zip(subjects, groups, strict=True):
        if not subject or not group:
            raise InputError(
                f"subject '{subject}' has no group" if subject else f"a subject of group '{group}' has no name"
            )
        if names[subject.casefold()] > 1:
            raise InputError(f"subject '{subject}' is in the cohort twice")
        spellings.setdefault(group.casefold(), group)
    if len(spellings) > MOST_GROUPS:
        raise InputError(f"the cohort has {len(spellings)} groups; the limit is {MOST_GROUPS}")
    membership = np.array([list(spellings).index(group.casefold()) for group in groups])
    for group, count in zip(spellings.values(), np.bincount(membership), strict=True):
        if count < FEWEST_IN_GROUP:
            raise InputError(f"group '{group}' has {count} subjects; a cross-validated spread needs {FEWEST_IN_GROUP}")
    return tuple(spellings.values()), membership


def _peaks(member: Member) -> Array:
    found = peak_measures(member.strain, member.polyaffine.reference_frame, member.es_frame, None, member.closed)
    return np.stack([found[column] for column in PEAK_COLUMNS], axis=-1)

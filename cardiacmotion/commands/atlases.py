"""`atlas build` and `atlas compare`."""

from collections import Counter
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.commands.inputs import File, ResultInput
from cardiacmotion.errors import InputError
from cardiacmotion.images.tables import read_table
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.population.alignment import Aligned, align
from cardiacmotion.population.features import classifier_input
from cardiacmotion.population.means import filled, mean_and_spread, projected_mahalanobis
from cardiacmotion.population.member import Member
from cardiacmotion.population.modes import KINDS, Modes, decompose
from cardiacmotion.population.validation import validate
from cardiacmotion.progress import Progress, silent
from cardiacmotion.results.atlas import Atlas
from cardiacmotion.results.atlas_comparison import AtlasComparison
from cardiacmotion.results.atlas_storage import load_atlas
from cardiacmotion.results.atlas_tables import PEAK_COLUMNS
from cardiacmotion.results.members import read_member
from cardiacmotion.results.pages import json_number
from cardiacmotion.results.result import Result
from cardiacmotion.settings import AtlasSettings
from cardiacmotion.strain.timing import peak_measures

FEWEST_IN_GROUP, MOST_GROUPS, MOST_SUBJECTS = 3, 10, 20_000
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
def build_atlas(cohort: File | Cohort, *, progress: Progress = silent, **settings: Any) -> Atlas:
    """From a CSV file with the columns subject,group,result, or from such rows. `settings` are `AtlasSettings`."""
    chosen = AtlasSettings(**settings)
    progress("Reading the results", 0.0)
    rows: list[Any] = read_cohort(Path(cohort)) if isinstance(cohort, str | PathLike) else list(cohort)
    subjects = tuple(subject for subject, _, _ in rows)
    groups, membership = _grouped(subjects, [group for _, group, _ in rows])
    members = [_member(result, f"the result of subject '{subject}'") for subject, _, result in rows]
    for subject, member in zip(subjects, members, strict=True):
        _check_alike(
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
    validation, held_out = validate(aligned, membership, groups, sizes, ef, chosen)
    modalities, peaks = tuple(sorted({member.modality for member in members})), np.stack(list(map(_peaks, members)))
    return Atlas(
        chosen,
        subjects,
        groups,
        membership,
        aligned,
        peaks,
        modes,
        validation,
        held_out,
        modalities,
        members[0].strain_kind,
        tuple(warnings),
    )


@one_blas_thread()
def compare_to_atlas(atlas: AtlasInput, result: ResultInput, *, mix_modalities: bool = False) -> AtlasComparison:
    """The nearest group, the distances from each, and how abnormal each segment is against each."""
    atlas, member = as_atlas(atlas), _member(result, "the result")
    _check_alike(member, "the result", atlas.modalities, atlas.strain_kind, mix_modalities)
    subject = align(member, atlas.settings.alignment)
    covered = atlas.covered & subject.covered
    classifier, examples = classifier_input(atlas.settings.classifier, atlas.aligned, covered)
    given = classifier_input(atlas.settings.classifier, subject[None], covered)[1]
    (nearest,), (apart,) = classifier(examples, atlas.membership).classify(given)
    residuals = {group: model.residuals(subject) for group, model in atlas.means.items()}
    distances: dict[str, dict[str, Any]] = {
        "distance": dict(zip(atlas.groups, map(json_number, apart), strict=True)),
        "residual_mm": {group: json_number(found[0]) for group, found in residuals.items()},
        "weighted_residual": {group: json_number(found[1]) for group, found in residuals.items()},
        "projected_mahalanobis": {
            group: {
                other: json_number(projected_mahalanobis(subject, atlas.members(group), model, atlas.members(other)))
                for other in atlas.groups
                if other != group
            }
            for group, model in atlas.means.items()
        },
    }
    warnings = (
        [] if covered.all() else ["Not every result covers a whole beat, so the group comes from end-systole alone."]
    )
    if len(atlas.groups) == 1:
        warnings.append("The atlas has one group, so being nearest to it says nothing; read the distances.")
    maps = np.stack([model.abnormality(subject, member.modality) for model in atlas.means.values()])
    scores = np.stack([model.abnormality_scores(subject, member.modality) for model in atlas.means.values()])
    return AtlasComparison(atlas.groups[nearest], distances, maps, scores, tuple(warnings))


def as_atlas(given: AtlasInput) -> Atlas:
    return given if isinstance(given, Atlas) else load_atlas(Path(given))


def _member(given: ResultInput | Member, role: str) -> Member:
    return (
        given if isinstance(given, Member) else read_member(given if isinstance(given, Result) else Path(given), role)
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


def _check_alike(member: Member, role: str, modalities: tuple[str, ...], strain_kind: str, mix: bool) -> None:
    if member.strain_kind != strain_kind:
        raise InputError(f"{role} has {member.strain_kind}, and the others {strain_kind}; use the same settings")
    if member.modality not in modalities and not mix:
        raise InputError(
            f"{role} is {member.modality}, and the others {' or '.join(modalities)}: a model would learn the "
            "modality. Choose --mix-modalities to mix them anyway"
        )


def _peaks(member: Member) -> Array:
    found = peak_measures(member.strain, member.polyaffine.reference_frame, member.es_frame, None, member.closed)
    return np.stack([found[column] for column in PEAK_COLUMNS], axis=-1)

"""A cohort's aligned motion, with its mean models, modes and validation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.atlas.alignment import Aligned
from cardiacmotion.atlas.means import MeanModel, mean_and_spread
from cardiacmotion.atlas.modes import KINDS, Modes
from cardiacmotion.atlas.space import from_common, template
from cardiacmotion.errors import InputError
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.settings import AtlasSettings
from cardiacmotion.strain.deformation import mid_wall_strain
from cardiacmotion.strain.surface import MovingWall, strain_values


@dataclass(frozen=True, eq=False, kw_only=True)
class Atlas:
    settings: AtlasSettings
    subjects: tuple[str, ...]
    groups: tuple[str, ...]
    membership: Array
    """Each subject's place in `groups`."""
    aligned: Aligned
    peaks: Array
    """(subjects, 18, 4 components, 3): each result's end-systolic strain, peak, and time to peak in % of the cycle."""
    modes: dict[tuple[str, str | None], Modes]
    """By kind and group; None is all groups together. They span the phases in `covered`."""
    validation: dict[str, Any]
    held_out: dict[str, Array]
    """Each subject's cross-validated group and distances."""
    modalities: tuple[str, ...]
    strain_kind: str
    warnings: tuple[str, ...]

    @property
    def covered(self) -> Array:
        """(phases,): those that every subject has."""
        return self.aligned.shared_phases

    @cached_property
    def means(self) -> dict[str, MeanModel]:
        return {group: MeanModel.of(self.members(group)) for group in self.groups}

    def group_named(self, name: str) -> str:
        for group in self.groups:
            if group.casefold() == name.strip().casefold():
                return group
        raise InputError(f"the atlas has no group '{name}'; it has {', '.join(self.groups)}")

    def members(self, group: str | None) -> Aligned:
        if group is None:
            return self.aligned
        return self.aligned[self.membership == self.groups.index(self.group_named(group))]

    def motion(
        self, group: str | None = None, mode: int | None = None, deviations: float = 0.0, kind: str = "tucker"
    ) -> Array:
        """(phases, 204): a group's mean, or the whole cohort's, moved along a mode that counts from 1."""
        group = group and self.group_named(group)
        members = self.members(group)
        mean = np.nan_to_num(mean_and_spread(members.parameters)[0])
        mean[0] = 0  # a shift in time can leave a little motion on the first phase
        if mode is None:
            return mean[members.covered.any(axis=0)]
        if kind not in KINDS or not 1 <= mode <= len(self.modes[kind, group].patterns):
            raise InputError(f"the atlas has no {kind} mode {mode}")
        return mean[self.covered] + self.modes[kind, group].departure(mode - 1, deviations)

    @one_blas_thread()
    def model(self, *choice: Any, **named: Any) -> MovingWall:
        """The template ventricle, beating with `motion(*choice, **named)` and carrying its strain."""
        plain = template()
        nodes = from_common(self.motion(*choice, **named), plain.regions).trajectories(
            plain.mesh.nodes_lps, plain.field
        )
        return MovingWall.of(nodes, strain_values(mid_wall_strain(nodes, 0)))

    def describe(self) -> list[str]:
        checks = self.validation
        lines = [f"{len(self.subjects)} subjects in {len(self.groups)} groups, validated by {checks['scheme']}."]
        if checks["accuracy"] is not None:
            lines.append(
                "Accuracy {:.0%} (95% interval {:.0%} to {:.0%}, p = {:.3f}); from EF alone {:.0%}.".format(
                    checks["accuracy"],
                    *checks["accuracy_interval_95"],
                    checks["permutation_p"],
                    checks["accuracy_by_classifier"]["ef-only"],
                )
            )
        return [*lines, *self.warnings]

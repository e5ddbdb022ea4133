"""Reads of a result only what a population model needs, which is a hundredth of it."""

from pathlib import Path

import numpy as np

from cardiacmotion.errors import InputError
from cardiacmotion.images.grid import Grid, thick_axes
from cardiacmotion.population.member import Member
from cardiacmotion.results.archive import reading_archive, stored_grid
from cardiacmotion.results.result import Result
from cardiacmotion.results.storage import ARRAYS, RESULT, stored_phases, stored_polyaffine


def read_member(result: Result | Path, role: str) -> Member:
    if isinstance(result, Result):
        measures, settings = result.measures, result.settings
        member = Member(
            result.polyaffine,
            measures.es_frame,
            result.evidence.closed,
            measures.volumes_ml[:, 0],
            measures.segments.strain,
            _modality(result.method, result.ventricle.shifts.grid),
            f"{settings.strain} strain, {settings.layer}",
        )
    else:
        summary = RESULT.read_index(result, role)
        with reading_archive(result / ARRAYS, role) as arrays:
            cavity = arrays["volumes_ml"][:, 0]
            ed, es = stored_phases(summary, len(cavity))
            member = Member(
                stored_polyaffine(arrays, ed),
                es,
                bool(arrays["closed"]),
                cavity,
                arrays["segment_strain"],
                _modality(summary["method"], stored_grid("image", arrays)),
                "{strain} strain, {layer}".format_map(summary["settings"]),
            )
    if not member.polyaffine.regions.axes.oriented:
        raise InputError(f"{role} has no segment orientation; run it again with landmarks that mark the septum")
    if np.isnan(member.cavity_ml).any():
        raise InputError(f"{role} has no global figures, because most of its wall could not be tracked")
    return member


def _modality(method: str, grid: Grid) -> str:
    return "cine" if method == "fit" else "tracked cine" if thick_axes(grid).any() else "echo"

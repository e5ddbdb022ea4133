"""Crystal strain beside image strain."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.anatomy.mesh import cell_centres, local_directions
from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.formatting import figure_text, json_number
from cardiacmotion.imaging.magnification import refusing_at_true_size
from cardiacmotion.io.archive import reading_archive
from cardiacmotion.io.crystals import Crystals
from cardiacmotion.io.folders import Format
from cardiacmotion.strain.crystals import Alignment, align_crystals, cube_strain
from cardiacmotion.strain.curves import measured_cells
from cardiacmotion.strain.deformation import COMPONENTS
from cardiacmotion.study.result import Result

MARKERS = Format("CardiacMotion marker comparison", "markers.json", 1)
LINES = COMPONENTS[:3]
WORST_MISFIT_MM = 5.0


@dataclass(frozen=True, eq=False)
class MarkerComparison:
    cubes: tuple[str, ...]
    segments: tuple[int | None, ...]
    frames: Array
    strain: Array
    """(2, frames, cubes, 4 components) in percent: the crystals', then the image's."""
    alignment: Alignment

    @property
    def correlations(self) -> Array:
        """(cubes, 4): Pearson's r between the two curves. NaN where either is flat or missing."""
        crystals, image = self.strain - self.strain.mean(axis=1, keepdims=True)
        spreads = crystals.std(axis=0), image.std(axis=0)
        return (crystals * image).mean(axis=0) / np.where(np.minimum(*spreads) > 0.01, spreads[0] * spreads[1], np.nan)

    @property
    def warnings(self) -> list[str]:
        untracked = [cube for n, cube in enumerate(self.cubes) if np.isnan(self.strain[1, 0, n, 0])]
        found = [f"The wall around cube {cube} was not tracked, so it has no image strain." for cube in untracked]
        if self.alignment.ambiguous:
            found.append(
                "The crystals fit several places around the wall equally well, so their segments are left out. "
                "Give their positions roughly in the image's coordinates to settle it."
            )
        return found

    @property
    def summary(self) -> dict[str, Any]:
        differences = np.abs(self.strain[1] - self.strain[0]).mean(axis=0)
        cubes = {
            cube: {
                "segment": self.segments[n],
                "correlation": dict(zip(LINES, map(json_number, self.correlations[n]), strict=False)),
                "mean_difference_points": dict(zip(LINES, map(json_number, differences[n]), strict=False)),
            }
            for n, cube in enumerate(self.cubes)
        }
        return {
            "cubes": cubes,
            "alignment_lps": self.alignment.matrix.tolist(),
            "misfit_mm": self.alignment.misfit_mm,
            "ambiguous": self.alignment.ambiguous,
            "warnings": self.warnings,
        }

    def describe(self) -> list[str]:
        lines = [
            f"{cube}: " + ", ".join(f"{name} r = {figure_text(r, 2)}" for name, r in zip(LINES, row, strict=False))
            for cube, row in zip(self.cubes, self.correlations, strict=True)
        ]
        return [
            *lines,
            f"The aligned crystals miss the tracked wall by {self.alignment.misfit_mm:.2f} mm.",
            *self.warnings,
        ]


def compare_with_crystals(found: Result, table: Crystals) -> MarkerComparison:
    """Align the crystals rigidly to a result, and compare the strain in each cube of them."""
    factor = found.magnification
    with refusing_at_true_size(factor):
        compared = _compare_adult(found.scaled(factor), replace(table, positions=table.positions * factor))
    return replace(compared, alignment=compared.alignment.scaled(1 / factor))


def _compare_adult(found: Result, table: Crystals) -> MarkerComparison:
    if found.ventricle.grid.is_plane:
        raise InputError("the result is of one plane, and crystals are compared in three dimensions")
    motion, ed, frames = found.motion, found.measures.ed_frame, [found.place_of(frame) for frame in table.frames]
    if ed not in frames or len(frames) < 3:
        raise InputError(
            f"the markers need at least three frames, with end-diastole (frame {found.frames[ed]}) among them"
        )
    first = frames.index(ed)
    for name, corners in table.cubes.items():
        spokes = table.positions[first, corners] - table.positions[first, corners].mean(axis=0)
        if len(corners) < 4 or np.linalg.svd(spokes, compute_uv=False)[2] < 0.5:
            raise InputError(
                f"cube '{name}' is flat; it needs four or more crystals that span the wall, in millimetres"
            )

    used = list(dict.fromkeys([first, *np.linspace(0, len(frames) - 1, 8).astype(int)]))
    in_cubes = np.isin(np.arange(table.positions.shape[1]), np.concatenate(list(table.cubes.values())))
    alignment = align_crystals(table.positions[used], [frames[n] for n in used], in_cubes, motion, found.ventricle)
    if alignment.misfit_mm > WORST_MISFIT_MM:
        raise InputError(
            f"the crystals do not fit this heart in any pose (they miss by {alignment.misfit_mm:.0f} mm); "
            "check their units and frame numbers"
        )
    implanted = alignment(table.positions)
    tracked = motion.trajectories(motion.move(implanted[first], motion.reference_frame, ed))[frames]

    mesh = found.ventricle.mesh
    wall = motion.move(mesh.nodes_lps[1], ed)
    directions, measured = local_directions(wall), measured_cells(mesh, found.evidence.quality)
    strain, segments = np.full((2, len(frames), len(table.cubes), 4), np.nan), []
    for n, corners in enumerate(table.cubes.values()):
        apart = length(cell_centres(wall) - implanted[first, corners].mean(axis=0))
        cell = np.unravel_index(apart.argmin(), apart.shape)
        for source, points in enumerate((implanted, tracked)[: 1 + measured[cell]]):
            strain[source, :, n] = cube_strain(points[:, corners], first, directions[cell], found.settings.strain)
        segments.append(int(mesh.segments[cell]) if found.ventricle.axes.oriented and not alignment.ambiguous else None)
    return MarkerComparison(tuple(table.cubes), tuple(segments), np.array(table.frames), strain, alignment)


def load_markers(folder: Path) -> MarkerComparison:
    index = MARKERS.read_index(folder, "the marker comparison")
    with reading_archive(folder / "markers.npz", "the marker comparison") as arrays:
        alignment = Alignment(np.array(index["alignment_lps"]), index["misfit_mm"], index["ambiguous"])
        segments = tuple(cube["segment"] for cube in index["cubes"].values())
        return MarkerComparison(tuple(index["cubes"]), segments, arrays["frames"], arrays["strain"], alignment)

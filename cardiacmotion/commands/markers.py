"""`markers`: a result against implanted crystals."""

from pathlib import Path

import numpy as np

from cardiacmotion.anatomy.mesh import cell_centres, local_directions
from cardiacmotion.arrays import length
from cardiacmotion.commands.inputs import File, ResultInput, as_result
from cardiacmotion.errors import InputError
from cardiacmotion.images.crystals import read_crystals
from cardiacmotion.parallel import one_blas_thread
from cardiacmotion.results.markers import MarkerComparison
from cardiacmotion.strain.crystals import align_crystals, cube_strain
from cardiacmotion.strain.curves import measured_cells

WORST_MISFIT_MM = 5.0


@one_blas_thread()
def markers(result: ResultInput, crystals: File) -> MarkerComparison:
    """Align the crystals of a CSV file rigidly to a result, and compare the strain in each cube of them."""
    found, table = as_result(result), read_crystals(Path(crystals))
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

"""A result's arrays, as `result.npz` holds them. docs/results.md describes the format."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.anatomy.breath_holds import SliceShifts
from cardiacmotion.anatomy.mesh import WallMesh
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.images.grid import Volume
from cardiacmotion.motion.motion import QUANTUM_MM, Motion
from cardiacmotion.motion.pins import Pins
from cardiacmotion.polyaffine.regions import Regions
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.results.archive import (
    Stored,
    axes_arrays,
    grid_arrays,
    pack_text,
    reading_archive,
    stored_axes,
    stored_grid,
    unpack_text,
)
from cardiacmotion.results.folders import Format
from cardiacmotion.results.result import Result
from cardiacmotion.results.views import Views
from cardiacmotion.settings import SETTINGS
from cardiacmotion.strain.curves import Curves
from cardiacmotion.strain.measures import Evidence, Measures

RESULT = Format("CardiacMotion result", "summary.json", 1)
ARRAYS = "result.npz"


def result_arrays(result: Result) -> dict[str, ArrayLike | None]:
    ventricle, evidence, measures, regions = (
        result.ventricle,
        result.evidence,
        result.measures,
        result.polyaffine.regions,
    )
    # Differences between neighbours compress several times better. They wrap, and so does their sum.
    steps = np.diff(np.rint(result.motion.displacements / QUANTUM_MM).astype(np.int16), prepend=np.int16(0))
    return {
        "motion_steps": steps,
        **grid_arrays("motion", result.motion.grid),
        "outline": ventricle.outline.labels.voxels,
        **grid_arrays("outline", ventricle.outline.labels.grid),
        **grid_arrays("image", ventricle.shifts.grid),
        "slice_shifts": ventricle.shifts.steps,
        **axes_arrays("axes", ventricle.axes),
        "mesh_nodes_lps": ventricle.mesh.nodes_lps,
        "mesh_segments": ventricle.mesh.segments,
        "mesh_drawn": ventricle.mesh.drawn,
        "polyaffine": result.polyaffine.parameters,
        "polyaffine_centres_lps": regions.centres_lps,
        "polyaffine_size_mm": regions.size_mm,
        **axes_arrays("polyaffine", regions.axes),
        "cell_quality": evidence.quality,
        "cell_strain": measures.cells,
        "times_ms": evidence.times_ms,
        "closed": evidence.closed,
        "textured": evidence.textured,
        "region_shares": list(evidence.drawn_regions.values()),
        **_curve_arrays("segment", measures.segments),
        **_curve_arrays("region", measures.regions),
        "figure_names": list(measures.figures),
        "volumes_ml": measures.volumes_ml,
        "twist_degrees": measures.twist_degrees,
        "view_images": result.views.images,
        "view_labels": result.views.labels,
        "view_frames": result.views.frames,
        "view_corners_lps": result.views.corners_lps,
        **{f"pin_{name}": values for name, values in vars(result.pins).items()},
        "points_lps": result.points_lps,
    }


def result_text(result: Result) -> str:
    return pack_text(RESULT.head | result.summary, result_arrays(result))


def result_from_text(text: str | None, role: str = "the scene's result") -> Result:
    summary, archive = unpack_text(text, role)
    return _result(RESULT.checked(summary, role), archive, role)


def load_result(folder: Path, role: str = "the result") -> Result:
    return _result(RESULT.read_index(folder, role), folder / ARRAYS, role)


def _result(summary: dict[str, Any], archive: Path | BytesIO, role: str) -> Result:
    """Figures are read, not computed again, so they stay what they were whatever a later release would give."""
    with reading_archive(archive, role) as arrays:
        settings = SETTINGS[summary["method"]](**summary["settings"])
        displacements = np.cumsum(arrays["motion_steps"], axis=-1, dtype=np.int16) * np.float32(QUANTUM_MM)
        ventricle = Ventricle(
            Outline(Volume(arrays["outline"], stored_grid("outline", arrays))),
            stored_axes("axes", arrays),
            WallMesh(arrays["mesh_nodes_lps"], arrays["mesh_segments"], arrays["mesh_drawn"]),
            SliceShifts(stored_grid("image", arrays), arrays["slice_shifts"]),
        )
        regions = stored_curves("region", arrays)
        shares = dict(zip(regions.names, arrays["region_shares"], strict=True))
        measures = Measures(
            *stored_phases(summary, len(displacements)),
            {name: None if summary[name] is None else float(summary[name]) for name in arrays["figure_names"].tolist()},
            dict(summary["left_out"]),
            stored_curves("segment", arrays),
            regions,
            arrays["volumes_ml"],
            arrays["twist_degrees"],
            arrays["cell_strain"],
        )
        return Result(
            summary["method"],
            settings,
            ventricle,
            Motion(
                stored_grid("motion", arrays),
                displacements,
                range(len(displacements)).index(settings.reference_frame - summary["first_frame"]),
            ),
            stored_polyaffine(arrays, measures.ed_frame),
            Evidence(
                arrays["cell_quality"], arrays.get("times_ms"), bool(arrays["closed"]), bool(arrays["textured"]), shares
            ),
            measures,
            Views(
                tuple(arrays["view_frames"].tolist()),
                arrays["view_corners_lps"],
                arrays["view_images"],
                arrays["view_labels"],
            ),
            arrays.get("points_lps"),
            tuple(summary["notes"]),
            None,
            summary["first_frame"],
            tuple(summary["beats"]),
            Pins(*(arrays[f"pin_{name}"] for name in ("frames", "surfaces", "points_lps", "steps_lps"))),
            summary["fingerprint"],
        )


def stored_phases(summary: dict[str, Any], frames: int) -> tuple[int, int]:
    """Their places in the arrays."""
    numbers = range(summary["first_frame"], summary["first_frame"] + frames)
    return numbers.index(summary["ed_frame"]), numbers.index(summary["es_frame"])


def stored_polyaffine(arrays: Stored, ed_frame: int) -> Polyaffine:
    regions = Regions(
        stored_axes("polyaffine", arrays), arrays["polyaffine_centres_lps"], float(arrays["polyaffine_size_mm"])
    )
    return Polyaffine(regions, arrays["polyaffine"], ed_frame)


def stored_curves(name: str, arrays: Stored) -> Curves:
    return Curves(tuple(arrays[f"{name}_names"].tolist()), arrays[f"{name}_strain"], arrays[f"{name}_quality"])


def _curve_arrays(name: str, curves: Curves) -> dict[str, ArrayLike]:
    return {f"{name}_names": curves.names, f"{name}_strain": curves.strain, f"{name}_quality": curves.quality}

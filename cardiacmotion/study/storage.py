"""A result's arrays, as `result.npz` holds them. docs/results.md describes the format."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.anatomy.landmarks import Landmarks
from cardiacmotion.anatomy.mesh import WallMesh
from cardiacmotion.anatomy.outline import Outline
from cardiacmotion.anatomy.storage import axes_arrays, stored_axes
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.imaging.grid import Volume
from cardiacmotion.imaging.shifts import SliceShifts
from cardiacmotion.io.archive import Stored, grid_arrays, pack_text, reading_archive, stored_grid, unpack_text
from cardiacmotion.io.folders import Format
from cardiacmotion.motion.motion import QUANTUM_MM, Motion
from cardiacmotion.polyaffine.regions import Regions
from cardiacmotion.polyaffine.transform import Polyaffine
from cardiacmotion.registration.constraints import ContourPoints
from cardiacmotion.settings import SETTINGS
from cardiacmotion.strain.curves import Curves
from cardiacmotion.strain.measures import Evidence, Measures
from cardiacmotion.study.intervals import Intervals
from cardiacmotion.study.loop_planes import loops_of_snapshots
from cardiacmotion.study.loops import loop_arrays, stored_loops
from cardiacmotion.study.migrations import (
    corrected_frames,
    migrated,
    stored_corrections,
    stored_points,
    thickness_assumed,
)
from cardiacmotion.study.result import Result
from cardiacmotion.study.snapshots import Snapshots

RESULT = Format("CardiacMotion result", "summary.json", 6)
ARRAYS = "result.npz"


def result_arrays(result: Result) -> dict[str, ArrayLike | None]:
    ventricle, evidence, measures = result.ventricle, result.evidence, result.measures
    return {
        "motion_steps": _motion_steps(result),
        "magnification": result.magnification,
        **grid_arrays("motion", result.motion.grid),
        "outline": ventricle.outline.labels.voxels,
        "outline_cut_lps": ventricle.outline.cut_lps,
        **grid_arrays("outline", ventricle.outline.labels.grid),
        **grid_arrays("image", ventricle.grid),
        "slice_shifts": ventricle.shifts.steps,
        **axes_arrays("axes", ventricle.axes),
        "mesh_nodes_lps": ventricle.mesh.nodes_lps,
        "mesh_segments": ventricle.mesh.segments,
        "mesh_drawn": ventricle.mesh.drawn,
        **(_polyaffine_arrays(result.polyaffine) if result.polyaffine else {}),
        "cell_quality": evidence.quality,
        "cell_clarity": evidence.clarity,
        "cell_strain": measures.cells,
        "times_ms": evidence.times_ms,
        "closed": evidence.closed,
        "textured": evidence.textured,
        "hinges": evidence.hinges,
        "twist_error_degrees": evidence.twist_error_degrees,
        "annulus_hidden": evidence.annulus_hidden,
        "timing_hidden": evidence.timing_hidden,
        "thickness_assumed": evidence.thickness_assumed,
        "region_shares": list(evidence.drawn_regions.values()),
        **curve_arrays("segment", measures.segments),
        **curve_arrays("region", measures.regions),
        "figure_names": list(measures.figures),
        "volumes_ml": measures.volumes_ml,
        "twist_degrees": measures.twist_degrees,
        "view_images": result.snapshots.images,
        "view_labels": result.snapshots.labels,
        "view_frames": result.snapshots.frames,
        "view_corners_lps": result.snapshots.corners_lps,
        **loop_arrays(result.loops),
        **{f"edit_{name}": values for name, values in vars(result.outline_edits).items()},
        **{f"pin_{name}": values for name, values in vars(result.corrections).items()},
        "landmarks_lps": result.landmarks and list(result.landmarks.named().values()),
        "points_lps": result.points_lps,
    }


def _motion_steps(result: Result) -> Array:
    """Differences between neighbours compress several times better. They wrap, and so does their sum."""
    steps = np.empty(result.motion.displacements.shape, np.int16)
    for frame, shifts_mm in zip(steps, result.motion.displacements, strict=True):
        quanta = np.rint(shifts_mm * np.float32(result.magnification / QUANTUM_MM)).astype(np.int16)
        frame[:] = np.diff(quanta, prepend=np.int16(0))
    return steps


def result_text(result: Result) -> str:
    return pack_text(RESULT.head | result.summary, result_arrays(result))


def result_from_text(text: str | None) -> Result:
    role = "the scene's result"
    summary, archive = unpack_text(text, role)
    return _result(RESULT.checked(summary, role), archive, role)


def check_result_target(out: Path, corrected: bool = False) -> None:
    """Only another `corrected` result takes the place of one that the user has corrected."""
    RESULT.check_target(out)
    if (
        not corrected
        and (out / RESULT.index).exists()
        and corrected_frames(RESULT.read_index(out, "the earlier result"))
    ):
        raise InputError(
            "the earlier result in the output folder has corrections, which running again would discard; "
            "move or delete that folder first"
        )


def load_result(folder: Path, role: str = "the result") -> Result:
    return _result(RESULT.read_index(folder, role), folder / ARRAYS, role)


def _result(summary: dict[str, Any], archive: Path | BytesIO, role: str) -> Result:
    """Figures are read, not computed again, so they stay what they were whatever a later release would give."""
    with reading_archive(archive, role) as arrays:
        summary = migrated(summary, arrays)
        settings = SETTINGS[summary["method"]](**summary["settings"])
        magnification = float(arrays.get("magnification", 1.0))  # it is not in versions 1 to 4
        if not 1 <= magnification < np.inf:
            raise ValueError("the magnification is impossible")
        quantum_mm = np.float32(QUANTUM_MM / magnification)
        displacements = np.cumsum(arrays["motion_steps"], axis=-1, dtype=np.int16) * quantum_mm
        reference = range(len(displacements)).index((settings.reference_frame or 0) - summary["first_frame"])
        measures = _measures(summary, arrays)
        ventricle = Ventricle(
            Outline(Volume(arrays["outline"], stored_grid("outline", arrays)), cut_lps=arrays.get("outline_cut_lps")),
            stored_axes("axes", arrays),
            WallMesh(arrays["mesh_nodes_lps"], arrays["mesh_segments"], arrays["mesh_drawn"]),
            SliceShifts(stored_grid("image", arrays), arrays["slice_shifts"]),
        )
        snapshots = Snapshots(
            tuple(arrays["view_frames"].tolist()),
            arrays["view_corners_lps"],
            arrays["view_images"],
            arrays["view_labels"],
        )
        if "loop_jpegs" in arrays:
            loops = stored_loops(arrays)
        else:  # they are not in versions 1 to 5
            loops = loops_of_snapshots(snapshots, summary["views"], ventricle, magnification)
        return Result(
            method=summary["method"],
            settings=settings,
            modality=summary["modality"],
            views=tuple(summary["views"]),
            ventricle=ventricle,
            motion=Motion(stored_grid("motion", arrays), displacements, reference),
            polyaffine=stored_polyaffine(arrays, measures.ed_frame),
            evidence=Evidence(
                quality=arrays["cell_quality"],
                clarity=arrays.get("cell_clarity"),
                times_ms=arrays.get("times_ms"),
                closed=bool(arrays["closed"]),
                textured=bool(arrays["textured"]),
                hinges=bool(arrays.get("hinges", False)),  # neither is in versions 1 and 2
                twist_error_degrees=float(arrays.get("twist_error_degrees", np.inf)),
                annulus_hidden=bool(arrays.get("annulus_hidden", False)),  # nor are these in version 3
                timing_hidden=bool(arrays.get("timing_hidden", False)),
                thickness_assumed=thickness_assumed(summary, arrays),
                drawn_regions=dict(zip(measures.regions.names, arrays["region_shares"], strict=True)),
            ),
            measures=measures,
            intervals=Intervals.of_summary(summary),
            outline_source=summary["outline_source"],
            snapshots=snapshots,
            loops=loops,
            landmarks=Landmarks(*arrays["landmarks_lps"], frame=settings.reference_frame)
            if "landmarks_lps" in arrays
            else None,
            points_lps=arrays.get("points_lps"),
            notes=tuple(summary["notes"]),
            first_frame=summary["first_frame"],
            beats=tuple(summary["beats"]),
            corrections=stored_corrections(arrays),
            outline_edits=stored_points("edit", arrays) if "edit_frames" in arrays else ContourPoints.none(),
            corrected_frames=tuple(corrected_frames(summary)),
            analysed_with=summary["analysed_with"],
            fingerprint=summary["fingerprint"],
            magnification=magnification,
        )


def _measures(summary: dict[str, Any], arrays: Stored) -> Measures:
    ed, es = stored_phases(summary, len(arrays["volumes_ml"]))
    return Measures(
        ed_frame=ed,
        es_frame=es,
        figures={
            name: None if summary[name] is None else float(summary[name]) for name in arrays["figure_names"].tolist()
        },
        left_out=dict(summary["left_out"]),
        segments=stored_curves("segment", arrays),
        regions=stored_curves("region", arrays),
        volumes_ml=arrays["volumes_ml"],
        twist_degrees=arrays["twist_degrees"],
        cells=arrays["cell_strain"],
    )


def stored_phases(summary: dict[str, Any], frames: int) -> tuple[int, int]:
    """Their places in the arrays."""
    numbers = range(summary["first_frame"], summary["first_frame"] + frames)
    return numbers.index(summary["ed_frame"]), numbers.index(summary["es_frame"])


def stored_polyaffine(arrays: Stored, ed_frame: int) -> Polyaffine | None:
    if arrays["image_shape"][0] == 1:  # a plane
        return None
    regions = Regions(
        stored_axes("polyaffine", arrays), arrays["polyaffine_centres_lps"], float(arrays["polyaffine_size_mm"])
    )
    return Polyaffine(regions, arrays["polyaffine"], ed_frame)


def stored_curves(name: str, arrays: Stored) -> Curves:
    return Curves(tuple(arrays[f"{name}_names"].tolist()), arrays[f"{name}_strain"], arrays[f"{name}_quality"])


def _polyaffine_arrays(polyaffine: Polyaffine) -> dict[str, ArrayLike | None]:
    return {
        "polyaffine": polyaffine.parameters,
        "polyaffine_centres_lps": polyaffine.regions.centres_lps,
        "polyaffine_size_mm": polyaffine.regions.size_mm,
        **axes_arrays("polyaffine", polyaffine.regions.axes),
    }


def curve_arrays(name: str, curves: Curves) -> dict[str, ArrayLike]:
    return {f"{name}_names": curves.names, f"{name}_strain": curves.strain, f"{name}_quality": curves.quality}

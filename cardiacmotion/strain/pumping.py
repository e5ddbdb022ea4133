"""What the ventricle holds and pumps."""

from cardiacmotion.arrays import Array
from cardiacmotion.strain.beat import Beat
from cardiacmotion.strain.figures import INDEXED
from cardiacmotion.strain.tally import Obstacle, Obstacles, Tally, first_of


def report_volumes(
    found: Tally, cavity_ml: Array, mass_g: float, surface_m2: float | None, beat: Beat, lacks: Obstacles
) -> None:
    edv, esv = cavity_ml[[beat.ed, beat.es]]
    _report_indexed(found, "edv_ml", edv, surface_m2, lacks.no_ed)
    _report_indexed(found, "mass_g", mass_g, surface_m2, lacks.one_plane or lacks.assumed)
    _report_indexed(found, "esv_ml", esv, surface_m2, lacks.no_es)
    found.report({"ef_percent": 100 * (1 - esv / edv)}, lacks.unfit)
    report_output(found, edv - esv, 60_000 / beat.duration_ms, surface_m2, lacks.unfit, beat.no_duration)


def report_output(
    found: Tally, stroke_ml: float, per_min: float, surface_m2: float | None, no_stroke: Obstacle, no_rate: Obstacle
) -> None:
    """Cardiac output is the stroke volume times the heart rate."""
    _report_indexed(found, "sv_ml", stroke_ml, surface_m2, no_stroke)
    found.report({"heart_rate_per_min": per_min}, no_stroke, no_rate)
    output, obstacle = stroke_ml * per_min / 1000, first_of(no_stroke, no_rate)
    _report_indexed(found, "cardiac_output_l_per_min", output, surface_m2, obstacle)


def _report_indexed(found: Tally, name: str, value: float, surface_m2: float | None, obstacle: Obstacle) -> None:
    found.report({name: value}, obstacle)
    no_surface = not surface_m2 and "no body surface area was given"
    found.report({INDEXED[name]: value / (surface_m2 or 1)}, obstacle, no_surface)

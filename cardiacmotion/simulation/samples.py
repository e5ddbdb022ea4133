"""The studies that the demo and the panels' sample data show."""

from dataclasses import replace

from cardiacmotion.simulation.cine import VIEW_DEGREES, Cine, simulate_cine
from cardiacmotion.simulation.echo import Echo, simulate_echo
from cardiacmotion.simulation.heart import LIFELIKE, Heart
from cardiacmotion.simulation.study import Study


def sample_study(modality: str, family: str = "rca") -> Study:
    """`modality` is "echo" or "cine", and `family` one of `heart.FAMILIES`."""
    heart = Heart.of_family(family)
    if modality != "echo":
        return simulate_cine(replace(heart, **LIFELIKE), Cine(long_axes=tuple(VIEW_DEGREES)))  # type: ignore[arg-type]
    return simulate_echo(heart, Echo(frames=20, voxel_mm=1.1))

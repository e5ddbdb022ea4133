"""The studies that the demo and the panels' sample data show."""

from cardiacmotion.simulation.cine import Cine, simulate_cine
from cardiacmotion.simulation.echo import Echo, simulate_echo
from cardiacmotion.simulation.heart import Heart
from cardiacmotion.simulation.study import Study


def sample_study(modality: str, family: str = "rca") -> Study:
    """`modality` is "echo" or "cine", and `family` one of `heart.FAMILIES`."""
    heart = Heart.of_family(family)
    return simulate_echo(heart, Echo(frames=20, voxel_mm=1.1)) if modality == "echo" else simulate_cine(heart, Cine())

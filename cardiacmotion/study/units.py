"""Whether a heart is the size that its header says. Only its rate can tell a mouse from an adult in centimetres."""

from cardiacmotion.anatomy.size import ADULT_LENGTH_MM
from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.formatting import amount_text

RODENT_BELOW_MM = 0.2 * ADULT_LENGTH_MM
"""Of the cavity's length. An adult's in centimetres reads 6 to 12, and a newborn's is about 30."""
SLOWEST_RODENT_MS = 500.0
"""A beat at 120 a minute."""
FASTEST_PERSON_MS = 180.0
"""From a beat's first frame to its last, at over 300 a minute."""
TOO_FAST = (
    "The ventricle has a person's size, but beats as fast as a rodent's. Either the frame time is wrong, and with it "
    "the strain rates, or the header's spacing is, and with it volumes, mass, MAPSE and torsion."
)


def check_unit(length_mm: float, times_ms: Array | None) -> None:
    """`times_ms` are those of one beat, or of part of one."""
    if length_mm < RODENT_BELOW_MM and times_ms is not None and times_ms[-1] - times_ms[0] > SLOWEST_RODENT_MS:
        raise InputError(
            f"the ventricle is {amount_text(length_mm)} mm long, as a rodent's is, but its beat lasts over "
            f"{times_ms[-1] - times_ms[0]:.0f} ms, as a person's does; check that the header's spacing is in "
            "millimetres and not centimetres, or give --frame-time-ms"
        )


def is_too_fast(times_ms: Array | None, magnification: float) -> bool:
    """Of a whole beat. Rodents' images are often stored ten times too large, for tools that are made for people."""
    return magnification == 1 and times_ms is not None and bool(times_ms[-1] - times_ms[0] < FASTEST_PERSON_MS)


def small_heart_note(length_mm: float, magnification: float) -> str:
    return (
        f"The ventricle is {amount_text(length_mm)} mm long, so it was fitted as if {magnification:.1f} times as "
        "large. Figures are at the header's size. If the heart is not that small, the header's spacing is wrong, "
        "and so are volumes, mass, MAPSE and torsion, but not EF or strain."
    )

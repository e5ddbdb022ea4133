"""Numbers as users read them."""

import math
from typing import SupportsFloat


def json_number(value: SupportsFloat) -> float | None:
    return round(float(value), 4) if math.isfinite(value) else None


def figure_text(value: float | None, digits: int = 1) -> str:
    return "–" if value is None or math.isnan(value) else f"{round(float(value), digits) + 0.0:.{digits}f}"

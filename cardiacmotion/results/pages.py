"""Fills the templates. Everything that goes into them is escaped."""

import math
from pathlib import Path
from typing import Any, SupportsFloat

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import cardiacmotion
from cardiacmotion.results.bullseye import figure_text

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def json_number(value: SupportsFloat) -> float | None:
    return round(float(value), 4) if math.isfinite(value) else None


_TEMPLATES.filters["figure"] = figure_text


def render(template: str, path: Path, **values: Any) -> None:
    text = _TEMPLATES.get_template(template).render(version=cardiacmotion.__version__, **values)
    path.write_text(text, encoding="utf-8")

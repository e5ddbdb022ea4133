"""Fills the templates. Everything that goes into them is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cardiacmotion import __version__
from cardiacmotion.formatting import amount_text, figure_text

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def _in_unit(value: float | None, unit: str) -> str:
    return amount_text(value) if unit in ("mm", "ml", "g") else figure_text(value)


_TEMPLATES.filters |= {"figure": figure_text, "in_unit": _in_unit}


def render(template: str, path: Path, **values: Any) -> None:
    text = _TEMPLATES.get_template(template).render(version=__version__, **values)
    path.write_text(text, encoding="utf-8")

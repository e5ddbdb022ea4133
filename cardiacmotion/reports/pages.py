"""Fills the templates. Everything that goes into them is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cardiacmotion import __version__
from cardiacmotion.formatting import figure_text

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


_TEMPLATES.filters["figure"] = figure_text


def render(template: str, path: Path, **values: Any) -> None:
    text = _TEMPLATES.get_template(template).render(version=__version__, **values)
    path.write_text(text, encoding="utf-8")

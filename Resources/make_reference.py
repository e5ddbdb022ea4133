"""Writes docs/reference.md from the public calls' docstrings and the settings' declarations: `make docs`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import cardiacmotion
from cardiacmotion import settings

PAGE = Path(__file__).resolve().parents[1] / "docs/reference.md"
SETTINGS = {
    settings.Settings: "For `track` and `fit`. A manifest's columns and the panels use the same names.",
    settings.TrackSettings: "For `track` alone.",
    settings.BatchSettings: "For `batch`.",
    settings.StatsSettings: "For `stats`.",
    settings.AtlasSettings: "For `build_atlas`.",
}
CALLS = {name: getattr(cardiacmotion, name) for name in sorted(cardiacmotion.__all__) if name != "InputError"}
RETURNED = {name: inspect.signature(call).return_annotation for name, call in CALLS.items()}
OUTPUTS = sorted({kind for kind in RETURNED.values() if hasattr(kind, "save")}, key=lambda kind: kind.__name__)


def link(name: str) -> str:
    return f"[`{name}`](#{name.lower()})"


def text(thing: Any) -> str:
    """Its docstring, in which pages of the manual and classes of settings become links."""
    classes = "|".join(kind.__name__ for kind in SETTINGS)
    linked = re.sub(rf"`({classes})`", lambda found: link(found[1]), inspect.cleandoc(thing.__doc__))
    return re.sub(
        r"docs/((\w+)\.md(?:#([\w-]+))?)",
        lambda found: f"[{(found[3] or found[2]).replace('-', ' ')}]({found[1]})",
        linked,
    )


def signature(call: Any) -> str:
    """Without the types, whose aliases expand to several lines."""
    given = inspect.signature(call).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in given if each.name != "self"])
    return call.__name__ + re.sub(r"<(?:function|class) '?(\w+).*?>", r"\1", str(bare))


def settings_table(kind: type) -> Iterator[str]:
    yield "| keyword | option | default | values | meaning |\n| --- | --- | --- | --- | --- |"
    for setting in fields(kind):
        if setting.name in inspect.get_annotations(kind):  # not inherited
            option = ("--no-" if setting.default is True else "--") + setting.name.replace("_", "-")
            choices, within = setting.metadata["choices"], setting.metadata["within"]
            values = ", ".join(f"`{choice}`" for choice in choices) or settings.value_type(setting).__name__
            values += ", {:g} to {:g}".format(*within) if within else ""
            default = "" if setting.default is None else f"`{setting.default}`"
            yield f"| `{setting.name}` | `{option}` | {default} | {values} | {setting.metadata['meaning']} |"


def blocks() -> Iterator[str]:
    yield "# Python reference\n\n<!-- Written by `make docs`. Edit the docstrings or settings.py, not this page. -->"
    yield text(cardiacmotion)
    yield "## Calls\n\n" + " · ".join(map(link, CALLS))
    for name, call in CALLS.items():
        lines = textwrap.fill(signature(call), 100, subsequent_indent="    ")
        yield f"### `{name}`\n\n```python\n{lines}\n```\n\n{text(call)}"
        if RETURNED[name] in OUTPUTS:
            yield f"Returns {link(RETURNED[name].__name__)}."
    yield f"### `InputError`\n\n{text(cardiacmotion.InputError)} Any call can raise it, and it is a `ValueError`."
    yield "## What the calls return"
    for kind in OUTPUTS:
        yield f"### `{kind.__name__}`\n\n{text(kind)}"
        for name, method in vars(kind).items():
            if inspect.isfunction(method) and method.__doc__ and not name.startswith("_"):
                yield f"**`{signature(method)}`**: {text(method)}"
    yield "## All settings\n\nEach is a Python keyword and an option. A `--no-` option turns its setting off."
    for kind, use in SETTINGS.items():
        yield f"### `{kind.__name__}`\n\n{use}\n\n" + "\n".join(settings_table(kind))


def page() -> str:
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

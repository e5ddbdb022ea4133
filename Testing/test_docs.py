"""The manual's reference is current and true, and its links lead somewhere."""

import inspect
import re
import runpy
from dataclasses import fields
from pathlib import Path
from typing import get_type_hints

import pytest

from cardiacmotion import settings

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def maker():
    return runpy.run_path(str(ROOT / "Resources/make_reference.py"))


def listed(thing):
    """The names that start the items of a docstring's list."""
    items = re.findall(r"^\s*- (`.*?`):", thing.__doc__, re.MULTILINE)
    return [name for item in items for name in re.findall(r"`([\w.]+)[^`]*`", item)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_current(maker):
    assert maker["PAGE"].read_text(encoding="utf-8") == maker["page"](), "run `make docs`"


def test_the_reference_has_every_setting(maker):
    kinds = [kind for kind in vars(settings).values() if inspect.isclass(kind) and issubclass(kind, settings.Checked)]
    page = maker["page"]()
    assert not [field.name for kind in kinds for field in fields(kind) if f"| `{field.name}` |" not in page]


def test_the_docstrings_list_only_what_exists(maker):
    for call in maker["CALLS"].values():
        assert set(listed(call)) <= set(inspect.signature(call).parameters), call
    for output in maker["OUTPUTS"]:
        assert listed(output), output
        for name in listed(output):
            kind = output
            for part in name.split("."):
                hints = get_type_hints(kind)
                assert part in hints or hasattr(kind, part), (output, name)
                kind = hints.get(part)


def test_every_link_leads_somewhere():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken

"""Imports point down the layout that docs/development.md gives, also inside functions."""

import ast
import pkgutil
import re
from graphlib import TopologicalSorter
from pathlib import Path

ENGINE = Path(__file__).parents[1] / "cardiacmotion"
LAYERS = [
    "__main__",
    "cli scene",
    "api",
    "mrml",
    "reports",
    "cohort atlas",
    "study",
    "flow polyaffine",
    "segmentation",
    "strain",
    "registration",
    "motion",
    "simulation",
    "anatomy",
    "io",
    "imaging",
    "settings parallel progress formatting",
    "arrays errors __version__",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = {
    ".".join(path.relative_to(ENGINE.parent).with_suffix("").parts): set(imported(path))
    for path in ENGINE.rglob("*.py")
    if path != ENGINE / "__init__.py"
}


def package(name):
    """The root package stands for the public calls."""
    return next((part for part in name.split(".")[1:2] if part in DEPTH), "api")


def users_of(prefix):
    return {
        package(module) for module, names in IMPORTS.items() if any(f"{name}.".startswith(prefix) for name in names)
    }


def test_every_package_has_its_place():
    assert {module.split(".")[1] for module in IMPORTS} <= set(DEPTH)


def test_imports_point_down():
    pairs = {(module, name) for module, names in IMPORTS.items() for name in names if name.startswith("cardiacmotion")}
    assert not [(a, b) for a, b in pairs if package(a) != package(b) and DEPTH[package(a)] >= DEPTH[package(b)]]


def test_no_files_import_each_other_in_a_circle():
    graph = {module: {*names, *(name.rpartition(".")[0] for name in names)} for module, names in IMPORTS.items()}
    TopologicalSorter(graph).prepare()


def test_no_tracker_sees_the_simulator():
    assert users_of("cardiacmotion.simulation.") <= {"simulation", "api", "mrml", "scene"}


def test_only_the_scene_code_imports_slicer():
    assert users_of("slicer.") == {"mrml", "scene"}


def test_the_manual_names_functions_that_exist():
    text = (ENGINE.parent / "docs/methods.md").read_text(encoding="utf-8").split("equations to the code")[1]
    names = re.findall(r"`((?!cardiacmotion)\w+\.[\w.]+)`", text)
    assert len(names) > 15
    for name in names:
        pkgutil.resolve_name(f"cardiacmotion.{name}")

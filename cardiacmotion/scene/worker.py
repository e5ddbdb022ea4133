"""The child process of a `Job`. It answers one call after another, and never imports slicer.

Each line of its input names a folder, which holds the call, and is given its progress and then its outcome.
"""

import faulthandler
import importlib
import inspect
import json
import logging
import os
import pickle
import sys
from pathlib import Path
from typing import Any

from cardiacmotion.errors import describe_failure
from cardiacmotion.scene.failures import OWN_LINE, fault_of, is_expected

logger = logging.getLogger("cardiacmotion")


def serve() -> None:
    faulthandler.enable()
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"{OWN_LINE}%(message)s"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    for line in sys.stdin:  # it ends when the application does
        request = json.loads(line)
        if request["packages"] and request["packages"] not in sys.path:
            sys.path.insert(0, request["packages"])  # Slicer's launcher would put its own before PYTHONPATH
        importlib.invalidate_caches()
        os.chdir(request["directory"])
        answer(Path(request["folder"]))


def answer(folder: Path) -> None:
    def progress(stage: str, done: float) -> None:
        with (folder / "progress").open("a", encoding="utf-8") as file:
            file.write(json.dumps([stage, done]) + "\n")

    def write(kind: str, value: Any) -> None:
        with (folder / "draft").open("wb") as file:
            pickle.dump((kind, value), file, protocol=5)

    try:
        with (folder / "call").open("rb") as file:
            function, arguments = pickle.load(file)
        logger.info("called %s", function.__qualname__)
        if "progress" in inspect.signature(function).parameters:
            arguments["progress"] = progress
        write("value", function(**arguments))
    except Exception as error:
        write("refusal", describe_failure(error)) if is_expected(error) else write("fault", fault_of(error))
    (folder / "draft").replace(folder / "outcome")


if __name__ == "__main__":
    serve()

"""The child process of a `Job`: `python -m cardiacmotion.scene.worker FOLDER`. It never imports slicer."""

import inspect
import json
import pickle
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from cardiacmotion.errors import InputError, describe_failure


def main(folder: Path) -> None:
    def progress(stage: str, done: float) -> None:
        with (folder / "progress").open("a", encoding="utf-8") as file:
            file.write(json.dumps([stage, done]) + "\n")

    outcome: Any
    try:
        from cardiacmotion.study.result import Result

        with (folder / "call").open("rb") as file:
            function, arguments = pickle.load(file)
        if "progress" in inspect.signature(function).parameters:
            arguments["progress"] = progress
        outcome = function(**arguments)
        if isinstance(outcome, Result):
            outcome = replace(outcome, sequence=None)  # the scene has the images
            outcome.labels  # noqa: B018 (cached here, so that the application does not wait for it)
    except Exception as error:
        outcome = InputError(describe_failure(error))
    with (folder / "outcome").open("wb") as answer:
        pickle.dump(outcome, answer, protocol=5)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

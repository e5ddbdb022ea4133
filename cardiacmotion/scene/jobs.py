"""Long work in a child process, because Python's threads starve while Qt's event loop is idle."""

import contextlib
import json
import os
import pickle
import shutil
import subprocess
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import cardiacmotion
from cardiacmotion.errors import InputError


class Job:
    """Calls `function(**arguments)` elsewhere. The scene is untouched until `poll` gives its value to `finish`.

    The call and its value pass through a folder that only this user can read, which is removed afterwards.
    """

    def __init__(self, function: Callable[..., Any], arguments: dict[str, Any], finish: Callable[[Any], Any]) -> None:
        self.stage, self.done, self.output = "Starting", 0.0, None
        self._finish, self._folder, processes = finish, Path(mkdtemp(prefix="cardiacmotion-")), list[Any]()
        self._close = weakref.finalize(self, _stop, processes, self._folder)  # also when the application quits
        with (self._folder / "call").open("wb") as file:
            pickle.dump((function, arguments), file, protocol=5)
        paths = [os.fspath(Path(cardiacmotion.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        self._process = subprocess.Popen(
            [shutil.which("PythonSlicer") or sys.executable, "-P", "-m", "cardiacmotion.scene.worker", self._folder],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        processes.append(self._process)

    def poll(self) -> bool:
        """Whether it has ended. If it ended well, `output` holds what the blocking call would have returned."""
        if not self._close.alive:
            return True
        if self._process.poll() is None:
            with contextlib.suppress(OSError, ValueError, IndexError):  # no line yet, or half of one
                self.stage, self.done = json.loads((self._folder / "progress").read_bytes().splitlines()[-1])
            return False
        try:
            if self._process.returncode:
                raise InputError("the work ended unexpectedly, perhaps for lack of memory or disk space")
            with (self._folder / "outcome").open("rb") as file:
                outcome = pickle.load(file)
        finally:
            self._close()
        if isinstance(outcome, InputError):
            raise outcome
        self.output = self._finish(outcome)
        return True

    def cancel(self) -> None:
        self._close()


def _stop(processes: list[Any], folder: Path) -> None:
    """With the children too: PythonSlicer is a launcher, and a batch has workers."""
    import psutil

    for process in (process for process in processes if process.poll() is None):
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
        process.wait()
    shutil.rmtree(folder, ignore_errors=True)

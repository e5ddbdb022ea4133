"""Long work in a child process, because Python's threads starve while Qt's event loop is idle."""

import contextlib
import json
import os
import pickle
import shutil
import subprocess
import sys
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import cardiacmotion
from cardiacmotion.errors import InputError
from cardiacmotion.scene import requirements as needs
from cardiacmotion.scene.failures import Failure, ending, harmless_lines

WAIT_S = 0.005


class Worker:
    """A process that is kept between jobs, so that only the first pays for its start.

    Calls and their values pass through a folder that only this user can read, which is removed when it stops.
    """

    def __init__(self) -> None:
        self.folder = Path(mkdtemp(prefix="cardiacmotion-"))
        paths = [os.fspath(Path(cardiacmotion.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        with (self.folder / "stderr").open("ab") as errors:
            self.process = subprocess.Popen(
                [shutil.which("PythonSlicer") or sys.executable, "-P", "-m", "cardiacmotion.scene.worker"],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONIOENCODING": "utf-8"},
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        self.stop = weakref.finalize(self, _stop, self.process, self.folder)  # also when the application quits

    def call(self, function: Callable[..., Any], arguments: dict[str, Any]) -> None:
        with (self.folder / "call").open("wb") as file:
            pickle.dump((function, arguments), file, protocol=5)
        packages = os.fspath(needs.WORKER_PACKAGES) if needs.requirements()[1] else None
        request = {"folder": os.fspath(self.folder), "directory": os.fspath(Path.cwd()), "packages": packages}
        assert self.process.stdin
        with contextlib.suppress(OSError):  # polling tells how it died
            self.process.stdin.write(f"{json.dumps(request)}\n".encode())  # in ASCII, whatever the paths

    def take_outcome(self) -> tuple[str, Any]:
        with (self.folder / "outcome").open("rb") as file:
            outcome = pickle.load(file)
        for name in ("call", "progress", "outcome"):
            (self.folder / name).unlink(missing_ok=True)
        return outcome

    def output(self) -> list[str]:
        return harmless_lines((self.folder / "stderr").read_text(encoding="utf-8", errors="replace"))


_idle: list[Worker] = []


def stop_idle_workers() -> None:
    while _idle:
        _idle.pop().stop()


class Job:
    """Calls `function(**arguments)` elsewhere. The scene is untouched until `poll` gives its value to `finish`."""

    def __init__(self, function: Callable[..., Any], arguments: dict[str, Any], finish: Callable[[Any], Any]) -> None:
        self.stage, self.done, self.output = "Starting", 0.0, None
        self._finish = finish
        worker = _idle.pop() if _idle else None
        self._worker: Worker | None = worker if worker and worker.process.poll() is None else Worker()
        self._worker.call(function, arguments)

    def poll(self) -> bool:
        """Whether it has ended. If it ended well, `output` holds what the blocking call would have returned."""
        if (worker := self._worker) is None:
            return True
        if (status := worker.process.poll()) is not None:
            output = worker.output()
            failure = Failure(ending(status, output), [f"It had done {self.done:.0%} of the work.", *output])
            self.cancel()
            raise failure
        if not (worker.folder / "outcome").exists():
            with contextlib.suppress(OSError, ValueError, IndexError):  # no line yet, or half of one
                self.stage, self.done = json.loads((worker.folder / "progress").read_bytes().splitlines()[-1])
            return False
        self._worker = None
        kind, value = worker.take_outcome()
        if kind == "fault":
            failure = Failure(value[0], [*worker.output(), *value[1]])
            worker.stop()
            raise failure
        stop_idle_workers()  # one is enough
        _idle.append(worker)
        if kind == "refusal":
            raise InputError(value)
        self.output = self._finish(value)
        return True

    def wait(self) -> Any:
        """Block until it has ended, and give its output."""
        try:
            while not self.poll():
                time.sleep(WAIT_S)
        finally:
            self.cancel()
        return self.output

    def cancel(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None


def _stop(process: Any, folder: Path) -> None:
    """With the children too: PythonSlicer is a launcher, and a batch has workers."""
    import psutil

    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
            for child in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
        process.kill()
        process.wait()
    process.stdin.close()
    shutil.rmtree(folder, ignore_errors=True)

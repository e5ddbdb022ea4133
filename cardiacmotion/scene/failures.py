"""What a user is told when work fails, and the log that they can send. No log holds a path or a text of their data."""

import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import distributions
from pathlib import Path
from tempfile import NamedTemporaryFile

from cardiacmotion import __version__
from cardiacmotion.errors import InputError, anonymous_traceback, describe_failure

OWN_LINE = "cardiacmotion: "
"""Starts each line that the engine logs in the worker."""
FATAL = re.compile("Fatal Python error|Windows fatal exception")
LAUNCHER_SAW_SIGNAL = "exit abnormally"
HARMLESS = re.compile(
    rf"{OWN_LINE}|Traceback|{FATAL.pattern}|(Current t|T)hread 0x|Extension modules"
    r"|ImportError|ModuleNotFoundError|OMP: |LLVM ERROR|OpenBLAS|dyld|terminate called|.*No module named"
)
"""The lines of the interpreter and the libraries that cannot quote the data."""
PLACE = re.compile(r'\s*File "(.*)", (line \d+,? in \S+)')
ERROR_KIND = re.compile(r"[\w.]*(Error|Exception|Warning)(?=:|$)")
MOST_LINES = 400


class Failure(RuntimeError):
    """A fault of the program or the machine, and not of the input. `log` is a file to send with a report of it."""

    def __init__(self, cause: str, details: Iterable[str]) -> None:
        with NamedTemporaryFile("w", encoding="utf-8", prefix="cardiacmotion-", suffix=".log", delete=False) as file:
            file.write("\n".join([cause, *_installation(), *details, ""]))
        self.log = Path(file.name)
        super().__init__(f"{cause}. Please report it with this log, which names no patient: {self.log}")


def is_expected(error: BaseException) -> bool:
    """Whether it is the user who can put it right."""
    return isinstance(error, InputError | OSError | MemoryError)


def fault_of(error: BaseException) -> tuple[str, list[str]]:
    """The cause and the details of a `Failure`."""
    missing = [_at_home(str(error))] if isinstance(error, ImportError) else []
    return f"CardiacMotion failed with {type(error).__name__}", [anonymous_traceback(error), *missing]


def safe_error(error: Exception) -> Exception:
    """One to show in its place. Slicer logs what it shows, and a library's message can quote a path or a header."""
    if isinstance(error, Failure):
        return error
    return InputError(describe_failure(error)) if is_expected(error) else Failure(*fault_of(error))


def ending(status: int, output: Sequence[str]) -> str:
    """How a worker ended that gave no answer. Slicer's launcher hides a signal, but a crash leaves a line behind."""
    if fatal := next(filter(FATAL.match, output), None):
        return f"The worker crashed: {fatal.partition(': ')[2]}"
    if status == -9 or LAUNCHER_SAW_SIGNAL in output:
        return "The worker was killed, which is what the system does when memory runs out"
    return f"The worker ended with status {status}"


def harmless_lines(output: str) -> list[str]:
    """Of a worker's standard error. Of any other line only the kind of error is kept."""
    kept = []
    for line in output.splitlines()[-MOST_LINES:]:
        if place := PLACE.match(line):
            kept.append(f"  {'/'.join(Path(place[1]).parts[-2:])}, {place[2]}")
        elif HARMLESS.match(line):
            kept.append(_at_home(line))
        elif LAUNCHER_SAW_SIGNAL in line:
            kept.append(LAUNCHER_SAW_SIGNAL)
        elif line.strip() and not line.startswith("    "):  # those are source code
            kind = ERROR_KIND.search(line)
            kept.append(f"{kind[0] if kind else ''} (its text is left out)".strip())
    return kept


def _at_home(text: str) -> str:
    return text.replace(str(Path.home()), "~")


def _installation() -> list[str]:
    packages = sorted({f"{found.name} {found.version}" for found in distributions()}, key=str.lower)
    return [
        f"CardiacMotion {__version__}, Python {platform.python_version()}, {platform.platform()}",
        ", ".join(packages),
    ]

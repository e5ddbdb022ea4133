"""Runs one command. Bad input exits 2 with one line."""

import io
import signal
import sys
from collections.abc import Sequence

from cardiacmotion.cli.parser import build_parser
from cardiacmotion.errors import InputError, describe_failure


def main(arguments: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a stopped run removes its draft
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a subject's name must not end a batch on a narrow console
    try:
        options = vars(build_parser().parse_args(arguments))
        from cardiacmotion.cli import actions

        return getattr(actions, options.pop("action"))(**options) or 0
    except (InputError, OSError, MemoryError) as error:
        return _fail(describe_failure(error), 2)
    except KeyboardInterrupt:
        return _fail("stopped; earlier results are untouched", 130)


def _fail(message: str, status: int) -> int:
    if sys.stderr.isatty():
        sys.stderr.write("\r\x1b[K")
    print("cardiacmotion:", message, file=sys.stderr)
    return status

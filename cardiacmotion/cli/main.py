"""Runs one command. Bad input exits 2 with one line."""

import signal
import sys
from collections.abc import Sequence

from cardiacmotion.cli.parser import build_parser
from cardiacmotion.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a stopped run removes its draft
    try:
        options = vars(build_parser().parse_args(arguments))
        from cardiacmotion.cli import actions

        return getattr(actions, options.pop("action"))(**options) or 0
    except InputError as error:
        return _fail(str(error), 2)
    except OSError as error:  # its file name can identify a patient
        return _fail(f"a file could not be read or written: {error.strerror or type(error).__name__}", 2)
    except MemoryError:
        return _fail("there is not enough memory for this input", 2)
    except KeyboardInterrupt:
        return _fail("stopped; earlier results are untouched", 130)


def _fail(message: str, status: int) -> int:
    if sys.stderr.isatty():
        sys.stderr.write("\r\x1b[K")
    print("cardiacmotion:", *message.split(), file=sys.stderr)
    return status

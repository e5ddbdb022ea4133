"""Runs one command. Bad input exits 2 with one line."""

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from cardiacmotion.cli.console import logging_to_console
from cardiacmotion.cli.parser import build_parser
from cardiacmotion.errors import InputError, anonymous_traceback, describe_failure

logger = logging.getLogger(__name__)
GARBAGE_EVERY = 200_000
"""New objects between two collections. Python's 700 costs a tenth of the start."""


def run() -> NoReturn:
    """The process. It ends with the command, so it need not search the libraries' many objects for garbage."""
    gc.set_threshold(GARBAGE_EVERY)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the engine has its own threads, and these spin as they start
    status = main()
    gc.freeze()
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a stopped run removes its draft
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a subject's name must not end a batch on a narrow console
    with logging_to_console() as own:
        try:
            options = vars(build_parser().parse_args(arguments))
            if options.pop("verbose", False):
                own.setLevel(logging.DEBUG)
            from cardiacmotion.cli import actions

            return getattr(actions, options.pop("action"))(**options) or 0
        except KeyboardInterrupt:
            logger.error("stopped; earlier results are untouched")
            return 130
        except Exception as error:
            logger.debug("%s", anonymous_traceback(error))
            logger.error("%s", describe_failure(error))
            return 2 if isinstance(error, InputError | OSError | MemoryError) else 1

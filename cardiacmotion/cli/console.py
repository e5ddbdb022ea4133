"""What the command line prints."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


def show_progress(stage: str, done: float) -> None:
    """A bar on a terminal. In a log, a line for each stage once the inputs are accepted, so bad input is one line."""
    if sys.stderr.isatty():
        bar = f"[{'#' * round(20 * done):<20}] {stage}" if done < 1 else ""
        print(f"\r\x1b[K{bar}", end="", file=sys.stderr, flush=True)
    elif 0 < done < 1:
        print(f"{done:4.0%} {stage}", flush=True)


def show_line(line: str) -> None:
    show_progress("", 1)
    print(line, flush=True)


def finish(lines: Iterable[str]) -> None:
    show_progress("", 1)
    for line in lines:
        print(line)


@contextmanager
def logging_to_console() -> Iterator[logging.Logger]:
    """Our own logger, which writes errors to standard error within the block. Other libraries' are left alone."""
    logger, handler = logging.getLogger("cardiacmotion"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("\r\x1b[K" * sys.stderr.isatty() + "cardiacmotion: %(message)s"))
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.ERROR)
    try:
        yield logger
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)

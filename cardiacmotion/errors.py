"""The error that users' input can cause."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Input that cannot be analysed. The message is one line that names the cause."""


def missing_package(purpose: str, requirement: str) -> InputError:
    return InputError(f"{purpose} needs a package that is not installed; install it with: pip install {requirement}")


def describe_failure(error: BaseException) -> str:
    """One line. Other errors' own texts are not used, because they can hold a path that names a patient."""
    if isinstance(error, InputError):
        return " ".join(str(error).split())
    if isinstance(error, OSError):
        return f"a file could not be read or written: {error.strerror or type(error).__name__}"
    if isinstance(error, MemoryError):
        return "there is not enough memory for this input"
    where = "".join(
        f" in {frame.name}, line {frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-1:]
    )
    return f"CardiacMotion failed with {type(error).__name__}{where}; please report this, with what --verbose prints"


def anonymous_traceback(error: BaseException) -> str:
    """Where an error and its causes were raised, without their texts or any folder's name."""
    cause = error.__cause__ or error.__context__
    places = [
        f"  {'/'.join(Path(frame.filename).parts[-2:])}, line {frame.lineno}, in {frame.name}\n    {frame.line}"
        for frame in traceback.extract_tb(error.__traceback__)
    ]
    own = "\n".join(["Traceback (most recent call last):", *places, type(error).__name__])
    return f"{anonymous_traceback(cause)}\nwhich led to:\n{own}" if cause else own


@contextmanager
def about(what: str) -> Iterator[None]:
    """Says which input an `InputError` within the block is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{what}: {error}") from None

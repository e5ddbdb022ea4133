"""Compiles the inner loops.

Slicer on a Mac cannot hold numba beside its own numpy. The engine still imports there, to read and show what its worker
computes.
"""

import contextlib
from collections.abc import Callable
from typing import Any, NoReturn

from cardiacmotion.errors import InputError

try:
    import numba
except ImportError:
    numba = None  # type: ignore[assignment]

CAN_COMPILE = numba is not None
OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(kernel: Callable[..., Any]) -> Any:
    """Its machine code is kept beside the source, or else in the user's cache. With neither, each run compiles it."""
    if not CAN_COMPILE:
        return _refuse
    dispatcher = numba.njit(**OPTIONS, nogil=True)(kernel)
    with contextlib.suppress(RuntimeError):
        dispatcher.enable_caching()
    return dispatcher


def inlined(kernel: Callable[..., Any]) -> Any:
    """A part of other kernels. Python never calls it, so compiling it a way in would only slow the first run."""
    options: dict[str, Any] = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(**options)(kernel) if CAN_COMPILE else _refuse


def _refuse(*_: Any) -> NoReturn:
    raise InputError("this call needs numba, which this Python lacks. In Slicer on a Mac, use the module's logic")

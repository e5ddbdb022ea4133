"""Threads over frames, for work that releases the interpreter lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from cardiacmotion.arrays import Array

Item = TypeVar("Item")
Value = TypeVar("Value")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(int(os.environ.get("CARDIACMOTION_THREADS", CORES)), 8)  # each holds a frame's working arrays


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The engine runs inside this, because BLAS's idle threads spin and would halve the speed of `threaded_map`."""
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own, which must be loaded to be limited)

    with threadpool_limits(1):
        yield


def threaded_map(function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """`list(map(function, items))`, on all cores."""
    if THREADS == 1:
        return list(map(function, items))
    pool = ThreadPoolExecutor(THREADS)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


def threaded_product(left: Array, right: Array) -> Array:
    """`left @ right` for matrices. Under `one_blas_thread`, this gives large products their cores back."""
    if left.size * right.shape[1] < 3e7:
        return left @ right
    product = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    ends = np.linspace(0, right.shape[1], THREADS + 1).astype(int)
    parts = [slice(*part) for part in zip(ends, ends[1:], strict=False)]
    threaded_map(lambda part: np.matmul(left, right[:, part], out=product[:, part]), parts)
    return product

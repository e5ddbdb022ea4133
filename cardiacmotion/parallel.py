"""Threads over frames, for work that releases the interpreter lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from cardiacmotion.arrays import Array

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(int(os.environ.get("CARDIACMOTION_THREADS", CORES)), 8)  # each holds a frame's working arrays
_HELPERS = ThreadPoolExecutor(max(THREADS - 1, 1))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The engine runs inside this, because BLAS's idle threads spin and would halve the speed of `threaded_map`."""
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own, which must be loaded to be limited)

    with threadpool_limits(1):
        yield


def threaded_map[Item, Value](function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """`list(map(function, items))`, on all cores. The caller works too, so calls can nest, and idle cores join in."""
    given = list(items)
    values: list[Any] = [None] * len(given)
    places = iter(range(len(given)))

    def work() -> None:
        try:
            for place in places:
                values[place] = function(given[place])
        finally:
            deque(places, 0)  # after a failure, nothing more is begun

    helpers = [_HELPERS.submit(work) for _ in range(min(THREADS, len(given)) - 1)]
    try:
        work()
    finally:
        begun = [helper for helper in helpers if not helper.cancel()]
        wait(begun)
    for helper in begun:
        helper.result()
    return values


def together(*calls: Callable[[], Any]) -> list[Any]:
    """The values of some calls that do not depend on one another. Give the longest first."""
    return threaded_map(lambda call: call(), calls)


def threaded_product(left: Array, right: Array) -> Array:
    """`left @ right` for matrices. Under `one_blas_thread`, this gives large products their cores back."""
    if left.size * right.shape[1] < 3e7:
        return left @ right
    product = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    ends = np.linspace(0, right.shape[1], THREADS + 1).astype(int)
    parts = [slice(*part) for part in zip(ends, ends[1:], strict=False)]
    threaded_map(lambda part: np.matmul(left, right[:, part], out=product[:, part]), parts)
    return product

"""Runs subjects in other processes, so that one that dies takes no other with it."""

import importlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from queue import SimpleQueue
from typing import Any

from cardiacmotion import __version__
from cardiacmotion.cohort.manifest import Entry
from cardiacmotion.errors import InputError, describe_failure, missing_package
from cardiacmotion.parallel import CORES

KILLED = "its worker was killed, perhaps for lack of memory"
WORKING_BYTES = {"track": 1.6e9, "fit": 0.7e9}
BYTES_FOR_EACH_ON_DISK = 5
Job = Callable[[Entry], str]
"""Runs an entry, and says why it failed, or gives an empty text. It is sent to other processes."""
Outcomes = Iterator[tuple[Entry, str]]
"""Each entry as it ends, with why it failed, or an empty text."""
_TURN = threading.Lock()


def run_here(entries: list[Entry], job: Job, workers: int | None) -> Outcomes:
    """Each worker has a pool of its own, so it is known which subject a death belongs to."""
    import psutil
    from loky import BrokenProcessPool, ProcessPoolExecutor

    sizes = (sum(file.stat().st_size for file in entry.every_file()) for entry in entries)
    each = max(
        WORKING_BYTES[entry.method] + BYTES_FOR_EACH_ON_DISK * size for entry, size in zip(entries, sizes, strict=True)
    )
    count = max(1, min(len(entries), workers or min(CORES, int(psutil.virtual_memory().available / each))))
    threads = {"CARDIACMOTION_THREADS": str(max(1, CORES // count)), "OPENBLAS_NUM_THREADS": "1"}
    idle: SimpleQueue[Any] = SimpleQueue()
    pools = []

    def add_pool() -> None:
        pools.append(ProcessPoolExecutor(1, timeout=30, env=threads))  # the timeout ends one whose parent was killed
        idle.put(pools[-1])

    def run(entry: Entry) -> tuple[Entry, str]:
        pool = idle.get()
        try:
            problem = pool.submit(job, entry).result()
        except BrokenProcessPool:
            add_pool()
            return entry, KILLED
        idle.put(pool)
        return entry, problem

    for _ in range(count):
        add_pool()
    feeders = ThreadPoolExecutor(count)
    try:
        yield from (future.result() for future in as_completed([feeders.submit(run, entry) for entry in entries]))
    finally:
        feeders.shutdown(wait=False, cancel_futures=True)
        for pool in pools:
            pool.shutdown(kill_workers=True)


def run_on_cluster(entries: list[Entry], job: Job, address: str) -> Outcomes:
    """The scheduler gives a dead worker's subject to another, and gives up on one that kills several."""
    try:
        import distributed
    except ImportError as error:
        raise missing_package("running on a cluster", '"dask[distributed]"') from error
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError("no Dask scheduler answers at the given address") from error
    with client:
        _check_versions(client)
        futures = {client.submit(_alone, job, entry, pure=False): entry for entry in entries}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except distributed.KilledWorker:
                yield futures[future], KILLED
            except CancelledError:
                yield futures[future], "the scheduler cancelled it, or was lost"
            except Exception as error:
                yield futures[future], describe_failure(error)


def _check_versions(client: Any) -> None:
    """Of the scheduler, which unpacks each task, and of the workers that have started."""

    def version() -> str | None:  # being local, it travels as code, and so also to where the package is absent
        try:
            return str(importlib.import_module("cardiacmotion").__version__)
        except ImportError:
            return None

    if {client.run_on_scheduler(version), *client.run(version).values()} != {__version__}:
        raise InputError(f"the Dask scheduler and each of its workers need CardiacMotion {__version__} installed")


def _alone(job: Job, entry: Entry) -> str:
    """A worker's threads take turns, since a run changes its whole process's BLAS threads, warnings and stderr."""
    with _TURN:
        return job(entry)

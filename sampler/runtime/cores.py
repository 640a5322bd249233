"""All the chains of a process take turns on its cores, a batch at a time."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
BATCH_SECONDS = 0.05
"""How long a chain keeps a core before it looks up to see whether it should go on."""

_queue: threading.Lock
_free: threading.Semaphore


@contextmanager
def core() -> Iterator[None]:
    # Without the queue, a chain that gives up its core would take it back before another could wake.
    with _queue:
        _free.acquire()
    try:
        yield
    finally:
        _free.release()


def _reset() -> None:
    global _queue, _free
    _queue, _free = threading.Lock(), threading.Semaphore(CORES)


_reset()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset)


def in_parallel[T](function: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    """`map`, for a few calls that release the GIL."""
    with ThreadPoolExecutor(CORES) as threads:
        return list(threads.map(function, *arguments))


def one_ahead[A, T](function: Callable[[A], T], arguments: Iterable[A]) -> Iterator[T]:
    """`map`, which works out each result in a thread while the caller uses the one before."""
    with ThreadPoolExecutor(1) as thread:
        yield from thread.map(function, arguments, buffersize=1)

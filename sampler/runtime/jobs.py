"""Many fits on one executor: threads, a Dask cluster, or any other."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sampler import hooks
from sampler.data import Data
from sampler.errors import InputError
from sampler.result import Result
from sampler.runtime.cores import CORES
from sampler.runtime.run import start

THREADS = ThreadPoolExecutor(max(2, CORES // 2), "dpscope-job")
"""The default executor, for the whole process. A fit's chains, usually two, have their own threads."""
CONNECT_SECONDS = 10

_EXITING = threading.Event()
hooks.before_joining_threads(_EXITING.set)


@dataclass(frozen=True)
class Failure:
    """Stands in for the answer of a job that has none."""

    reason: str

    @classmethod
    def of(cls, error: Exception) -> Failure:
        return cls(str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}")


class Jobs[T]:
    """Starts a fit for each pair of data and settings. Only `summarise(result)` comes back from each."""

    def __init__(
        self,
        summarise: Callable[[Result], T],
        fits: Iterable[tuple[Data, dict[str, Any]]],
        executor: Executor | None = None,
    ) -> None:
        self._halt, submit = _Halt(), (executor or THREADS).submit
        self._futures = [submit(_fit, summarise, data, settings, self._halt) for data, settings in fits]

    def __len__(self) -> int:
        return len(self._futures)

    def __iter__(self) -> Iterator[tuple[int, T | Failure]]:
        """Each job's place and answer as it ends. Leaving early, as by Ctrl-C, cancels the rest."""
        places = {future: place for place, future in enumerate(self._futures)}
        try:
            for future in as_completed(places):
                yield places.pop(future), _answer(future)
        finally:
            self.cancel()

    def answers(self) -> list[T | Failure | None]:
        """Without waiting. None for a job that has not ended."""
        return [_answer(future) if future.done() else None for future in self._futures]

    def release(self, place: int) -> None:
        """Let go of an answer that has been dealt with."""
        self._futures[place] = Future()

    def cancel(self) -> None:
        """Drop the jobs that wait, and stop those that are under way in this process."""
        for future in self._futures:
            future.cancel()
        self._halt.set()


@contextmanager
def executor_at(scheduler: str | None) -> Iterator[Executor]:
    """The Dask cluster with this scheduler, or else this process's threads."""
    if not scheduler:
        yield THREADS
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask. Install it with: pip install distributed") from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Check that it is running, and give its address "
            "as tcp://HOST:PORT."
        ) from error
    with client:
        yield client.get_executor(pure=False)


class _Halt(threading.Event):
    """Arrives in another process as an event that is never set."""

    def __reduce__(self) -> tuple:
        return _Halt, ()


def _fit[T](summarise: Callable[[Result], T], data: Data, settings: dict[str, Any], halt: _Halt) -> T:
    run = None
    try:
        while not (halt.is_set() or _EXITING.is_set()):
            run = run or start(data, **settings)
            if run.wait(0.1):
                return summarise(run.result())
        raise CancelledError
    finally:
        if run:
            run.stop()


def _answer[T](future: Future[T]) -> T | Failure:
    try:
        return future.result()
    except CancelledError:
        return Failure("Cancelled.")
    except Exception as error:
        return Failure.of(error)

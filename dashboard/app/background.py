"""Work that is too slow for the event loop, done in a thread."""

import asyncio
import logging
import operator
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sampler.runtime.jobs import Failure
from sampler.runtime.snapshot import Snapshot

RETRY_SECONDS = 3.0
"""The wait before a failed computation is tried again, so that a lasting fault does not occupy a core."""

log = logging.getLogger(__name__)


class DrawsKey(NamedTuple):
    """Equal for two snapshots that hold the same draws."""

    posterior: tuple  # the data, the settings and the number of changes made to them
    iterations: list[int]

    @classmethod
    def of(cls, snapshot: Snapshot) -> DrawsKey:
        posterior = snapshot.data, snapshot.settings.as_dict(), len(snapshot.changes)
        return cls(posterior, [chain.iteration for chain in snapshot.chains])

    def precedes(self, later: DrawsKey) -> bool:
        """True if the chains have only gone on since, with no restart and no change of settings."""
        return self.posterior == later.posterior and self.iterations <= later.iterations


class Background[T]:
    """A place for one kind of slow work. The frame loop, which must not wait, polls it; a click awaits it."""

    def __init__(self) -> None:
        self.failure = ""
        """Why the last polled computation failed, to be shown to the user. Empty once one succeeds."""
        self._task: asyncio.Future | None = None
        self._key: Any = None
        self._answer: tuple[Any, T] | None = None
        self._started_at = self._failed_at = -float("inf")

    @property
    def busy(self) -> bool:
        return self._task is not None

    def poll(
        self,
        key: Any,
        compute: Callable[[], T],
        interval: float = 0,
        accept: Callable[[Any, Any], bool] = operator.eq,
    ) -> T | None:
        """The answer for the inputs that `key` stands for, or None while it is being computed.

        One computation runs at a time, and starts at least `interval` seconds after the one before.
        An answer for other inputs is returned meanwhile if `accept(its key, key)` is true.
        """
        if self._task and self._task.done():
            self._collect(self._task)
        now = time.monotonic()
        wanted = key != self._key or (bool(self.failure) and now - self._failed_at >= RETRY_SECONDS)
        if wanted and self._task is None and now - self._started_at >= interval:
            self._key, self._started_at = key, now
            self._start(compute)
        return self._answer[1] if self._answer and accept(self._answer[0], key) else None

    async def run(self, compute: Callable[[], T]) -> T | None:
        """The answer, or None if `run` or `forget` is called again first. Errors reach the caller."""
        task = self._start(compute)
        await asyncio.wait([task])
        if task is not self._task:
            return None
        self._task = None
        return task.result()

    def forget(self) -> None:
        """Drop the last answer. A computation that is under way is thrown away when it returns."""
        self._task = self._key = self._answer = None
        self.failure = ""

    def _start(self, compute: Callable[[], T]) -> asyncio.Future[T]:
        self._task = task = asyncio.ensure_future(asyncio.to_thread(compute))
        # asyncio logs an error that nobody has looked at, even if the answer is no longer wanted.
        task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return task

    def _collect(self, task: asyncio.Future[T]) -> None:
        self._task = None
        try:
            self._answer, self.failure = (self._key, task.result()), ""
        except Exception as error:
            reason = Failure.of(error).reason
            if reason != self.failure:
                log.exception("A computation in the background failed, and will be tried again.")
            self.failure, self._failed_at = reason, time.monotonic()

    def progress(self, doing: str) -> str:
        """What to tell a user who is waiting for the answer, given a phrase such as "Comparing"."""
        return f"{doing} failed, and will be tried again. {self.failure}" if self.failure else f"{doing}…"

"""Summaries too slow for a frame, computed off the event loop and picked up when they are ready."""

import asyncio
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from sampler.runtime.snapshot import Snapshot

T = TypeVar("T")


def moment(snapshot: Snapshot) -> tuple:
    """Equal for two snapshots that hold the same draws."""
    return _posterior(snapshot), [chain.iteration for chain in snapshot.chains]


def _posterior(snapshot: Snapshot) -> tuple:
    return snapshot.data, snapshot.settings.as_dict(), len(snapshot.changes)


class Background(Generic[T]):
    """One computation at a time, with at least `rest` seconds from one start to the next while sampling."""

    def __init__(self, compute: Callable[[Snapshot], T], rest: float = 0) -> None:
        self._compute, self._rest = compute, rest
        self._task: asyncio.Future[T] | None = None
        self._asked: Snapshot | None = None
        self._asked_at = 0.0
        self._answer: tuple[Snapshot, T] | None = None

    def current(self, snapshot: Snapshot) -> T | None:
        """The answer for exactly these draws, or None while it is being worked out."""
        self._advance(snapshot)
        return self._answer[1] if self._answer and moment(self._answer[0]) == moment(snapshot) else None

    def recent(self, snapshot: Snapshot) -> T | None:
        """The latest answer, unless the settings have changed or the run has restarted since."""
        self._advance(snapshot)
        if self._answer is None:
            return None
        (before, earlier), (now, later) = moment(self._answer[0]), moment(snapshot)
        return self._answer[1] if before == now and earlier <= later else None

    def _advance(self, snapshot: Snapshot) -> None:
        if self._task and self._asked and self._task.done():
            task, self._task = self._task, None
            self._answer = self._asked, task.result()
        rested = snapshot.status != "running" or time.monotonic() - self._asked_at >= self._rest
        if self._task is None and rested and (self._asked is None or moment(self._asked) != moment(snapshot)):
            self._asked, self._asked_at = snapshot, time.monotonic()
            self._task = asyncio.ensure_future(asyncio.to_thread(self._compute, snapshot))

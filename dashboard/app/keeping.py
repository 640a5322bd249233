"""Runs that wait for their tab to come back, after a reload or a dropped connection."""

import asyncio
import secrets
from collections.abc import Callable
from typing import NamedTuple

from dashboard.app.session import Session, SessionState
from dashboard.sidebar.files import Attempts, FilesInHand

MOST_RUNS = 8
MOST_BYTES = 10**9
"""For all the waiting runs together."""
WAIT_SECONDS = 12 * 3600
BYTES_AN_ENTRY = 100
"""The data's numbers for one item in one sample, with a share of the item's name and annotations."""


class Work(NamedTuple):
    """All that a tab comes back to. It has no threads, and holds no part of a page."""

    state: SessionState
    attempts: Attempts

    @property
    def size(self) -> int:
        """An estimate, in bytes."""
        source = self.state.source
        chains = self.state.snapshot.chains + (source.saved.chains if source.saved else ())
        draws = sum(c.draws.trace.nbytes + c.draws.labels.nbytes + c.draws.positions.nbytes for c in chains)
        items, samples = source.data.shape
        return draws + BYTES_AN_ENTRY * items * samples + self.attempts.size

    @property
    def can_wait(self) -> bool:
        return self.size <= MOST_BYTES

    @property
    def is_example(self) -> bool:
        """Whether the address can make the data again."""
        return bool(self.state.source.example) and not (
            self.state.source.edited or self.attempts.latest.files
        )


class OpenPage(NamedTuple):
    session: Session
    files: FilesInHand
    is_connected: Callable[[], bool]

    def work(self) -> Work | None:
        return Work(self.session.state(), self.files.attempts) if self.session.run else None


class Keeper:
    """Knows each tab's run by a token, which the tab holds in its history and never in its address.

    It is used only from the server's event loop.
    """

    def __init__(self) -> None:
        self._open: dict[str, OpenPage] = {}
        self._waiting: dict[str, tuple[Work, asyncio.TimerHandle]] = {}

    def enter(self, page: OpenPage, token: str) -> tuple[str, Work | None]:
        """The token for a new page to hold, and the work that the one it came with stands for."""
        work, earlier = self._release(token), self._open.get(token)
        if earlier:
            work = earlier.work()
            if earlier.is_connected():  # The tab was duplicated, so each goes on with its own copy.
                token = ""
            else:
                earlier.session.close()
        if not (token and (work or earlier)):
            token = secrets.token_urlsafe(32)
        self._open[token] = page
        return token, work

    def leave(self, page: OpenPage) -> None:
        """End a page's threads. Its work waits, unless another page has taken it over."""
        for token in [token for token, each in self._open.items() if each is page]:
            del self._open[token]
            if (work := page.work()) and work.can_wait:
                expiry = asyncio.get_running_loop().call_later(WAIT_SECONDS, self._release, token)
                self._waiting[token] = work, expiry
                self._make_room()
        page.session.close()

    def _make_room(self) -> None:
        """Examples go before anyone's own data, and then those that have waited longest."""
        works = {token: work for token, (work, _) in self._waiting.items()}
        for token in sorted(works, key=lambda token: not works[token].is_example):
            if len(works) > MOST_RUNS or sum(work.size for work in works.values()) > MOST_BYTES:
                del works[token]
                self._release(token)

    def _release(self, token: str) -> Work | None:
        if token not in self._waiting:
            return None
        work, expiry = self._waiting.pop(token)
        expiry.cancel()
        return work

"""The files in hand: adding to them, removing from them, and reading them with other choices."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import param

from dashboard.app.session import Session, Source
from dashboard.sidebar.attempt import UploadAttempt
from sampler.formats.saved import is_saved
from sampler.formats.text.choices import Ambiguous, without_options
from sampler.formats.text.source import Upload


class Attempts(NamedTuple):
    running: UploadAttempt
    """The one whose data are being clustered. It has no files while the data are from elsewhere."""
    latest: UploadAttempt
    """The files in hand. It is `running` itself, unless they are still being read or cannot be used yet."""

    @property
    def adjustable(self) -> UploadAttempt:
        """The one that the form of choices belongs to. Refused files do not take it from the running data."""
        asking = isinstance(self.latest.error, Ambiguous)
        return self.latest if self.latest.records and (asking or not self.running.records) else self.running

    @property
    def basis(self) -> UploadAttempt:
        """The one whose choices carry over when files are added or removed."""
        return self.running if self.running.has_any_of(self.latest.files) else self.latest

    @property
    def size(self) -> int:
        """An estimate of the bytes held."""
        both = self.running, self.latest
        contents = {id(file): len(file.content) for attempt in both for file in attempt.files}
        tables = [table for a in both if a.records for table in (a.records.frame, a.records.annotations)]
        usage = {
            id(table): int(table.memory_usage(index=False).sum()) for table in tables if table is not None
        }
        return sum(contents.values()) + sum(usage.values())


class FilesInHand(param.Parameterized):
    """The upload box watches `attempts` and calls these methods. Nothing here draws."""

    attempts: Any = param.Parameter()

    def __init__(self, session: Session) -> None:
        super().__init__(attempts=Attempts(none := UploadAttempt(), none))
        self._session = session
        session.param.watch(self._follow_the_data, "source")

    async def add(self, uploads: list[Upload]) -> None:
        """A file takes the place of one with its name. If none of them can be read at all, none is kept."""
        if any(map(is_saved, uploads)):
            await self._open_saved(uploads)
            return
        before: Attempts = self.attempts
        files = list({file.name: file for file in [*before.latest.files, *uploads]}.values())
        attempt = replace(before.basis.with_files(files), added=uploads)
        await self._try(attempt, before.basis)
        if attempt.unreadable and attempt is self.attempts.latest:
            await self.restore(before._replace(running=self.attempts.running))
            self._session.problem = without_options(str(attempt.error))

    async def keep_only(self, names: Sequence[str]) -> None:
        """Read these files without the rest. If there are none, the run goes on with the data that it has."""
        files, basis = (
            [file for file in self.attempts.latest.files if file.name in names],
            self.attempts.basis,
        )
        await self._try(basis.with_files(files), basis)

    async def answer(self, **changes: Any) -> None:
        await self._try(self.attempts.latest.with_choices(**changes))

    async def adjust(self, **changes: Any) -> None:
        await self._try(self.attempts.adjustable.with_choices(**changes))

    async def restore(self, attempts: Attempts) -> None:
        """Go back to these attempts. Files that were still being read are read again."""
        self.attempts = attempts
        if attempts.latest is not attempts.running and attempts.latest.files and not attempts.latest.error:
            await self.answer()

    async def _open_saved(self, uploads: list[Upload]) -> None:
        if len(uploads) == 1:
            await self._session.load(partial(Source.load, uploads[0]))
        else:
            self._session.problem = "A saved run holds its own data. Give it alone."

    async def _try(self, attempt: UploadAttempt, before: UploadAttempt | None = None) -> None:
        running = self.attempts.running
        unchanged = (attempt.files, attempt.choices) == (running.files, running.choices)
        if unchanged or not attempt.files:  # There is nothing to read, so the draws need not be lost.
            self._session.abandon_loading()
            self.attempts = Attempts(running, running if unchanged else attempt)
            return
        self.attempts = Attempts(running, attempt)
        related = running.has_any_of(attempt.files)
        if not await self._session.load(partial(attempt.read, before), related=related):
            self.param.trigger("attempts")

    def _follow_the_data(self, _: object) -> None:
        latest = self.attempts.latest
        running = latest if latest.source is self._session.source else UploadAttempt()
        self.attempts = Attempts(running, running)

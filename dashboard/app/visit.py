"""The beginning and end of one visit to the page: what it opens with, and what is kept when it ends."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import panel as pn
from bokeh.document import Document

from dashboard.app import address, keeping
from dashboard.app.session import Session, Source
from dashboard.components.widgets import Connection
from dashboard.sidebar.files import FilesInHand
from sampler.errors import InputError

BEAT_MS = 1000
GONE = (
    "The server no longer has this tab's run: it was restarted, or the run was let go. This is a fresh one."
)
KEEPER = keeping.Keeper()


def attend(
    document: Document, connection: Connection, session: Session, files: FilesInHand, given: Source | None
) -> None:
    """Once a browser has loaded the page, return to the run that it had, or follow its address."""
    arguments = pn.state.session_args
    context: Any = document.session_context
    page = keeping.OpenPage(session, files, lambda: context.session.connection_count > 0)

    async def start(*_: object) -> None:
        if connection.brought is None:  # The page can be ready before the browser has sent its token.
            connection.param.watch(start, "brought")
            return
        token, work = KEEPER.enter(page, connection.brought)
        if work:
            session.restore(work.state)
            connection.token = token
            await files.restore(work.attempts)
        else:
            await open_address(session, arguments, given)
            connection.token = token
            if connection.brought:
                session.problem = f"{GONE} {session.problem}".strip()

    async def beat() -> None:
        """Bokeh would run a plain function in a thread, and it could meet a half-changed session."""
        work = page.work()
        connection.param.update(beats=connection.beats + 1, too_large=bool(work and not work.can_wait))

    document.add_periodic_callback(beat, BEAT_MS)
    # A bare GET builds the page too, so sampling waits until a browser has loaded it.
    pn.state.onload(start)
    pn.state.on_session_destroyed(lambda _: KEEPER.leave(page))


async def open_address(session: Session, arguments: Mapping[str, list[bytes]], given: Source | None) -> None:
    """Open what the address asks for. If it is refused, say why, and open the page without it."""

    def source(link: address.Link) -> Source:
        if link.example or given is None:
            return Source.simulate(link.example or "tumour", **link.options)
        return given

    try:
        link = address.parse(arguments)
        if await session.load(partial(source, link), link.settings) or not arguments:
            return
        problem = session.problem
    except InputError as error:
        problem = str(error)
    if problem and await session.load(partial(source, address.parse({}))):
        session.problem = f"The address was not followed. {problem}"

"""The lessons in assets/lessons, and how each sets up a session."""

import asyncio
import tomllib
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from dashboard.app.session import Session, Source
from dashboard.components.theme import ASSETS
from sampler.settings import Settings


@dataclass(frozen=True)
class Step:
    text: str
    button: str = ""  # what leads here from the step before
    settings: dict[str, Any] = field(default_factory=dict)
    select: list[str] = field(default_factory=list)
    raw_labels: bool = False
    select_truth: list[str] = field(default_factory=list)  # the example's true clusters to select

    def apply(self, session: Session) -> None:
        session.change(**self.settings)
        source = session.source
        session.select(source.data.ids.isin(self.select) | source.truth.isin(self.select_truth).to_numpy())


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    example: str
    plots: list[str]
    pace: int
    steps: list[Step]
    settings: dict[str, Any] = field(default_factory=dict)
    head_start: int = 0  # iterations made flat out before the first step
    truth: bool = False
    by_moves: bool = False  # stay paused, and go through iterations move by move
    editing: bool = False
    tab: str = "Live"

    async def set_up(self, session: Session) -> bool:
        """Load the example and take the first step. False if other data were asked for meanwhile."""
        settings = Settings().as_dict() | self.settings
        if not await session.load(partial(Source.simulate, self.example), settings, paused=True):
            return False
        run = session.run
        assert run is not None
        run.step(self.head_start)
        await asyncio.to_thread(run.wait)
        if session.run is not run:
            return False
        session.param.update(pace=self.pace, groups=session.source.truth if self.truth else None)
        self.steps[0].apply(session)
        if not self.by_moves:
            run.resume()
        return True


def _read(text: str) -> Lesson:
    fields = tomllib.loads(text)
    return Lesson(steps=[Step(**step) for step in fields.pop("steps")], **fields)


LESSONS = {
    path.stem.partition("-")[2]: _read(path.read_text(encoding="utf-8"))
    for path in sorted((ASSETS / "lessons").glob("*.toml"), key=lambda path: int(path.stem.split("-")[0]))
}

"""The lesson under way: a few sentences above the tabs, and a button that takes the next step."""

import asyncio

import panel as pn
import panel_material_ui as pmui
import param

from dashboard.app.session import Session
from dashboard.components.theme import markup, text
from dashboard.tabs.learn.lessons import Lesson
from dashboard.tabs.live.board import PLOTS
from dashboard.tabs.live.tab import LiveTab, PartialIteration
from sampler.runtime.walkthrough import Move, moves

BOX = {
    "padding": "7px 4px 7px 12px",
    "border-left": "4px solid var(--panel-primary-color)",
    "border-radius": "6px",
    "background": "color-mix(in srgb, var(--panel-primary-color) 13%, var(--panel-surface-color))",
}


class Guide(pn.viewable.Viewer):
    lesson = param.Parameter(doc="The Lesson under way, or None.")
    completed = param.Event(doc="The last step's button was pressed.")

    def __init__(self, session: Session, live: LiveTab) -> None:
        super().__init__()
        self._session, self._live = session, live
        self._run: object = None
        self._step = 0
        self._moves: list[Move] = []
        self._text = text(align="center")
        self._next = pmui.Button(on_click=self.advance, align="center", margin=(0, 4, 0, 16))
        self._row = pn.Row(visible=False, sizing_mode="stretch_width", margin=4, styles=BOX)
        session.param.watch(self._leave_if_data_replaced, "source")

    def __panel__(self) -> pn.Row:
        return self._row

    async def begin(self, lesson: Lesson) -> None:
        if not await lesson.set_up(self._session):
            return
        if not self._row.objects:
            leave = pmui.Button(label="Leave", variant="text", on_click=self.leave, align="center", margin=0)
            self._row[:] = [self._text, self._next, leave]
        self._run, self._step, self._moves = self._session.run, 0, []
        self._live.board.plots, self._live.editor.active = lesson.plots, lesson.editing
        self._row.visible, self.lesson = True, lesson
        self._show_step()

    async def advance(self, _: object = None) -> None:
        if self.lesson is None:
            return
        if self.lesson.by_moves:
            await self._make_move()
        elif self._step + 1 < len(self.lesson.steps):
            self._step += 1
            self.lesson.steps[self._step].apply(self._session)
            self._session.command("resume")
            self._show_step()
        else:
            self.leave()
            self.completed = True

    def leave(self, _: object = None) -> None:
        """End the lesson. Its data and settings stay, so that the user can explore them."""
        live = self._live
        live.board.plots, live.raw_labels, live.partial_iteration = list(PLOTS), False, None
        self._row.visible, self.lesson = False, None
        self._session.select(None)

    def _leave_if_data_replaced(self, _: object) -> None:
        """A lesson in editing holds for any points of its example, so it outlasts Undo all."""
        lesson, session = self.lesson, self._session
        if lesson is None or session.run is self._run:
            return
        if not (lesson.editing and session.source.example == lesson.example):
            self.leave()

    def _show_step(self) -> None:
        steps = self.lesson.steps
        step, rest = steps[self._step], steps[self._step + 1 :]
        self._live.raw_labels = step.raw_labels
        title = self.lesson.title
        if len(steps) > 1:
            title += f", {self._step + 1} of {len(steps)}"
        self._say(
            title, step.text, "Next move" if self.lesson.by_moves else rest[0].button if rest else "Done"
        )

    async def _make_move(self) -> None:
        session, live = self._session, self._live
        assert session.run is not None
        session.command("pause")
        snapshot = session.run.snapshot()
        chain = snapshot.chains[0]
        if chain.finished:
            self._say(self.lesson.title, "The run has finished. Press Restart to go on.", "Next move")
            return
        # Run, Step, Restart or a setting may have overtaken the iteration that was being shown.
        if not (self._moves and live.partial_iteration and live.partial_iteration.start is chain.state):
            self._moves = await asyncio.to_thread(moves, snapshot)
        move = self._moves.pop(0)
        live.partial_iteration = PartialIteration(chain.state, move.state)
        session.select(move.moved)
        if not self._moves:
            session.command("step")
        account = f"{move.account} The rest are greyed." if move.moved.any() else move.account
        self._say(f"Iteration {chain.iteration + 1:,}: {move.name}", account, "Next move")

    def _say(self, title: str, words: str, button: str) -> None:
        self._text.object = markup('<div class="guide" role="status"><b>{}.</b> {}</div>', title, words)
        self._next.label = button

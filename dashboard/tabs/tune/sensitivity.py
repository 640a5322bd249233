"""A sweep over one or two settings, filling in as its cells end."""

import asyncio
import io
import time
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background
from dashboard.app.session import Session
from dashboard.components.theme import Card
from dashboard.plots.scene import Scene
from dashboard.tabs.tune.axes import GridForm
from dashboard.tabs.tune.map import Map
from dashboard.tabs.tune.parts import ItemTable, Sentence, View, button, guide, in_words, pane
from sampler.errors import InputError
from sampler.formats.choices import counted
from sampler.formats.write.tsv import to_tsv
from sampler.runtime.jobs import Failure
from sampler.runtime.snapshot import Snapshot
from sampler.settings import Settings
from sampler.tuning.comparison import Outcome
from sampler.tuning.grid import FILE_NAMES, Sweep

EFFORT = ("iterations", "thin")
"""The settings in which a cell differs from the run so as to be quick. Loading a cell leaves them alone."""
FEWEST_ITERATIONS = 400
REST_SECONDS = 0.4
"""Between drawings of a map that is filling in, which would otherwise take a core from the fits."""
STEPS = (
    "Choose one or two settings above, and edit their values if you like.",
    "Make the map. It fits every combination, and shades each by its agreement with the current result.",
    "Click a cell to load its settings, or look through the items that change cluster.",
)


def brief(settings: Settings) -> Settings:
    """A fifth of the run's iterations."""
    iterations = max(settings.iterations // 5, min(settings.iterations, FEWEST_ITERATIONS))
    return settings.replace(iterations=iterations, thin=None)


class SensitivityView(View):
    def __init__(self, session: Session, outcomes: Background[Outcome]) -> None:
        super().__init__(session, outcomes)
        self._sweep: Sweep | None = None
        self._task: asyncio.Future[dict[str, pd.DataFrame]] | None = None
        self._tables: dict[str, pd.DataFrame] = {}
        self._asked: tuple = ()
        self._asked_at = 0.0
        self._reference: Outcome | None = None

        self._form, self._map, self._summary = GridForm(), Map(self._load), Sentence()
        self._stop = button("Stop", self._halt, visible=False, margin=(0, 4))
        titles = {"id": "Item", "cluster": "Cluster", "moves": "Moves in", "mostly_to": "Mostly to"}
        self._items = ItemTable(session, titles, *map(self._download, FILE_NAMES))
        self._card = Card("Sensitivity map", pane(self._map.figure), share=1.3)
        items = Card(
            "Items whose cluster depends on the prior",
            self._items,
            caption="Its cluster now, the share of the cells that put it elsewhere, and where it goes.",
        )
        cards = pn.Row(self._card, items, sizing_mode="stretch_both")
        progress = pn.Row(self._summary.pane, self._stop, sizing_mode="stretch_width", min_height=38)
        self._body = pn.Column(progress, cards, sizing_mode="stretch_both", visible=False)
        self._guide = guide("Do the clusters depend on the prior?", *STEPS)
        make = button("Make the map", self._start, variant="contained")
        top = pn.Row(self._form.layout, make, sizing_mode="stretch_width")
        self.layout = pn.Column(top, self._guide, self._body, sizing_mode="stretch_both")

    def forget(self) -> None:
        self._halt()
        self._sweep = self._task = self._reference = None
        self._tables, self._asked = {}, ()

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        self._form.offer(snapshot)
        sweep = self._sweep
        if sweep is None:
            self._guide.visible, self._body.visible = True, False
            return
        # Draws from burn-in would make the whole map flicker after each change.
        if (current := self._current(snapshot)) and current.verdict != "burning in":
            self._reference = current
        if self._task and self._task.done():
            task, self._task = self._task, None
            if not self._tables:
                # Not in the click's handler, which may lack the lock that Bokeh's own models need.
                self._map.lay_out(sweep.vary, sweep.cells)
            self._tables = task.result()
            self._show(sweep, snapshot.settings)
        wanted = sweep.outcomes, self._reference, snapshot.target
        rested = None not in sweep.outcomes or time.monotonic() - self._asked_at > REST_SECONDS
        if self._task is None and rested and wanted != self._asked:
            self._asked, self._asked_at = wanted, time.monotonic()
            self._task = asyncio.ensure_future(asyncio.to_thread(sweep.tables, self._reference))

    def _show(self, sweep: Sweep, settings: Settings) -> None:
        (cells, items), (outcomes, reference, _) = self._tables.values(), self._asked
        here = np.array([not self._changes(cell, settings) for cell in sweep.cells])
        reasons = [each.reason if isinstance(each, Failure) else "" for each in outcomes]
        self._map.draw(
            cells,
            [reason or verdict for reason, verdict in zip(reasons, cells["verdict"], strict=True)],
            here,
        )
        waiting = outcomes.count(None)
        self._guide.visible, self._body.visible, self._stop.visible = False, True, waiting > 0
        # A table that changed with every cell would keep the browser from drawing the map.
        items = items[:0] if waiting else items
        self._items.fill(items.assign(moves=items["moves"].map("{:.0%}".format)))
        fitted = cells["clusters"].dropna().tolist()
        if waiting:
            self._summary.say("Fitted {} of {}…", len(cells) - waiting, counted(len(cells), "cell"))
            return
        low, high = min(fitted, default=0), max(fitted, default=0)
        held = {name: value for name, value in self._changes({}, settings).items() if name not in sweep.vary}
        notes = [
            f"{counted(len(cells) - len(fitted), 'cell')} not fitted: {max(reasons)}"
            * (len(fitted) < len(cells)),
            f"The map was made with {in_words(held)}." * bool(held),
            "The ARI is to the last result, until the run is past burn-in."
            * (reference is None or reference.settings != settings.as_dict()),
        ]
        self._summary.say(
            "Over {}: <b>{}</b>, and <b>{}</b> of {} change cluster somewhere. {}",
            counted(len(fitted), "cell"),
            f"{low} to " * (low < high) + counted(high, "cluster"),
            f"{len(items):,}",
            counted(len(sweep.data.ids), "item"),
            " ".join(filter(None, notes)),
        )

    def _start(self, _: object) -> None:
        now = self._now()
        try:
            sweep = Sweep(now.data, self._form.vary(), settings := brief(now.settings))
        except InputError as error:
            self._session.problem = str(error)
            return
        self.forget()
        self._sweep, self._held, self._session.problem = sweep, settings.as_dict(), ""
        self._hurry()
        self._card.explain(
            "Clusters found, with ? if not converged. Click a cell to load it. "
            f"Each runs {settings.iterations:,} iterations: a fifth of yours, at least {FEWEST_ITERATIONS}."
        )

    def _halt(self, _: object = None) -> None:
        if self._sweep:
            self._sweep.jobs.cancel()

    def _load(self, cell: int) -> None:
        if self._sweep and self._tables:
            self._session.change(**self._changes(self._sweep.cells[cell], self._now().settings))

    def _changes(self, cell: dict[str, Any], settings: Settings) -> dict[str, Any]:
        """What would give the run this cell's settings."""
        wanted = self._held | cell
        return {
            name: value
            for name, value in wanted.items()
            if name not in EFFORT and value != getattr(settings, name)
        }

    def _download(self, name: str) -> pmui.FileDownload:
        def content() -> io.BytesIO:
            return io.BytesIO(to_tsv(self._tables[name]).encode())

        return pmui.FileDownload(
            callback=content, filename=name, label=name, size="small", variant="text", margin=4
        )

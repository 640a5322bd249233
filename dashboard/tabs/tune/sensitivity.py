"""A sweep over one or two settings, filling in as its fits end."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background
from dashboard.app.download import download_button
from dashboard.app.session import Session
from dashboard.components.labels import with_labels
from dashboard.components.theme import Card, at_least_high
from dashboard.plots.scene import Scene
from dashboard.tabs.tune.axes import GridForm
from dashboard.tabs.tune.map import SensitivityMap
from dashboard.tabs.tune.parts import ItemTable, Sentence, View, button, cluster_range, guide, in_words, pane
from sampler.errors import InputError
from sampler.formats.text.choices import counted
from sampler.formats.write.tsv import to_tsv
from sampler.runtime.jobs import Failure
from sampler.runtime.snapshot import Snapshot
from sampler.settings import Settings
from sampler.tuning.comparison import Outcome
from sampler.tuning.grid import FILE_NAMES, Sweep
from sampler.tuning.values import in_force

EFFORT = ("iterations", "thin")
"""The settings that the map lowers to be quick. Clicking a tile leaves the run's own as they are."""
FEWEST_ITERATIONS = 400
REDRAW_SECONDS = 0.4
"""The least time between drawings of a map that is filling in, so that they leave the cores to the fits."""
STEPS = (
    "Choose one or two settings above, and edit their values if you like.",
    "Make the map. It fits every combination, and shades each by its agreement with the current result.",
    "Click a tile to load its settings, or look through the items that change cluster.",
)


def shortened(snapshot: Snapshot) -> Settings:
    """The settings that the user asked for, with a fifth of the iterations.

    An automatic length grows as the run goes on, so the fits take that of its first checkpoint instead.
    """
    asked, full = snapshot.asked, snapshot.settings.iterations
    if asked.automatic_length:
        return asked.replace(iterations=asked.resolved(snapshot.data).iterations)
    return asked.replace(iterations=max(full // 5, min(full, FEWEST_ITERATIONS)), thin=None)


class SweepTables(NamedTuple):
    """A sweep's tables, by file name, with the fits that had ended and the result they are set against."""

    tables: dict[str, pd.DataFrame]
    outcomes: list[Outcome | Failure | None]
    reference: Outcome | None

    @classmethod
    def of(cls, sweep: Sweep, reference: Outcome | None) -> SweepTables:
        outcomes = sweep.outcomes  # Read first, so that the tables hold at least these fits.
        return cls(sweep.tables(reference), outcomes, reference)


class SensitivityView(View):
    def __init__(self, session: Session, outcomes: Background[Outcome]) -> None:
        super().__init__(session, outcomes)
        self._sweep: Sweep | None = None
        self._tabulating: Background[SweepTables] = Background()
        self._shown: SweepTables | None = None
        self._reference: Outcome | None = None

        self._form, self._map, self._summary = GridForm(), SensitivityMap(self._load), Sentence()
        self._stop = button("Stop", self._cancel_fits, visible=False, margin=(0, 4))
        titles = {"id": "Item", "cluster": "Cluster", "moves": "Moves in", "mostly_to": "Mostly to"}
        self._items = ItemTable(session, titles, *map(self._download, FILE_NAMES))
        self._card = Card("Sensitivity map", pane(self._map.figure))
        items = Card(
            "Items whose cluster depends on the prior",
            self._items,
            caption="Its cluster now (0 is a background), the share of the fits that move it, and where to.",
        )
        cards = pn.Row(self._card, items, sizing_mode="stretch_both", styles=at_least_high(330))
        progress = pn.Row(self._summary.pane, self._stop, sizing_mode="stretch_width", min_height=38)
        self._body = pn.Column(progress, cards, sizing_mode="stretch_both", visible=False)
        self._guide = guide("Do the clusters depend on the prior?", *STEPS)
        make = button("Make the map", self._start, variant="contained")
        top = pn.Row(self._form.layout, make, sizing_mode="stretch_width")
        self.layout = pn.Column(top, self._guide, self._body, sizing_mode="stretch_both")

    def forget(self) -> None:
        self._cancel_fits()
        self._sweep = self._shown = self._reference = None
        self._tabulating.forget()

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        self._form.offer(snapshot)
        sweep = self._sweep
        if sweep is None:
            self._guide.visible, self._body.visible = True, False
            return
        # Draws from burn-in would make the whole map flicker after each change.
        if (current := self._current(snapshot)) and current.verdict != "burning in":
            self._reference = current
        outcomes = sweep.outcomes
        tables = self._tabulating.poll(
            (outcomes, self._reference, snapshot.model),
            partial(SweepTables.of, sweep, self._reference),
            interval=REDRAW_SECONDS if None in outcomes else 0,
            accept=lambda *_: True,
        )
        if tables and tables is not self._shown:
            if self._shown is None:
                # The click's handler cannot do this, because it may not hold the document's lock.
                self._map.lay_out(sweep.vary, sweep.combinations)
            self._shown = tables
            self._show(tables, sweep, snapshot)
        for background, doing in (
            (self._outcomes, "Summarising the draws"),
            (self._tabulating, "Making the map"),
        ):
            if background.failure:
                self._guide.visible, self._body.visible = False, True
                self._summary.say("{}", background.progress(doing))

    def _show(self, shown: SweepTables, sweep: Sweep, snapshot: Snapshot) -> None:
        (table, items), outcomes, reference = shown.tables.values(), shown.outcomes, shown.reference
        here = np.array([not self._differences(combination, snapshot) for combination in sweep.combinations])
        reasons = [each.reason if isinstance(each, Failure) else "" for each in outcomes]
        self._map.draw(
            table,
            [reason or verdict for reason, verdict in zip(reasons, table["verdict"], strict=True)],
            here,
        )
        waiting = outcomes.count(None)
        self._guide.visible, self._body.visible, self._stop.visible = False, True, waiting > 0
        # A table that changed with every fit would keep the browser from drawing the map.
        items = items[:0] if waiting else items
        self._items.fill(items.assign(moves=items["moves"].map("{:.0%}".format)))
        fitted = table["clusters"].dropna().tolist()
        if waiting:
            self._summary.say("Fitted {} of {}…", len(table) - waiting, counted(len(table), "combination"))
            return
        differing = {
            name: value for name, value in self._differences({}, snapshot).items() if name not in sweep.vary
        }
        notes = []
        if failed := (table["verdict"] == "failed").to_numpy().nonzero()[0].tolist():
            notes.append(f"{counted(len(failed), 'combination')} failed: {reasons[failed[0]]}")
        if cancelled := int((table["verdict"] == "cancelled").sum()):
            notes.append(f"{counted(cancelled, 'combination')} cancelled.")
        if not fitted:
            self._summary.say("Nothing was fitted. {}", " ".join(notes))
            return
        if differing:
            notes.append(f"The map was made with {in_words(differing)}.")
        if reference is None or reference.settings != in_force(snapshot.model):
            notes.append("The ARI is to the last result, until the run is past burn-in.")
        self._summary.say(
            "Over {}: <b>{}</b>, and <b>{}</b> of {} change cluster somewhere. {}",
            counted(len(fitted), "combination"),
            cluster_range(min(fitted), max(fitted)),
            f"{len(items):,}",
            counted(len(sweep.data.ids), "item"),
            " ".join(notes),
        )

    def _start(self, _: object) -> None:
        now = self._now()
        try:
            sweep = Sweep(now.data, self._form.vary(), settings := shortened(now))
        except InputError as error:
            self._session.problem = with_labels(error)
            return
        self.forget()
        self._sweep, self._map_settings, self._session.problem = sweep, settings.as_dict(), ""
        self._run_flat_out()
        self._card.explain(
            "Clusters found, with ? if not converged, above the ARI. Click a tile to load it. "
            f"Each runs {settings.iterations:,} iterations."
        )

    def _cancel_fits(self, _: object = None) -> None:
        if self._sweep:
            self._sweep.jobs.cancel()

    def _load(self, index: int) -> None:
        if self._sweep and self._shown:
            self._session.change(**self._changes(self._sweep.combinations[index], self._now()))

    def _changes(self, combination: dict[str, Any], snapshot: Snapshot) -> dict[str, Any]:
        """What would give the run this combination's settings."""
        wanted = self._map_settings | combination
        return {
            name: value
            for name, value in wanted.items()
            if name not in EFFORT and value != getattr(snapshot.asked, name)
        }

    def _differences(self, combination: dict[str, Any], snapshot: Snapshot) -> dict[str, Any]:
        """The changes, without those that only spell out a default that is in force."""
        now = in_force(snapshot.model)
        return {
            name: value for name, value in self._changes(combination, snapshot).items() if value != now[name]
        }

    def _download(self, name: str) -> pmui.Button:
        def content() -> str:
            assert self._shown is not None, "the buttons are hidden until there is a map"
            return to_tsv(self._shown.tables[name])

        return download_button(self._session, name, name, content, variant="text")

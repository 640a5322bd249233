"""A pinned result beside the run's present one."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import panel as pn

from dashboard.app.background import Background
from dashboard.app.session import Session
from dashboard.components.labels import label
from dashboard.components.theme import Card, at_least_high, markup, text
from dashboard.plots.scene import Scene
from dashboard.tabs.tune.parts import ItemTable, Sentence, View, button, guide
from sampler.formats.text.choices import counted
from sampler.runtime.jobs import Failure, Jobs
from sampler.runtime.snapshot import Snapshot
from sampler.tuning.comparison import Comparison, Outcome
from sampler.tuning.values import has_effect, spell

STEPS = (
    "Pin this result. The sampler then runs flat out.",
    "Change any setting in the sidebar.",
    "See how the number of clusters changes, and which items move where.",
    "Or, in the Gaussian model, press With and without uncertainty to see what the error bars change.",
)
TABLE = """table { width: 100%; border-collapse: collapse; font-size: 12.5px; }
td, th { padding: 3px 4px; border-bottom: 1px solid #7f8b9938; text-align: left; }"""


class ComparisonViews(NamedTuple):
    """Two results, their comparison, and its table and plots."""

    pinned: Outcome
    current: Outcome
    comparison: Comparison
    moved: pd.DataFrame
    posteriors: Any
    flows: Any


class CompareView(View):
    def __init__(self, session: Session, outcomes: Background[Outcome]) -> None:
        super().__init__(session, outcomes)
        self._pinned: Outcome | Failure | None = None
        self._fit: Jobs[Outcome] | None = None
        self._comparing: Background[ComparisonViews] = Background()
        self._shown: ComparisonViews | None = None

        self._summary, self._guide = Sentence(), guide("What does a setting change?", *STEPS)
        self._uncertainty = button("With and without uncertainty", self._pin_opposite)
        self._settings = text(margin=(0, 4), sizing_mode="stretch_both", styles={"overflow-y": "auto"})
        self._settings.stylesheets = [*self._settings.stylesheets, TABLE]
        self._posteriors, self._flows = (pn.Column(sizing_mode="stretch_both") for _ in range(2))
        self._moved = ItemTable(session, {"id": "Item", "first": "Pinned", "second": "Now"})
        left = pn.Column(
            Card(
                "What differs", self._settings, caption="Settings that are not listed are the same in both."
            ),
            Card(
                "Number of clusters",
                self._posteriors,
                caption="K in each draw, which counts passing clusters that the estimate leaves out.",
                share=1.3,
            ),
            sizing_mode="stretch_both",
            styles={"min-width": "244px"},
        )
        self._body = pn.Row(
            left,
            Card(
                "Where the items went",
                self._flows,
                caption="Blue stayed together; red moved. Clusters are numbered by size; 0 is a background.",
            ),
            Card(
                "Items that moved",
                self._moved,
                caption="Of two clusters that merge, the smaller moves. “Was” gives a pinned number.",
                share=1.25,
            ),
            sizing_mode="stretch_both",
            styles=at_least_high(370),
            visible=False,
        )
        pin = button("Pin this result", self._pin, variant="contained")
        top = pn.Row(pin, self._uncertainty, self._summary.pane, sizing_mode="stretch_width", min_height=46)
        self.layout = pn.Column(top, self._guide, self._body, sizing_mode="stretch_both")

    def forget(self) -> None:
        if self._fit:
            self._fit.cancel()
        self._pinned = self._fit = self._shown = None
        self._comparing.forget()

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        current = self._current(snapshot)
        self._uncertainty.visible = has_effect("ignore_uncertainty", snapshot.settings)
        if self._fit:
            self._pinned = self._fit.answers()[0]
        pinned = self._pinned
        if isinstance(pinned, Outcome) and current:
            compare = partial(_compared, pinned, current, snapshot.data.ids)
            # While the chains run, the last comparison stays on show until the next is ready.
            views = self._comparing.poll((pinned, current), compare, accept=lambda *_: True)
            if views and views is not self._shown:
                self._show(views)
        self._body.visible = self._shown is not None
        self._guide.visible = not self._body.visible
        self._explain(snapshot, current)

    def _explain(self, snapshot: Snapshot, current: Outcome | None) -> None:
        say, shown = self._summary.say, self._shown
        if isinstance(self._pinned, Failure):
            say("The result to pin could not be fitted. {}", self._pinned.reason)
        elif self._pinned is None and self._fit:
            say("Fitting the result to pin…")
        elif self._pinned is None:
            say("Nothing is pinned yet.")
        elif current is None and snapshot.status != "running" and not snapshot.kept_trace().size:
            say("There are no draws under these settings yet. Press Run.")
        elif self._outcomes.failure:
            say("{}", self._outcomes.progress("Summarising the draws"))
        elif current is None or shown is None or self._comparing.failure:
            say("{}", self._comparing.progress("Comparing"))
        elif shown.current is current:
            comparison = shown.comparison
            if comparison.settings.empty:
                advice = "Now change a setting in the sidebar."
            else:
                advice = "Still sampling." if snapshot.status == "running" else ""
            say(
                "<b>ARI {}</b>, where 1 is the same clusters. <b>{}</b> of {} moved. {}",
                f"{comparison.ari:.2f}",
                f"{comparison.items['moved'].sum():,}",
                counted(len(comparison.items), "item"),
                advice,
            )

    def _show(self, views: ComparisonViews) -> None:
        self._shown = views
        pinned, now, comparison, moved, posteriors, flows = views
        rows: list[tuple] = [
            (label(name), *map(spell, values)) for name, *values in comparison.settings.itertuples()
        ]
        rows += [("Clusters found", pinned.clusters, now.clusters), ("Verdict", pinned.verdict, now.verdict)]
        body = "".join(markup("<tr><td>{}</td><td>{}</td><td>{}</td></tr>", *row) for row in rows)
        self._settings.object = f"<table><tr><th></th><th>Pinned</th><th>Now</th></tr>{body}</table>"
        for place, plot in ((self._posteriors, posteriors), (self._flows, flows)):
            place[:] = [pn.pane.HoloViews(plot, linked_axes=False, sizing_mode="stretch_both", margin=0)]
        self._moved.fill(moved)

    def _pin(self, _: object) -> None:
        """Pin the run's result. If it is still sampling, its settings are fitted in a separate run."""
        snapshot = self._now()
        if snapshot.status != "running" and (outcome := self._current(snapshot, exact=True)):
            self.forget()
            self._pinned = outcome
            self._run_flat_out()
        else:
            self._pin_fit()

    def _pin_opposite(self, _: object) -> None:
        self._pin_fit(ignore_uncertainty=not self._now().settings.ignore_uncertainty)

    def _pin_fit(self, **changes: Any) -> None:
        self.forget()
        self._fit = Jobs(Outcome.of, [(self._now().data, self._now().asked.as_dict() | changes)])
        self._run_flat_out()


def _compared(pinned: Outcome, current: Outcome, ids: pd.Index) -> ComparisonViews:
    from dashboard.tabs.tune import compare_plots  # Importing HoloViews would delay every first paint.

    comparison = Comparison.of(pinned, current, ids)
    plots = compare_plots.posteriors(comparison), compare_plots.flows(comparison)
    moved = comparison.moved
    were = current.in_terms_of(pinned)[ids.get_indexer(moved["id"])]
    moved["second"] = list(map(_destination, moved["second"], were, strict=True))
    return ComparisonViews(pinned, current, comparison, moved, *plots)


def _destination(number: int, pinned_number: int) -> str:
    """Each result numbers its clusters by size, so an item can move to a cluster with its old number."""
    if number == pinned_number:
        return str(number)
    return f"{number} (new)" if pinned_number < 0 else f"{number} (was {pinned_number})"

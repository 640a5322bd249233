"""What the Tune tab's views share."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as pmui
from bokeh.models import Plot, Row

from dashboard.app.background import Background, DrawsKey
from dashboard.app.session import Session
from dashboard.components.labels import label
from dashboard.components.private_hooks import prompt_text_input
from dashboard.components.theme import WRAPPED, WRAPS, Card, markup, read_only_table, text
from dashboard.plots.scene import Scene
from sampler.formats.text.choices import counted
from sampler.runtime.snapshot import Snapshot
from sampler.tuning.comparison import Outcome
from sampler.tuning.values import spell

FIELD: dict[str, Any] = {
    "size": "small",
    "margin": (8, 4, 4, 4),
    "sx": {"& .MuiInputBase-input": {"py": "5px"}},
}
COMPACT = """.tabulator .empty { display: none !important; }
.tabulator .tabulator-placeholder-contents { font: inherit !important; color: #7f8b99 !important; }"""
"""Panel ends each row with an empty cell, which wraps and makes the row taller."""
MOVED = "#e5535f"
OUTCOME_SECONDS = 2
"""The least time between two point estimates while the chains run."""


class View(ABC):
    layout: pn.Column

    def __init__(self, session: Session, outcomes: Background[Outcome]) -> None:
        self._session, self._outcomes = session, outcomes

    @abstractmethod
    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        """Called before every frame while the view is shown."""

    @abstractmethod
    def forget(self) -> None:
        """End any work, because the data have changed or the page has closed. It must change no widget."""

    def _now(self) -> Snapshot:
        assert self._session.run is not None, "a view is built from a run's first frame"
        return self._session.run.snapshot()

    def _current(self, snapshot: Snapshot, exact: bool = False) -> Outcome | None:
        """The latest result under the run's settings. Unless `exact`, it may lack the newest draws."""
        if not len(snapshot.kept(1)[0]):
            return None
        return self._outcomes.poll(
            DrawsKey.of(snapshot),
            partial(Outcome.of, self._session.result(snapshot)),
            interval=OUTCOME_SECONDS if snapshot.status == "running" else 0,
            accept=operator.eq if exact else DrawsKey.precedes,
        )

    def _run_flat_out(self) -> None:
        """An example's watching pace would make each comparison take half a minute."""
        self._session.pace = None


class Sentence:
    """A line of text. The template is ours, and what fills it is escaped."""

    def __init__(self, **layout: Any) -> None:
        self.pane = text(**{"margin": (4, 8), "align": "center", **layout})

    def say(self, template: str, *texts: object) -> None:
        self.pane.object = markup(f'<div class="summary">{template}</div>', *texts)


class ItemTable(pn.viewable.Viewer):
    """Some items, with a button that selects them in the other tabs. `titles` begin with `id`."""

    def __init__(self, session: Session, titles: dict[str, str], *buttons: Any) -> None:
        super().__init__()
        self._session = session
        self._select = button("Select these items", self._select_items, variant="text")
        self._buttons = pn.Row(self._select, *buttons, sizing_mode="stretch_width", styles=WRAPS)
        self._table = read_only_table(
            pd.DataFrame(columns=list(titles)),
            titles=titles,
            formatters=dict.fromkeys(titles, WRAPPED),
            pagination="remote",
            page_size=50,
            layout="fit_columns",
            widths={name: max(34 + 6 * len(title), 76) for name, title in list(titles.items())[1:]},
            configuration={
                "columns": [{"field": "id", "minWidth": 70}],
                "paginationButtonCount": 3,
                "placeholder": "No items to list.",
            },
            css=[COMPACT],
        )

    def __panel__(self) -> pn.Column:
        return pn.Column(self._table, self._buttons, sizing_mode="stretch_both")

    def fill(self, items: pd.DataFrame) -> None:
        self._select.disabled = items.empty
        if not items.equals(self._table.value):
            self._table.param.update(value=items, page=1)

    def _select_items(self, _: object) -> None:
        self._session.select(self._session.source.data.ids.isin(self._table.value["id"]))


def button(label: str, act: Callable[[object], Any], **options: Any) -> pmui.Button:
    options = {"variant": "outlined", "margin": 4, "align": "center", **options}
    return pmui.Button(label=label, on_click=act, size="small", **options)


def box(label: str, **options: Any) -> pmui.TextInput:
    """Read its `value_input`, which is up to date even if a button is clicked straight after typing."""
    return prompt_text_input(label=label, **FIELD, **options)


def guide(title: str, *steps: str) -> Card:
    """Numbered instructions, shown until a view has something to plot."""
    items = "<li style='margin-bottom: 8px'>{}</li>" * len(steps)
    return Card(title, text(f'<ol class="summary" style="margin: 0; max-width: 720px">{items}</ol>', *steps))


def pane(plot: Plot) -> pn.pane.Bokeh:
    return pn.pane.Bokeh(
        Row(children=[plot], sizing_mode="stretch_both"), sizing_mode="stretch_both", margin=0
    )


def cluster_range(low: int, high: int) -> str:
    most = counted(high, "cluster")
    return f"{low} to {most}" if low < high else most


def in_words(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{label(name)} = {spell('auto' if value is None else value)}" for name, value in settings.items()
    )

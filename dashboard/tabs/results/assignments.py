"""The table of each item's cluster, to sort, filter and select from."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from bokeh.models.widgets.tables import NumberFormatter

from dashboard.app.session import Session
from dashboard.components.theme import WRAPPED, markup, read_only_table, width_for
from dashboard.plots.style import BACKGROUND_COLOURS
from sampler.formats.layouts.annotations import most_telling_first
from sampler.result import Result

FILTERS = {
    "id": {"type": "input", "func": "like", "placeholder": "has"},
    "cluster": {"type": "number", "func": "=", "placeholder": "equals"},
    "probability": {"type": "number", "func": "<=", "placeholder": "at most", "step": 0.05},
    "note": {"type": "input", "func": "like", "placeholder": "has"},
}
FORMATTERS = {
    "colour": {"type": "color"},
    "selected": {"type": "tickCross", "tickElement": "✓", "crossElement": False},
    "id": WRAPPED,
    "note": WRAPPED,
}
NUMBER_FORMATS = {"cluster": "0", "probability": "0.000"}
WIDTHS = {"colour": 8, "cluster": 88, "probability": 112, "selected": 40}
LEAST_WIDTHS = {"colour": 8, "note": 120}
ID_WIDTHS = (90, 190)
"""The least and the most pixels that the ids ask for. A longer one wraps."""
ANNOTATION_WIDTH = 110


class Assignments(NamedTuple):
    items: pd.DataFrame
    annotations: dict[str, str]  # the name of each column of `items` that is an annotation

    @classmethod
    def of(cls, result: Result, colours: list[str]) -> Assignments:
        # A user's column may have any name, such as "colour", so the table knows it by its number.
        names = most_telling_first(result.assignments.columns[len(FILTERS) :].tolist())
        annotations = {f"annotation_{k}": name for k, name in enumerate(names)}
        items = result.assignments[[*FILTERS, *names]].set_axis([*FILTERS, *annotations], axis=1)
        by_item = pd.Series(result.estimate, result.data.ids).map(
            dict(enumerate(colours)) | BACKGROUND_COLOURS
        )
        items.insert(0, "colour", items["id"].map(by_item).fillna("transparent"))
        return cls(items, annotations)


class AssignmentTable:
    """Each data set gets a new one, since the server cannot clear the filters that were typed into it."""

    def __init__(self, session: Session, assignments: Assignments) -> None:
        self._session = session
        self._items: pd.DataFrame | None = None
        self._highlighted: np.ndarray | None = None
        items, annotations = assignments
        numbers = {
            name: NumberFormatter(format=digits, nan_format="–", null_format="–")
            for name, digits in NUMBER_FORMATS.items()
        }
        least_widths = LEAST_WIDTHS | {"id": width_for(items["id"], *ID_WIDTHS)}
        self.widget = read_only_table(
            items[:0].assign(selected=False),
            pagination="remote",
            page_size=50,
            layout="fit_columns",
            sortable={"colour": False, "selected": False},
            configuration={
                "columns": [{"field": field, "minWidth": width} for field, width in least_widths.items()],
                "paginationButtonCount": 3,
            },
            # Tabulator takes a title for HTML, and so it does an entry that has no formatter.
            titles={"colour": " ", "selected": " "} | {k: markup("{}", v) for k, v in annotations.items()},
            formatters=FORMATTERS | numbers | {name: {"type": "plaintext"} for name in annotations},
            header_filters=FILTERS | dict.fromkeys(annotations, FILTERS["id"]),
            widths=WIDTHS | dict.fromkeys(annotations, ANNOTATION_WIDTH),
        )
        self.widget.on_click(self._toggle_row)

    def fill(self, items: pd.DataFrame) -> None:
        """Tabulator's own selection is lost between remote pages, so a column carries it."""
        selected = self._session.selected
        if items is self._items and selected is self._highlighted:
            return
        self._items, self._highlighted = items, selected
        chosen = items["id"].isin([] if selected is None else self._session.source.data.ids[selected])
        self.widget.value = (
            pd.concat([items[chosen], items[~chosen]]).assign(selected=chosen).reset_index(drop=True)
        )
        self.widget.page = 1

    def _toggle_row(self, event: Any) -> None:
        """The row stays where it is, so that the next click finds its neighbour."""
        clicked = self._session.source.data.ids == self.widget.value["id"].iloc[event.row]
        selected = clicked if self._session.selected is None else self._session.selected ^ clicked
        self._session.select(selected)
        self._highlighted = self._session.selected
        self.widget.patch({"selected": [(event.row, bool(selected[clicked].any()))]})

"""Where the live plots go: five cards in two rows, or any choice of them."""

import panel as pn
import param
from bokeh.models import Axis, Plot, Row
from bokeh.models.annotations.labels import Title
from bokeh.models.annotations.legends import ColorBar

from dashboard.components.theme import Card, at_least_high

PLOTS = {
    "hypercube": "Items",
    "arrows": "Arrows",
    "similarity": "Similarity",
    "counts": "Counts",
    "alpha": "α",
}
LARGE, LARGE_IN_SMALL_WINDOW = 1.45, 1.15
"""The scale of type and marks in a presentation. A small window would have no room left for the plots."""
SMALL_WINDOW = "(max-width: 1200px), (max-height: 740px)"
LEAST_ROW_HEIGHT = 180
SIDE_FIGURE = {"max-width": "23%"}
"""A figure of fixed width must leave a narrow card's trace most of the room."""
NO_BUTTON = ".scroll-button { display: none; }"
"""A column's hidden button would take room when its rows stand side by side."""
SHORT_CAPTIONS = "@media (max-height: 700px) { :host { --caption-lines: 1; } }"
SHRINKS = {"min-height": "0", "min-width": "0"}


class Board(pn.viewable.Viewer):
    plots = param.ListSelector(default=list(PLOTS), objects=list(PLOTS), doc="Those on show.")
    scale = param.Number(default=1)

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[str, Card] = {}
        self._figures: list[tuple[Plot, int | None]] = []
        self._drawn_scale: float = 1
        self._top = pn.Row(sizing_mode="stretch_both")
        self._bottom = pn.Row(sizing_mode="stretch_both")
        self._both = pn.Column(
            self._top, self._bottom, sizing_mode="stretch_both", stylesheets=[NO_BUTTON, SHORT_CAPTIONS]
        )

    def __panel__(self) -> pn.Column:
        self._arrange()
        return self._both

    def add(self, title: str, *figures: Plot, caption: str = "", share: float = 1) -> None:
        """Add a card, named after its first figure. One with a single figure goes in the top row."""
        names = [str(figure.name) for figure in figures]
        row = Row(children=list(figures), sizing_mode="stretch_both")
        pane = pn.pane.Bokeh(row, sizing_mode="stretch_both", margin=0)
        self.cards[names[0]] = card = Card(title, pane, caption=caption, share=share, saves=names)
        (self._top if len(figures) == 1 else self._bottom).append(card)
        for figure in figures[1:]:
            figure.update(styles=SIDE_FIGURE)
        self._figures += [(figure, figure.width) for figure in figures]

    @param.depends("plots", watch=True)
    def _arrange(self) -> None:
        side_by_side = len(self.plots) <= 2
        self._both.styles = SHRINKS | {"flex-direction": "row" if side_by_side else "column"}
        least = SHRINKS | at_least_high(LEAST_ROW_HEIGHT)
        self._top.styles = least | {"flex": f"{1 if side_by_side else 1.8} 1 0"}
        self._bottom.styles = least | {"flex": "1.25 1 0"}
        # Last, because Bokeh fits the plots afresh on a change of visibility, and not on one of style.
        for name, card in self.cards.items():
            card.visible = name in self.plots
        for row in (self._top, self._bottom):
            row.visible = any(card.visible for card in row)

    def enlarge(self) -> None:
        """Apply `scale` to the figures. This changes Bokeh models, so only the frame loop may call it."""
        if self.scale == self._drawn_scale:
            return
        self._drawn_scale = scale = self.scale
        for figure, width in self._figures:
            ticks, labels = f"{12 * scale:.0f}px", f"{13 * scale:.0f}px"
            for axis in figure.select(Axis):
                axis.update(major_label_text_font_size=ticks, axis_label_text_font_size=labels)
            for key in figure.select(ColorBar):
                key.update(major_label_text_font_size=ticks)
            for note in figure.select(Title):
                note.update(text_font_size=ticks)
            if width and figure.sizing_mode == "stretch_height":
                figure.width = round(width * scale)

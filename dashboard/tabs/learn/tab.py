"""The Learn tab: a card for each lesson."""

import panel as pn
import panel_material_ui as pmui

from dashboard.components.theme import SURFACE, text
from dashboard.plots.scene import Scene
from dashboard.tabs.learn.guide import Guide
from dashboard.tabs.learn.lessons import LESSONS, Lesson
from sampler.runtime.snapshot import Snapshot

GRID = {
    "display": "grid",
    "grid-template-columns": "repeat(auto-fill, minmax(225px, 1fr))",
    "grid-auto-rows": "max-content",
    "gap": "8px",
}


class LearnTab(pn.viewable.Viewer):
    def __init__(self, guide: Guide) -> None:
        super().__init__()
        self._guide, self.shown = guide, False
        self._body = pn.Column(sizing_mode="stretch_width", margin=4)

    def __panel__(self) -> pn.Column:
        return self._body

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        if self.shown and not self._body.objects:
            about = "Each lesson loads a simulated example in place of the present run, and guides you."
            cards = [self._card(number, lesson) for number, lesson in enumerate(LESSONS.values(), 1)]
            self._body[:] = [
                text('<div class="summary">{}</div>', about, margin=(4, 4, 10, 4)),
                pn.Column(*cards, styles=GRID, sizing_mode="stretch_width"),
            ]

    def _card(self, number: int, lesson: Lesson) -> pn.Column:
        async def begin(_: object) -> None:
            await self._guide.begin(lesson)

        label = "Start playing" if lesson.editing else f"Start lesson {number}"
        button = pmui.Button(label=label, icon="play_arrow", size="small", on_click=begin, margin=0)
        words = text(
            '<h2>{}</h2><p class="summary">{}</p>', lesson.title, lesson.summary, styles={"flex": "1 0 auto"}
        )
        look = SURFACE | {"padding": "14px", "height": "100%"}
        return pn.Column(words, button, styles=look, sizing_mode="stretch_width")

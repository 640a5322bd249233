"""The part of the Results tab that places new items in the fitted clusters."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import panel as pn
import panel_material_ui as pmui
from bokeh.models.widgets.tables import NumberFormatter

from dashboard.app.background import Background
from dashboard.app.download import download_button
from dashboard.app.session import Session
from dashboard.components.theme import Card, at_least_high, markup, read_only_table, text
from sampler.errors import InputError
from sampler.formats import reading
from sampler.formats.assemble.files import gather
from sampler.formats.text.choices import Choices
from sampler.formats.text.source import Upload
from sampler.formats.write import placements
from sampler.result import Result

INVITATION = "Load new items in the same samples, all files at once, to place them. The fit does not change."
CAPTION = "Each new item's likeliest place, then its probability for a new cluster and for each fitted one."


class Placed(NamedTuple):
    table: pd.DataFrame
    notes: list[str]

    @classmethod
    def of(cls, result: Result, files: list[Upload], fitted_with: dict[str, Any]) -> Placed:
        """The choices that were made for the fitted files hold for the new ones, where they apply."""
        records = gather(files, Choices())
        choices = {name: value for name, value in fitted_with.items() if name in ("sex", "keep_filtered")}
        if fitted_with.get("patient") in records.patients:
            choices["patient"] = fitted_with["patient"]
        if "samples" in fitted_with:
            choices["samples"] = [name for name in result.data.samples if name in records.samples] or None
        data = reading.assemble(records, Choices(**choices))
        return cls(result.predict(data), [*reading.describe(data), *placements.cautions(result, data)])


class Placing(pn.viewable.Viewer):
    """`table` is a card for the tab to lay out. It is hidden until there is something in it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._result: Result | None = None
        self._placing: Background[Placed] = Background()
        label = "Place new items"
        self._input = pmui.FileInput(
            label=label,
            uploaded_label=label,
            multiple=True,
            variant="outlined",
            size="small",
            width=170,
            margin=4,
            css_classes=["placing"],
        )
        self._input.param.watch(self._receive, "value")
        self._message = text(margin=(4, 8), align="center")
        self._rows = read_only_table(pagination="remote", page_size=50, layout="fit_data_fill")
        self._download = download_button(
            session, "Placements", placements.FILE_NAME, lambda: placements.text(self._rows.value)
        )
        self._controls = pn.Row(
            self._input, self._download, self._message, sizing_mode="stretch_width", visible=False
        )
        self.table = Card("New items", self._rows, caption=CAPTION)
        self.table.styles = self.table.styles | at_least_high(260)
        self._say(INVITATION)

    def __panel__(self) -> pn.Row:
        return self._controls

    def offer(self, result: Result | None) -> None:
        """Clusters are numbered afresh in each result, so earlier placements go."""
        if result is not self._result:
            self._result, self._controls.visible = result, result is not None
            self._placing.forget()
            self._say(INVITATION)

    async def _receive(self, _: object) -> None:
        if not (self._input.value and self._result):
            return
        files = list(map(Upload, self._input.filename, self._input.value, strict=True))
        self._input.clear()
        self._say("Placing…")
        try:
            placed = await self._placing.run(
                partial(Placed.of, self._result, files, self._session.source.choices)
            )
        except InputError as error:
            self._say(f"Nothing was placed. {error}")
            return
        if placed:
            self._show(placed)

    def _show(self, placed: Placed) -> None:
        number = partial(NumberFormatter, nan_format="–", null_format="–")
        formatters = {name: number(format="0" if name == "cluster" else "0.000") for name in placed.table}
        self._rows.param.update(
            value=placed.table,
            formatters=formatters | {name: {"type": "plaintext"} for name in ("id", "note")},
            page=1,
        )
        self._say(" ".join([placements.sentence(placed.table), *placed.notes]), with_table=True)

    def _say(self, message: str, with_table: bool = False) -> None:
        self._message.object = markup("<small>{}</small>", message)
        self.table.visible = self._download.visible = with_table

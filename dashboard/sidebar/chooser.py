"""The choice of data: a simulated example, or files."""

from functools import partial

import panel as pn
import panel_material_ui as pmui

from dashboard.app.session import OPTIONS, Session, Source
from dashboard.components.theme import markup, text
from dashboard.components.widgets import SliderBox
from dashboard.sidebar.files import FilesInHand
from dashboard.sidebar.upload import UploadBox
from sampler.formats.reading import describe, sizes
from sampler.simulate import EXAMPLES

OWN = "files"


class DataChooser(pn.viewable.Viewer):
    def __init__(self, session: Session, files: FilesInHand) -> None:
        super().__init__()
        self._session, self._upload = session, UploadBox(files)
        self._simulating = 0
        self._examples = {example.title: key for key, example in EXAMPLES.items()}
        row = {"sizing_mode": "stretch_width", "margin": (3, 0)}
        self._menu = pmui.Select(
            label="Data",
            options=self._examples,
            size="small",
            sizing_mode="stretch_width",
            margin=(14, 0, 4, 0),
        )
        self._about = text()
        slider = partial(SliderBox, span=(0.5, 50), log=True, visible=False, **row)
        self._options = {
            "uncertainty": slider(
                label="Uncertainty, U", value=5, hint="The mean variance of an observation."
            ),
            "noise": slider(label="Noise, N", value=4, hint="The variance within a cluster."),
        }
        for widget in (self._menu, *self._options.values()):
            widget.param.watch(self._simulate, "value")
        session.param.watch(self._show, "source")

    def __panel__(self) -> pn.Column:
        parts = self._menu, self._about, *self._options.values(), self._upload
        return pn.Column(*parts, sizing_mode="stretch_width")

    async def _simulate(self, _: object) -> None:
        session, example, source = self._session, self._menu.value, self._session.source
        typed = {name: self._options[name].value for name in OPTIONS.get(example, {})}
        options = {name: OPTIONS[example][name] if value is None else value for name, value in typed.items()}
        if example == OWN or (source and (source.example, source.options) == (example, options)):
            if self._simulating:  # The user has gone back before the other example was ready.
                session.abandon_loading()
        else:
            await self._load(example, options)
        if session.source and not self._simulating:
            # After a refusal, the menu and the boxes go back to the data that are running.
            self._show()

    async def _load(self, example: str, options: dict[str, float]) -> None:
        def simulate() -> Source:
            EXAMPLES[example].parse_options({name: str(value) for name, value in options.items()})
            return Source.simulate(example, **options)

        self._simulating += 1
        try:
            await self._session.load(simulate)
        finally:
            self._simulating -= 1

    def _show(self, _: object = None) -> None:
        source = self._session.source
        if source.example:
            self._about.object = markup("<small>{}</small>", EXAMPLES[source.example].description)
            self._menu.param.update(options=self._examples, value=source.example)
        else:
            self._about.object = _describe_source(source)
            self._menu.param.update(
                options=self._examples | {"Your files" if source.files else "Other data": OWN}, value=OWN
            )
        for name, slider in self._options.items():  # An address or a lesson can set them too.
            slider.param.update(visible=name in source.options, value=source.options.get(name, slider.value))


def _describe_source(source: Source) -> str:
    """A line with the data's sizes, which unfolds into what was read, assumed and left out."""
    left_out, lines = int((source.data.roster != "").sum()), describe(source.data)
    title = f"{source.title}, patient {source.patient}" if source.patient else source.title
    summary = f"{title}: {sizes(source.data)}" + (f", {left_out:,} left out" if left_out else "")
    template = (
        '<details class="account"><summary>{}</summary><ul>' + "<li>{}</li>" * len(lines) + "</ul></details>"
    )
    return markup(template, summary, *lines)

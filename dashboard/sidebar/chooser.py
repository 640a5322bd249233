"""The choice of data: a simulated example, or files."""

from functools import partial

import panel as pn
import panel_material_ui as pmui

from dashboard.app.session import OPTIONS, Session, Source
from dashboard.components.theme import markup, text
from dashboard.components.widgets import SliderBox
from dashboard.sidebar.upload import UploadBox
from sampler.errors import InputError
from sampler.formats.reading import describe, sizes
from sampler.simulate import EXAMPLES

OWN = "files"


class DataChooser(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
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
        parts = self._menu, self._about, *self._options.values(), UploadBox(self._session)
        return pn.Column(*parts, sizing_mode="stretch_width")

    async def _simulate(self, _: object) -> None:
        example, source = self._menu.value, self._session.source
        options = {name: self._options[name].value for name in OPTIONS.get(example, {})}
        if example == OWN or (source and (source.example, source.options) == (example, options)):
            return
        try:
            EXAMPLES[example].parse_options({name: str(value) for name, value in options.items()})
        except InputError as error:
            self._session.problem = str(error)
            return
        await self._session.load(partial(Source.simulate, example, **options))

    def _show(self, _: object) -> None:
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
    summary = f"{source.title}: {sizes(source.data)}" + (f", {left_out:,} left out" if left_out else "")
    template = (
        '<details class="account"><summary>{}</summary><ul>' + "<li>{}</li>" * len(lines) + "</ul></details>"
    )
    return markup(template, summary, *lines)

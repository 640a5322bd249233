"""Widgets for the settings, made from their declaration."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from dashboard.app.session import Session
from dashboard.components.theme import heading, markup, text
from dashboard.components.widgets import Dial
from sampler import Counts
from sampler.settings import BINOMIAL_ONLY, GAUSSIAN_ONLY, NumberOrWord, Settings, from_text

PROMINENT = ("alpha_shape", "alpha_rate", "kappa0", "alpha0", "beta0_scale", "max_clusters", "iterations")
"""Every other setting but the model is folded away."""
MODELS = {"Binomial": "binomial", "Gaussian": "gaussian"}
ROW: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (3, 0)}


class SettingsForm(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        model = pmui.RadioButtonGroup(options=MODELS, size="small", sx={"& button": {"py": "3px"}}, **ROW)
        others = [name for name in Settings().as_dict() if name != "model"]
        self.widgets = {"model": model} | {name: widget_for(Settings.param[name]) for name in others}
        self._showing = False
        for name, widget in self.widgets.items():
            widget.param.watch(partial(self._edited, name), "value")
        self._likelihood = text(margin=(2, 0))
        self._as_vaf = pmui.Switch.from_param(
            session.param.as_vaf,
            label="Plot VAFs, not cell fractions",
            description="",
            size="small",
            visible=False,
            **ROW,
        )
        session.param.watch(self._show, "settings")
        session.param.watch(self._explain, ["settings", "likelihood"])

    def __panel__(self) -> pn.Column:
        folded = []
        for name, widget in self.widgets.items():
            if name not in ("model", *PROMINENT):
                hint = (
                    [] if isinstance(widget, Dial) else [text("<small>{}</small>", Settings.param[name].doc)]
                )
                folded += [widget, *hint]
        more = pn.Column(**ROW)
        unfold = pmui.Switch(label="More settings", size="small", **ROW)
        unfold.param.watch(lambda event: more.param.update(objects=folded if event.new else []), "value")
        prominent = [self.widgets["model"], self._likelihood, self._as_vaf, *map(self.widgets.get, PROMINENT)]
        return pn.Column(heading("Model and priors"), *prominent, unfold, more, sizing_mode="stretch_width")

    def _edited(self, name: str, event: param.parameterized.Event) -> None:
        if not self._showing:
            typed = isinstance(self.widgets[name], pmui.TextInput)
            self._session.change(
                **{name: from_text(name, event.new.strip() or "auto") if typed else event.new}
            )

    def _explain(self, _: object) -> None:
        assert self._session.run is not None
        target = self._session.run.snapshot().target
        likelihood = target.description()
        # A change to the user's data is never folded away.
        unfolded = "open" if likelihood.get("standardised") else ""
        template = (
            '<details class="likelihood" {}><summary>Likelihood: {}</summary><small>{}</small></details>'
        )
        self._likelihood.object = markup(template, unfolded, likelihood["name"], likelihood["reason"])
        self._as_vaf.visible = target.quantity == "Cell fraction"

    def _show(self, _: object) -> None:
        settings = self._session.settings
        self._showing = True
        try:
            for name, widget in self.widgets.items():
                value, typed = getattr(settings, name), isinstance(widget, pmui.TextInput)
                unused = name in (BINOMIAL_ONLY if settings.model == "gaussian" else GAUSSIAN_ONLY)
                widget.param.update(value=str(value) if typed else value, disabled=unused)
            self.widgets["model"].disabled = not isinstance(self._session.source.data, Counts)
        finally:
            self._showing = False


def widget_for(setting: Any) -> Any:
    """A switch, a menu or a dial. A positive number gets a log slider, and a fraction a linear one."""
    if isinstance(setting, param.Boolean):
        return pmui.Switch(label=setting.label, value=setting.default, size="small", **ROW)
    layout = ROW | {"margin": (12, 0, 2, 0)}
    if isinstance(setting, NumberOrWord):
        return pmui.TextInput(label=setting.label, value=setting.default, size="small", **layout)
    if isinstance(setting, param.Selector):
        return pmui.Select(label=setting.label, options=setting.objects, size="small", **layout)
    low, high = setting.softbounds or setting.bounds
    return Dial(
        label=setting.label,
        hint=setting.doc.split(" Default:")[0],
        value=setting.default,
        span=(low, high) if low > 0 or high <= 1 else None,
        log=low > 0,
        integer=isinstance(setting, param.Integer),
        **ROW,
    )

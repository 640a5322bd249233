"""Widgets for the settings, made from their declaration."""

from collections.abc import Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from dashboard.app.session import Session, Source
from dashboard.components.labels import with_labels
from dashboard.components.theme import heading, markup, text
from dashboard.components.widgets import SliderBox
from sampler import Counts
from sampler.models.model import Quantity
from sampler.settings import BINOMIAL_ONLY, GAUSSIAN_PRIOR, NumberOrWord, Settings
from sampler.spelling import from_text
from sampler.tuning.values import settings_in_use

PROMINENT = ("alpha_shape", "alpha_rate", "kappa0", "alpha0", "beta0_scale", "max_clusters", "iterations")
"""Every other setting but the model is folded away."""
SUBHEADINGS = {
    "copy_number": "Copies and calls",
    "tail": "Backgrounds",
    "overdispersion": "Scatter and prior",
}
"""Each stands above this setting and those that follow it."""
MODELS = {"Binomial": "binomial", "Gaussian": "gaussian"}
ROW: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (3, 0)}
NAMES = list(Settings().as_dict())


def _to_field(name: str, value: Any) -> Any:
    """A setting that may be a number or a word is edited as text."""
    return str(value) if isinstance(Settings.param[name], NumberOrWord) else value


def _from_field(name: str, value: Any) -> Any:
    """An empty box stands for the default."""
    setting: Any = Settings.param[name]
    if isinstance(setting, NumberOrWord):
        return from_text(name, value.strip() or setting.default)
    return setting.default if value is None else value


# These parameters take any value. The run checks it, so that a refusal reads as it does in the library.
_UncheckedSettings: Any = param.parameterized_class(
    "UncheckedSettings",
    {
        name: param.Parameter(default=Settings.param[name].default, label=Settings.param[name].label)
        for name in NAMES
    },
)


class Fields(_UncheckedSettings):
    """What the widgets hold: an editable copy of the run's settings, which are themselves read-only."""

    session: Any = param.ClassSelector(class_=Session)

    def __init__(self, session: Session) -> None:
        super().__init__(session=session)
        self._copy_from_the_run()

    @param.depends("session.settings", "session.likelihood", watch=True)
    def _copy_from_the_run(self) -> None:
        """This also follows a refused change, and so puts the old value back."""
        self.param.update(self._of_the_run())

    @param.depends(*NAMES, watch=True)
    def _send_to_the_run(self) -> None:
        edited = [name for name, value in self._of_the_run().items() if getattr(self, name) != value]
        if edited:
            self.session.change(**{name: _from_field(name, getattr(self, name)) for name in edited})
            self.session.problem = with_labels(self.session.problem)

    def _of_the_run(self) -> dict[str, Any]:
        """A learnt prior has no one value, nor has an automatic length, so their boxes are empty."""
        settings = self.session.settings
        if settings is None:
            return {}
        fields = {name: _to_field(name, value) for name, value in settings.as_dict().items()}
        if settings.automatic_length:
            fields["iterations"] = None
        return fields | dict.fromkeys(_learnt(self.session.likelihood))

    def widget(self, name: str, **options: Any) -> Any:
        settings, likelihood = self.session.param.settings, self.session.param.likelihood
        if name in GAUSSIAN_PRIOR:
            options["placeholder"] = pn.bind(
                lambda now: "learnt" if name in _learnt(now) else "auto", likelihood
            )
            options["can_unset"] = pn.bind(lambda now: bool(now) and name not in now.unset_priors, settings)
        return widget_for(self.param[name], disabled=pn.bind(self._is_unused, name, settings), **options)

    def _is_unused(self, name: str, _: object) -> bool:
        run = self.session.run
        return run is not None and name not in settings_in_use(run.snapshot().model)


class SettingsForm(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, fields = session, Fields(session=session)
        model = pmui.RadioButtonGroup.from_param(
            fields.param.model,
            label="",
            options=MODELS,
            value="binomial",
            disabled=pn.bind(_has_one_model, session.param.source),
            size="small",
            sx={"& button": {"py": "3px"}},
            **ROW,
        )
        self.widgets = {"model": model} | {name: fields.widget(name) for name in NAMES if name != "model"}
        likelihood_depends_on = session.param.settings, session.param.likelihood
        self._likelihood = text(margin=(2, 0))
        self._likelihood.object = pn.bind(self._describe_likelihood, *likelihood_depends_on)
        self._as_vaf = pmui.Switch.from_param(
            session.param.as_vaf,
            label="Plot VAFs, not cell fractions",
            description="",
            size="small",
            visible=pn.bind(self._has_cell_fractions, *likelihood_depends_on),
            **ROW,
        )

    def __panel__(self) -> pn.Column:
        for_counts = self._fold("Settings for read counts", BINOMIAL_ONLY)
        for_counts.visible = pn.bind(_is_binomial, self._session.param.settings)
        more = self._fold(
            "More settings", [n for n in NAMES if n not in ("model", *PROMINENT, *BINOMIAL_ONLY)]
        )
        prominent = [self.widgets["model"], self._likelihood, self._as_vaf, *map(self.widgets.get, PROMINENT)]
        return pn.Column(
            heading("Model and priors"), *prominent, for_counts, more, sizing_mode="stretch_width"
        )

    def _fold(self, label: str, names: Sequence[str]) -> pn.Column:
        """A switch that unfolds these settings, each with its meaning."""
        folded: list[pn.viewable.Viewable] = []
        for name in names:
            if name in SUBHEADINGS:
                folded.append(heading(SUBHEADINGS[name]))
            folded.append(self.widgets[name])
            if not isinstance(self.widgets[name], SliderBox):
                folded.append(text("<small>{}</small>", Settings.param[name].doc))
        unfold = pmui.Switch(label=label, size="small", **ROW)
        body = pn.Column(
            objects=pn.bind(lambda on: folded if on else [], unfold), sizing_mode="stretch_width"
        )
        return pn.Column(unfold, body, sizing_mode="stretch_width")

    def _describe_likelihood(self, *_: object) -> str:
        if self._session.run is None:
            return ""
        model = self._session.run.snapshot().model
        likelihood = model.description()
        # Standardising changes the user's data, so the reason for it is shown unfolded.
        unfolded = "open" if likelihood.get("standardised") else ""
        template = (
            '<details class="likelihood" {}><summary>Likelihood: {}</summary><small>{}</small></details>'
        )
        return markup(template, unfolded, likelihood["name"], likelihood["reason"])

    def _has_cell_fractions(self, *_: object) -> bool:
        run = self._session.run
        return run is not None and run.snapshot().model.quantity is Quantity.CELL_FRACTION


def _learnt(likelihood: dict[str, Any] | None) -> list[str]:
    return (likelihood or {}).get("learnt", [])


def _has_one_model(source: Source | None) -> bool:
    return source is not None and not isinstance(source.data, Counts)


def _is_binomial(settings: Settings | None) -> bool:
    return settings is not None and settings.model == "binomial"


def widget_for(field: Any, **options: Any) -> Any:
    """A switch, a menu or a number box. A positive number gets a log slider, and a fraction a linear one."""
    setting: Any = Settings.param[field.name]
    if isinstance(setting, param.Boolean):
        return pmui.Switch.from_param(field, size="small", **ROW, **options)
    layout = ROW | {"margin": (12, 0, 2, 0)}
    if isinstance(setting, NumberOrWord):
        return pmui.TextInput.from_param(field, size="small", **layout, **options)
    if isinstance(setting, param.Selector):
        return pmui.Select.from_param(field, options=list(setting.objects), size="small", **layout, **options)
    low, high = setting.softbounds or setting.bounds
    return SliderBox.from_param(
        field,
        hint=setting.doc.split(" Default:")[0],
        span=(low, high) if low > 0 or high <= 1 else None,
        log=low > 0,
        integer=isinstance(setting, param.Integer),
        **ROW | options,
    )

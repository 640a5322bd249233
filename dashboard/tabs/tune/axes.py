"""The form that says which settings a map varies, and over what values."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.components.labels import label
from dashboard.components.private_hooks import changing_menu
from dashboard.tabs.tune.parts import FIELD, box
from sampler.errors import InputError
from sampler.models.model import Model
from sampler.runtime.snapshot import Snapshot
from sampler.tuning.values import parse_values, settings_in_use, spell, suggest_values

FIXED = ("model", "iterations", "burn_in", "thin", "chains")
"""These cannot be varied: the other settings' defaults depend on the model, and the map sets its length."""
MOST_VALUES = 12
NOTHING = "nothing"


class GridForm:
    def __init__(self) -> None:
        self._model: Model | None = None
        self._offered: tuple = ()
        self._suggested: dict[str, str] = {}
        self._menus = [changing_menu(label=name, width=150, **FIELD) for name in ("Vary across", "Vary up")]
        self._boxes = [box(name, sizing_mode="stretch_width") for name in ("Values across", "Values up")]
        pairs = list(zip(self._menus, self._boxes, strict=True))
        for menu, field in pairs:
            menu.param.watch(partial(self._suggest, menu, field), "value")
        self.layout = pn.Row(*(widget for pair in pairs for widget in pair), sizing_mode="stretch_width")

    def offer(self, snapshot: Snapshot) -> None:
        """Offer the settings in use. Suggested values always include the run's own."""
        self._settings = settings = snapshot.settings
        if snapshot.model is not self._model:
            self._model, afresh = snapshot.model, (snapshot.data, settings.model) != self._offered
            if afresh:
                self._offered, self._suggested = (snapshot.data, settings.model), {}
            self._list([name for name in settings_in_use(snapshot.model) if name not in FIXED], afresh)
        for menu, field in zip(self._menus, self._boxes, strict=True):
            suggested = self._suggested.get(field.label)
            typed = str(field.value_input).split(", ")
            lacks_own_value = menu.value != NOTHING and spell(getattr(settings, menu.value)) not in typed
            if suggested is None or (field.value_input == suggested and lacks_own_value):
                self._suggest(menu, field)

    def vary(self) -> dict[str, list[Any]]:
        chosen = [
            (m.value, field.value_input)
            for m, field in zip(self._menus, self._boxes, strict=True)
            if m.value != NOTHING
        ]
        vary = {name: parse_values(name, values or "") for name, values in chosen}
        if len(vary) < len(chosen):
            raise InputError("The same setting is varied across and up. Choose another, or Nothing.")
        if max(map(len, vary.values())) > MOST_VALUES:
            raise InputError(
                f"A map takes at most {MOST_VALUES} values a setting. For more, use dpscope sweep."
            )
        return vary

    def _list(self, names: list[str], afresh: bool) -> None:
        """A menu keeps its choice if it can, unless the data or the model are new."""
        options = {label(name): name for name in names}
        first = ("kappa0", "beta0_scale") if "kappa0" in names else ("alpha_shape", "alpha_rate")
        listings = options, {"Nothing": NOTHING} | options
        for menu, listed, default in zip(self._menus, listings, first, strict=True):
            kept = not afresh and menu.value in listed.values()
            menu.param.update(options=listed, value=menu.value if kept else default)

    def _suggest(self, menu: pmui.Select, field: pmui.TextInput, _: object = None) -> None:
        name = menu.value
        values = [] if name == NOTHING else suggest_values(name, getattr(self._settings, name))
        self._suggested[field.label] = text = ", ".join(map(spell, values))
        field.param.update(value=text, disabled=not values)

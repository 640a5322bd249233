"""The form that says which settings a map varies, and over what values."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.tabs.tune.parts import FIELD, box, label
from sampler.errors import InputError
from sampler.runtime.snapshot import Snapshot
from sampler.tuning.values import has_effect, parse_values, spell, suggest_values

FIXED = ("model", "iterations", "burn_in", "thin", "chains")
"""These cannot be varied: the other settings' defaults depend on the model, and the map sets its length."""
MOST_VALUES = 12
NOTHING = "nothing"


class GridForm:
    def __init__(self) -> None:
        self._offered: tuple = ()
        self._suggested: dict[str, str] = {}
        self._menus = [pmui.Select(label=name, width=150, **FIELD) for name in ("Vary across", "Vary up")]
        self._boxes = [box(name, sizing_mode="stretch_width") for name in ("Values across", "Values up")]
        pairs = list(zip(self._menus, self._boxes, strict=True))
        for menu, field in pairs:
            menu.param.watch(partial(self._suggest, menu, field), "value")
        self.layout = pn.Row(*(widget for pair in pairs for widget in pair), sizing_mode="stretch_width")

    def offer(self, snapshot: Snapshot) -> None:
        """Reset the form for new data or another model. Suggested values always include the run's own."""
        self._settings = settings = snapshot.settings
        if (snapshot.data, settings.model) != self._offered:
            self._offered, self._suggested = (snapshot.data, settings.model), {}
            names = [name for name in settings.as_dict() if name not in FIXED and has_effect(name, settings)]
            options, (across, up) = {label(name): name for name in names}, self._menus
            first = ("kappa0", "beta0_scale") if "kappa0" in names else ("alpha_shape", "alpha_rate")
            across.param.update(options=options, value=first[0])
            up.param.update(options={"Nothing": NOTHING} | options, value=first[1])
        for menu, field in zip(self._menus, self._boxes, strict=True):
            suggested = self._suggested.get(field.label)
            lacks_own_value = menu.value != NOTHING and spell(getattr(settings, menu.value)) not in str(
                field.value_input
            ).split(", ")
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

    def _suggest(self, menu: pmui.Select, field: pmui.TextInput, _: object = None) -> None:
        name = menu.value
        values = [] if name == NOTHING else suggest_values(name, getattr(self._settings, name))
        self._suggested[field.label] = text = ", ".join(map(spell, values))
        field.param.update(value=text, value_input=text, disabled=not values)

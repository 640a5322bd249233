"""The values that a sweep gives a setting: read from text, or suggested from its declaration."""

from typing import Any

import numpy as np
import param

from sampler.errors import InputError
from sampler.models.counts.model import CountsModel
from sampler.models.model import Model
from sampler.settings import BINOMIAL_ONLY, GAUSSIAN_ONLY, NumberOrWord, Settings
from sampler.spelling import from_text

STEPS = 7
PRECISIONS = [50, 200, 1000]
FOR_CELL_FRACTIONS = ("purity_check", "multiplicity", "allele_loss")
NOT_IN_DPMUNC = ("learn_priors", "covariance", "outliers", "split_merge")
"""What the published algorithm for measurements does without."""


def parse_values(name: str, text: str) -> list[Any]:
    """Values separated by commas, each checked against the setting's declaration."""
    words = [word.strip() for word in text.split(",")]
    if not all(words):
        raise InputError(f"A value of {name} is missing in {text!r}. Separate the values with commas.")
    return [getattr(Settings().replace(**{name: from_text(name, word)}), name) for word in words]


def spell(value: Any) -> str:
    """The value as text that `parse_values` reads back."""
    return str(value).lower().removesuffix(".0")


def describe(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in settings.items())


def in_force(model: Model) -> dict[str, Any]:
    """The settings to show: each has its value, or "learnt" or "auto". They are not for starting a run."""
    length = {"iterations": "auto"} if model.settings.automatic_length else {}
    return model.settings.as_dict() | dict.fromkeys(model.learnt, "learnt") | length


def has_effect(name: str, settings: Settings) -> bool:
    """Whether the model that `settings` names uses this setting. `settings` must be resolved."""
    published = settings.algorithm == "published"
    if settings.model == "gaussian":
        return name not in BINOMIAL_ONLY and not (published and name in NOT_IN_DPMUNC)
    return name not in GAUSSIAN_ONLY and not (published and name in BINOMIAL_ONLY)


def settings_in_use(model: Model) -> list[str]:
    """Those that have an effect, and that the model's data give something to act on."""
    idle: list[str] = []
    if isinstance(model, CountsModel):
        if model.data.copy_number is None:
            idle.append("copy_number")
        if model.selection.purity is None:
            idle += FOR_CELL_FRACTIONS
        if model.data.depth.all():
            idle.append("uncalled")
    settings = model.settings
    return [name for name in settings.as_dict() if has_effect(name, settings) and name not in idle]


def suggest_values(name: str, current: Any) -> list[Any]:
    """Every choice, or up to seven numbers that include the present one, three to a factor of ten."""
    setting = Settings.param[name]
    if isinstance(setting, param.Boolean):
        return [False, True]
    if isinstance(setting, param.Selector):
        return list(setting.objects)
    if isinstance(setting, NumberOrWord):
        return [*setting.objects, *sorted({*PRECISIONS, current} - {*setting.objects})]
    if name == "seed":
        return sorted([current, *[seed for seed in range(1, STEPS + 1) if seed != current][: STEPS - 1]])
    low, high = setting.softbounds or setting.bounds
    nearest_first = sorted(range(-4 * STEPS, 4 * STEPS), key=abs)[1:]
    candidates = np.array([float(f"{current * 10 ** (k / 3):.2g}") for k in nearest_first])
    values = [current, *candidates[(low <= candidates) & (candidates <= high)][: STEPS - 1].tolist()]
    return sorted({round(value) for value in values} if isinstance(setting, param.Integer) else values)

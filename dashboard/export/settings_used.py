"""The settings that bore on a run, with what it chose for those that were left to it."""

from typing import cast

import pandas as pd

from sampler.models.backgrounds import OF_COUNTS
from sampler.models.counts.model import CountsModel
from sampler.models.gaussian.selection import GaussianSelection
from sampler.result import Result
from sampler.tuning.learnt import learnt_priors
from sampler.tuning.values import settings_in_use, spell


def settings_used(result: Result) -> pd.DataFrame:
    model, settings = result.snapshot.model, result.settings
    described, in_use = model.description(), settings_in_use(model)
    chosen = _chosen_for_counts(model) if isinstance(model, CountsModel) else _chosen_for_measurements(result)
    chosen["model"] = described["name"]
    rows = [
        (name, "auto" if value is None else spell(value), chosen.get(name, ""))
        for name, value in (settings.as_dict() | dict.fromkeys(settings.unset_priors)).items()
        if name in in_use
    ]
    return pd.DataFrame(rows, columns=["setting", "value", "in this run"])


def _chosen_for_measurements(result: Result) -> dict[str, str]:
    selection, settings = cast(GaussianSelection, result.snapshot.model.selection), result.settings
    return {
        **{name: spell(getattr(settings, name)) for name in settings.unset_priors},
        **{name: f"learnt: {posterior}" for name, posterior in learnt_priors(result.snapshot).items()},
        "standardise": _switch(selection.standardised),
        "learn_priors": _switch(selection.learns_priors),
        "covariance": "full" if selection.correlated else "diagonal",
        "outliers": _switch(bool(selection.backgrounds)),
    }


def _chosen_for_counts(model: CountsModel) -> dict[str, str]:
    selection, prior = model.selection, model.selection.prior
    return {
        "copy_number": _switch(selection.purity is not None),
        "multiplicity": selection.multiplicity,
        "allele_loss": _switch(selection.allele_loss),
        "uncalled": "censored" if selection.censored else "unmeasured",
        **{kind.setting: _switch(kind in selection.backgrounds) for kind in OF_COUNTS},
        "overdispersion": f"precision {selection.precision:,.0f}" if selection.precision else "none",
        "position_prior": "spiked" if prior.absent else "sparse" if prior.shape < 1 else "uniform",
    }


def _switch(on: bool) -> str:
    return "on" if on else "off"

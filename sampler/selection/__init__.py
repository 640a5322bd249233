"""What is decided from the data before sampling.

`propose` is quick, and may leave the selection pending. `settle` finishes it, with pilot chains if need be.
"""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from sampler.data import Counts, Data
from sampler.errors import InputError
from sampler.models.backgrounds import OF_COUNTS
from sampler.models.counts.model import CountsModel
from sampler.models.counts.selection import CountsSelection
from sampler.models.gaussian.model import GaussianModel
from sampler.models.gaussian.selection import GaussianSelection
from sampler.models.model import Model, Selection
from sampler.selection import counts, evidence, gaussian, prediction
from sampler.selection.pilot import Progress
from sampler.settings import Settings

MAX_KEPT_BYTES = 4 * 10**9

_SETTLED: WeakKeyDictionary[Data, dict[tuple[Any, ...], Any]] = WeakKeyDictionary()
"""Spares the fits of a sweep the same pilots. Neither data nor a selection can change, so none goes stale."""


def propose(data: Data, asked: Settings, held: Selection | None = None) -> Model:
    """Check the settings against the data, and give their model. A `held` selection stays if it applies."""
    settings = asked.resolved(data)
    _check_thinning(data, settings)
    if settings.model == "gaussian":
        if not (isinstance(held, GaussianSelection) and held.made_under == held.settings_of(settings)):
            held = gaussian.propose(data, settings)
        return GaussianModel(data, settings, held)
    assert isinstance(data, Counts)
    if not (isinstance(held, CountsSelection) and held.made_under == held.settings_of(settings)):
        held = counts.propose(data, settings)
    return CountsModel(data, settings, held)


def settle(model: Model, progress: Progress = lambda share: None) -> Model:
    """The model to sample. `progress` is told the share done, and stops the work by raising an exception."""
    if not model.selection.pending:
        return model
    known, key = _SETTLED.setdefault(model.data, {}), model.selection.made_under
    if key not in known:
        select: Any = evidence.select if isinstance(model, CountsModel) else prediction.select
        known[key] = select(model, progress)
    return type(model)(model.data, model.settings, known[key])


def select(data: Data, asked: Settings) -> Model:
    """Both steps."""
    return settle(propose(data, asked))


def select_for_given_clusters(data: Counts, asked: Settings) -> Model:
    """Given clusters say which mutations are in no clone, and their own scatter shows any overdispersion.

    A purity is never lowered. That would take a small trunk for germline variants, and here it is a clone.
    """
    off = {kind.setting: "off" for kind in OF_COUNTS}
    model = select(data, asked.replace(**off, overdispersion="none"))
    if not isinstance(model, CountsModel) or model.selection.purity is None:
        return model
    return model.with_selection(purity=tuple(np.fmax(model.selection.purity, data.purity).tolist()))


def _check_thinning(data: Data, settings: Settings) -> None:
    if not settings.thin:
        return
    after_burn_in = settings.iterations - int(settings.burn_in * settings.iterations)
    draws = after_burn_in // settings.thin
    if not draws:
        raise InputError(f"thin is {settings.thin:,}, but only {after_burn_in:,} iterations follow burn-in.")
    if draws * settings.chains * (data.shape[0] + 100 * data.shape[1]) > MAX_KEPT_BYTES:
        raise InputError(f"{draws:,} draws a chain would need over 4 GB. Raise thin, or leave it automatic.")

"""The chains of a saved run. Compiled code trusts its indices, so they are checked here."""

from dataclasses import replace
from typing import Any

import numpy as np

from sampler.formats.saved.checks import require, whole
from sampler.mcmc.chain import Chain
from sampler.mcmc.draws import TRACE, Draws
from sampler.mcmc.state import State
from sampler.models.backgrounds import FIRST_BACKGROUND, Background
from sampler.models.gaussian.model import GaussianModel
from sampler.models.gaussian.wishart import COVARIANCE
from sampler.models.model import Model
from sampler.posterior.stopping import MOST_DOUBLINGS
from sampler.settings import GAUSSIAN_PRIOR


def from_record(record: dict[str, Any], model: Model) -> Chain:
    state, history, draws = State(**record["state"]), _draws(record["history"]), _draws(record["draws"])
    chain = replace(Chain(**record), state=state, history=history, draws=draws)
    (items, samples), most = model.data.shape, model.settings.max_clusters
    shape = model.positions_at(np.zeros((1, samples))).shape[1:]
    if chain.iteration == chain.start and isinstance(model, GaussianModel):
        # Until its first iteration, a state may have correlations that the settings have dropped, or lack
        # them.
        require(state.positions.shape[1] in (COVARIANCE, COVARIANCE + samples) and not len(draws))
        shape = state.positions.shape[1], samples
    in_use, learnt = model.selection.backgrounds, state.hyperparameters[~np.isnan(state.hyperparameters)]
    require(
        whole(chain.start, chain.iteration, chain.burn_in_end, chain.end)
        and chain.start <= chain.iteration <= chain.end
        and chain.start <= chain.burn_in_end < chain.end
        and (chain.iteration == chain.start or not model.selection.pending)
        and state.labels.shape == draws.labels.shape[1:] == (items,)
        and state.labels.dtype == draws.labels.dtype == np.uint8
        and state.positions.shape[1:] == draws.positions.shape[1:] == shape
        and np.isfinite(state.positions).all()
        and np.isfinite(state.log_alpha)
        and state.hyperparameters.shape == (3,)
        and ((learnt > 0) & (learnt < np.inf)).all()
        and np.array_equal(np.unique(state.labels[state.labels < FIRST_BACKGROUND]), range(state.clusters))
        # Until its first iteration under new settings, a state may hold a background that they have dropped.
        and _backgrounds(state.labels) <= set(Background if chain.iteration == chain.start else in_use)
        and len(np.intersect1d(state.sticks, np.arange(most))) == len(state.sticks) == state.clusters
        and state.stick_weights.ndim == 1
        and _evenly_spaced(history, chain.iteration)
        and history.origin == 0
        and history.labels.shape == (len(history), 0)
        and history.positions.shape == (history.trace["clusters"].sum(), 0, samples)
        and _evenly_spaced(draws, chain.iteration)
        and chain.start <= draws.origin <= chain.burn_in_end
        and (chain.doublings is None or (whole(chain.doublings) and chain.doublings <= MOST_DOUBLINGS))
        and np.array_equal(_clusters_in_each(draws.labels), draws.trace["clusters"])
        and _backgrounds(draws.labels) <= set(in_use)
        and len(draws.positions) == draws.trace["clusters"].sum()
        and np.isfinite(draws.positions).all()
    )
    np.random.PCG64().state = chain.generator  # type: ignore[assignment]
    return chain


def _draws(record: dict[str, Any]) -> Draws:
    """A trace that has no columns for learnt priors had none."""
    trace = np.empty(len(record["trace"]), TRACE)
    for name in TRACE.names or ():
        absent = name in GAUSSIAN_PRIOR and name not in record["trace"].dtype.names
        trace[name] = np.nan if absent else record["trace"][name]
    parts: dict[str, Any] = record | {"trace": trace}
    return Draws(**parts)


def _backgrounds(labels: np.ndarray) -> set[int]:
    return set(np.unique(labels[labels >= FIRST_BACKGROUND]).tolist())


def _clusters_in_each(labels: np.ndarray) -> np.ndarray:
    """The number of clusters that each draw's labels imply."""
    return (labels + 1).max(axis=1, where=labels < FIRST_BACKGROUND, initial=0)


def _evenly_spaced(draws: Draws, until: int) -> bool:
    """Whether the draws are at the iterations that their origin and stride say."""
    return (
        whole(draws.origin, draws.stride - 1)
        and draws.origin + draws.stride * len(draws) <= until
        and np.array_equal(
            draws.trace["iteration"], draws.origin + draws.stride * np.arange(1, len(draws) + 1)
        )
    )

"""What a prior means before any sampling, and hyperparameters from what the user expects."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammaincinv

from sampler.data import Data
from sampler.errors import InputError
from sampler.models.concentration import Concentration
from sampler.models.counts.model import CountsModel
from sampler.models.gaussian.model import GaussianModel
from sampler.models.model import Model, Selection
from sampler.posterior.projection import Axis
from sampler.selection import propose
from sampler.settings import Settings

TAIL = 0.05
"""The prior probability left on each side of an expected range."""
SHAPES = (0.01, 100.0)
"""At the upper end alpha is all but fixed, and K is as certain as a Dirichlet process can make it."""


def cluster_prior(data: Data, **settings: Any) -> np.ndarray:
    """P(K = k) at index k - 1, for this many items."""
    s = Settings().replace(**settings).resolved(data)
    return Concentration(len(data.ids), s.alpha_shape, s.alpha_rate, s.max_clusters).cluster_prior()


def cluster_quantiles(probabilities: np.ndarray, *levels: float) -> list[int]:
    return [int(k) + 1 for k in np.searchsorted(probabilities.cumsum(), levels)]


def draw_clusters(
    model: Model, number: int, seed: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Centres, standard deviations and any correlations of clusters from the prior, in the data's units.

    The draws invert distribution functions, so with one seed they move smoothly with the settings.
    """
    rng, settings = np.random.default_rng(seed), model.settings
    uniform = rng.random((number, model.data.shape[1]))
    if isinstance(model, GaussianModel) and model.selection.correlated:
        positions = _correlated_positions(settings, uniform, rng)
    elif isinstance(model, GaussianModel):
        rho2 = settings.beta0_scale / gammaincinv(settings.alpha0, uniform)
        positions = np.stack([rng.standard_normal(rho2.shape) * np.sqrt(rho2 / settings.kappa0), rho2], 1)
    else:
        positions = cast(CountsModel, model).selection.prior.quantiles(uniform[:, None])
    return model.centres(positions), model.spreads(positions), model.correlations(positions)


def _correlated_positions(settings: Settings, uniform: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The prior of `models/gaussian/wishart.py`, by Bartlett's decomposition: Sigma = 2 beta0 (A A')^-1."""
    number, samples = uniform.shape
    chi_squares = 2 * gammaincinv(settings.alpha0 + np.arange(samples)[::-1] / 2, uniform)
    bartlett = np.tril(rng.standard_normal((number, samples, samples)), -1)
    bartlett += np.sqrt(chi_squares)[..., None] * np.eye(samples)
    root = np.sqrt(2 * settings.beta0_scale) * np.linalg.inv(bartlett)
    sigma = root.swapaxes(1, 2) @ root
    mu = rng.standard_normal((number, 1, samples)) @ root / np.sqrt(settings.kappa0)
    return np.concatenate([mu, sigma.diagonal(axis1=1, axis2=2)[:, None], sigma], axis=1)


def expect_clusters(data: Data, fewest: int, most: int, **settings: Any) -> dict[str, float]:
    """The prior on alpha that leaves 5% of K below `fewest` and 5% above `most`.

    K varies even when alpha is fixed, so a narrow range gets equal tails that are as small as they can be.
    A range from 1 has no lower tail, and gets an exponential prior.
    """
    items, cap = len(data.ids), Settings().replace(**settings).max_clusters
    if fewest % 1 or most % 1 or not 1 <= fewest <= most:
        raise InputError(f"Expect whole numbers from 1, the smaller first, not {fewest:g} to {most:g}.")
    if most >= items:
        raise InputError(f"There are {items:,} items, so expect fewer than {items:,} clusters.")
    if most >= cap:
        raise InputError(f"The most clusters allowed, C, is {cap}. Expect fewer, or raise max_clusters.")

    def tails(shape: float, rate: float) -> tuple[float, float]:
        prior = Concentration(items, shape, rate, cap).cluster_prior()
        return prior[: int(fewest) - 1].sum() if fewest > 1 else TAIL, prior[int(most) :].sum()

    def rate_for(shape: float) -> float:
        return _crossing(lambda rate: np.subtract(*tails(shape, rate)), *Settings.param.alpha_rate.bounds)

    shape = 1.0 if fewest == 1 else _crossing(lambda s: 2 * TAIL - sum(tails(s, rate_for(s))), *SHAPES)
    return {"alpha_shape": rounded(shape), "alpha_rate": rounded(rate_for(shape))}


def cluster_width(model: Model, along: Axis | None = None) -> float:
    """The prior median of a cluster's standard deviation: along an axis, or its root mean square."""
    settings, samples = model.settings, model.data.shape[1]
    rho2 = settings.beta0_scale / gammaincinv(settings.alpha0, 0.5)
    spreads = model.spreads(np.full((2, samples), rho2))
    return math.hypot(*spreads * (samples**-0.5 if along is None else along.weights))


def expect_width(
    data: Data, width: float, along: Axis | None = None, held: Selection | None = None, **settings: Any
) -> dict[str, float]:
    """The `beta0_scale` that makes `cluster_width` this, and the `kappa0` that suits it.

    Centres have variance rho^2 / kappa0, so narrowing the clusters alone would also herd them together.
    kappa0 is therefore the median rho^2, which spreads the centres as widely as the data.
    `held` is a run's selection, whose scale is not that of the data once they have been edited.
    """
    now = Settings().replace(**settings).resolved(data)
    if now.model != "gaussian":
        raise InputError(
            "Depth sets the width of clusters of read counts. Use model 'gaussian' to choose it."
        )
    at_one = cluster_width(propose(data, now.replace(beta0_scale=1.0), held), along)
    low, high = at_one * np.sqrt(Settings.param.beta0_scale.bounds)
    if not low <= width <= high:
        raise InputError(f"The width must be from {low:.3g} to {high:.3g} for these data, not {width:g}.")
    scale = (width / at_one) ** 2
    kappa0 = np.clip(scale / gammaincinv(now.alpha0, 0.5), *Settings.param.kappa0.bounds)
    return {"beta0_scale": rounded(scale), "kappa0": rounded(kappa0)}


def _crossing(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function of a positive number is zero, or the end that comes closest."""
    if rising(low) >= 0:
        return low
    if rising(high) <= 0:
        return high
    return math.exp(brentq(lambda x: rising(math.exp(x)), math.log(low), math.log(high), xtol=1e-3))


def rounded(value: float) -> float:
    """To three significant figures, which is as many as a setting's box shows well."""
    return float(f"{value:.3g}")

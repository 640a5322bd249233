"""kappa0, alpha0 and beta0 as unknowns. The log of each is normal about the log of the paper's value.

They are updated by Metropolis steps, given the latent points and with the clusters' parameters integrated
out.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.numerics.compiled import inline, kernel
from sampler.settings import GAUSSIAN_PRIOR, Settings

KAPPA0, ALPHA0, BETA0 = range(3)
LOG_DEVIATIONS = np.array([4.0, 2.0, 4.0])
"""Wide enough for clusters a hundred of their widths apart, and for clusters that hardly differ."""
DIRECTIONS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0, 1]], float)
"""A step is along one of these, in the logs. The last two keep the clusters' typical width, and the spread of
their centres, which the data fix better than any one of the three."""
STEP_LIMITS = (0.03, 2.0)
"""A step's scale is drawn between these, so that no tuning is needed."""


class Hyperprior(NamedTuple):
    values: np.ndarray  # kappa0, alpha0 and beta0, as they are now
    directions: np.ndarray  # none, if all three are held
    log_centres: np.ndarray
    log_deviations: np.ndarray
    bounds: np.ndarray  # 3 x (least, most)

    @classmethod
    def of(cls, values: tuple[float, ...], learnt: tuple[bool, ...] = (False,) * 3) -> Hyperprior:
        directions = DIRECTIONS[(learnt >= DIRECTIONS).all(axis=1)]
        bounds = np.array([Settings.param[name].bounds for name in GAUSSIAN_PRIOR], float)
        return cls(
            np.array(values, float), directions, np.log([*GAUSSIAN_PRIOR.values()]), LOG_DEVIATIONS, bounds
        )


@kernel
def learn_hyperparameters(model: Any, sizes: np.ndarray, clusters: int, rng: Generator) -> None:
    """`model` is a `Conjugate` with a `prior`, and with `constants` that it works out again if they are
    NaN."""
    prior = model.prior
    if not len(prior.directions):
        return
    present = _log_posterior(model, sizes, clusters)
    for move in range(2 * len(prior.directions)):
        direction = prior.directions[move // 2]
        scale = STEP_LIMITS[0] * (STEP_LIMITS[1] / STEP_LIMITS[0]) ** rng.random()
        step = scale * rng.standard_normal()
        old = prior.values[KAPPA0], prior.values[ALPHA0], prior.values[BETA0]
        for which in range(3):
            prior.values[which] *= math.exp(step * direction[which])
        proposed = _log_posterior(model, sizes, clusters)
        if proposed - present > -rng.standard_exponential():
            present = proposed
        else:
            prior.values[KAPPA0], prior.values[ALPHA0], prior.values[BETA0] = old
    forget_constants(model)


@kernel
def _log_posterior(model: Any, sizes: np.ndarray, clusters: int) -> float:
    prior, result = model.prior, 0.0
    for which in range(3):
        if not prior.bounds[which, 0] <= prior.values[which] <= prior.bounds[which, 1]:
            return -np.inf
        result -= (
            (math.log(prior.values[which]) - prior.log_centres[which]) / prior.log_deviations[which]
        ) ** 2 / 2
    forget_constants(model)
    for cluster in range(clusters):
        result += model.log_marginal(cluster, int(sizes[cluster]))
    return result


@inline
def forget_constants(model: Any) -> None:
    for size in range(len(model.constants)):
        model.constants[size] = np.nan


@inline
def has_changed(prior: Hyperprior, seen: np.ndarray) -> bool:
    """Whether the values differ from those in `seen`, which then takes them."""
    changed = False
    for which in range(3):
        changed |= seen[which] != prior.values[which]
        seen[which] = prior.values[which]
    return changed

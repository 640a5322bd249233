"""The likelihoods of new measurements, with their latent points integrated out.

Powers of 2 pi are left out, and so is every missing entry.
"""

import numpy as np
from scipy.special import gammaln

from sampler.data import Data
from sampler.models.gaussian.model import GaussianModel
from sampler.models.gaussian.normal import MISSING_VARIANCE
from sampler.models.gaussian.wishart import COVARIANCE
from sampler.placing.alignment import aligned
from sampler.settings import GAUSSIAN_PRIOR

ROUNDING = 1e-6
"""Draws are float32, so this share is added to each variance to keep a thin covariance invertible."""
NEGLIGIBLE = 25.0
"""The quadrature ends where the log of its integrand has fallen by about this much."""
ENTRIES_AT_ONCE = 4096


class NewMeasurements:
    def __init__(self, fitted: GaussianModel, new: Data, trace: np.ndarray) -> None:
        """`trace` has a row for each draw, with any priors that were learnt."""
        model = GaussianModel(aligned(new, fitted.data), fitted.settings, fitted.selection)
        self._correlated, self._seen = model.selection.correlated, ~np.isnan(model.values)
        self._values, self._variances = model.points(), np.fmin(model.variances, MISSING_VARIANCE)
        self.backgrounds = model.backgrounds()
        if model.selection.backgrounds:
            column = (model.as_outliers()[0] * self._seen).sum(axis=1, keepdims=True)
            self.backgrounds = self.backgrounds._replace(log_likelihoods=column)

        priors = [np.nan_to_num(trace[name], nan=getattr(model.settings, name)) for name in GAUSSIAN_PRIOR]
        distinct, self._prior_of_draw = np.unique(np.stack(priors, axis=1), axis=0, return_inverse=True)
        step = 1 + ENTRIES_AT_ONCE // model.data.shape[1]
        batches = (slice(first, first + step) for first in range(0, len(new.ids), step))
        self._alone = np.concatenate([self._log_marginals(rows, *distinct.T) for rows in batches])

    def in_clusters(self, positions: np.ndarray) -> np.ndarray:
        """x ~ N(mu, Sigma + S), where S is diagonal and holds the item's own variances."""
        density = self._with_covariance if self._correlated else self._with_variances
        return np.stack([density(position) for position in positions])

    def alone(self, draw: int) -> np.ndarray:
        return self._alone[:, self._prior_of_draw[draw]]

    def _with_variances(self, position: np.ndarray) -> np.ndarray:
        return (_log_normal(self._values - position[0], self._variances + position[1]) * self._seen).sum(
            axis=1
        )

    def _with_covariance(self, position: np.ndarray) -> np.ndarray:
        """A missing entry is given the row and column of an identity matrix, which add nothing.

        Each dimension in turn is scored given those before it, for all the items at once.
        """
        seen, diagonal = self._seen.T, np.arange(self._seen.shape[1])
        gaps = np.multiply((self._values - position[0]).T, seen, order="C")
        covariances = np.multiply(position[COVARIANCE:, :, None], seen[:, None] & seen, order="C")
        covariances[diagonal, diagonal] += np.where(seen, (self._variances + ROUNDING * position[1]).T, 1)
        for j in diagonal[:-1]:
            slopes = covariances[j + 1 :, j] / covariances[j, j]
            gaps[j + 1 :] -= slopes * gaps[j]
            covariances[j + 1 :, j + 1 :] -= slopes[:, None] * covariances[j, j + 1 :]
        return _log_normal(gaps, covariances[diagonal, diagonal]).sum(axis=0)

    def _log_marginals(
        self, rows: slice, kappa0: np.ndarray, alpha0: np.ndarray, beta0: np.ndarray
    ) -> np.ndarray:
        """Item x prior. In a cluster of its own, x ~ N(0, v + S) with v ~ InverseGamma(alpha0, scale).

        The scale is beta0 (1 + 1 / kappa0). Each dimension has its own v, but with full covariance they share
        one, since the latent point is then multivariate t. The trapezium rule in log v integrates it out.
        """
        values, variances, seen = self._values[rows], self._variances[rows], self._seen[rows]
        scales = beta0 * (1 + 1 / kappa0)
        shape = alpha0.max() + (values.shape[1] if self._correlated else 1) / 2  # the posterior's, at most
        widest = max((scales / alpha0).max(), ((values**2 + variances) * seen).max())
        step = 0.5 / np.sqrt(shape + 1)
        log_v = np.arange(
            np.log(scales.min() / (2 * shape + NEGLIGIBLE)),
            np.log(widest) + 2 + NEGLIGIBLE / (alpha0.min() + 0.5),
            step,
        )
        log_ratios = np.log(scales) - log_v[:, None]
        weights = step * np.exp(alpha0 * log_ratios - np.exp(log_ratios) - gammaln(alpha0))

        densities = _log_normal(values[..., None], variances[..., None] + np.exp(log_v)) * seen[..., None]
        if self._correlated:
            densities, seen = densities.sum(axis=1, keepdims=True), seen.any(axis=1, keepdims=True)
        peaks = densities.max(axis=2, keepdims=True)
        integrals = np.maximum(np.exp(densities - peaks) @ weights, np.finfo(float).tiny)
        return ((np.log(integrals) + peaks) * seen[..., None]).sum(axis=1)


def _log_normal(gaps: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return -(gaps**2 / variances + np.log(variances)) / 2

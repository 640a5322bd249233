"""Measurements with their own variances."""

from typing import Any

import numpy as np

from sampler.data import Counts, Data
from sampler.models.backgrounds import BackgroundTable
from sampler.models.gaussian.hyperprior import Hyperprior
from sampler.models.gaussian.normal import MISSING_VARIANCE
from sampler.models.gaussian.selection import GaussianSelection
from sampler.models.gaussian.wishart import COVARIANCE
from sampler.models.model import Model, Quantity
from sampler.settings import GAUSSIAN_PRIOR, Settings

FURTHEST = 1e12
"""A wild value is brought in to this many units from the origin, so that its square is still a number."""


class GaussianModel(Model):
    """The sampler works on (x - origin) / unit, in which beta0 is `beta0_scale`."""

    selection: GaussianSelection

    def __init__(self, data: Data, settings: Settings, selection: GaussianSelection) -> None:
        super().__init__(data, settings, selection)
        self.origin, self.unit = np.array(selection.origin), np.array(selection.unit)
        self.quantity = Quantity.VAF if isinstance(data, Counts) else Quantity.VALUE
        with np.errstate(over="ignore"):
            self.values = ((data.values - self.origin) / self.unit).clip(-FURTHEST, FURTHEST)
            self.variances = data.variances * (not settings.ignore_uncertainty) / self.unit / self.unit

    def with_settings(self, settings: Settings) -> GaussianModel:
        return GaussianModel(self.data, settings, self.selection)

    @property
    def learnt(self) -> tuple[str, ...]:
        """A value that the user has set always stands."""
        return self.settings.unset_priors if self.selection.learns_priors else ()

    def hyperprior(self) -> Hyperprior:
        values = tuple(getattr(self.settings, name) for name in GAUSSIAN_PRIOR)
        return Hyperprior.of(values, tuple(name in self.learnt for name in GAUSSIAN_PRIOR))

    def backgrounds(self) -> BackgroundTable:
        if not self.selection.backgrounds:
            return super().backgrounds()
        column, wild = self.as_outliers()
        column, wild = column.sum(axis=1, keepdims=True), wild.any(axis=1, keepdims=True)
        return BackgroundTable(
            np.array(self.selection.backgrounds, np.int64), column, np.zeros(column.shape, np.int64), wild
        )

    def as_outliers(self) -> tuple[np.ndarray, np.ndarray]:
        """The N x M log likelihoods of the values if their items are outliers, and whether each is wild."""
        variances = 1 + np.fmin(self.variances, MISSING_VARIANCE)
        squares = np.nan_to_num(self.values) ** 2 / variances
        # Each of an outlier's values is as likely to be ordinary, and normal, as wild, and Cauchy.
        normal, cauchy = -squares / 2, np.log(2 / np.pi) / 2 - np.log1p(squares)
        cauchy = np.where(np.isnan(self.values), normal, cauchy)  # A missing value favours neither.
        return np.logaddexp(normal, cauchy) - np.log(2) - np.log(variances) / 2, cauchy > normal + 10

    def description(self) -> dict[str, Any]:
        reason = "Each value has its own variance."
        if self.settings.ignore_uncertainty:
            reason = "Every value is taken as exact, as set."
        if isinstance(self.data, Counts):
            reason += " The values are VAFs, without regard to copy number or purity."
        if self.selection.standardised:
            reason += (
                f" The columns' scales differ {self.selection.scale_ratio:.3g}-fold, so each is"
                " standardised. Results are in the original units."
            )
        if wild := self.selection.wild_values:
            reason += f" The prior's centre and scale leave out {wild:,} wild value{'s' * (wild > 1)}."
        if self.selection.backgrounds:
            reason += " Outliers belong to no cluster."
        if self.learnt:
            reason += (
                f" The chains learn {', '.join(str(Settings.param[name].label) for name in self.learnt)}"
            )
            reason += ", since the paper's values fit badly." if self.settings.learn_priors == "auto" else "."
        if self.selection.correlated:
            reason += " Dimensions are correlated within a cluster."
        if self.selection.pending:
            reason += " Pilot chains have yet to choose the rest."
        return {
            "name": "Gaussian with full covariance" if self.selection.correlated else "Gaussian",
            "reason": reason,
            "standardised": self.selection.standardised,
            "learnt": list(self.learnt),
        }

    def observed(self) -> tuple[np.ndarray, np.ndarray]:
        return self.data.values, self.data.variances

    def points(self) -> np.ndarray:
        return np.nan_to_num(self.values)

    def positions_at(self, centres: np.ndarray, rho2: float | None = None) -> np.ndarray:
        (clusters, samples), rho2 = centres.shape, rho2 or self.settings.beta0_scale / self.settings.alpha0
        widths = rho2 * np.r_[np.ones((1, samples)), np.eye(samples * self.selection.correlated, samples)]
        return np.concatenate([centres[:, None], np.broadcast_to(widths, (clusters, *widths.shape))], axis=1)

    def centres(self, positions: np.ndarray) -> np.ndarray:
        return self.origin + self.unit * positions[..., 0, :].astype(float)

    def spreads(self, positions: np.ndarray) -> np.ndarray:
        return self.unit * np.sqrt(positions[..., 1, :].astype(float))

    def correlations(self, positions: np.ndarray) -> np.ndarray | None:
        if positions.shape[-2] == COVARIANCE:
            return None
        deviations = np.sqrt(positions[..., 1, :].astype(float))
        return positions[..., COVARIANCE:, :] / deviations[..., None] / deviations[..., None, :]

    def latents(self, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
        mu, rho2 = positions[..., 0, :], positions[..., 1, :]
        if positions.shape[-2] > COVARIANCE:
            sigma, gaps = positions[..., COVARIANCE:, :].astype(float), np.nan_to_num(self.values[items] - mu)
            # Draws are stored as float32, whose rounding could leave a thin cluster's covariance singular.
            noise = np.fmin(self.variances[items], MISSING_VARIANCE) + 1e-6 * rho2
            pull = sigma @ np.linalg.solve(sigma + noise[..., None] * np.eye(mu.shape[-1]), gaps[..., None])
            return self.origin + self.unit * (mu + pull[..., 0])
        pull = np.nan_to_num(rho2 / (rho2 + self.variances[items]) * (self.values[items] - mu))
        return self.origin + self.unit * (mu + pull)

    def predicted(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        noise = self.data.variances * (not self.settings.ignore_uncertainty)
        return self.centres(positions), np.hypot(self.spreads(positions), np.sqrt(noise))

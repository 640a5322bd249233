"""Measurements with their own variances."""

from typing import Any

import numpy as np

from sampler.data import Counts, Data
from sampler.errors import InputError
from sampler.mcmc.algorithms import Algorithm, Common, Fast, LatentGibbs
from sampler.models.gaussian.noisy import Noisy
from sampler.models.gaussian.normal import Normal
from sampler.models.gaussian.student import Student
from sampler.settings import Settings
from sampler.target.base import Learnt, Target

UNLIKE_SCALES = 5
"""The ratio of two columns' standard deviations beyond which one beta0 cannot suit both."""


class GaussianTarget(Target):
    """Works on (x - mu0) / unit, in which beta0 is `beta0_scale`.

    unit^2 is the mean of the columns' variances, or each column's own variance if they are standardised.
    """

    LEARNT_UNDER = ("standardise",)

    def __init__(self, data: Data, settings: Settings, learnt: Learnt | None = None) -> None:
        super().__init__(data, settings, learnt)
        if "unit" not in self.learnt:
            self.learnt |= _scale(data, settings.standardise)
        self.origin, self.unit = np.array(self.learnt["origin"]), np.array(self.learnt["unit"])
        self.quantity = "VAF" if isinstance(data, Counts) else "Value"
        self.values = (data.values - self.origin) / self.unit
        with np.errstate(over="ignore"):
            self.variances = data.variances * (not settings.ignore_uncertainty) / self.unit / self.unit

    def description(self) -> dict[str, Any]:
        reason = "Each value has its own variance."
        if self.settings.ignore_uncertainty:
            reason = "Every value is taken as exact, as set."
        if isinstance(self.data, Counts):
            reason += " The values are VAFs, without regard to copy number or purity."
        if self.learnt["standardised"]:
            reason += (
                f" The columns' scales differ {self.learnt['ratio']:.3g}-fold, so each is standardised."
                " Results are in the original units."
            )
        return {"name": "Gaussian", "reason": reason, "standardised": self.learnt["standardised"]}

    def observed(self) -> tuple[np.ndarray, np.ndarray]:
        return self.data.values, self.data.variances

    def points(self) -> np.ndarray:
        return np.nan_to_num(self.values)

    def splits_and_merges(self) -> tuple[int, int]:
        """These clusters overlap, so a merge is seldom refused without a pass over them."""
        return 3, 9

    def positions_at(self, centres: np.ndarray) -> np.ndarray:
        return np.stack([centres, np.full_like(centres, self.settings.beta0_scale / self.settings.alpha0)], 1)

    def algorithm(self, common: Common) -> Algorithm:
        s = self.settings
        latent = Normal.build(self.values, self.variances, s.max_clusters, s.kappa0, s.alpha0, s.beta0_scale)
        if s.algorithm == "fast":
            return Fast(Noisy.build(latent), common)
        return LatentGibbs(Student.build(latent), common)

    def centres(self, positions: np.ndarray) -> np.ndarray:
        return self.origin + self.unit * positions[..., 0, :].astype(float)

    def spreads(self, positions: np.ndarray) -> np.ndarray:
        return self.unit * np.sqrt(positions[..., 1, :].astype(float))

    def latents(self, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
        mu, rho2 = positions[..., 0, :], positions[..., 1, :]
        pull = np.nan_to_num(rho2 / (rho2 + self.variances[items]) * (self.values[items] - mu))
        return self.origin + self.unit * (mu + pull)

    def predicted(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        noise = self.data.variances * (not self.settings.ignore_uncertainty)
        return self.centres(positions), np.hypot(self.spreads(positions), np.sqrt(noise))


def _scale(data: Data, standardise: str) -> Learnt:
    values = np.ma.masked_invalid(data.values)
    origin, varies = values.mean(axis=0).filled(0), values.ptp(axis=0).filled(0) > 0
    if not varies.any():
        raise InputError(
            "The values do not vary, so the Gaussian model has no scale for its prior. "
            "Give at least two items that differ."
        )
    reach = abs(values - origin).max(axis=0).filled(0)  # Squares of the values themselves could overflow.
    deviations = reach * ((values - origin) / np.where(varies, reach, 1)).std(axis=0, ddof=1)
    widest = float(deviations.max())
    ratio = widest / float(deviations[varies].min())
    common = widest * np.sqrt(((deviations / widest) ** 2).mean())
    unlike = ratio > UNLIKE_SCALES and not isinstance(data, Counts)
    apart = standardise == "always" or (standardise == "auto" and unlike)
    unit = np.where(varies & apart, deviations.filled(0), common)
    return {"origin": origin.tolist(), "unit": unit.tolist(), "standardised": apart, "ratio": ratio}

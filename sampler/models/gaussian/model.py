"""Measurements with their own variances."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sampler.data import Counts, Data
from sampler.models.model import Model, Quantity, Selection
from sampler.settings import Settings


@dataclass(frozen=True, kw_only=True)
class GaussianSelection(Selection):
    SETTINGS = ("standardise",)

    origin: tuple[float, ...]
    """mu0, for each column."""
    unit: tuple[float, ...]
    """The root of the mean of the columns' variances, or of each column's own if they are standardised."""
    standardised: bool
    scale_ratio: float
    """The greatest standard deviation of a column over the least."""


class GaussianModel(Model):
    """The sampler works on (x - origin) / unit, in which beta0 is `beta0_scale`."""

    selection: GaussianSelection

    def __init__(self, data: Data, settings: Settings, selection: GaussianSelection) -> None:
        super().__init__(data, settings, selection)
        self.origin, self.unit = np.array(selection.origin), np.array(selection.unit)
        self.quantity = Quantity.VAF if isinstance(data, Counts) else Quantity.VALUE
        self.values = (data.values - self.origin) / self.unit
        with np.errstate(over="ignore"):
            self.variances = data.variances * (not settings.ignore_uncertainty) / self.unit / self.unit

    def with_settings(self, settings: Settings) -> "GaussianModel":
        return GaussianModel(self.data, settings, self.selection)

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
        return {"name": "Gaussian", "reason": reason, "standardised": self.selection.standardised}

    def observed(self) -> tuple[np.ndarray, np.ndarray]:
        return self.data.values, self.data.variances

    def points(self) -> np.ndarray:
        return np.nan_to_num(self.values)

    def positions_at(self, centres: np.ndarray) -> np.ndarray:
        return np.stack([centres, np.full_like(centres, self.settings.beta0_scale / self.settings.alpha0)], 1)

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

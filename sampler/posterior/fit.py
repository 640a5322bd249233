"""How well the items fit their clusters, in the units of the data: VAFs for read counts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.data import Data
from sampler.models.backgrounds import FIRST_BACKGROUND, Background
from sampler.models.model import Model

POOR_FIT = 0.05
"""The chance that data from the model have any item flagged."""
TOO_WIDE = 1.5
"""The ratio of observed to expected spread above which a cluster is flagged."""


class Fit(NamedTuple):
    expected: np.ndarray  # N x M
    notes: np.ndarray  # N
    flagged: np.ndarray  # N
    observed_spreads: np.ndarray  # K root-mean-square deviations; NaN for a cluster of one
    expected_spreads: np.ndarray

    @property
    def too_wide(self) -> np.ndarray:
        return self.observed_spreads > TOO_WIDE * self.expected_spreads


def check(model: Model, labels: np.ndarray, positions: np.ndarray) -> Fit:
    """From labels that count from 0, and one position for each cluster."""
    values, samples = model.data.values, model.data.samples
    measured, clustered = ~np.isnan(values), labels < FIRST_BACKGROUND
    own = np.where(clustered, labels, 0)
    means, deviations = model.predicted(positions[own])
    p_values = np.where(clustered[:, None], model.p_values(means, deviations), 1)
    means, deviations = (np.where(clustered[:, None], part, np.nan) for part in (means, deviations))
    flagged = p_values.min(axis=1) < POOR_FIT / measured.sum()

    notes = np.where(measured.any(axis=1), "", "not measured in any sample").astype(object)
    for i, j in zip(np.flatnonzero(flagged), p_values[flagged].argmin(axis=1), strict=True):
        notes[i] = f"fits its cluster badly in {samples[j]}: {values[i, j]:.3g} against {means[i, j]:.3g}"

    for kind in Background:
        notes[labels == kind] = kind.title

    sizes, entries = np.bincount(own, clustered), np.bincount(own, clustered * measured.sum(axis=1))

    def root_mean_square(table: np.ndarray) -> np.ndarray:
        unit = np.nanmax(abs(table)) or 1  # Squares of the values themselves could overflow.
        return unit * np.sqrt(np.bincount(own, np.nansum((table / unit) ** 2, axis=1)) / entries)

    with np.errstate(divide="ignore", invalid="ignore"):
        observed = np.where(
            sizes > 1, root_mean_square(values - means) * np.sqrt(sizes / (sizes - 1)), np.nan
        )
        return Fit(means, notes, flagged, observed, root_mean_square(deviations))


def cluster_numbers(labels: np.ndarray) -> pd.arrays.IntegerArray:
    """As tables show them: from 1, and empty for a background."""
    return pd.arrays.IntegerArray(labels.astype(np.int64) + 1, labels >= FIRST_BACKGROUND)


def fitted_table(data: Data, labels: np.ndarray, fit: Fit) -> pd.DataFrame:
    """Each item's own value beside the one that its cluster predicts."""
    figures = np.stack([data.values, fit.expected], axis=2).reshape(len(labels), -1)
    names = [f"{sample}_{kind}" for sample in data.samples for kind in ("observed", "expected")]
    head = pd.DataFrame({"id": data.ids, "cluster": cluster_numbers(labels)})
    return pd.concat([head, pd.DataFrame(figures, columns=names)], axis=1)

"""How well the items fit their clusters, in the units of the data: VAFs for read counts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.models.backgrounds import FIRST_BACKGROUND, Background
from sampler.models.counts.model import CountsModel
from sampler.models.model import Model, Quantity

POOR_FIT = 0.05
"""The chance that data from the model have any item flagged."""
TOO_WIDE = 1.5
"""The ratio of observed to expected spread above which a cluster is flagged."""
STRAY_SHARE = 0.01
"""The model still fits if no more than this share of the items is flagged, or just one."""


class Fit(NamedTuple):
    expected: np.ndarray  # N x M
    notes: np.ndarray  # N
    flagged: np.ndarray  # N
    observed_spreads: np.ndarray  # K root-mean-square deviations; NaN for a cluster of one
    expected_spreads: np.ndarray

    @property
    def too_wide(self) -> np.ndarray:
        return self.observed_spreads > TOO_WIDE * self.expected_spreads

    @property
    def verdict(self) -> str:
        """Whether the model fits, which converged chains do not show."""
        many = self.flagged.sum() > max(STRAY_SHARE * len(self.flagged), 1)
        return "doubtful" if many or self.too_wide.any() else "no fault found"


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
        unit = np.nanmax(abs(table), initial=0) or 1  # Squares of the values themselves could overflow.
        return unit * np.sqrt(np.bincount(own, np.nansum((table / unit) ** 2, axis=1)) / entries)

    with np.errstate(divide="ignore", invalid="ignore"):
        observed = np.where(
            sizes > 1, root_mean_square(values - means) * np.sqrt(sizes / (sizes - 1)), np.nan
        )
        return Fit(means, notes, flagged, observed, root_mean_square(deviations))


def cluster_numbers(labels: np.ndarray) -> pd.arrays.IntegerArray:
    """As tables show them: from 1, and empty for a background."""
    return pd.arrays.IntegerArray(labels.astype(np.int64) + 1, labels >= FIRST_BACKGROUND)


def fitted_table(model: Model, labels: np.ndarray, positions: np.ndarray, fit: Fit) -> pd.DataFrame:
    """Each item's own value beside the one that its cluster predicts, and any cell fraction of its own."""
    data = model.data
    figures = np.stack([data.values, fit.expected], axis=2).reshape(len(labels), -1)
    names = [f"{sample}_{kind}" for sample in data.samples for kind in ("observed", "expected")]
    head = pd.DataFrame({"id": data.ids, "cluster": cluster_numbers(labels)})
    parts = [head, pd.DataFrame(figures, columns=names)]
    if isinstance(model, CountsModel) and model.quantity is Quantity.CELL_FRACTION:
        parts.append(_own_fractions(model, labels, positions))
    return pd.concat(parts, axis=1)


def _own_fractions(model: CountsModel, labels: np.ndarray, positions: np.ndarray) -> pd.DataFrame:
    """Each mutation's likeliest multiplicity in its cluster, and the cell fraction that its VAF then means.

    A tail's mutations are on one copy. Germline variants and noise have neither figure.
    """
    clustered, copies = labels < FIRST_BACKGROUND, model.copies()
    in_cluster = model.multiplicities(model.centres(positions)[np.where(clustered, labels, 0)].astype(float))
    multiplicities = np.where(clustered[:, None], in_cluster, 1)
    unknown = (model.data.depth == 0) | ~(clustered | (labels == Background.TAIL))[:, None]

    # This inverts `Copies.vafs`. Sampling error can give a fraction above 1, where it goes on linearly.
    true_vafs = np.maximum(model.data.values - copies.error_rate, 0) / (1 - 2 * copies.error_rate)
    linear = true_vafs / (copies.slope * np.maximum(multiplicities, 1))
    bend = np.where((multiplicities > 1) & (linear < 1), copies.normal_ratio, 1)
    fractions = np.where(unknown | (multiplicities == 0), np.nan, linear * bend / (1 - linear * (1 - bend)))

    columns = {}
    for j, sample in enumerate(model.data.samples):
        columns[f"{sample}_cell_fraction"] = fractions[:, j]
        columns[f"{sample}_multiplicity"] = pd.arrays.IntegerArray(multiplicities[:, j], unknown[:, j])
    return pd.DataFrame(columns)

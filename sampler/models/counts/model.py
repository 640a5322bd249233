"""Read counts: the conjugate binomial where it suits them, and otherwise a likelihood on a grid."""

import copy
import math
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betainc

from sampler.data import CopyNumber, Counts
from sampler.models.counts.genotypes import Entries, nearest_vafs, slopes
from sampler.models.counts.tabulated import Grid, Tables
from sampler.models.model import Model, Quantity, Selection
from sampler.numerics.lanes import padded
from sampler.settings import Settings

PLAIN = CopyNumber(major=1, minor=0, normal=1, purity=1.0, error_rate=0.0)
"""Makes the cell fraction equal to the VAF."""
MAX_TABLE_SIZE = 2**27
"""The most numbers in a table of likelihoods: 512 MB."""
QUICK_TABLE_SIZE = 2**25
"""Entries x grid points, beyond which the grid is coarsened for speed."""


@dataclass(frozen=True, kw_only=True)
class CountsSelection(Selection):
    SETTINGS = ("algorithm", "overdispersion", "position_prior")

    empty_share: float
    """The share of the entries that have almost no variant reads."""
    prior_shape: float
    """Positions have a Beta(prior_shape, 1) prior."""
    precision: float | None
    """The beta-binomial's precision, or None for the binomial."""
    reason: str = "Overdispersion is being measured."


class CountsModel(Model):
    """Positions are cell fractions where copy number is used, and VAFs otherwise."""

    limits = (0.0, 1.0)
    data: Counts
    selection: CountsSelection

    def __init__(self, data: Counts, settings: Settings, selection: CountsSelection) -> None:
        super().__init__(data, settings, selection)
        self.copies = None if settings.algorithm == "published" else data.copy_number
        self.quantity = Quantity.CELL_FRACTION if self.copies else Quantity.VAF
        self.precision = selection.precision or math.inf
        self.on_grid = bool(self.copies) or self.precision < math.inf
        self._tables: Tables | None = None
        self._tabulating = threading.Lock()

    def with_settings(self, settings: Settings) -> "CountsModel":
        """The tables depend on the data and the selection alone, so they are kept."""
        model = copy.copy(self)
        model.settings = settings
        return model

    def description(self) -> dict[str, Any]:
        selection, name = self.selection, "binomial" if self.precision == math.inf else "beta-binomial"
        if self.settings.algorithm == "published":
            reasons = ["The published algorithm has the paper's model: binomial VAFs with a uniform prior."]
            if self.data.copy_number:
                reasons.append("It does not use copy number or purity.")
        elif self.settings.overdispersion == "auto":
            reasons = [selection.reason]
        else:
            reasons = [f"Overdispersion is set to {self.settings.overdispersion}."]
        if self.copies:
            reasons.append("Copy number and purity turn VAFs into cell fractions.")
        if selection.prior_shape < 1:
            reasons.append(
                f"{selection.empty_share:.0%} of cells are empty; the prior on positions is sparse, "
                f"Beta({selection.prior_shape:.2g}, 1)."
            )
        return {
            "name": f"{name} on cell fractions" if self.copies else name,
            "reason": " ".join(reasons),
            "precision": selection.precision,
            "prior_shape": selection.prior_shape,
        }

    def observed(self) -> tuple[np.ndarray, np.ndarray]:
        values, variances = self.data.values, self.data.variances
        slope = slopes(values, self.copies) if self.copies else 1.0
        return values / slope, variances / slope**2

    def points(self) -> np.ndarray:
        vafs = (self.data.alt + 0.5) / (self.data.depth + 1.0)
        return np.minimum(vafs / slopes(vafs, self.copies), 0.999) if self.copies else vafs

    def positions_at(self, centres: np.ndarray) -> np.ndarray:
        return centres[:, None]

    def tables(self) -> Tables:
        """Made on first use, once for all the chains."""
        with self._tabulating:
            if self._tables is None:
                entries = Entries.of(self.data.alt, self.data.depth, self.copies or PLAIN)
                grid = Grid.of(self._grid_size(len(entries.distinct)), self.selection.prior_shape)
                self._tables = entries.tabulate(grid, self.precision)
            return self._tables

    def centres(self, positions: np.ndarray) -> np.ndarray:
        return positions[..., 0, :]

    def spreads(self, positions: np.ndarray) -> np.ndarray:
        depth, slope = self._typical_depth_and_slope()
        vaf = self.centres(positions) * slope
        return np.sqrt(vaf * (1 - vaf) / depth) / slope

    def latents(self, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.centres(positions)

    def predicted(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, depth = self.centres(positions).astype(float), self.data.depth
        if self.copies:
            means = nearest_vafs(self.data.values, means, self.copies)
        return means, np.sqrt(means * (1 - means) / np.where(depth > 0, self._effective_depth(depth), np.nan))

    def p_values(self, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """Exact for the binomial. A beta-binomial is taken as a binomial of the same variance."""
        depth = self._effective_depth(self.data.depth)
        alt = np.nan_to_num(self.data.values) * depth
        high = alt > depth * means
        beyond, chance = np.where(high, alt, depth - alt), np.where(high, means, 1 - means)
        return np.where(beyond > 0, np.minimum(2 * betainc(beyond, depth - beyond + 1, chance), 1), 1)

    def _effective_depth(self, depth: np.ndarray) -> np.ndarray:
        """The depth at which a binomial VAF would be as precise."""
        return depth / (1 + np.maximum(depth - 1, 0) / (self.precision + 1))

    def _typical_depth_and_slope(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's binomial depth, and its VAF a unit of position."""
        rows = slice(None, None, 1 + len(self.data.ids) // 500)
        copies = CopyNumber(*(field[rows] for field in self.copies)) if self.copies else PLAIN
        depth = self.data.depth[rows]
        return np.maximum(np.median(self._effective_depth(depth), axis=0), 1), np.median(
            slopes(0 * depth, copies), axis=0
        )

    def _grid_size(self, rows: int) -> int:
        """On too coarse a grid, clusters at neighbouring points share a clone between them.

        Points are three posterior standard deviations apart for a cluster with a quarter of the items, or up
        to ten where that would be slow.
        """
        fine = math.sqrt(np.multiply(*self._typical_depth_and_slope()).max() * len(self.data.ids)) / 2
        size = np.clip(QUICK_TABLE_SIZE / self.data.depth.size, 0.3 * fine, fine)
        return padded(int(max(min(max(size, 64), 1024, MAX_TABLE_SIZE / rows), 32)))

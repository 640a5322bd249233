"""Read counts: the conjugate binomial where it suits them, and otherwise a likelihood on a grid."""

import copy
import math
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import betainc

from sampler.data import Counts
from sampler.models.backgrounds import BackgroundTable
from sampler.models.counts.account import account
from sampler.models.counts.backgrounds import background_table, miscall_rate
from sampler.models.counts.binomial import Binomial
from sampler.models.counts.genotypes import Copies, Genotypes
from sampler.models.counts.reads import Reads
from sampler.models.counts.selection import CountsSelection
from sampler.models.counts.tables import DistinctEntries, Grid, Tables
from sampler.models.model import Model, Quantity
from sampler.numerics.lanes import padded
from sampler.settings import Settings

MAX_TABLE_SIZE = 2**27
"""The most numbers in a table of likelihoods: 512 MB."""
QUICK_TABLE_SIZE = 2**25
"""Entries x grid points, beyond which the grid is coarsened for speed."""


class CountsModel(Model):
    """Positions are cell fractions where copy number is used, and VAFs otherwise."""

    limits = (0.0, 1.0)
    data: Counts
    selection: CountsSelection

    def __init__(self, data: Counts, settings: Settings, selection: CountsSelection) -> None:
        super().__init__(data, settings, selection)
        self.quantity = Quantity.VAF if selection.purity is None else Quantity.CELL_FRACTION
        self.precision = selection.precision or math.inf
        self._haploid = data.haploid & (settings.algorithm != "published" and settings.copy_number != "off")
        conjugate = selection.purity is None and selection.precision is None and not selection.prior.absent
        self.on_grid = not conjugate or selection.censored or bool(self._haploid.any())
        self._made: dict[str, Any] = {}
        self._making = threading.RLock()

    def with_settings(self, settings: Settings) -> CountsModel:
        """What has been worked out depends on the data and the selection alone, so it is kept."""
        model = copy.copy(self)
        model.settings = settings
        return model

    def with_selection(self, **changes: Any) -> CountsModel:
        model = CountsModel(self.data, self.settings, replace(self.selection, **changes))
        if changes.keys() <= {"precision", "backgrounds", "tail_limits"}:
            outdated = ("backgrounds", "tables") if "precision" in changes else ("backgrounds",)
            model._made = {name: part for name, part in self._made.items() if name not in outdated}
        return model

    def description(self) -> dict[str, Any]:
        selection, name = self.selection, "binomial" if self.precision == math.inf else "beta-binomial"
        return {
            "name": name if selection.purity is None else f"{name} on cell fractions",
            "reason": " ".join(account(self.data, selection)),
            "precision": selection.precision,
            "prior_shape": selection.prior.shape,
            "multiplicity": selection.multiplicity,
            "allele_loss": selection.allele_loss,
            "censored_below": selection.threshold._asdict() if selection.censored else None,
        }

    def reads(self) -> Reads:
        censored_below = self.selection.threshold if self.selection.censored else None
        return self._once("reads", lambda: Reads.of(self.data, censored_below))

    def copies(self) -> Copies:
        return self._once("copies", self._copies)

    def genotypes(self) -> Genotypes:
        choices = self.selection.multiplicity, self.selection.allele_loss
        return self._once("genotypes", lambda: Genotypes(self.copies(), self.reads().depth > 0, *choices))

    def binomial(self) -> Binomial:
        data, shape = self.data, self.selection.prior.shape
        return self._once("binomial", lambda: Binomial.of(data.alt, data.depth, shape))

    def tables(self) -> Tables:
        return self._once("tables", self._tabulate)

    def backgrounds(self) -> BackgroundTable:
        selection = self.selection
        if not selection.backgrounds:
            return super().backgrounds()
        about = self.precision, selection.threshold, np.array(selection.tail_limits), self.miscall_rate()
        return self._once(
            "backgrounds",
            lambda: background_table(selection.backgrounds, self.reads(), self.copies(), *about),
        )

    def miscall_rate(self) -> float:
        return self._once("miscall rate", lambda: miscall_rate(self.reads(), self.selection.threshold))

    def multiplicities(self, fractions: np.ndarray) -> np.ndarray:
        """The likeliest number of mutant copies of each entry, given N x M positions."""
        if self.selection.multiplicity == "one" and not self.selection.allele_loss:
            return np.ones(self.data.shape, int)
        worth = 1 / self._variance_ratio(self.data.depth)
        return self.genotypes().likeliest(self.data.alt * worth, self.data.depth * worth, fractions)

    def slopes(self) -> np.ndarray:
        """Each entry's VAF for a unit of position, at the multiplicity that it would have if clonal."""
        clonal = np.broadcast_to(1.0, self.data.shape)
        return self._once("slopes", lambda: self.copies().slope * np.maximum(self.multiplicities(clonal), 1))

    def observed(self) -> tuple[np.ndarray, np.ndarray]:
        values = (
            np.where(self.reads().censored, 0, self.data.values)
            if self.selection.censored
            else self.data.values
        )
        return values / self.slopes(), self.data.variances / self.slopes() ** 2

    def points(self) -> np.ndarray:
        vafs = (self.data.alt + 0.5) / (self.data.depth + 1.0)
        if not self.on_grid:
            return vafs
        return np.minimum(np.where(self.reads().censored, 0.001, vafs) / self.slopes(), 0.999)

    def positions_at(self, centres: np.ndarray) -> np.ndarray:
        return centres[:, None]

    def centres(self, positions: np.ndarray) -> np.ndarray:
        return positions[..., 0, :]

    def spreads(self, positions: np.ndarray) -> np.ndarray:
        depth, slope = self._typical_depth_and_slope()
        vaf = np.minimum(self.centres(positions) * slope, 1)
        return np.sqrt(vaf * (1 - vaf) / depth) / slope

    def latents(self, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.centres(positions)

    def predicted(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, depth = self.centres(positions).astype(float), self.data.depth
        if self.on_grid:
            means = self.copies().vafs(means, self.multiplicities(means))
        return means, np.sqrt(means * (1 - means) / np.where(depth > 0, self.effective_depth(depth), np.nan))

    def p_values(self, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """Exact for the binomial. A beta-binomial is taken as a binomial of the same variance."""
        depth = self.effective_depth(self.data.depth)
        alt = np.nan_to_num(self.data.values) * depth
        high = alt > depth * means
        beyond, chance = np.where(high, alt, depth - alt), np.where(high, means, 1 - means)
        return np.where(beyond > 0, np.minimum(2 * betainc(beyond, depth - beyond + 1, chance), 1), 1)

    def _once[T](self, name: str, make: Callable[[], T]) -> T:
        """Slow parts are made on first use, once for all the chains."""
        if name not in self._made:
            with self._making:
                if name not in self._made:
                    self._made[name] = make()
        return self._made[name]

    def _copies(self) -> Copies:
        given, used = self.data.copy_number, self.selection.purity
        if given is None or used is None:
            return Copies.for_vafs(self._haploid, self.data.shape[1])
        # A purity that stands is used as it was given, entry by entry.
        return Copies.of(given._replace(purity=np.where(self.data.purity == used, given.purity, used)))

    def _variance_ratio(self, depth: np.ndarray) -> np.ndarray:
        return 1 + np.maximum(depth - 1, 0) / (self.precision + 1)

    def effective_depth(self, depth: np.ndarray) -> np.ndarray:
        """The depth at which a binomial VAF would be as precise."""
        return depth / self._variance_ratio(depth)

    def _typical_depth_and_slope(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's effective depth, and its VAF for a unit of position."""
        rows = slice(None, None, 1 + len(self.data.ids) // 500)
        depth = self.effective_depth(
            self.reads().depth[rows] if self.selection.censored else self.data.depth[rows]
        )
        return np.maximum(np.median(depth, axis=0), 1), np.median(self.copies().slope[rows], axis=0)

    def _tabulate(self) -> Tables:
        entries = self._once("entries", lambda: DistinctEntries.of(self.reads(), self.genotypes()))
        grid = Grid.of(self._grid_size(len(entries.slope)), self.selection.prior)
        return Tables.of(entries, self.genotypes(), grid, self.precision)

    def _grid_size(self, rows: int) -> int:
        """On too coarse a grid, clusters at neighbouring points share a clone between them.

        Points are three posterior standard deviations apart for a cluster with a quarter of the items, or up
        to ten where that would be slow.
        """
        fine = math.sqrt(np.multiply(*self._typical_depth_and_slope()).max() * len(self.data.ids)) / 2
        size = np.clip(QUICK_TABLE_SIZE / self.data.depth.size, 0.3 * fine, fine)
        return padded(int(max(min(max(size, 64), 1024, MAX_TABLE_SIZE / rows), 32)))

"""Read counts: the conjugate binomial where it suits them, and otherwise a likelihood on a grid."""

import math
import threading
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import betainc

from sampler.data import CopyNumber, Counts, Data
from sampler.mcmc.algorithms import Algorithm, Common, Fast, StickBreaking
from sampler.models.counts.binomial import Binomial
from sampler.models.counts.genotypes import Cells, nearest_vafs, slopes
from sampler.models.counts.tabulated import Grid, Tabulated
from sampler.numerics.lanes import aligned, padded
from sampler.settings import Settings
from sampler.target.base import Learnt, Target

PLAIN = CopyNumber(major=1, minor=0, normal=1, purity=1.0, error_rate=0.0)
"""Makes the cell fraction equal to the VAF."""
EMPTY_VAF = 0.02
SPARSE_SHARE = 1 / 3
"""Of cells with a VAF below `EMPTY_VAF`, above which the prior on positions is sparse."""
CHARGED_SAMPLES = 15
"""The sparse prior charges a cluster no more for its absences than the uniform does in this many samples."""
TABLE_CELLS = 2**27
QUICK_CELLS = 2**25


class Tables(NamedTuple):
    precision: float
    prior_shape: float
    grid: Grid
    table: np.ndarray
    cells: Cells
    alone: np.ndarray
    log_scale: float  # what the table leaves out of the log likelihood of all the data


class _Shared:
    """Slow work that all chains and runs on one data set can use."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.choices: dict[float, Learnt] = {}
        self.tables: Tables | None = None


_SHARED: WeakKeyDictionary[Data, _Shared] = WeakKeyDictionary()


class CountsTarget(Target):
    """Positions are cell fractions where copy number is used, and VAFs otherwise."""

    LEARNT_UNDER = ("algorithm", "overdispersion", "position_prior")
    limits = (0.0, 1.0)
    data: Counts

    def __init__(self, data: Data, settings: Settings, learnt: Learnt | None = None) -> None:
        super().__init__(data, settings, learnt)
        published = settings.algorithm == "published"
        self.copies = None if published else self.data.copy_number
        self.quantity = "Cell fraction" if self.copies else "VAF"
        self._shared = _SHARED.setdefault(data, _Shared())
        if "prior_shape" not in self.learnt:
            alt, depth = self.data.alt, self.data.depth
            empty = float((alt < EMPTY_VAF * depth).sum() / np.count_nonzero(depth))
            auto = settings.position_prior == "auto" and empty > SPARSE_SHARE
            sparse = (auto or settings.position_prior == "sparse") and not published
            shape = min(0.5, CHARGED_SAMPLES / data.shape[1]) if sparse else 1.0
            self.learnt |= {"empty": empty, "prior_shape": shape}
        self.prior_shape: float = self.learnt["prior_shape"]
        if published or settings.overdispersion != "auto":
            binomial = published or settings.overdispersion == "none"
            self.learnt["precision"] = None if binomial else float(settings.overdispersion)

    @property
    def precision(self) -> float:
        """Of the beta-binomial. Infinite for the binomial, and until it has been chosen."""
        return self.learnt.get("precision") or math.inf

    def description(self) -> dict[str, Any]:
        name = "binomial" if self.precision == math.inf else "beta-binomial"
        if self.settings.algorithm == "published":
            reasons = ["The published algorithm has the paper's model: binomial VAFs with a uniform prior."]
            reasons += ["It does not use copy number or purity."] * bool(self.data.copy_number)
        else:
            reasons = [self.learnt.get("reason", "Overdispersion is being measured.")]
            if self.settings.overdispersion != "auto":
                reasons = [f"Overdispersion is set to {self.settings.overdispersion}."]
            reasons += ["Copy number and purity turn VAFs into cell fractions."] * bool(self.copies)
        if self.prior_shape < 1:
            reasons += [
                f"{self.learnt['empty']:.0%} of cells are empty; the prior on positions is sparse, "
                f"Beta({self.prior_shape:.2g}, 1)."
            ]
        return {
            "name": f"{name} on cell fractions" if self.copies else name,
            "reason": " ".join(reasons),
            "precision": self.learnt.get("precision"),
            "prior_shape": self.prior_shape,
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

    def workspace(self) -> Algorithm:
        if "precision" not in self.learnt:
            self._choose()
        return super().workspace()

    def splits_and_merges(self) -> tuple[int, int]:
        """A split costs a pass over a cluster. Most merges cost one marginal, which is dearer on a grid."""
        items = len(self.data.ids)
        return 2, 4 + (min(items // 100, 36) if self._on_grid() else min(items // 20, 196))

    def algorithm(self, common: Common) -> Algorithm:
        slots = self.settings.max_clusters
        if self._on_grid():
            tables = self.tables()
            parts = tables.grid, tables.table, tables.cells.places, tables.cells.starts, tables.alone
            return Fast(Tabulated.build(*parts, slots), common)
        model = Binomial.build(self.data.alt, self.data.depth, slots, self.prior_shape)
        if self.settings.algorithm == "fast":
            return Fast(model, common)
        return StickBreaking(model, common, aligned(slots, fill=-np.inf), np.zeros(slots))

    def tables(self) -> Tables:
        with self._shared.lock:
            tables = self._shared.tables
            if tables is None or tables[:2] != (self.precision, self.prior_shape):
                tables = self._shared.tables = self._tabulate()
            return tables

    def centres(self, positions: np.ndarray) -> np.ndarray:
        return positions[..., 0, :]

    def spreads(self, positions: np.ndarray) -> np.ndarray:
        depth, slope = self._typical()
        vaf = self.centres(positions) * slope
        return np.sqrt(vaf * (1 - vaf) / depth) / slope

    def latents(self, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.centres(positions)

    def predicted(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, depth = self.centres(positions).astype(float), self.data.depth
        if self.copies:
            means = nearest_vafs(self.data.values, means, self.copies)
        return means, np.sqrt(means * (1 - means) / np.where(depth > 0, self._worth(depth), np.nan))

    def tails(self, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """Exact for the binomial. A beta-binomial is taken as a binomial of the same variance."""
        depth = self._worth(self.data.depth)
        alt = np.nan_to_num(self.data.values) * depth
        high = alt > depth * means
        beyond, chance = np.where(high, alt, depth - alt), np.where(high, means, 1 - means)
        return np.where(beyond > 0, np.minimum(2 * betainc(beyond, depth - beyond + 1, chance), 1), 1)

    def _on_grid(self) -> bool:
        return bool(self.copies) or self.precision < math.inf

    def _worth(self, depth: np.ndarray) -> np.ndarray:
        """The depth at which a binomial VAF would be as precise."""
        return depth / (1 + np.maximum(depth - 1, 0) / (self.precision + 1))

    def _typical(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's binomial depth, and its VAF a unit of position."""
        rows = slice(None, None, 1 + len(self.data.ids) // 500)
        copies = CopyNumber(*(field[rows] for field in self.copies)) if self.copies else PLAIN
        depth = self.data.depth[rows]
        return np.maximum(np.median(self._worth(depth), axis=0), 1), np.median(
            slopes(0 * depth, copies), axis=0
        )

    def _tabulate(self) -> Tables:
        earlier = self._shared.tables
        cells = earlier.cells if earlier else Cells.of(self.data.alt, self.data.depth, self.copies or PLAIN)
        grid = Grid.of(self._grid_size(len(cells.rows)), self.prior_shape)
        table, peaks, marginals = cells.tabulate(grid, self.precision)
        alone, log_scale = marginals[cells.places].sum(axis=1), float(peaks[cells.places].sum())
        return Tables(self.precision, self.prior_shape, grid, table, cells, alone, log_scale)

    def _grid_size(self, rows: int) -> int:
        """On too coarse a grid, clusters at neighbouring points share a clone between them.

        Points are three posterior standard deviations apart for a cluster with a quarter of the items, or up
        to ten where that would be slow.
        """
        fine = math.sqrt(np.multiply(*self._typical()).max() * len(self.data.ids)) / 2
        size = np.clip(QUICK_CELLS / self.data.depth.size, 0.3 * fine, fine)
        return padded(int(max(min(max(size, 64), 1024, TABLE_CELLS / rows), 32)))

    def _choose(self) -> None:
        from sampler.selection.dispersion import choose  # It runs chains, which need this module.

        with self._shared.lock:
            if self.prior_shape not in self._shared.choices:
                self._shared.choices[self.prior_shape] = choose(self)
            self.learnt.update(self._shared.choices[self.prior_shape])

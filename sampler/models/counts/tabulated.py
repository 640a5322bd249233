"""Read counts whose likelihood is tabulated on a grid, and constant within each of its intervals.

A sweep sums out the items' genotypes, and they are drawn after it. Given them, a cluster's statistics are the
sums of its items' rows of the table, and its marginal likelihood is their exponential summed against the
prior.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.counts.tables import Grid, Tables
from sampler.models.statistics import SPARE_ROWS, FullyConjugate, Unscreened, clear_row
from sampler.numerics.compiled import inline, kernel, signed, unsigned, with_methods
from sampler.numerics.lanes import (
    WIDTH,
    Lanes,
    aligned,
    broadcast,
    count_from,
    if_less,
    largest,
    load,
    maximum,
    padded,
    prefetch,
    store,
    total,
)
from sampler.numerics.special import exp

KEPT_COLUMNS = 64
"""Reading a column of the table misses the processor's cache at every row, so recent ones are kept."""
FETCHED_AHEAD, POINTS_A_CACHE_LINE = 128, 16
"""Split-merge adds an item's rows soon after it finds its odds, so their starts are fetched meanwhile."""
BELOW_ROUNDING = 40.0
"""A weight that is this far below the largest, in the log, cannot change their sum in double precision."""


class _Arrays(NamedTuple):
    """A row of statistics is G sums for each sample in turn."""

    tables: Tables
    log_marginals_alone: np.ndarray
    genotypes: np.ndarray  # each group's present genotype
    rows: np.ndarray  # N x M: each entry's row of the table under it
    stats: np.ndarray
    positions: np.ndarray
    points: np.ndarray  # sample x cluster: the points of the grid at which `scores` were copied
    columns: np.ndarray  # KEPT_COLUMNS x row: point g of the table is in place g % KEPT_COLUMNS
    column_points: np.ndarray  # sample x KEPT_COLUMNS: the point that each place holds
    scores: np.ndarray  # eight clusters x row x cluster: the table at the clusters' positions
    estimates: np.ndarray  # side x sample: points on the grid
    weights: np.ndarray  # scratch, G
    odds: np.ndarray  # scratch, for the genotypes of one group


@with_methods
class Tabulated(_Arrays, FullyConjugate, Unscreened):
    @classmethod
    def build(cls, tables: Tables, slots: int) -> Tabulated:
        items, samples, size = len(tables.log_scales), len(tables.sample_starts) - 1, len(tables.grid.points)
        genotypes = tables.genotype_starts[:-1].copy()
        first = np.repeat(
            np.isin(np.arange(len(tables.log_weights)), genotypes), np.diff(tables.entry_starts)
        )
        rows = np.empty((items, samples), np.uint32)
        rows[np.arange(items).repeat(samples), tables.entry_samples[first]] = tables.entry_rows[first]
        return cls(
            tables=tables,
            log_marginals_alone=tables.log_marginals_alone,
            genotypes=genotypes,
            rows=rows,
            stats=aligned(slots + SPARE_ROWS, samples * size),
            positions=aligned(slots, 1, samples),
            points=np.full((samples, slots), size, np.uint32),
            columns=np.empty((KEPT_COLUMNS, len(tables.table)), np.float32),
            column_points=np.full((samples, KEPT_COLUMNS), size, np.uint32),
            scores=np.zeros((padded(slots) // WIDTH, len(tables.table), WIDTH), np.float32),
            estimates=np.zeros((2, samples), np.uint32),
            weights=aligned(size),
            odds=np.zeros(np.diff(tables.genotype_starts).max()),
        )

    def add(self, row: int, item: int, sign: float) -> None:
        for j in range(self.rows.shape[1]):
            _add_entry(self, row, j, self.rows[item, j], sign)

    def log_marginal(self, row: int, size: int) -> float:
        result = 0.0
        for j in range(self.rows.shape[1]):
            peak, mass, _ = _weigh(self, row, j)
            result += peak + math.log(mass)
        return result

    def log_latent_prior(self, labels: np.ndarray) -> float:
        result, starts = 0.0, self.tables.group_starts
        for item in range(len(labels)):
            if labels[item] < FIRST_BACKGROUND:
                for group in range(starts[item], starts[item + 1]):
                    result += self.tables.log_weights[self.genotypes[group]]
        return result

    def estimate_position(self, row: int, size: int, side: int) -> float:
        for j in range(self.rows.shape[1]):
            self.estimates[side, j] = int(_weigh(self, row, j)[2] + 0.5)
        return 0.0

    def log_odds_of_first_side(self, item: int) -> float:
        result, table = 0.0, self.tables.table
        for j in range(self.rows.shape[1]):
            entry = self.rows[item, j]
            result += table[entry, self.estimates[0, j]] - table[entry, self.estimates[1, j]]
            for point in range(0, min(table.shape[1], FETCHED_AHEAD), POINTS_A_CACHE_LINE):
                prefetch(table, (entry, point))
        return result

    def draw_position(self, cluster: int, size: int, rng: Generator) -> None:
        _draw(self, cluster, rng)

    def prepare(self, labels: np.ndarray, clusters: int) -> None:
        _look_up(self, 0, clusters)

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        """The product over groups of the sum over genotypes, with the largest term of each sum taken out."""
        tables, block = self.tables, unsigned(first) >> unsigned(3)
        result, factor = broadcast(0.0), broadcast(1.0)
        for group in range(tables.group_starts[unsigned(item)], tables.group_starts[unsigned(item + 1)]):
            start, end = tables.genotype_starts[unsigned(group)], tables.genotype_starts[unsigned(group + 1)]
            best, mass = _score_genotype(self, block, signed(start)), broadcast(1.0)
            for genotype in range(signed(start) + 1, signed(end)):
                term = _score_genotype(self, block, genotype)
                larger = maximum(best, term)
                smaller = exp(best + term - 2.0 * larger)
                mass, best = if_less(best, term, mass * smaller + 1.0, mass + smaller), larger
            result, factor = result + best, factor * mass
        return result, factor

    def open_cluster(self, cluster: int, item: int, rng: Generator) -> None:
        """Draw a position given the item alone, by way of genotypes that are then forgotten."""
        tables = self.tables
        clear_row(self.stats, cluster)
        for group in range(tables.group_starts[item], tables.group_starts[item + 1]):
            start, end = signed(tables.genotype_starts[group]), signed(tables.genotype_starts[group + 1])
            for genotype in range(start, end):
                self.odds[genotype - start] = tables.log_genotype_marginals[genotype]
            genotype = start + _pick_by_logs(self.odds, end - start, rng)
            for entry in range(tables.entry_starts[genotype], tables.entry_starts[genotype + 1]):
                _add_entry(self, cluster, signed(tables.entry_samples[entry]), tables.entry_rows[entry], 1.0)
        _draw(self, cluster, rng)
        _look_up(self, cluster, cluster + 1)
        clear_row(self.stats, cluster)

    def draw_latents(self, labels: np.ndarray, top: int, rng: Generator) -> None:
        """Draw each genotype given its cluster's position."""
        if len(self.odds) > 1:
            _draw_genotypes(self, labels, rng)


@inline
def _add_entry(model: Tabulated, row: int, j: int, entry: int, sign: float) -> None:
    size = len(model.weights)
    for point in range(0, size, WIDTH):
        at = row, j * size + point
        store(model.stats, at, load(model.stats, at) + sign * load(model.tables.table, (entry, point)))


@inline
def _score_genotype(model: Tabulated, block: int, genotype: int) -> Lanes:
    tables = model.tables
    result = broadcast(tables.log_weights[unsigned(genotype)])
    for entry in range(tables.entry_starts[unsigned(genotype)], tables.entry_starts[unsigned(genotype + 1)]):
        result += load(model.scores, (block, tables.entry_rows[unsigned(entry)], 0))
    return result


@kernel
def _draw_genotypes(model: Tabulated, labels: np.ndarray, rng: Generator) -> None:
    tables = model.tables
    for item in range(len(labels)):
        cluster = signed(labels[item])
        if cluster >= FIRST_BACKGROUND:
            continue
        for group in range(tables.group_starts[item], tables.group_starts[item + 1]):
            start, end = signed(tables.genotype_starts[group]), signed(tables.genotype_starts[group + 1])
            if end - start == 1:
                continue
            for genotype in range(start, end):
                score = tables.log_weights[genotype]
                for entry in range(tables.entry_starts[genotype], tables.entry_starts[genotype + 1]):
                    score += model.scores[cluster >> 3, tables.entry_rows[entry], cluster & 7]
                model.odds[genotype - start] = score
            genotype = start + _pick_by_logs(model.odds, end - start, rng)
            if genotype != model.genotypes[group]:
                model.genotypes[group] = genotype
                for entry in range(tables.entry_starts[genotype], tables.entry_starts[genotype + 1]):
                    j = signed(tables.entry_samples[entry])
                    _add_entry(model, cluster, j, model.rows[item, j], -1.0)
                    model.rows[item, j] = tables.entry_rows[entry]
                    _add_entry(model, cluster, j, model.rows[item, j], 1.0)


@kernel
def _pick_by_logs(logs: np.ndarray, size: int, rng: Generator) -> int:
    """An index below `size`, with probability proportional to exp(logs). They are overwritten.

    A lone index takes no random number, so a saved run without genotypes goes on as it would have.
    """
    if size == 1:
        return 0
    peak, mass = logs[0], 0.0
    for index in range(1, size):
        peak = max(peak, logs[index])
    for index in range(size):
        if logs[index] > peak - BELOW_ROUNDING:
            mass += math.exp(logs[index] - peak) if logs[index] < peak else 1.0
        logs[index] = mass
    u, index = mass * rng.random(), 0
    while index + 1 < size and u >= logs[index]:
        index += 1
    return index


@kernel
def _weigh(model: Tabulated, row: int, j: int) -> tuple[float, float, float]:
    """Put one sample's posterior in `weights`. Returns their log scale, their sum, and their mean index."""
    size, best = len(model.weights), broadcast(-np.inf)
    for point in range(0, size, WIDTH):
        best = maximum(
            load(model.stats, (row, j * size + point)) + load(model.tables.grid.log_prior, point), best
        )
    peak, mass, moment = largest(best), broadcast(0.0), broadcast(0.0)
    for point in range(0, size, WIDTH):
        weight = exp(
            load(model.stats, (row, j * size + point)) + load(model.tables.grid.log_prior, point) - peak
        )
        store(model.weights, point, weight)
        mass, moment = mass + weight, moment + weight * count_from(point)
    return peak, total(mass), total(moment) / total(mass)


@kernel
def _draw(model: Tabulated, cluster: int, rng: Generator) -> None:
    """An interval of the grid for each sample, and a place inside it."""
    weights, edges = model.weights, model.tables.grid.edges
    for j in range(model.rows.shape[1]):
        u, point = _weigh(model, cluster, j)[1] * rng.random(), 0
        while point + WIDTH < len(weights) and u >= total(load(weights, point)):
            u, point = u - total(load(weights, point)), point + WIDTH
        while point + 1 < len(weights) and u >= weights[point]:
            u, point = u - weights[point], point + 1
        model.positions[cluster, 0, j] = edges[point] + rng.random() * (edges[point + 1] - edges[point])


@kernel
def _look_up(model: Tabulated, first: int, end: int) -> None:
    """Copy these clusters' columns out of the table, for `score` to read as lanes.

    A large cluster seldom leaves its point of the grid, and then its column is still there.
    """
    tables = model.tables
    for j in range(model.rows.shape[1]):
        start, stop = tables.sample_starts[j], tables.sample_starts[j + 1]
        for cluster in range(first, end):
            point = unsigned(_point(tables.grid, model.positions[cluster, 0, j]))
            if point == model.points[j, cluster]:
                continue
            model.points[j, cluster], place = point, point % unsigned(KEPT_COLUMNS)
            if point != model.column_points[j, place]:
                model.column_points[j, place] = point
                for row in range(start, stop):
                    model.columns[place, unsigned(row)] = tables.table[unsigned(row), point]
            block, lane = unsigned(cluster // WIDTH), unsigned(cluster % WIDTH)
            for row in range(start, stop):
                model.scores[block, unsigned(row), lane] = model.columns[place, unsigned(row)]


@inline
def _point(grid: Grid, position: float) -> int:
    low, high = 0, len(grid.points)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if grid.edges[middle] <= position else (low, middle)
    return low

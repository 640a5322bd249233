"""Any likelihood for one number a cluster and sample, tabulated on a grid of G points.

The likelihood is constant within each interval of the grid. A cluster's statistics are the sums of its items'
tables, and its marginal likelihood is their exponential summed against the prior.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.models.statistics import SPARE_ROWS, FullyConjugate, clear_row
from sampler.numerics.compiled import inline, kernel, unsigned, with_methods
from sampler.numerics.lanes import (
    WIDTH,
    Lanes,
    aligned,
    broadcast,
    count_from,
    largest,
    load,
    maximum,
    padded,
    store,
    total,
)
from sampler.numerics.special import exp


class Grid(NamedTuple):
    points: np.ndarray
    edges: np.ndarray  # G + 1
    log_prior: np.ndarray

    @classmethod
    def of(cls, size: int, shape: float) -> "Grid":
        """Evenly spaced in arcsin(sqrt(p)), where reads are equally precise. The prior is Beta(shape, 1)."""
        marks = np.sin(np.linspace(0, np.pi / 2, 2 * size + 1)) ** 2
        points, edges = marks[1::2].copy(), marks[::2].copy()
        return cls(points, edges, np.log(np.diff(edges**shape)))


class Tables(NamedTuple):
    """The likelihood of every entry, which all chains share. An entry is one item in one sample."""

    grid: Grid
    table: np.ndarray  # distinct entry x G: log likelihoods, less each row's largest
    rows: np.ndarray  # N x M rows of the table
    starts: np.ndarray  # M + 1: each sample's first row
    log_marginals_alone: np.ndarray
    log_scale: float  # what the table leaves out of the log likelihood of all the data


class _Arrays(NamedTuple):
    """A row of statistics is G sums for each sample in turn."""

    grid: Grid
    table: np.ndarray  # distinct entry x G
    rows: np.ndarray  # N x M rows of the table
    starts: np.ndarray  # M + 1: each sample's first row
    log_marginals_alone: np.ndarray
    stats: np.ndarray
    positions: np.ndarray
    places: np.ndarray  # scratch: each cluster's point on the grid in one sample
    scores: np.ndarray  # eight clusters x row x cluster: the table at the clusters' positions
    estimates: np.ndarray  # side x sample: points on the grid
    weights: np.ndarray  # scratch, G


@with_methods
class Tabulated(_Arrays, FullyConjugate):
    @classmethod
    def build(cls, tables: Tables, slots: int) -> "Tabulated":
        grid, table, rows, starts, alone, _ = tables
        samples, size = rows.shape[1], len(grid.points)
        return cls(
            grid=grid,
            table=table,
            rows=rows,
            starts=starts,
            log_marginals_alone=alone,
            stats=aligned(slots + SPARE_ROWS, samples * size),
            positions=aligned(slots, 1, samples),
            places=np.zeros(slots, np.uint32),
            scores=np.zeros((padded(slots) // WIDTH, len(table), WIDTH), np.float32),
            estimates=np.zeros((2, samples), np.uint32),
            weights=aligned(size),
        )

    def add(self, row: int, item: int, sign: float) -> None:
        size = len(self.weights)
        for j in range(self.rows.shape[1]):
            entry = self.rows[item, j]
            for point in range(0, size, WIDTH):
                at = row, j * size + point
                store(self.stats, at, load(self.stats, at) + sign * load(self.table, (entry, point)))

    def log_marginal(self, row: int, size: int) -> float:
        result = 0.0
        for j in range(self.rows.shape[1]):
            peak, mass, _ = _weigh(self, row, j)
            result += peak + math.log(mass)
        return result

    def estimate_position(self, row: int, size: int, side: int) -> float:
        for j in range(self.rows.shape[1]):
            self.estimates[side, j] = int(_weigh(self, row, j)[2] + 0.5)
        return 0.0

    def log_odds_of_first_side(self, item: int) -> float:
        result = 0.0
        for j in range(self.rows.shape[1]):
            entry = self.rows[item, j]
            result += self.table[entry, self.estimates[0, j]] - self.table[entry, self.estimates[1, j]]
        return result

    def draw_position(self, cluster: int, size: int, rng: Generator) -> None:
        _draw(self, cluster, rng)

    def prepare(self, labels: np.ndarray, clusters: int) -> None:
        _look_up(self, 0, clusters)

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        result = broadcast(0.0)
        for j in range(self.rows.shape[1]):
            result += load(self.scores, (unsigned(first) >> unsigned(3), self.rows[unsigned(item), j], 0))
        return result, broadcast(1.0)

    def open_cluster(self, cluster: int, item: int, rng: Generator) -> None:
        clear_row(self.stats, cluster)
        self.add(cluster, item, 1.0)
        _draw(self, cluster, rng)
        _look_up(self, cluster, cluster + 1)
        clear_row(self.stats, cluster)


@kernel
def _weigh(model: Tabulated, row: int, j: int) -> tuple[float, float, float]:
    """Put one sample's posterior in `weights`. Returns their log scale, their sum, and their mean index."""
    size, best = len(model.weights), broadcast(-np.inf)
    for point in range(0, size, WIDTH):
        best = maximum(load(model.stats, (row, j * size + point)) + load(model.grid.log_prior, point), best)
    peak, mass, moment = largest(best), broadcast(0.0), broadcast(0.0)
    for point in range(0, size, WIDTH):
        weight = exp(load(model.stats, (row, j * size + point)) + load(model.grid.log_prior, point) - peak)
        store(model.weights, point, weight)
        mass, moment = mass + weight, moment + weight * count_from(point)
    return peak, total(mass), total(moment) / total(mass)


@kernel
def _draw(model: Tabulated, cluster: int, rng: Generator) -> None:
    """An interval of the grid for each sample, and a place inside it."""
    weights, edges = model.weights, model.grid.edges
    for j in range(model.rows.shape[1]):
        u, point = _weigh(model, cluster, j)[1] * rng.random(), 0
        while point + WIDTH < len(weights) and u >= total(load(weights, point)):
            u, point = u - total(load(weights, point)), point + WIDTH
        while point + 1 < len(weights) and u >= weights[point]:
            u, point = u - weights[point], point + 1
        model.positions[cluster, 0, j] = edges[point] + rng.random() * (edges[point + 1] - edges[point])


@kernel
def _look_up(model: Tabulated, first: int, end: int) -> None:
    """Copy these clusters' columns out of the table, in one orderly pass, for `score` to read as lanes."""
    for j in range(model.rows.shape[1]):
        for cluster in range(first, end):
            model.places[cluster] = _point(model.grid, model.positions[cluster, 0, j])
        for row in range(model.starts[j], model.starts[j + 1]):
            for cluster in range(first, end):
                k = unsigned(cluster)
                value = model.table[unsigned(row), model.places[k]]
                model.scores[k >> unsigned(3), unsigned(row), k & unsigned(7)] = value


@inline
def _point(grid: Grid, position: float) -> int:
    low, high = 0, len(grid.points)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if grid.edges[middle] <= position else (low, middle)
    return low

"""Any likelihood for one number a cluster and sample, tabulated on a grid of G points.

The likelihood is constant within each cell of the grid. A cluster's statistics are the sums of its items'
tables, and its marginal likelihood is their exponential summed against the prior.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.mcmc.partition import SPARE_ROWS, clear_row
from sampler.numerics.compiled import inline, kernel, unsigned, with_methods
from sampler.numerics.lanes import (
    WIDTH,
    Lanes,
    aligned,
    count_from,
    largest,
    load,
    maximum,
    padded,
    spread,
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


@with_methods
class Tabulated(NamedTuple):
    """A row of statistics is G sums for each sample in turn."""

    grid: Grid
    table: np.ndarray  # distinct cell x G
    cells: np.ndarray  # N x M rows of the table
    starts: np.ndarray  # M + 1: each sample's first row
    alone: np.ndarray
    stats: np.ndarray
    positions: np.ndarray
    places: np.ndarray  # scratch: each cluster's point on the grid in one sample
    scores: np.ndarray  # eight clusters x row x cluster: the table at the clusters' positions
    guesses: np.ndarray  # side x sample: points on the grid
    weights: np.ndarray  # scratch, G

    @classmethod
    def build(
        cls,
        grid: Grid,
        table: np.ndarray,
        cells: np.ndarray,
        starts: np.ndarray,
        alone: np.ndarray,
        slots: int,
    ) -> "Tabulated":
        samples, size = cells.shape[1], len(grid.points)
        return cls(
            grid=grid,
            table=table,
            cells=cells,
            starts=starts,
            alone=alone,
            stats=aligned(slots + SPARE_ROWS, samples * size),
            positions=aligned(slots, 1, samples),
            places=np.zeros(slots, np.uint32),
            scores=np.zeros((padded(slots) // WIDTH, len(table), WIDTH), np.float32),
            guesses=np.zeros((2, samples), np.uint32),
            weights=aligned(size),
        )

    def add(self, row: int, item: int, sign: float) -> None:
        size = len(self.weights)
        for j in range(self.cells.shape[1]):
            cell = self.cells[item, j]
            for point in range(0, size, WIDTH):
                at = row, j * size + point
                store(self.stats, at, load(self.stats, at) + sign * load(self.table, (cell, point)))

    def log_marginal(self, row: int, size: int) -> float:
        result = 0.0
        for j in range(self.cells.shape[1]):
            peak, mass, _ = _weigh(self, row, j)
            result += peak + math.log(mass)
        return result

    def plug_in(self, row: int, size: int, side: int) -> float:
        for j in range(self.cells.shape[1]):
            self.guesses[side, j] = int(_weigh(self, row, j)[2] + 0.5)
        return 0.0

    def lean(self, item: int) -> float:
        result = 0.0
        for j in range(self.cells.shape[1]):
            cell = self.cells[item, j]
            result += self.table[cell, self.guesses[0, j]] - self.table[cell, self.guesses[1, j]]
        return result

    def draw_position(self, cluster: int, size: int, rng: Generator) -> None:
        _draw(self, cluster, rng)

    def prepare(self, labels: np.ndarray, clusters: int) -> None:
        _look_up(self, 0, clusters)

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        result = spread(0.0)
        for j in range(self.cells.shape[1]):
            result += load(self.scores, (unsigned(first) >> unsigned(3), self.cells[unsigned(item), j], 0))
        return result, spread(1.0)

    def log_alone(self, item: int) -> float:
        return self.alone[item]

    def open(self, cluster: int, item: int, rng: Generator) -> None:
        clear_row(self.stats, cluster)
        self.add(cluster, item, 1.0)
        _draw(self, cluster, rng)
        _look_up(self, cluster, cluster + 1)
        clear_row(self.stats, cluster)

    def excess(self, cluster: int, item: int) -> float:
        return 0.0

    def move(self, item: int, old: int, new: int) -> None:
        self.add(old, item, -1.0)
        self.add(new, item, 1.0)

    def settle(self, labels: np.ndarray, top: int, rng: Generator) -> None:
        """`move` keeps the statistics current, so nothing is left to do after a sweep."""

    def conjugate(self) -> "Tabulated":
        return self


@kernel
def _weigh(model: Tabulated, row: int, j: int) -> tuple[float, float, float]:
    """Put one sample's posterior in `weights`. Returns their log scale, their sum, and their mean index."""
    size, best = len(model.weights), spread(-np.inf)
    for point in range(0, size, WIDTH):
        best = maximum(load(model.stats, (row, j * size + point)) + load(model.grid.log_prior, point), best)
    peak, mass, moment = largest(best), spread(0.0), spread(0.0)
    for point in range(0, size, WIDTH):
        weight = exp(load(model.stats, (row, j * size + point)) + load(model.grid.log_prior, point) - peak)
        store(model.weights, point, weight)
        mass, moment = mass + weight, moment + weight * count_from(point)
    return peak, total(mass), total(moment) / total(mass)


@kernel
def _draw(model: Tabulated, cluster: int, rng: Generator) -> None:
    """A cell of the grid for each sample, and a place inside it."""
    weights, edges = model.weights, model.grid.edges
    for j in range(model.cells.shape[1]):
        u, point = _weigh(model, cluster, j)[1] * rng.random(), 0
        while point + WIDTH < len(weights) and u >= total(load(weights, point)):
            u, point = u - total(load(weights, point)), point + WIDTH
        while point + 1 < len(weights) and u >= weights[point]:
            u, point = u - weights[point], point + 1
        model.positions[cluster, 0, j] = edges[point] + rng.random() * (edges[point + 1] - edges[point])


@kernel
def _look_up(model: Tabulated, first: int, end: int) -> None:
    """Copy these clusters' columns out of the table, in one orderly pass, for `score` to read as lanes."""
    for j in range(model.cells.shape[1]):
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

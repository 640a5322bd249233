"""The likelihood of every entry under every genotype, on a grid of G positions. All chains share it."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.models.counts.genotypes import CLONAL, LOG_WEIGHT_IF_SUBCLONAL, Genotypes
from sampler.models.counts.reads import Reads, log_likelihood
from sampler.numerics.compiled import entry
from sampler.numerics.lanes import (
    WIDTH,
    aligned,
    broadcast,
    if_less,
    largest,
    load,
    maximum,
    minimum,
    store,
    total,
)
from sampler.numerics.special import exp

QUANTUM = 2.0**-16
"""Tabulated values are multiples of this, so that their sums are exact in any order."""
SPIKE_WIDTH = 1e-9
"""A spike of the prior is an interval of the grid that is too narrow for any reads to resolve."""


class PositionPrior(NamedTuple):
    """Spikes at 0 and at 1, and Beta(shape, 1) for the rest."""

    shape: float = 1.0
    absent: float = 0.0
    clonal: float = 0.0

    def quantiles(self, levels: np.ndarray) -> np.ndarray:
        return ((levels - self.absent) / (1 - self.absent - self.clonal)).clip(0, 1) ** (1 / self.shape)


class Grid(NamedTuple):
    points: np.ndarray
    edges: np.ndarray  # G + 1
    log_prior: np.ndarray

    @classmethod
    def of(cls, size: int, prior: PositionPrior) -> Grid:
        """Evenly spaced in arcsin(sqrt(p)), where reads are equally precise."""
        angles = np.linspace(0, np.pi / 2, 2 * (size - 2 if prior.absent else size) + 1)
        if prior.absent:  # The genotypes' weights jump at CLONAL, so the nearest edge is moved onto it.
            jump = math.asin(math.sqrt(CLONAL))
            nearest = angles[2 * abs(angles[::2] - jump).argmin()]
            angles = np.interp(angles, [0, nearest, np.pi / 2], [0, jump, np.pi / 2])
        marks = np.sin(angles) ** 2
        points, edges = marks[1::2].copy(), marks[::2].copy()
        masses = np.diff(edges**prior.shape)
        if prior.absent:
            masses = np.r_[prior.absent, (1 - prior.absent - prior.clonal) * masses, prior.clonal]
            points = np.r_[SPIKE_WIDTH / 2, points, 1 - SPIKE_WIDTH / 2]
            edges = np.r_[0, SPIKE_WIDTH, edges[1:-1], 1 - SPIKE_WIDTH, 1]
        return cls(points, edges, np.log(masses))


class DistinctEntries(NamedTuple):
    """Entries with the same reads and genotype share a row of the table. Rows are in sample order."""

    reads: Reads
    slope: np.ndarray  # VAF = slope f / (bend (1 - f) + f), before miscalled bases
    bend: np.ndarray
    error_rate: np.ndarray
    log_weight_if_subclonal: np.ndarray
    rows: np.ndarray  # for each entry of the genotypes
    sample_starts: np.ndarray  # M + 1: each sample's first row

    @classmethod
    def of(cls, reads: Reads, genotypes: Genotypes) -> DistinctEntries:
        order = genotypes.samples.argsort(kind="stable")
        at = genotypes.items[order], genotypes.samples[order]
        copies, multiplicities = genotypes.copies, genotypes.entry_multiplicities[order]
        columns = [
            *reads.take(at),
            copies.slope[at] * multiplicities,
            np.where(multiplicities > 1, copies.normal_ratio[at], 1.0),
            copies.error_rate[at],
            np.where(genotypes.needs_clonal[order], LOG_WEIGHT_IF_SUBCLONAL, 0.0),
            at[1],
        ]
        numbers = (
            pd.DataFrame(dict(enumerate(columns))).groupby(list(range(8)), sort=False).ngroup().to_numpy()
        )
        example, rows = np.empty(numbers.max() + 1, int), np.empty(len(order), np.uint32)
        example[numbers], rows[order] = np.arange(len(order)), numbers
        alt, depth, censored, *curve, samples = (column[example] for column in columns)
        starts = np.searchsorted(samples, np.arange(reads.alt.shape[1] + 1)).astype(np.uint32)
        slope, bend, error_rate, log_weight = curve
        return cls(Reads(alt, depth, censored), slope, bend, error_rate, log_weight, rows, starts)


class Tables(NamedTuple):
    """The ragged lists are those of `Genotypes`. Each row, and so each item, is scaled to avoid underflow."""

    grid: Grid
    table: np.ndarray  # row x G: log likelihoods, less the row's largest
    sample_starts: np.ndarray  # M + 1: each sample's first row
    group_starts: np.ndarray
    genotype_starts: np.ndarray
    entry_starts: np.ndarray
    entry_rows: np.ndarray
    entry_samples: np.ndarray
    log_weights: np.ndarray  # by genotype: its prior weight, and what the scaling took from its rows
    log_genotype_marginals: np.ndarray  # by genotype: with its weight, in a cluster of its own
    log_marginals_alone: np.ndarray  # by item
    log_scales: np.ndarray  # by item: what the above leave out of its log likelihood

    @classmethod
    def of(cls, entries: DistinctEntries, genotypes: Genotypes, grid: Grid, precision: float) -> Tables:
        table = aligned(len(entries.slope), len(grid.points), dtype=np.float32)
        peaks, marginals = np.empty((2, len(table)))
        _tabulate(entries, grid, float(precision), table, peaks, marginals, aligned(len(grid.points)))
        log_weights = genotypes.log_weights + genotypes.by_genotype(peaks[entries.rows])
        best = np.maximum.reduceat(log_weights, genotypes.genotype_starts[:-1])
        log_weights -= np.repeat(best, np.diff(genotypes.genotype_starts))
        alone = log_weights + genotypes.by_genotype(marginals[entries.rows])
        return cls(
            grid=grid,
            table=table,
            sample_starts=entries.sample_starts,
            group_starts=genotypes.group_starts.astype(np.uint32),
            genotype_starts=genotypes.genotype_starts.astype(np.uint32),
            entry_starts=genotypes.entry_starts.astype(np.uint32),
            entry_rows=entries.rows,
            entry_samples=genotypes.samples.astype(np.uint32),
            log_weights=log_weights,
            log_genotype_marginals=alone,
            log_marginals_alone=genotypes.by_item(alone),
            log_scales=np.add.reduceat(best, genotypes.group_starts[:-1]),
        )


@entry
def _tabulate(
    entries: DistinctEntries,
    grid: Grid,
    precision: float,
    table: np.ndarray,
    peaks: np.ndarray,
    marginals: np.ndarray,
    scratch: np.ndarray,
) -> None:
    size = len(grid.points)
    for row in range(len(table)):
        error, best = entries.error_rate[row], broadcast(-np.inf)
        for point in range(0, size, WIDTH):
            f = load(grid.points, point)
            true = entries.slope[row] * f / (entries.bend[row] * (1.0 - f) + f)
            vaf = minimum(maximum(error + (1 - 2 * error) * true, 1e-12), 1 - 1e-12)
            value = log_likelihood(entries.reads, row, vaf, precision)
            value += if_less(f, CLONAL, entries.log_weight_if_subclonal[row], 0.0)
            store(scratch, point, value)
            best = maximum(value, best)
        peaks[row] = largest(best)
        for point in range(size):
            table[row, point] = np.rint((scratch[point] - peaks[row]) / QUANTUM) * QUANTUM
        mass = broadcast(0.0)
        for point in range(0, size, WIDTH):
            mass += exp(load(table, (row, point)) + load(grid.log_prior, point))
        marginals[row] = math.log(total(mass))

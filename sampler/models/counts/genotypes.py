"""The likelihood of one entry's reads, as a function of the cell fraction f (Roth et al. 2014).

A sample with purity t has normal cells with n copies, and tumour cells with c copies, m of which carry the
mutation in the fraction f that has it. The rest have r copies, so the share of variant copies is

    t f m / ((1 - t) n + t (1 - f) r + t f c).

Equally likely genotypes: the mutation came before the change of copy number (r = n; m from 1 to the major
copy number), or, if c is not n, after it (r = c; m = 1). Each read is miscalled with the error rate.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.data import CopyNumber
from sampler.models.counts.tabulated import Grid, Tables
from sampler.numerics.compiled import entry
from sampler.numerics.lanes import WIDTH, aligned, broadcast, largest, load, maximum, store, total
from sampler.numerics.special import exp, log, log_gamma

QUANTUM = 2.0**-16
"""Tabulated values are multiples of this, so that their sums are exact in any order."""


class Entries(NamedTuple):
    """The distinct entries of each sample in turn. An entry is one mutation's reads in one sample."""

    distinct: np.ndarray  # row x (alt, depth, major, minor, normal, purity, error rate)
    rows: np.ndarray  # N x M: each entry's row
    starts: np.ndarray  # M + 1: each sample's first row

    @classmethod
    def of(cls, alt: np.ndarray, depth: np.ndarray, copies: CopyNumber) -> "Entries":
        samples = np.arange(alt.shape[1])
        columns = [np.broadcast_to(part, alt.shape).T.ravel() for part in (alt, depth, *copies, samples)]
        places = (
            pd.DataFrame(dict(enumerate(columns))).groupby(list(range(8)), sort=False).ngroup().to_numpy()
        )
        example = np.empty(places.max() + 1, int)
        example[places] = np.arange(len(places))
        rows = np.stack([column[example] for column in columns[:-1]], axis=1, dtype=float)
        places = np.ascontiguousarray(places.reshape(alt.shape[::-1]).T, np.uint32)
        return cls(rows, places, np.r_[places[0], len(rows)].astype(np.uint32))

    def tabulate(self, grid: Grid, precision: float) -> Tables:
        """An infinite precision is the binomial. Binomial coefficients are left out."""
        table = aligned(len(self.distinct), len(grid.points), dtype=np.float32)
        peaks, marginals = np.empty((2, len(self.distinct)))
        _tabulate(self.distinct, grid, float(precision), table, peaks, marginals, aligned(len(grid.points)))
        alone, log_scale = marginals[self.rows].sum(axis=1), float(peaks[self.rows].sum())
        return Tables(grid, table, self.rows, self.starts, alone, log_scale)


@entry
def _tabulate(
    rows: np.ndarray,
    grid: Grid,
    precision: float,
    table: np.ndarray,
    peaks: np.ndarray,
    marginals: np.ndarray,
    scratch: np.ndarray,
) -> None:
    fractions = grid.points
    for row in range(len(rows)):
        alt, depth, major = rows[row, 0], rows[row, 1], int(rows[row, 2] + 0.5)
        copies = max(rows[row, 2] + rows[row, 3], major)
        normal, purity, error = rows[row, 4], rows[row, 5], rows[row, 6]
        genotypes = major + (abs(copies - normal) > 1e-6)
        best = broadcast(-np.inf)
        for point in range(0, len(fractions), WIDTH):
            carriers, mixed = purity * load(fractions, point), broadcast(0.0)
            for genotype in range(genotypes):
                multiplicity, others = (genotype + 1, normal) if genotype < major else (1, copies)
                everyone = (1 - purity) * normal + (purity - carriers) * others + carriers * copies
                vaf = error + (1 - 2 * error) * (carriers * multiplicity / everyone)
                if precision == np.inf:
                    term = alt * log(vaf) + (depth - alt) * log(1.0 - vaf)
                else:
                    a, b = precision * vaf, precision * (1.0 - vaf)
                    term = log_gamma(a + alt) - log_gamma(a) + log_gamma(b + (depth - alt)) - log_gamma(b)
                if genotype:
                    larger = maximum(mixed, term)
                    term = larger + log(1.0 + exp(mixed + term - 2.0 * larger))
                mixed = term
            store(scratch, point, mixed)
            best = maximum(mixed, best)
        peak = largest(best)
        for point in range(len(fractions)):
            table[row, point] = np.rint((scratch[point] - peak) / QUANTUM) * QUANTUM
        mass = broadcast(0.0)
        for point in range(0, len(fractions), WIDTH):
            mass += exp(load(table, (row, point)) + load(grid.log_prior, point))
        marginals[row] = math.log(total(mass))
        peaks[row] = peak - math.log(genotypes)
        if precision < np.inf:
            peaks[row] += math.lgamma(precision) - math.lgamma(precision + depth)


def _copies(given: CopyNumber) -> tuple[np.ndarray, np.ndarray]:
    """The most mutant copies, and the total, as `_tabulate` takes them."""
    major = np.floor(np.asarray(given.major) + 0.5)
    return major, np.maximum(given.major + given.minor, major)


def slopes(vafs: np.ndarray, given: CopyNumber) -> np.ndarray:
    """VAF a unit of cell fraction, at the multiplicity nearest to that of a clonal mutation with this VAF."""
    major, copies = _copies(given)
    one = given.purity / ((1 - given.purity) * given.normal + given.purity * copies)
    return one * np.clip(np.round(np.nan_to_num(vafs) / one), 1, major)


def nearest_vafs(vafs: np.ndarray, fractions: np.ndarray, given: CopyNumber) -> np.ndarray:
    """The expected VAF at these cell fractions, under the genotype that comes nearest to the one seen."""
    major, copies = _copies(given)
    carriers, normal = given.purity * fractions, (1 - given.purity) * given.normal
    one = carriers / (normal + (given.purity - carriers) * given.normal + carriers * copies)
    before = one * np.clip(np.round(np.nan_to_num(vafs) / np.maximum(one, 1e-30)), 1, major)
    after = carriers / (normal + given.purity * copies)
    nearest = np.where(abs(after - vafs) < abs(before - vafs), after, before)
    return given.error_rate + (1 - 2 * given.error_rate) * nearest

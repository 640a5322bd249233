"""How copy number turns a cell fraction f into a VAF, and the genotypes that a mutation may have.

A sample with purity t has normal cells with n copies of a locus and tumour cells with c, which makes
D = (1 - t) n + t c copies a cell. A mutation's multiplicity m is the number of copies that carry it.

    m = 1:  VAF = t f / D. It may be younger than the change of copy number.
    m > 1:  VAF = t f m / ((1 - f) n + f D). It is older than the gain, so cells without it have n copies.
    m = 0:  VAF = 0. It was on an allele that this sample has lost.

Samples in which the locus has the same copy number form a group, and share one multiplicity.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from sampler.data import CopyNumber
from sampler.models.counts.alleles import UNKNOWN_MINOR

CLONAL = 0.8
"""A mutation older than a gain or a loss is in every cell that has it, so its cell fraction is 1. From this
fraction on counts as 1, to allow for an error in the purity."""
LOG_WEIGHT_IF_SUBCLONAL = -12.0
"""The log weight, in each sample, of such a mutation at a lower fraction. It stands for "impossible"."""
LOSS_WEIGHT = 0.5
"""Beside the weight 1 of a copy that is kept: a mutation is on either of the two alleles."""


class Copies(NamedTuple):
    """N x M arrays."""

    slope: np.ndarray  # t / D: the VAF of one copy in every tumour cell
    normal_ratio: np.ndarray  # n / D
    major: np.ndarray  # rounded
    minor: np.ndarray
    has_lost_allele: np.ndarray
    error_rate: np.ndarray
    germline_major: np.ndarray  # the VAF of an inherited variant on the major allele
    germline_minor: np.ndarray

    @classmethod
    def of(cls, given: CopyNumber) -> Copies:
        major, minor = (np.floor(copies + 0.5).astype(int) for copies in (given.major, given.minor))
        copies = (1 - given.purity) * given.normal + given.purity * np.maximum(
            given.major + given.minor, major
        )
        only_total = given.minor == UNKNOWN_MINOR
        lost = (minor == 0) & (given.normal > 1.5) & ~only_total
        # With only a total, the likeliest state has one copy of the minor allele.
        alleles = given.major - only_total, given.minor + only_total
        germline = ((1 - given.purity + given.purity * allele) / copies for allele in alleles)
        return cls(
            given.purity / copies, given.normal / copies, major, minor, lost, given.error_rate, *germline
        )

    @classmethod
    def for_vafs(cls, haploid: np.ndarray, samples: int) -> Copies:
        """Makes a position the VAF at a diploid locus. Where there is one copy, the VAF is twice that."""
        slope = 1.0 + haploid[:, None]
        parts = slope, 1.0, 1, 1, False, 0.0, slope / 2, slope / 2
        return cls(*(np.broadcast_to(part, (len(haploid), samples)) for part in parts))

    def vafs(self, fractions: np.ndarray, multiplicities: np.ndarray | int) -> np.ndarray:
        """The chance that a read shows the variant, miscalled bases included."""
        dilution = np.where(multiplicities > 1, self.normal_ratio * (1 - fractions) + fractions, 1)
        true = np.minimum(self.slope * multiplicities * fractions / dilution, 1)
        return self.error_rate + (1 - 2 * self.error_rate) * true

    def take(self, index: np.ndarray | tuple[np.ndarray, np.ndarray]) -> Copies:
        return Copies(*(part[index] for part in self))


class Genotypes:
    """Ragged lists: each item has groups of samples, each group has genotypes, and each of those has entries.

    The members of number i in one list run from `starts[i]` to `starts[i + 1]` in the next. The samples that
    have no choice make one group with one genotype. A group's first genotype has one copy.
    """

    def __init__(self, copies: Copies, informative: np.ndarray, multiplicity: str, allele_loss: bool) -> None:
        """`multiplicity` is the setting of that name. Entries that are not `informative` have no choice."""
        self.copies, self.any_fraction = copies, multiplicity == "any"
        most = np.where(informative & (multiplicity != "one"), copies.major, 1)
        kept_elsewhere = (informative & ~copies.has_lost_allele).any(axis=1, keepdims=True)
        losable = informative & copies.has_lost_allele & kept_elsewhere & allele_loss
        state = np.where((most > 1) | losable, 2 * (1024 * copies.major + copies.minor) + losable, 0)

        samples = state.shape[1]
        places = (state.argsort(axis=1, kind="stable") + samples * np.arange(len(state))[:, None]).ravel()
        begins = np.diff(state.ravel()[places].reshape(state.shape), axis=1, prepend=-1) != 0
        firsts = np.flatnonzero(begins)
        group_sizes, group_most = np.diff(firsts, append=state.size), most.ravel()[places[firsts]]
        self.group_starts = _starts(begins.sum(axis=1))
        self.genotype_starts = _starts(group_most + losable.ravel()[places[firsts]])
        group, rank = _owners(self.genotype_starts)
        self.multiplicities = np.where(rank < group_most[group], rank + 1, 0)
        self.entry_starts = _starts(group_sizes[group])
        self.genotype_of_entry, rank = _owners(self.entry_starts)
        self.items, self.samples = np.divmod(places[firsts[group[self.genotype_of_entry]] + rank], samples)

        self.log_weights = np.where(self.multiplicities == 0, np.log(LOSS_WEIGHT), 0.0)
        if self.any_fraction:
            self.log_weights -= np.log(group_most[group])

    @cached_property
    def entry_multiplicities(self) -> np.ndarray:
        return self.multiplicities[self.genotype_of_entry]

    @cached_property
    def needs_clonal(self) -> np.ndarray:
        """For each entry, whether its genotype is possible only in a mutation that all tumour cells have."""
        return self.entry_multiplicities == 0 if self.any_fraction else self.entry_multiplicities != 1

    def by_genotype(self, by_entry: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_entry, self.entry_starts[:-1])

    def by_item(self, by_genotype: np.ndarray) -> np.ndarray:
        """Log likelihoods with the genotypes summed out, and the groups multiplied together."""
        by_group = np.logaddexp.reduceat(by_genotype, self.genotype_starts[:-1])
        return np.add.reduceat(by_group, self.group_starts[:-1])

    def log_total_weights(self, fractions: np.ndarray) -> np.ndarray:
        """The log of the sum of each item's genotypes' weights, given its N x M cell fractions."""
        return self.by_item(self.by_genotype(self._log_penalties(fractions)) + self.log_weights)

    def _log_penalties(self, fractions: np.ndarray) -> np.ndarray:
        subclonal = fractions[self.items, self.samples] < CLONAL
        return np.where(self.needs_clonal & subclonal, LOG_WEIGHT_IF_SUBCLONAL, 0)

    def likeliest(self, alt: np.ndarray, depth: np.ndarray, fractions: np.ndarray) -> np.ndarray:
        """N x M multiplicities that explain the reads best, given each item's cell fractions."""
        result, at = np.ones(alt.shape, int), (self.items, self.samples)
        if len(self.multiplicities) == len(alt) and (self.multiplicities == 1).all():
            return result
        vafs = self.copies.take(at).vafs(fractions[at], self.entry_multiplicities).clip(1e-9, 1 - 1e-9)
        scores = xlogy(alt[at], vafs) + xlogy(depth[at] - alt[at], 1 - vafs)
        scores += self._log_penalties(fractions)
        scores = self.by_genotype(scores) + self.log_weights
        best = np.lexsort((-scores, _owners(self.genotype_starts)[0]))[self.genotype_starts[:-1]]
        chosen = np.isin(self.genotype_of_entry, best, kind="table")
        result[self.items[chosen], self.samples[chosen]] = self.entry_multiplicities[chosen]
        return result


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.r_[0, np.cumsum(sizes)]


def _owners(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each member of a ragged list, the number of its owner and its place among that owner's members."""
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return owners, np.arange(len(owners)) - starts[owners]

"""The likelihoods of read counts, from their definitions, by quadrature. No code is shared with `sampler`."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy import integrate, stats

PAPER = {
    "overdispersion": "none",
    "position_prior": "uniform",
    "purity_check": "off",
    "multiplicity": "one",
    "allele_loss": "off",
    "uncalled": "unmeasured",
    "tail": "off",
    "germline": "off",
    "noise": "off",
}
"""The settings that switch every extension off."""
LABELS = {"tail": 250, "germline": 251, "noise": 252}


def nodes(shape=1, absent=0, clonal=0):
    """Positions and their prior masses: spikes at 0 and 1, and Beta(shape, 1) in pieces that are smooth."""
    points, weights = np.polynomial.legendre.leggauss(24)
    positions, masses = [0, 1], [absent, clonal]
    for low, high in pairwise(np.array([0, 0.1, 0.5, 0.8, 1]) ** shape):
        positions.extend((low + (high - low) * (points + 1) / 2) ** (1 / shape))
        masses.extend((1 - absent - clonal) * (high - low) * weights / 2)
    return np.array(positions), np.array(masses)


def tail_chance(alt, depth, least, limit):
    """The chance of `alt` reads, given at least `least`, if the VAF has density 1 / v^2 up to `limit`."""
    seen = integrate.quad(lambda v: stats.binom.pmf(alt, depth, v) / v**2, 0, limit, epsabs=0)[0]
    return seen / integrate.quad(lambda v: stats.binom.sf(least - 1, depth, v) / v**2, 0, limit)[0]


@dataclass
class Tumour:
    """`copy_number` is major, minor, normal, purity and error rate. Without it, positions are VAFs."""

    alt: list
    depth: list
    copy_number: tuple | None = None
    haploid: list | bool = False
    multiplicity: str = "one"
    allele_loss: bool = False
    precision: float | None = None
    least_called: int = 2
    censored_at_depth: list | None = None
    """Each sample's depth, if a missing entry had fewer variant reads than `least_called`."""

    def __post_init__(self):
        self.alt, self.depth = np.array(self.alt), np.array(self.depth)
        self.items, self.samples = (range(size) for size in self.alt.shape)
        ploidy = 2 - np.reshape(self.haploid, (-1, 1))
        self.major, self.minor, self.normal, self.purity, self.error = (
            np.broadcast_to(part, self.alt.shape)
            for part in self.copy_number or (1, ploidy - 1, ploidy, 1, 0)
        )
        self.copies = (1 - self.purity) * self.normal + self.purity * (self.major + self.minor)
        # A VAF is half of a cell fraction in a pure diploid sample.
        self.slope = self.purity / self.copies * (1 if self.copy_number else 2)

    def chance(self, i, j, vaf, precision):
        """The probability of what is known of mutation i in sample j."""
        vaf, censored = np.clip(vaf, 1e-12, 1 - 1e-12), self.censored_at_depth and not self.depth[i, j]
        depth = self.censored_at_depth[j] if censored else self.depth[i, j]
        law, about = (
            (stats.betabinom, (precision * vaf, precision * (1 - vaf)))
            if precision
            else (stats.binom, (vaf,))
        )
        if censored:
            return 0.005 + 0.995 * sum(law.pmf(alt, depth, *about) for alt in range(self.least_called))
        return law.pmf(self.alt[i, j], depth, *about)

    def genotypes(self, i):
        """Maps each tuple of multiplicities, one a sample, that mutation i may have to its weight."""
        groups = {}
        for j in self.samples:
            if self.depth[i, j] or self.censored_at_depth:
                groups.setdefault((self.major[i, j], self.minor[i, j]), []).append(j)
        can_lose = self.allele_loss and any(minor for _, minor in groups)
        choices = []
        for major, minor in groups:
            most = 1 if self.multiplicity == "one" else major
            weights = dict.fromkeys(range(1, most + 1), 1) | ({0: 0.5} if can_lose and not minor else {})
            choices.append([(m, w / (most if self.multiplicity == "any" else 1)) for m, w in weights.items()])
        found = {}
        for choice in product(*choices):
            chosen = {j: m for (m, _), members in zip(choice, groups.values(), strict=True) for j in members}
            found[tuple(chosen.get(j, 1) for j in self.samples)] = np.prod([weight for _, weight in choice])
        return found

    def curve(self, i, j, m, f):
        """The likelihood of an entry on m copies, at the positions f."""
        if m > 1:
            true = self.purity[i, j] * f * m / ((1 - f) * self.normal[i, j] + f * self.copies[i, j])
        else:
            true = np.minimum(m * self.slope[i, j] * f, 1)
        needs_clonal = m == 0 or (m > 1 and self.multiplicity == "clonal")
        vaf = true * (1 - self.error[i, j]) + (1 - true) * self.error[i, j]
        return self.chance(i, j, vaf, self.precision) * np.where(needs_clonal & (f < 0.8), np.exp(-12), 1)

    def marginal(self, given=None, **prior):
        """A cluster's log likelihood, summed over its members' genotypes or jointly with those `given`."""
        f, masses = nodes(**prior)
        options = [
            [
                (weight, np.array([self.curve(i, j, m, f) for j, m in enumerate(genotype)]))
                for genotype, weight in self.genotypes(i).items()
                if given is None or genotype == tuple(given[i])
            ]
            for i in self.items
        ]

        def marginal(rows):
            total = 0.0
            for choice in product(*(options[i] for i in rows)):
                weights, curves = zip(*choice, strict=True)
                total += np.prod(weights) * (np.prod(curves, axis=0) @ masses).prod()
            return np.log(total)

        return marginal

    def backgrounds(self, kinds, tail_limits):
        """As `exact.labelled_posterior` takes them."""
        shared, found = np.zeros(len(self.items), int), {}
        homes = (self.alt / np.maximum(self.depth, 1) / self.slope).argmax(axis=1)
        likelihoods = {
            "tail": lambda i: self._in_tail(i, homes[i], tail_limits[homes[i]]),
            "germline": self._in_germline,
            "noise": lambda i: np.prod([self.chance(i, j, 0.06, 60) for j in self.samples]),
        }
        for kind in kinds:
            with np.errstate(divide="ignore"):
                logs = np.log([likelihoods[kind](i) for i in self.items])
            found[LABELS[kind]] = logs, homes if kind == "tail" else shared
        return found

    def _in_tail(self, i, home, limit):
        """Elsewhere it has the rate of variant reads that private mutations have where uncalled."""
        alt, depth = self.alt[i, home], self.depth[i, home]
        if alt < 2:
            return 0.0
        uncalled = self.alt < self.least_called
        private = uncalled & ((~uncalled).sum(axis=1, keepdims=True) == 1)
        rate = max(self.alt[private].sum() / max(self.depth[private].sum(), 1), 1e-5)
        absent = [
            self.chance(i, j, max(rate, self.error[i, j]), self.precision) for j in self.samples if j != home
        ]
        reach = limit * self.slope[i, home]
        handicap = max(stats.binom.sf(self.least_called - 1, depth, 0.6 * reach), 0.8)
        return handicap * tail_chance(alt, depth, min(self.least_called, alt), reach) * np.prod(absent)

    def _in_germline(self, i):
        """It is on one copy in normal cells and on the major or the minor allele, or it is on every copy."""
        purity, error = self.purity[i], np.maximum(self.error[i], 1e-5)
        shares = [(1 - purity + purity * allele[i]) / self.copies[i] for allele in (self.major, self.minor)]
        vafs = [share * (1 - error) + (1 - share) * error for share in (*shares, 1)]
        return np.mean(
            [np.prod([self.chance(i, j, v[j], self.precision) for j in self.samples]) for v in vafs]
        )

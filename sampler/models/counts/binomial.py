"""Read counts: alt_ij ~ Binomial(depth_ij, p_kj) for item i in cluster k, with p_kj ~ Beta(a, b)."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from scipy.special import betaln

from sampler.models.counts.screen import NOT_YET, Screen, most_odds_of_leaving, set_position
from sampler.models.statistics import SPARE_ROWS, ExponentialFamily, FullyConjugate
from sampler.numerics.compiled import inline, unsigned, with_methods
from sampler.numerics.lanes import WIDTH, Lanes, aligned, broadcast, load, padded, store, total
from sampler.numerics.special import log, log_gamma


class _Arrays(NamedTuple):
    """Rows of features and statistics are variant reads then depths, each padded to `width`."""

    samples: int
    width: int
    a: float
    b: float
    log_beta: float  # log B(a, b)
    features: np.ndarray
    starts: np.ndarray  # item i has variant reads in samples `carriers[starts[i]:starts[i + 1]]` alone
    carriers: np.ndarray
    log_marginals_alone: np.ndarray  # N log marginals
    screen: Screen
    stats: np.ndarray = NOT_YET
    estimates: np.ndarray = NOT_YET
    positions: np.ndarray = NOT_YET
    logits: np.ndarray = NOT_YET  # sample x cluster: log(p / (1 - p))
    log_misses: np.ndarray = NOT_YET  # sample x cluster: log(1 - p)


@with_methods
class Binomial(_Arrays, FullyConjugate, ExponentialFamily):
    @classmethod
    def of(cls, alt: np.ndarray, depth: np.ndarray, a: float = 1, b: float = 1) -> Binomial:
        """The arrays that all chains share. Each gets those that it changes from `for_a_chain`."""
        items, samples = alt.shape
        width = padded(samples)
        features = aligned(items, 2 * width)
        features[:, :samples], features[:, width : width + samples] = alt, depth
        return cls(
            samples=samples,
            width=width,
            a=float(a),
            b=float(b),
            log_beta=float(betaln(a, b)),
            features=features,
            starts=np.r_[0, np.count_nonzero(alt, axis=1).cumsum()].astype(np.uint32),
            carriers=np.nonzero(alt)[1].astype(np.uint32),
            log_marginals_alone=(betaln(a + alt, b + (depth - alt)) - betaln(a, b)).sum(axis=1),
            screen=Screen.of(alt, depth),
        )

    def for_a_chain(self, slots: int) -> Self:
        return self._replace(
            screen=self.screen.for_a_chain(self.samples, slots),
            stats=aligned(slots + SPARE_ROWS, 2 * self.width),
            estimates=aligned(2, 2 * self.width),
            positions=aligned(slots, 1, self.samples, fill=0.5),
            logits=aligned(self.width, slots),
            log_misses=aligned(self.width, slots),
        )

    def log_marginal(self, row: int, size: int) -> float:
        """sum_j log B(a + alt_j, b + ref_j) - log B(a, b), without the binomial coefficients."""
        result = broadcast(0.0)
        for j in range(0, self.width, WIDTH):
            hits, misses = _posterior(self, row, j)
            result += log_gamma(hits) + log_gamma(misses) - log_gamma(hits + misses) - self.log_beta
        return total(result)

    def estimate_position(self, row: int, size: int, side: int) -> float:
        for j in range(0, self.width, WIDTH):
            hits, misses = _posterior(self, row, j)
            store(self.estimates, (side, j), log(hits / misses))
            store(self.estimates, (side, self.width + j), log(misses / (hits + misses)))
        return 0.0

    def draw_position(self, cluster: int, size: int, rng: Generator) -> None:
        """p_j ~ Beta(a + alt_j, b + ref_j)."""
        for j in range(self.samples):
            alt = self.stats[cluster, j]
            self.positions[cluster, 0, j] = _beta(self, alt, self.stats[cluster, self.width + j], rng)

    def prepare(self, labels: np.ndarray, clusters: int) -> None:
        """Tabulate the positions for `score`."""
        for cluster in range(clusters):
            _tabulate(self, cluster)

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        """sum_j depth_j log(1 - p_j) + alt_j logit(p_j). Most alt_j are 0 when there are many samples."""
        even, odd, hits = broadcast(0.0), broadcast(0.0), broadcast(0.0)
        row = unsigned(item)
        for j in range(0, self.samples, 2):
            even += self.features[row, unsigned(self.width + j)] * load(self.log_misses, (j, first))
            odd += self.features[row, unsigned(self.width + j + 1)] * load(self.log_misses, (j + 1, first))
        for entry in range(self.starts[row], self.starts[unsigned(item + 1)]):
            carrier = self.carriers[unsigned(entry)]
            hits += self.features[row, carrier] * load(self.logits, (carrier, first))
        return even + odd + hits, broadcast(1.0)

    def most_odds_of_leaving(
        self, item: int, own: int, sizes: np.ndarray, top: int, log_outside: float
    ) -> float:
        return most_odds_of_leaving(self.screen, item, own, sizes, top, log_outside)

    def open_cluster(self, cluster: int, item: int, rng: Generator) -> None:
        for j in range(self.samples):
            alt, depth = self.features[item, j], self.features[item, self.width + j]
            self.positions[cluster, 0, j] = _beta(self, alt, depth, rng)
            self.stats[cluster, j] = self.stats[cluster, self.width + j] = 0.0
        _tabulate(self, cluster)


@inline
def _posterior(model: Binomial, row: int, j: int) -> tuple[Lanes, Lanes]:
    alt = load(model.stats, (row, j))
    return model.a + alt, model.b + (load(model.stats, (row, model.width + j)) - alt)


@inline
def _beta(model: Binomial, alt: float, depth: float, rng: Generator) -> float:
    hits = rng.standard_gamma(model.a + alt)
    # The bounds keep both logarithms finite.
    return min(max(hits / (hits + rng.standard_gamma(model.b + depth - alt)), 1e-300), 1 - 1e-16)


@inline
def _tabulate(model: Binomial, cluster: int) -> None:
    for j in range(model.samples):
        p = model.positions[cluster, 0, j]
        model.logits[j, cluster] = math.log(p / (1 - p))
        model.log_misses[j, cluster] = math.log(1 - p)
        set_position(model.screen, cluster, j, math.log(p), model.log_misses[j, cluster])

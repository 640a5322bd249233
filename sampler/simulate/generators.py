"""Simulated data sets, each with its truth."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sampler.data import CopyNumber, Counts, Data, Measurements
from sampler.errors import InputError

SIMULATED = ["Simulated data."]
CALLED_VAF = 0.04
"""The least share of the reads with which a mutation of a neutral tail is called."""


@dataclass(frozen=True)
class Simulated:
    data: Data
    truth: np.ndarray
    """The true cluster of each item, counted from 1. It is 0 for a mutation in a neutral tail."""
    positions: np.ndarray
    """K x M true VAFs, cell fractions or means. Row k - 1 belongs to cluster k."""


def tumour(seed: int = 1, *, items: int = 2_000, depth: float = 150) -> Simulated:
    """Six nested clones of a diploid tumour, sampled at diagnosis and at relapse.

    Clone 1 is the founder, 2 and 3 are its children, 4 and 5 descend from 2, and 6 from 3.
    """
    cell_fractions = np.array([[1, 1], [0.68, 0.3], [0.26, 0.68], [0.42, 0], [0.2, 0.24], [0, 0.44]])
    purity = np.array([0.92, 0.86])
    shares = np.array([0.28, 0.17, 0.19, 0.13, 0.09, 0.14])
    positions = cell_fractions * purity / 2
    return _counts(np.random.default_rng(seed), positions, shares, items, depth, ["diagnosis", "relapse"])


def microdissections(
    seed: int = 1, *, items: int = 2_000, samples: int = 15, clones: int | None = None, depth: float = 40
) -> Simulated:
    """Neighbouring cuts of a tissue, with the branches of a random clone tree as clusters.

    A branch covers a run of cuts, which its two children divide. There are at most 2 x samples - 1
    branches; the default is four for every five samples.
    """
    rng = np.random.default_rng(seed)
    clones = max(1, round(0.8 * samples)) if clones is None else clones
    if not 1 <= clones < 2 * samples:
        raise InputError(f"clones must be from 1 to {2 * samples - 1} for {samples} samples, not {clones}.")
    branches = [(0, samples, rng.uniform(0.85, 1, samples))]
    tips = list(branches)
    while len(branches) < clones:
        widest = max(range(len(tips)), key=lambda k: tips[k][1] - tips[k][0])
        first, end, fractions = tips.pop(widest)
        cut = first + 1 + rng.binomial(end - first - 2, 0.5)
        for start, stop in ((first, cut), (cut, end)):
            child = np.zeros(samples)
            child[start:stop] = fractions[start:stop] * rng.uniform(0.8, 1, stop - start)
            tips.append((start, stop, child))
            branches.append(tips[-1])
    positions = np.array([fractions for _, _, fractions in branches[:clones]]) / 2
    shares = rng.uniform(1, 4, clones)
    return _counts(rng, positions, shares / shares.sum(), items, depth, _names("cut", samples))


def aneuploid_tumour(
    seed: int = 1,
    *,
    items: int = 600,
    samples: int = 3,
    clones: int = 6,
    depth: float = 400,
    precision: float | None = 300,
    altered: float | None = 0.5,
    fractions: Any = None,
) -> Simulated:
    """Regions of an impure tumour with these cell `fractions`, or those of a random clone tree.

    Reads are binomial if `precision` is None. A share `altered` of the mutations lie in changed copy number,
    on any number of the major copies. With None the tumour is pure and diploid, no copy number is given, and
    the positions are VAFs.
    """
    rng = np.random.default_rng(seed)
    fractions = _clone_tree(rng, clones, samples) if fractions is None else np.array(fractions)
    clones, samples = fractions.shape
    cluster = rng.choice(clones, items, p=rng.dirichlet(np.full(clones, 6.0)))
    carriers, copy_number = fractions[cluster], None
    vafs = carriers / 2
    if altered is not None:
        states = np.array([[1, 0], [2, 0], [2, 1], [2, 2], [3, 1]])[rng.integers(5, size=items)]
        major, minor = np.where(rng.random((items, 1)) < altered, states, 1).T[:, :, None]
        copy_number = CopyNumber(major, minor, 2, rng.uniform(0.55, 0.95, samples))
        carriers = carriers * copy_number.purity
        # A mutation on several copies came before the gain, so cells without it are still diploid.
        multiplicity = rng.integers(1, major + 1)
        changed = np.where(multiplicity > 1, carriers, copy_number.purity)
        vafs = carriers * multiplicity / (2 + changed * (major + minor - 2))
        vafs = copy_number.error_rate + (1 - 2 * copy_number.error_rate) * vafs
    if precision is not None:
        vafs = np.where(vafs > 0, rng.beta(precision * vafs + 1e-12, precision * (1 - vafs)), 0)
    data = _reads(rng, vafs, depth, _names("region", samples), copy_number)
    return Simulated(data, cluster + 1, fractions if copy_number else fractions / 2)


def neutral_tail(seed: int = 1, *, items: int = 1_500, depth: float = 200) -> Simulated:
    """One sample of a diploid tumour: a trunk, a subclone, and a neutral tail with half the mutations.

    The tail's VAFs have density 1 / v^2 up to half the trunk's. Like a variant caller, the simulation lists
    a mutation of the tail only if it has enough variant reads, so it draws again until each has.
    """
    rng, positions = np.random.default_rng(seed), np.array([[0.45], [0.28]])
    truth = rng.choice(3, items, p=[0.5, 0.3, 0.2])
    depths = np.maximum(rng.poisson(depth * rng.gamma(25, 1 / 25, items)), 1)
    alt = rng.binomial(depths, np.r_[0, positions[:, 0]][truth])
    lowest, highest = CALLED_VAF / 4, positions[0, 0] / 2
    while (uncalled := (truth == 0) & (alt < CALLED_VAF * depths)).any():
        vafs = 1 / rng.uniform(1 / highest, 1 / lowest, uncalled.sum())
        alt[uncalled] = rng.binomial(depths[uncalled], vafs)
    table = partial(pd.DataFrame, index=pd.Index(_names("mut", items)), columns=["biopsy"])
    return Simulated(Counts(table(alt), table(depths), notes=SIMULATED), truth, positions)


def three_clusters(seed: int = 1, *, uncertainty: float = 5, noise: float = 4, items: int = 30) -> Simulated:
    """The simulation of Nicholls, Kirk and Wallace (2024), whose U is `uncertainty` and N is `noise`.

    z_i ~ N(mu_k, N), sigma_i^2 ~ Gamma(shape 1/2, scale 2U), x_i ~ N(z_i, sigma_i^2).
    """
    rng = np.random.default_rng(seed)
    corner = 5 * (1 + np.sqrt(3))
    positions = np.array([[10, 0], [0, 10], [corner, corner]])
    cluster = rng.integers(3, size=items)
    latent = rng.normal(positions[cluster], np.sqrt(noise))
    variances = rng.gamma(0.5, 2 * uncertainty, (items, 1)).repeat(2, axis=1)
    data = _measurements(rng, latent, variances, _names("point", items), ["x", "y"])
    return Simulated(data, cluster + 1, positions)


def traits(seed: int = 1, *, items: int = 60, dimensions: int = 13, clusters: int = 5) -> Simulated:
    """Traits scored on components, each from a study of its own size: variances differ a hundredfold."""
    rng = np.random.default_rng(seed)
    positions = rng.normal(0, 1, (clusters, dimensions))
    cluster = rng.permutation(np.arange(items) % clusters)
    latent = rng.normal(positions[cluster], 0.3)
    variances = 10 ** rng.uniform(-2, 0.3, (items, 1)) * rng.uniform(0.7, 1.3, dimensions)
    data = _measurements(rng, latent, variances, _names("trait", items), _names("PC", dimensions))
    return Simulated(data, cluster + 1, positions)


def correlated(seed: int = 1, *, items: int = 240) -> Simulated:
    """Three long, thin clusters: two lie side by side, and the third slopes the other way."""
    rng, positions = np.random.default_rng(seed), np.array([[-1.5, 1.5], [1.5, -1.5], [8, 7]])
    cluster = rng.permutation(np.arange(items) % 3)
    correlation, (first, second) = np.array([0.96, 0.96, -0.9])[cluster], rng.standard_normal((2, items))
    offsets = np.c_[first, correlation * first + np.sqrt(1 - correlation**2) * second]
    variances = rng.uniform(0.1, 0.4, (items, 2)) ** 2
    data = _measurements(rng, positions[cluster] + 2 * offsets, variances, _names("point", items), ["x", "y"])
    return Simulated(data, cluster + 1, positions)


def _clone_tree(rng: np.random.Generator, clones: int, samples: int) -> np.ndarray:
    """Each clone's cell fractions, its descendants' included. The first is the founder."""
    fractions = rng.dirichlet(np.full(clones, 0.7), samples).T
    fractions[fractions < 0.2 / clones] = 0
    # Every clone has cells of its own in some sample, or it could not be told from its child.
    fractions[np.arange(clones), fractions.argmax(axis=1)] += 1 / clones
    for clone in range(clones - 1, 0, -1):
        fractions[rng.integers(clone)] += fractions[clone]
    return fractions / fractions[0]


def _counts(
    rng: np.random.Generator,
    positions: np.ndarray,
    shares: np.ndarray,
    items: int,
    mean_depth: float,
    samples: list[str],
) -> Simulated:
    cluster = rng.choice(len(shares), items, p=shares)
    return Simulated(_reads(rng, positions[cluster], mean_depth, samples), cluster + 1, positions)


def _reads(
    rng: np.random.Generator,
    vafs: np.ndarray,
    mean_depth: float,
    samples: list[str],
    copy_number: CopyNumber | None = None,
) -> Counts:
    # Coverage varies by locus and by sample, as it does in a sequencing run.
    coverage = mean_depth * rng.gamma(25, 1 / 25, (len(vafs), 1)) * rng.uniform(0.85, 1.15, len(samples))
    depth = rng.poisson(coverage)
    table = partial(pd.DataFrame, index=pd.Index(_names("mut", len(vafs))), columns=samples)
    return Counts(table(rng.binomial(depth, vafs)), table(depth), copy_number, notes=SIMULATED)


def _measurements(
    rng: np.random.Generator, latent: np.ndarray, variances: np.ndarray, ids: list[str], columns: list[str]
) -> Measurements:
    table = partial(pd.DataFrame, index=pd.Index(ids), columns=columns)
    return Measurements(table(rng.normal(latent, np.sqrt(variances))), table(variances), notes=SIMULATED)


def _names(stem: str, count: int) -> list[str]:
    width = len(str(count))
    return [f"{stem}{number:0{width}}" for number in range(1, count + 1)]

"""Each sample's purity, from the rule that the trunk is in every tumour cell."""

import numpy as np

from sampler.data import CopyNumber, Counts
from sampler.models.counts.genotypes import CLONAL, Copies
from sampler.models.counts.reads import Reads
from sampler.selection.pilot import DECISIVE

MOST_ITEMS = 600
LEAST_TRUNK = 0.15
"""The least share of a sample's mutations that are clonal in it."""
PRECISION = 300.0
"""Reads are allowed to scatter a little, since overdispersion has not been chosen yet."""
ANY_PURITY = 0.92 ** np.arange(40)
NEARBY = np.linspace(0.85, 1.15, 31)
SUBCLONES = np.linspace(0.1, np.sqrt(CLONAL), 10) ** 2


def search(data: Counts, given: np.ndarray) -> np.ndarray:
    """A rough purity for each sample, from all its mutations."""
    everything = np.ones(len(data.ids), bool)
    return np.array([_best(data, j, everything, ANY_PURITY, purity) for j, purity in enumerate(given)])


def refine(data: Counts, given: np.ndarray, rough: np.ndarray, trunk: np.ndarray) -> np.ndarray:
    """A purity near the rough one for each sample, from the mutations of the trunk."""
    return np.array([_best(data, j, trunk, rough[j] * NEARBY, purity) for j, purity in enumerate(given)])


def _best(data: Counts, sample: int, items: np.ndarray, purities: np.ndarray, given: float) -> float:
    """The likeliest of these purities. A given one stands unless that is decisively likelier."""
    rows = np.flatnonzero(
        items & (data.alt[:, sample] >= 2) & (data.alt[:, sample] > 0.01 * data.depth[:, sample])
    )
    standing = 1.0 if np.isnan(given) else given
    if not len(rows):
        return standing
    rows = rows[:: -(-len(rows) // MOST_ITEMS)]
    purities = np.r_[standing, np.unique(purities.round(3).clip(0.001, 1))]
    profile = _profile(data, (rows, sample), purities)
    needed = 0 if np.isnan(given) else DECISIVE
    return float(purities[profile.argmax()] if profile.max() > profile[0] + needed else standing)


def _profile(data: Counts, at: tuple[np.ndarray, int], purities: np.ndarray) -> np.ndarray:
    """The log likelihood at each purity of a mixture, with its weights fitted by EM.

    Its components are the trunk on one copy and on several, subclones, germline variants and outliers.
    """
    assert data.copy_number
    # The axes are item, purity and component.
    alt, depth = (part[at].astype(float) for part in (data.alt, data.depth))
    given = CopyNumber(*(part[at][:, None, None] for part in data.copy_number))
    copies = Copies.of(given._replace(purity=purities[:, None]))
    several = [copies.vafs(np.ones(1), most) for most in (np.minimum(copies.major, 2), copies.major)]
    germline = [vaf.clip(0.001, 0.999) for vaf in (copies.germline_major, copies.germline_minor)]
    vafs = np.concatenate([*several, *germline, copies.vafs(np.r_[1, SUBCLONES], 1)], axis=2)
    reads = Reads(alt, depth, np.zeros(len(alt), bool))
    logs = reads.log_likelihood(vafs.reshape(len(alt), -1), PRECISION)
    # An outlier's VAF is uniform, which is the beta distribution with mean 1/2 and precision 2.
    ratios = np.exp(logs - reads.log_likelihood(np.array([0.5]), 2.0)).reshape(vafs.shape)
    # Halving the germline's likelihood keeps it from standing in for the trunk of a pure sample.
    parts = ratios[..., 4:5], ratios[..., :2].mean(axis=2, keepdims=True), ratios[..., 5:]
    others = ratios[..., 2:4].mean(axis=2, keepdims=True) / 2, np.ones_like(parts[0])
    table = np.ascontiguousarray(np.concatenate([*parts, *others], axis=2).transpose(1, 0, 2))

    weights = np.full((len(purities), table.shape[2], 1), 1 / table.shape[2])
    for _ in range(25):
        weights *= table.transpose(0, 2, 1) @ (1 / (table @ weights)) / len(alt)
        weights += 1e-9
        trunk = weights[:, :2].sum(axis=1, keepdims=True)
        weights[:, :2] *= np.maximum(trunk, LEAST_TRUNK) / trunk
        weights[:, 2:] *= (1 - np.maximum(trunk, LEAST_TRUNK)).clip(1e-9) / weights[:, 2:].sum(
            axis=1, keepdims=True
        )
    return np.log(table @ weights).sum(axis=(1, 2))

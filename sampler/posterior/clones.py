"""What each cluster of mutations is: the trunk; clonal, subclonal or absent in a sample; or suspect."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.counts.genotypes import CLONAL
from sampler.models.counts.model import CountsModel
from sampler.models.model import Quantity

MAJOR_CLUSTER = 0.05
"""The share of the clustered mutations that a cluster needs in order to be taken for the trunk."""
NEAR_THE_TOP = 0.02
"""A margin for samples with so little tumour that every cluster is near zero."""
ALL_CELLS = 0.9
"""A clone is reported as clonal from this fraction of the tumour cells on."""
ABSENT_BELOW = {Quantity.CELL_FRACTION: 0.02, Quantity.VAF: 0.01}
"""Miscalled bases can reach such positions. The two are the same in a pure, diploid sample."""
CROWDED_SHARE, CROWDED_RATIO = 1 / 3, 3
"""A suspect cluster has this share on one chromosome, and this many times the other mutations' share."""
FALSE_ALARM = 0.001
"""At most this is the chance that any cluster is suspect, if clusters have nothing to do with chromosomes."""


class Clones(NamedTuple):
    trunk: int | None  # counted from 0
    suspicions: list[str]  # for each cluster, why it is suspect, or ""
    table: pd.DataFrame


def judge(model: CountsModel, labels: np.ndarray, positions: np.ndarray) -> Clones:
    """From the point estimate's labels, and relabelled draws of its clusters' positions."""
    centres, sizes = model.centres(positions), np.bincount(labels[labels < FIRST_BACKGROUND])
    suspicions = crowding(labels, model.data.chromosomes)
    # Copy number that was missed lifts a suspect cluster above the true trunk, so it does not compete.
    sound, trunk = np.flatnonzero([not reason for reason in suspicions]), None
    if len(sound) and len(highest := sound[at_the_top(sizes[sound], centres.mean(axis=0)[sound])]):
        heights = centres.mean(axis=(0, 2))[highest].round(2)
        trunk = int(highest[np.lexsort((sizes[highest], heights))[-1]])
    return Clones(trunk, suspicions, _status_table(model, centres, trunk))


def at_the_top(sizes: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Whether each cluster is a major one that is at or near the top in every sample, as the trunk is."""
    major = sizes >= min(MAJOR_CLUSTER * sizes.sum(), sizes.max())
    return major & (centres >= CLONAL * centres[major].max(axis=0) - NEAR_THE_TOP).all(axis=1)


def crowding(labels: np.ndarray, chromosomes: np.ndarray) -> list[str]:
    """For each cluster, the chromosome that its mutations crowd onto, in words, or "".

    A clone's mutations are scattered over the genome. An error in copy number shifts those of one region.
    """
    reasons, known = [""] * (labels[labels < FIRST_BACKGROUND].max() + 1), chromosomes != ""
    names, codes = np.unique(chromosomes[known], return_inverse=True)
    everywhere = np.bincount(codes)
    for cluster in range(len(reasons)):
        inside = np.bincount(codes[labels[known] == cluster], minlength=len(names))
        size = inside.sum()
        if not 0 < size < len(codes):
            continue
        others = (everywhere - inside) / (len(codes) - size)
        by_chance = bdtrc(inside - 1, size, everywhere / len(codes)) * len(reasons) * len(names)
        crowded = (inside / size >= np.maximum(CROWDED_SHARE, CROWDED_RATIO * others)) & (
            by_chance < FALSE_ALARM
        )
        if crowded.any():
            worst = (inside * crowded).argmax()
            reasons[cluster] = (
                f"{inside[worst] / size:.0%} of its mutations are on chromosome {names[worst]}, "
                f"against {others[worst]:.0%} of the others"
            )
    return reasons


def _status_table(model: CountsModel, centres: np.ndarray, trunk: int | None) -> pd.DataFrame:
    """A row for each cluster in each sample. `centres` is draw x cluster x sample."""
    absent = centres < ABSENT_BELOW[model.quantity]
    states = {"absent": absent, "present": ~absent}
    if trunk is not None:
        whole = 1 if model.quantity is Quantity.CELL_FRACTION else centres[:, [trunk]]
        clonal = ~absent & (centres >= ALL_CELLS * whole)
        states = {"absent": absent, "subclonal": ~absent & ~clonal, "clonal": clonal}
    chances = pd.DataFrame({name: holds.mean(axis=0).ravel() for name, holds in states.items()})
    rows = pd.MultiIndex.from_product([range(1, centres.shape[1] + 1), model.data.samples])
    table = rows.to_frame(index=False, name=["cluster", "sample"])
    table = table.assign(status=chances.idxmax(axis=1), probability=chances.max(axis=1))
    return table.join(chances.reindex(columns=["clonal", "subclonal", "absent"]).add_prefix("p_"))

"""The simulated tumours of `shared/tumours`, which break the model's assumptions as real ones do."""

import importlib.util
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import sampler
from tests.conftest import SHARED


@cache
def simulator():
    spec = importlib.util.spec_from_file_location("tumour_simulator", SHARED / "tumours" / "simulate.py")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def read(tumour):
    with tempfile.TemporaryDirectory() as folder:
        tumour.table.to_csv(path := Path(folder) / "input.tsv", sep="\t", index=False)
        return sampler.read(path)


def homes(tumour, result):
    """The cluster that holds most of each true clone, or 0 for a background."""
    found = pd.Series(result.labels, result.data.ids).reindex(tumour.truth.index)
    real = tumour.truth.str.isdigit()
    return found[real].groupby(tumour.truth[real].astype(int)).agg(lambda each: each.mode().iloc[0])


def score(tumour, result):
    """The simulator's own score, with the coverage of the intervals and the error in purity."""
    clusters, samples = result.clusters.set_index("cluster"), [f"R{j + 1}" for j in range(len(tumour.purity))]
    scores = simulator().score(tumour, result.assignments.set_index("id")["cluster"].astype(float), clusters)
    found = clusters.reindex(homes(tumour, result))
    low, high = (found[[sample + end for sample in samples]].to_numpy() for end in ("_low", "_high"))
    used = [result.summary()["purity"][sample]["used"] for sample in samples]
    return scores | {
        "covered": int(((low <= tumour.fractions + 1e-6) & (tumour.fractions - 1e-6 <= high)).sum()),
        "intervals": low.size,
        "purity_error": np.abs(used - tumour.purity).max(),
    }


def rank_of_true_tree(tumour, result):
    """The probability of the trees that are likelier than the true one, among the true clones' clusters."""
    clusters = homes(tumour, result).to_numpy()
    trees = np.concatenate(result.tree.draws)
    above = trees[:, clusters - 1]
    # A cluster of a few stray mutations may stand between two clones.
    while (strays := (above > 0) & ~np.isin(above, clusters)).any():
        above = np.where(strays, np.take_along_axis(trees, above - 1, axis=1), above)
    distinct, counts = np.unique(above, axis=0, return_counts=True)
    true = counts[(distinct == np.r_[0, clusters[tumour.parents[1:]]]).all(axis=1)].sum()
    return counts[counts > true].sum() / counts.sum()

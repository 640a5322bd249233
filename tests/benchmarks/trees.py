"""Clone trees, beside Orchard and Pairtree, with the true clusters and from reads alone

Further simulations in the layout of shared/data/trees are read from the folder named by TREE_SIMULATIONS.
"""

import os
import time
from itertools import combinations
from pathlib import Path

import newick
import numpy as np
import pandas as pd

import sampler
from sampler.formats.layouts.clusters import read_clusters
from sampler.selection import select_for_given_clusters
from sampler.tree.tree import ancestry, infer_tree
from tests import labelled, tumours
from tests.benchmarks import peers
from tests.benchmarks.common import DATA, available, heading, row


def error(found, parents):
    """Half the squared distance of (ancestor, descendant, neither) from the truth, over pairs of clusters."""
    gap = found - ancestry(parents[None])
    return ((gap**2 + gap.T**2 + (gap + gap.T) ** 2) / 2)[np.triu_indices(len(parents), 1)].mean()


def compare(ssm):
    """The error and seconds of each tool. Ours leave out start-up, reading and the choice of likelihood."""
    params, data = ssm.with_suffix(".params.json"), sampler.read(ssm)
    truth = pd.read_csv(ssm.with_suffix(".parents.tsv"), sep="\t")["parent"].to_numpy()
    labels, model = (
        read_clusters(params, data.ids)[0].cat.codes.to_numpy(int),
        select_for_given_clusters(data, sampler.Settings()),
    )
    began = time.process_time()
    tree = infer_tree(model, labels)
    figures = [error(tree.ancestry.to_numpy(), truth), time.process_time() - began]
    for tool in ("orchard", "pairtree"):
        trees, chances, seconds = peers.clone_trees(tool, ssm, params) or (None,) * 3
        found = seconds and np.average([ancestry(each[None]) for each in trees], axis=0, weights=chances)
        figures += [seconds and error(found, truth), seconds]
    return figures


def holds_the_truth(kind, seed):
    """Whether the true tree is among those that hold 95% of the posterior. None if the clones are wrong."""
    tumour = tumours.simulator().simulate(kind, seed)
    result = sampler.fit(tumours.read(tumour))
    if not tumours.score(tumour, result)["right"]:
        return None
    return tumours.rank_of_true_tree(tumour, result) < 0.95


def published_ancestry():
    """Branch x branch for `microdissections`. R's ape numbers the tips first, and then the other nodes."""
    root = newick.read(DATA / "microdissections" / "PD45567_snv_tree_with_branch_length.tree")[0]
    nodes = sorted(root.walk(), key=lambda node: not node.is_leaf)
    return ancestry(np.array([[nodes.index(node.ancestor) + 1 if node.ancestor else 0 for node in nodes]]))


def nesting():
    """Pairs of clusters that are each 80% one published branch, with a relation at 0.8 or more."""
    data, branches = labelled.load(DATA, "microdissections")
    result = sampler.fit(data)
    shares = pd.crosstab(result.labels, branches.to_numpy(), normalize="index")
    homes = shares.idxmax(axis=1)[shares.max(axis=1) >= 0.8].astype(int)
    found, published, agreed = result.tree.ancestry, published_ancestry(), []
    for (a, home_a), (b, home_b) in combinations(homes.items(), 2):
        ours = np.array([found.loc[a, b], found.loc[b, a], 1 - found.loc[a, b] - found.loc[b, a]])
        theirs = published[home_a - 1, home_b - 1], published[home_b - 1, home_a - 1]
        if home_a != home_b and ours.max() >= 0.8:
            agreed.append((np.argmax([*theirs, 0.5]) == ours.argmax(), any(theirs)))
    agrees, nested = np.transpose(agreed)
    print(f"`microdissections`: {agrees.sum()} of {len(agrees)} decided pairs agree with the published tree,")
    print(f"and {agrees[nested].sum()} of the {nested.sum()} that it nests.")


def main():
    if not available("trees"):
        return
    compare(DATA / "trees" / "K10_S3.ssm")
    heading("Simulation", "Error", "CPU s", "Orchard's error", "CPU s", "Pairtree's error", "CPU s")
    for ssm in sorted((DATA / "trees").glob("*.ssm")):
        row(ssm.stem, *compare(ssm))
    if others := sorted(Path(os.environ.get("TREE_SIMULATIONS", DATA)).glob("*.ssm")):
        means = pd.DataFrame(map(compare, others), dtype=float).mean()
        row(f"Mean of {len(others)} others", *(None if np.isnan(mean) else mean for mean in means))
    nesting()
    kinds = [kind for kind in tumours.simulator().KINDS.values() if kind.samples != (1, 1)]
    held = pd.Series(
        [holds_the_truth(kind, 200 + 10 * k + j) for k, kind in enumerate(kinds) for j in range(4)]
    ).dropna()
    print(f"\nFrom reads alone, the 95% set has the true tree for {held.sum()} of {len(held)} tumours.")

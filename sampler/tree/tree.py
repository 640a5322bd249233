"""The posterior over trees, and its tables. Clusters count from 1, and parent 0 is no clone."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import newick
import numpy as np
import pandas as pd

from sampler.models.counts.model import CountsModel
from sampler.models.model import Model
from sampler.posterior.clones import crowding
from sampler.runtime.cores import in_parallel
from sampler.tree.chain import run_chain
from sampler.tree.evidence import OFF, Messages, evaluate
from sampler.tree.fractions import Fractions, cluster_fractions
from sampler.tree.prior import SPARSITIES, TOLERANCES
from sampler.tree.shares import draw_shares

CHAINS = 2
DRAW_BUDGET, DRAW_LIMITS = 40_000, (150, 4_000)
"""A chain keeps this number of draws over K^1.5, within these limits, and fewer with over four samples."""
OFF_COST = 8.0
"""The log prior odds against a cluster of one mutation being on no tree. Twice the log of its size is added,
so that of two clusters that contradict each other, the smaller is left off. A suspect cluster pays half."""
MAX_DISAGREEMENT = 0.35
"""The chains agree if no probability of ancestry differs by more between them."""
CREDIBLE = 0.95


class Alternative(NamedTuple):
    parents: np.ndarray  # as `Tree.parents`
    probability: float


class Tree:
    """`parents` is the best tree: for each cluster, its parent's number, 0 for none, or -1 if it fits no
    tree."""

    def __init__(
        self,
        fractions: Fractions,
        samples: Sequence[str],
        suspect: Sequence[bool] = (),
        seed: int = 1,
        draws: int | None = None,
    ) -> None:
        # Arrays in another order would be compiled for a second time.
        fractions = Fractions(*map(np.ascontiguousarray, fractions))
        self.observed, self.sizes, self.samples, self._seed = fractions, fractions.sizes, list(samples), seed
        clones = len(self.sizes)
        self._off_costs = (OFF_COST + 2 * np.log(self.sizes)) / (1 + np.array(suspect or [False] * clones))
        draws = draws or int(np.clip(DRAW_BUDGET / clones**1.5 / max(len(self.samples) / 4, 1), *DRAW_LIMITS))
        rngs = np.random.default_rng(seed).spawn(CHAINS)
        trees, levels = zip(
            *in_parallel(run_chain, repeat(fractions), repeat(self._off_costs), repeat(draws), rngs),
            strict=True,
        )
        self._levels = np.median(np.concatenate(levels), axis=0).astype(int)
        nodes = np.array(trees)[..., :clones]
        self.draws = np.where(nodes == OFF, OFF, (nodes + 1) % (clones + 1))
        """Chain x draw x cluster: the parents."""
        self.parents = self.alternatives[0].parents
        self.proportions = self._proportions()
        """On the best tree: each clone's own share of each sample, and its fraction with its descendants."""

    def __repr__(self) -> str:
        return f"Tree({len(self.order)} clones; {self.verdict})"

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """Every tree that was drawn, the likeliest first. Ties go to the tree with the likelier edges."""
        trees, counts = np.unique(np.concatenate(self.draws), axis=0, return_counts=True)
        support = np.log(self.parent_probabilities[np.arange(trees.shape[1]), trees]).sum(axis=1)
        # Among trees that were each drawn only a few times, the counts are mostly chance.
        order = np.lexsort((-support, -counts * (counts > 0.02 * counts.sum())))
        return [Alternative(trees[index], counts[index] / counts.sum()) for index in order]

    @cached_property
    def parent_probabilities(self) -> np.ndarray:
        """Cluster x parent's number. The last column, which -1 indexes, is for being on no tree."""
        draws, columns = np.concatenate(self.draws), len(self.sizes) + 2
        return np.array([np.bincount(each % columns, minlength=columns) for each in draws.T]) / len(draws)

    @cached_property
    def order(self) -> list[int]:
        """The clusters on the best tree, each followed by its descendants."""
        return depth_first(self.parents)

    @property
    def left_off(self) -> list[int]:
        return (np.flatnonzero(self.parents == OFF) + 1).tolist()

    @cached_property
    def edges(self) -> pd.DataFrame:
        clusters = np.arange(len(self.sizes))
        return pd.DataFrame(
            {
                "cluster": clusters + 1,
                "parent": pd.arrays.IntegerArray(self.parents.copy(), self.parents == OFF),
                "probability": self.parent_probabilities[clusters, self.parents],
                "note": np.where(self.parents == OFF, "fits no tree", ""),
            }
        )

    @cached_property
    def ancestry(self) -> pd.DataFrame:
        """The probability that the row's cluster is an ancestor of the column's."""
        numbers = pd.RangeIndex(1, len(self.sizes) + 1)
        return pd.DataFrame(self._ancestries.mean(axis=0), numbers.rename("cluster"), numbers)

    def _proportions(self) -> pd.DataFrame:
        messages = Messages.of(self.observed, self._off_costs)
        nodes = np.r_[np.where(self.parents == OFF, OFF, (self.parents - 1) % (len(self.sizes) + 1)), OFF]
        evaluate(messages, nodes, *self._levels)
        shares = np.roll(draw_shares(messages, np.random.default_rng(self._seed)), 1, axis=0)
        fractions, numbers = shares.copy(), [0, *sorted(self.order)]
        for cluster in reversed(self.order):
            fractions[self.parents[cluster - 1]] += fractions[cluster]
        table = pd.MultiIndex.from_product([numbers, self.samples]).to_frame(False, ["cluster", "sample"])
        for name, draws in (("share", shares[numbers]), ("fraction", fractions[numbers])):
            table[name] = draws.mean(axis=1).ravel()
            table[f"{name}_low"], table[f"{name}_high"] = np.quantile(draws, [0.025, 0.975], axis=1).reshape(
                2, -1
            )
        return table

    @property
    def newick(self) -> str:
        """The best tree. A branch's length is its number of mutations."""
        nodes = {0: newick.Node("0")}
        for cluster in self.order:
            nodes[cluster] = newick.Node(str(cluster), length=str(self.sizes[cluster - 1]))
            nodes[self.parents[cluster - 1]].add_descendant(nodes[cluster])
        return newick.dumps(nodes[0])

    @property
    def verdict(self) -> str:
        if np.ptp(self._ancestries, axis=0).max() > MAX_DISAGREEMENT:
            return "chains disagree"
        return "decided" if self.alternatives[0].probability > 0.5 else "undecided"

    @property
    def advice(self) -> str:
        """What the verdict means, and which clusters were left off, in sentences."""
        best, doubtful = self.alternatives[0].probability, (self.edges["probability"] < 0.8).sum()
        edges = f"a probability under 0.8 for {doubtful} of its {len(self.sizes)} edges."
        sentences = {
            "decided": [f"The best tree has probability {best:.2f}."],
            "undecided": [f"The data do not decide. The best tree has probability {best:.2f}, and {edges}"],
            "chains disagree": [f"The two chains found different trees. The best has {edges}"],
        }[self.verdict]
        if len(self.samples) == 1 and len(self.order) > 2:
            sentences.append("One sample seldom tells a chain of clones from a fork.")
        if self.left_off:
            names = ", ".join(map(str, self.left_off))
            sentences.append(
                f"Cluster{'s' * (len(self.left_off) > 1)} {names} would break the sum rule on any tree. "
                "The usual causes are wrong copy number, lost mutations and artefacts."
            )
        return " ".join(sentences)

    def summary(self) -> dict[str, Any]:
        """Plain values, fit for JSON."""
        held = np.sort([each.probability for each in self.alternatives])[::-1].cumsum()
        return {
            "verdict": self.verdict,
            "advice": self.advice,
            "probability": float(self.alternatives[0].probability),
            "credible_trees": int(np.searchsorted(held, CREDIBLE - 1e-9)) + 1,
            "left_off": self.left_off,
            "roots": (np.flatnonzero(self.parents == 0) + 1).tolist(),
            "sparsity": float(SPARSITIES[self._levels[0]]),
            "tolerance": float(TOLERANCES[self._levels[1]]),
        }

    @cached_property
    def _ancestries(self) -> np.ndarray:
        return np.array([ancestry(draws) for draws in self.draws])


def infer_tree(model: Model, labels: np.ndarray, draws: int | None = None) -> Tree:
    """From a model for read counts, and labels as the sampler has them: from 0, or a background's."""
    assert isinstance(model, CountsModel)
    suspect = [bool(reason) for reason in crowding(labels, model.data.chromosomes)]
    return Tree(
        cluster_fractions(model, labels), list(model.data.samples), suspect, model.settings.seed, draws
    )


def ancestry(trees: np.ndarray) -> np.ndarray:
    """Cluster x cluster: the share of these trees in which the row is an ancestor of the column."""
    clusters = trees.shape[1]
    counts, above = np.zeros((clusters, clusters)), trees.copy()
    while (above > 0).any():
        tree, cluster = np.nonzero(above > 0)
        np.add.at(counts, (above[tree, cluster] - 1, cluster), 1)
        above[tree, cluster] = trees[tree, above[tree, cluster] - 1]
    return counts / len(trees)


def depth_first(parents: np.ndarray, top: int = 0) -> list[int]:
    """The numbers of the clusters below `top`, each followed by its descendants."""
    children = (np.flatnonzero(parents == top) + 1).tolist()
    return [cluster for child in children for cluster in (child, *depth_first(parents, child))]

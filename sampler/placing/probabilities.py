"""Each new item's probabilities, as one step of the Gibbs sampler would give them, averaged over the draws.

In a draw with K clusters, item x joins cluster k with weight n_k p(x | k), a background of n_b with weight
(n_b + 1) p(x | b), and a new cluster with weight V(K + 1) / V(K) p(x), where V is for N + 1 items.
"""

import numpy as np
import pandas as pd

from sampler.data import Data
from sampler.errors import InputError
from sampler.models.backgrounds import FIRST_BACKGROUND, Background
from sampler.models.concentration import Concentration
from sampler.models.counts.model import CountsModel
from sampler.models.gaussian.model import GaussianModel
from sampler.models.model import Model
from sampler.placing.counts import new_mutations
from sampler.placing.gaussian import NewMeasurements
from sampler.placing.likelihood import NewItems
from sampler.posterior.matching import contingency, match
from sampler.runtime.snapshot import Snapshot

NEW_CLUSTER = "new cluster"
FEWEST_DRAWS, MOST_DRAWS, LABELS_USED = 100, 500, 2 * 10**6
"""The draws of a fit with many items differ less, so fewer of them are needed."""
LEAST_LOG_WEIGHT = -100.0
"""Relative to an item's greatest. The exponential is slow where it underflows."""


def place(snapshot: Snapshot, estimate: np.ndarray, new: Data) -> pd.DataFrame:
    """A row for every input item, in input order. `estimate` has the fitted items' labels."""
    if snapshot.outdated:
        raise InputError(
            "This run was made by an earlier dpscope, which had another likelihood for copy number. "
            "Fit it again before placing new items."
        )
    kinds = [Background(label) for label in snapshot.model.backgrounds().labels]
    chances = _probabilities(snapshot, estimate, new)
    clusters = len(chances) - len(kinds) - 1
    best = chances.argmax(axis=0)
    names = ["new", *range(1, clusters + 1), *(kind.setting for kind in kinds)]
    notes = np.array([NEW_CLUSTER, *[""] * clusters, *(kind.title for kind in kinds)], object)
    columns = {
        "cluster": pd.arrays.IntegerArray(best, (best == 0) | (best > clusters)),
        "probability": chances.max(axis=0),
        **{f"p_{name}": row for name, row in zip(names, chances, strict=True)},
        "note": notes[best],
    }
    table = pd.DataFrame(columns, new.ids).reindex(new.roster.index)
    table["note"] = table["note"].fillna(new.roster)
    return table.rename_axis("id").reset_index()


def _probabilities(snapshot: Snapshot, estimate: np.ndarray, new: Data) -> np.ndarray:
    """(A new cluster, the estimate's clusters, the backgrounds) x new item."""
    model, settings = snapshot.model, snapshot.settings
    labels, trace, positions = _draws(snapshot)
    items, backgrounds = _new_items(model, new, trace), model.backgrounds()
    # An item may need a cluster of its own even if the fit has reached its cap.
    prior = Concentration(
        len(estimate) + 1, settings.alpha_shape, settings.alpha_rate, settings.max_clusters + 1
    )
    places = np.r_[np.unique(estimate[estimate < FIRST_BACKGROUND]), backgrounds.labels]
    row_of_label = np.zeros(256, int)
    row_of_label[places] = 1 + np.arange(len(places))
    components = items.backgrounds.components.T

    total = np.zeros((1 + len(places), len(new.ids)))
    for draw, (drawn, position) in enumerate(zip(labels, positions, strict=True)):
        clusters = len(position)
        overlaps = contingency(estimate, drawn[None])[0, :, :clusters]
        # A tail has a component for each sample, and the last ones may have no fitted item to count.
        sizes = np.r_[backgrounds.sizes(drawn), np.zeros(len(model.data.samples))]
        weights = np.r_[
            [items.alone(draw) + prior.weights.log_new_cluster[clusters]],
            items.in_clusters(position),
            items.backgrounds.log_likelihoods.T + np.log1p(sizes[components]),
        ]
        weights[1 : 1 + clusters] += np.log(overlaps.sum(axis=0))[:, None]
        weights -= weights.max(axis=0)
        np.exp(np.maximum(weights, LEAST_LOG_WEIGHT, out=weights), out=weights)
        weights /= weights.sum(axis=0)
        rows = np.r_[0, row_of_label[_counterparts(overlaps)], row_of_label[backgrounds.labels]]
        for row, chances in zip(rows, weights, strict=True):
            total[row] += chances
    return total / len(labels)


def _counterparts(overlaps: np.ndarray) -> np.ndarray:
    """The label in the estimate that each cluster of a draw stands for.

    They are matched one to one, as for the fitted items. Any left over goes where most of its items are.
    """
    matched = match(overlaps[:FIRST_BACKGROUND])
    return np.where(matched >= 0, matched, overlaps.argmax(axis=0))


def _draws(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """The labels, trace and positions of evenly spaced draws from all the chains."""
    wanted = int(np.clip(LABELS_USED / len(snapshot.data.ids), FEWEST_DRAWS, MOST_DRAWS))
    at_most = max(wanted // len(snapshot.chains), 1)
    kept = [
        (chain.draws, index) for chain, index in zip(snapshot.chains, snapshot.kept(at_most), strict=True)
    ]
    positions = [
        draws.positions[first : first + clusters].astype(float)
        for draws, index in kept
        for first, clusters in zip(draws.offsets[index], draws.trace["clusters"][index], strict=True)
    ]
    trace = np.concatenate([draws.trace[index] for draws, index in kept])
    return np.concatenate(snapshot.kept_labels(at_most)), trace, positions


def _new_items(model: Model, new: Data, trace: np.ndarray) -> NewItems:
    if isinstance(model, CountsModel):
        return new_mutations(model, new)
    assert isinstance(model, GaussianModel)
    return NewMeasurements(model, new, trace)

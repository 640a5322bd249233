"""Positions and memberships of the point estimate's clusters, from draws relabelled to match it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.posterior.matching import contingency, match
from sampler.snapshot import Snapshot

DRAWS_A_CHAIN = 1000
SMALL_CLUSTER = 5
POOR_FIT = 0.05
"""The chance that data from the model have any item flagged."""


class Relabelled(NamedTuple):
    positions: np.ndarray  # draw x cluster x kind of parameter x sample
    probabilities: np.ndarray  # of each item's being in its own cluster


def relabel(snapshot: Snapshot, labels: np.ndarray) -> Relabelled:
    """Memberships match clusters one to one. A position is that of the most overlapping cluster."""
    draws = snapshot.kept_labels(DRAWS_A_CHAIN)
    tables = contingency(labels, np.concatenate(draws))
    stays = np.zeros(len(labels))
    for table, draw in zip(tables, np.concatenate(draws), strict=True):
        stays += match(table)[draw] == labels
    holders = tables.argmax(axis=2).reshape(*draws.shape[:2], -1)
    return Relabelled(np.concatenate(snapshot.positions_of(holders, DRAWS_A_CHAIN)), stays / len(tables))


def cluster_table(snapshot: Snapshot, labels: np.ndarray, relabelled: Relabelled) -> pd.DataFrame:
    """Each cluster's size, and its posterior mean and central 95% interval in each sample."""
    centres, sizes = snapshot.target.centres(relabelled.positions), np.bincount(labels)
    figures = np.stack(
        [centres.mean(axis=0, dtype=float), *np.quantile(centres, [0.025, 0.975], axis=0)], axis=2
    )
    names = [f"{sample}{suffix}" for sample in snapshot.data.samples for suffix in ("", "_low", "_high")]
    small = sizes < min(SMALL_CLUSTER, 0.05 * len(labels))
    parts = [
        pd.DataFrame({"cluster": np.arange(1, len(sizes) + 1), "size": sizes}),
        pd.DataFrame(figures.reshape(len(sizes), -1), columns=names),
        pd.DataFrame({"note": np.where(small, "small cluster", "")}),
    ]
    return pd.concat(parts, axis=1)


def assignment_table(snapshot: Snapshot, labels: np.ndarray, relabelled: Relabelled) -> pd.DataFrame:
    """A row for every input item, in input order."""
    data = snapshot.data
    measured = ~np.isnan(data.values)
    tails = snapshot.target.tails(*snapshot.target.predicted(np.median(relabelled.positions, axis=0)[labels]))
    poor = tails.min(axis=1) < POOR_FIT / measured.sum()
    notes = np.full(len(labels), "", object)
    notes[poor] = "fits its cluster badly in " + data.samples[tails[poor].argmin(axis=1)]
    notes[~measured.any(axis=1)] = "not measured in any sample"
    table = pd.DataFrame(
        {"cluster": pd.array(labels + 1, "Int64"), "probability": relabelled.probabilities, "note": notes},
        index=data.ids,
    ).reindex(data.roster.index)
    left_out = (data.roster != "").to_numpy()
    table.loc[left_out, ["cluster", "probability"]] = None
    table["note"] = np.where(left_out, data.roster, table["note"])
    return table.rename_axis("id").reset_index()

"""Positions and memberships of the point estimate's clusters, from draws relabelled to match it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.data import Data
from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.posterior.clones import Clones
from sampler.posterior.credible import Membership
from sampler.posterior.fit import Fit, cluster_numbers
from sampler.runtime.snapshot import Snapshot

DRAWS_A_CHAIN = 1000
SMALL_CLUSTER = 5


class Relabelled(NamedTuple):
    positions: np.ndarray  # draw x cluster x kind of parameter x sample
    probabilities: np.ndarray  # of each item's being in its own cluster


def relabel(snapshot: Snapshot, labels: np.ndarray) -> Relabelled:
    """Memberships match clusters one to one. A position is that of the most overlapping cluster."""
    draws = snapshot.kept_labels(DRAWS_A_CHAIN)
    membership = Membership(labels, np.concatenate(draws))
    holders = membership.tables.argmax(axis=2).reshape(*draws.shape[:2], -1)
    # A cluster whose items are all in backgrounds has no holder, and keeps the position of the draw before.
    held = membership.tables.sum(axis=2) > 0
    recent = np.maximum.accumulate(np.where(held, np.arange(len(held))[:, None], held.argmax(axis=0)), axis=0)
    positions = np.concatenate(snapshot.positions_of(holders, DRAWS_A_CHAIN))
    return Relabelled(positions[recent, np.arange(held.shape[1])], membership.of_own())


def intervals(draws: np.ndarray, limits: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """Central 95% intervals, which reach a limit if the draws pile up against it: a clone may be absent."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    near = 0.1 * (high - low)
    return np.where(low - near < limits[0], limits[0], low), np.where(
        high + near > limits[1], limits[1], high
    )


def cluster_table(
    snapshot: Snapshot, labels: np.ndarray, relabelled: Relabelled, fit: Fit, clones: Clones | None
) -> pd.DataFrame:
    """Each cluster's size, its posterior mean and 95% interval in each sample, and its spread."""
    centres, sizes = (
        snapshot.model.centres(relabelled.positions),
        np.bincount(labels[labels < FIRST_BACKGROUND]),
    )
    figures = np.stack(
        [centres.mean(axis=0, dtype=float), *intervals(centres, snapshot.model.limits)], axis=2
    )
    head = pd.DataFrame({"cluster": np.arange(1, len(sizes) + 1), "size": sizes})
    tail = pd.DataFrame({"observed_spread": fit.observed_spreads, "expected_spread": fit.expected_spreads})
    small = sizes < min(SMALL_CLUSTER, 0.05 * len(labels))
    tail["note"] = np.select([small, fit.too_wide], ["small cluster", "wider than the model expects"], "")
    if clones:
        tail["note"] = [
            "; ".join(filter(None, [note, reason and f"suspect: {reason}"]))
            for note, reason in zip(tail["note"], clones.suspicions, strict=True)
        ]
        tail["trunk"] = np.arange(len(sizes)) == clones.trunk
    taken = {*head, *tail, *(snapshot.data.samples + "_low"), *(snapshot.data.samples + "_high")}
    samples = [f"sample {name}" if name in taken else name for name in snapshot.data.samples]
    names = [f"{sample}{suffix}" for sample in samples for suffix in ("", "_low", "_high")]
    return pd.concat([head, pd.DataFrame(figures.reshape(len(sizes), -1), columns=names), tail], axis=1)


def assignment_table(data: Data, labels: np.ndarray, relabelled: Relabelled, fit: Fit) -> pd.DataFrame:
    """A row for every input item, in input order. The input's annotations follow the result's columns."""
    table = pd.DataFrame(
        {
            "cluster": cluster_numbers(labels),
            "probability": relabelled.probabilities,
            "note": fit.notes,
        },
        index=data.ids,
    ).reindex(data.roster.index)
    left_out = (data.roster != "").to_numpy()
    table.loc[left_out, ["cluster", "probability"]] = None
    table["note"] = np.where(left_out, data.roster, table["note"])
    annotations = data.annotations
    labelled = {"driver_label": data.drivers.reindex(table.index, fill_value="")} if len(data.drivers) else {}
    names = _without_clashes(annotations.columns, ["id", *table, *labelled])
    table = pd.concat([table, annotations.set_axis(names, axis=1)], axis=1).assign(**labelled)
    return table.rename_axis("id").reset_index()


def _without_clashes(names: pd.Index, own: list[str]) -> list[str]:
    """An input's column that is named like one of the table's own gets the prefix `input_`."""
    distinct = []
    for name in names:
        if name in own:
            while name in own or name in names:
                name = f"input_{name}"
        distinct.append(name)
    return distinct

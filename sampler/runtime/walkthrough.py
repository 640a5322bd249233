"""One iteration of the fast algorithm, taken apart to be shown move by move."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sampler.mcmc.chain import Chain
from sampler.mcmc.state import State
from sampler.mcmc.workspace import proposals, workspace
from sampler.models.model import Model
from sampler.posterior.matching import origins, renamed
from sampler.runtime.snapshot import Snapshot
from sampler.selection import settle


class Move(NamedTuple):
    name: str
    state: State  # after the move
    moved: np.ndarray  # whether each item changed cluster
    account: str


def moves(snapshot: Snapshot) -> list[Move]:
    """What the first chain's next iteration will do. The run is not disturbed.

    Allocation comes first, so a chain without split-merge reaches the same labels by the same random numbers.
    """
    model = settle(snapshot.model)
    chain = snapshot.chains[0].ready_for(model, 0)
    plain = model.with_settings(model.settings.replace(split_merge=False))
    whole = _next(chain, model)
    allocated, reallocated = _follow(chain.state, _next(chain, plain).state)
    regrouped, swept = _follow(allocated, whole.state)

    proposed = proposals(model).number
    outcome = "Every cluster stayed as it was."
    if swept.any():
        outcome = f"Those accepted moved {_items(swept)} at once. {_count(allocated, regrouped)}"
    shift = np.linalg.norm(model.centres(whole.state.positions) - model.centres(regrouped.positions), axis=1)
    choices = "a new one or a background" if len(model.backgrounds().labels) else "or a new one"
    recorded = whole.trace["alpha"][whole.trace["iteration"] == whole.iteration]
    return [
        Move(
            "Allocation",
            allocated,
            reallocated,
            f"Each item in turn chose a cluster, by its size and its fit, {choices}: "
            f"{_items(reallocated)} moved. {_count(chain.state, allocated)}",
        ),
        Move("Split-merge", regrouped, swept, f"{proposed} splits and merges were proposed. {outcome}"),
        Move(
            "Positions and α",
            whole.state,
            np.zeros_like(swept),
            f"Each cluster drew a new position from its items; the furthest moved by {shift.max():.2g}."
            + "".join(f" Given K = {whole.state.clusters}, α was drawn: {alpha:.2g}." for alpha in recorded),
        ),
    ]


def _next(chain: Chain, model: Model) -> Chain:
    return chain.advanced(workspace(model), model.settings.thin, 1)


def _follow(before: State, after: State) -> tuple[State, np.ndarray]:
    """`after` with surviving clusters still where they were, and which items changed cluster."""
    earlier = origins(before.labels, after.labels)
    positions = np.where((earlier >= 0)[:, None, None], before.positions[earlier], after.positions)
    return replace(after, positions=positions), renamed(after.labels, earlier) != before.labels


def _items(moved: np.ndarray) -> str:
    return "1 item" if moved.sum() == 1 else f"{moved.sum():,} items"


def _count(before: State, after: State) -> str:
    if before.clusters == after.clusters:
        return f"K stays at {after.clusters}."
    return f"K went from {before.clusters} to {after.clusters}."

"""A run's length as it now stands, which changes and checkpoints can move from what was asked for."""

import math
from typing import Any

from sampler.runtime.snapshot import Snapshot
from sampler.settings import Settings


def progress_fields(snapshot: Snapshot) -> dict[str, Any]:
    """The header's count and bar. Like the Iterations box, both count from the last change of posterior."""
    slowest = min(snapshot.chains, key=lambda chain: chain.iteration - chain.start)
    done, length = slowest.iteration - slowest.start, slowest.end - slowest.start
    asked, notes = snapshot.asked.iterations, []
    if slowest.start:
        notes.append(f"after {slowest.start:,} earlier")
    if slowest.doublings is not None:
        notes.append("length may double")
    elif asked is not None and asked < length:
        notes.append(f"already past {asked:,}")
    return {
        "iteration": f"{done:,} of {length:,}",
        "length": " · ".join(notes),
        "progress": snapshot.selection_progress if snapshot.status == "selecting" else done / length,
    }


def to_repeat(snapshot: Snapshot) -> Settings:
    """The settings under which a fresh run has this run's length and burn-in.

    They are those asked for, unless the length was changed part-way, which leaves the burn-in where it was.
    """
    asked, chain = snapshot.asked, snapshot.chains[0]
    changed = any("iterations" in change.settings for change in snapshot.changes)
    # While `end` is a checkpoint, there is no length to give yet.
    if not changed or chain.doublings is not None:
        return asked
    length, burn_in = chain.end - chain.start, chain.burn_in_end - chain.start
    if int(asked.burn_in * length) != burn_in:
        asked = asked.replace(burn_in=min(_shortest_share(burn_in, length), asked.param.burn_in.bounds[1]))
    return asked.replace(iterations=length)


def _shortest_share(part: int, whole: int) -> float:
    """The fraction with the fewest decimals that gives `part` when its share of `whole` is rounded down."""
    shares = (math.ceil(part * 10**digits / whole) / 10**digits for digits in range(12))
    return next((share for share in shares if int(share * whole) == part), (part + 0.5) / whole)

"""How long a run goes on. An automatic length depends on the draws alone, never on a clock."""

from dataclasses import replace
from itertools import combinations, repeat

import numpy as np

from sampler.mcmc.chain import Chain
from sampler.posterior.diagnostics import MAX_RHAT, MIN_AGREEMENT, MIN_ESS, Diagnostics, diagnose
from sampler.posterior.estimate import point_estimate
from sampler.posterior.matching import ari
from sampler.runtime.cores import in_parallel
from sampler.runtime.snapshot import Snapshot
from sampler.settings import Settings

ENOUGH_ESS = 1.25 * MIN_ESS
"""A margin over what the verdict asks for, since stopping on an estimate favours those that are too high."""
UNSETTLED_RHAT = 1.2
"""A few draws often give an R-hat of 1.1 by chance. One above this means that they are still burn-in."""
MOST_DOUBLINGS = 5
DOUBLINGS_TO_AGREE = 3
"""Where clusters overlap, the chains' point estimates may never agree, so that is not awaited for longer."""
COMPARED_DRAWS = 300


def after_checkpoint(snapshot: Snapshot) -> list[Chain]:
    """The chains, which have all reached a checkpoint, either ended or set to run to twice the length."""
    diagnostics, first = diagnose(snapshot), snapshot.chains[0]
    settled = all(map(_settled_early, snapshot.chains))
    settled &= not any(rhat > UNSETTLED_RHAT for rhat in diagnostics.rhat.values())
    if first.doublings == MOST_DOUBLINGS or (settled and _is_precise(snapshot, diagnostics)):
        return [replace(chain, doublings=None) for chain in snapshot.chains]
    assert first.doublings is not None
    length = 2 * (first.end - first.start)
    # Chains that have not settled start their kept draws afresh, unless the burn-in is to be short.
    burn_in = int(snapshot.settings.burn_in * length)
    afresh = not settled and burn_in >= length // 2
    return [
        replace(
            chain,
            doublings=first.doublings + 1,
            end=chain.start + length,
            burn_in_end=chain.start + burn_in if afresh else chain.burn_in_end,
        )
        for chain in snapshot.chains
    ]


def with_length(chains: list[Chain], settings: Settings) -> list[Chain]:
    """The chains under a new number of `iterations`. No draw is discarded, so none can end before it is now.

    A burn-in that is still under way takes the length that the new number gives it.
    """
    done = max(chain.iteration - chain.start for chain in chains)
    length = max(settings.iterations, done)
    burn_in = chains[0].burn_in_end - chains[0].start
    if done <= burn_in and (done <= (wanted := int(settings.burn_in * length)) or burn_in >= length):
        burn_in = max(wanted, done)
        length = max(length, burn_in + (settings.thin or 1))
    doublings = 0 if settings.automatic_length else None
    return [
        replace(c, burn_in_end=c.start + burn_in, end=c.start + length, doublings=doublings) for c in chains
    ]


def _is_precise(snapshot: Snapshot, diagnostics: Diagnostics) -> bool:
    if any(rhat > MAX_RHAT for rhat in diagnostics.rhat.values()):
        return False
    if any(ess < ENOUGH_ESS for ess in diagnostics.ess.values()):
        return False
    if (snapshot.chains[0].doublings or 0) >= DOUBLINGS_TO_AGREE:
        return True
    estimates = in_parallel(point_estimate, snapshot.kept_labels(COMPARED_DRAWS), repeat("credible"))
    return all(ari(*pair) >= MIN_AGREEMENT for pair in combinations(estimates, 2))


def _settled_early(chain: Chain) -> bool:
    """Whether the log posterior reached its kept level in the first half of burn-in.

    Chains that climb in rare steps can rest together on one of them, and then look as if they had converged.
    A step that was long in coming suggests that the next may be too.
    """
    iterations, halfway = chain.trace["iteration"], (chain.start + chain.burn_in_end) / 2
    early = chain.trace["log_posterior"][(chain.start < iterations) & (iterations <= halfway)]
    return not len(early) or early.max() >= np.quantile(chain.draws.trace["log_posterior"], 0.05) - 1e-6

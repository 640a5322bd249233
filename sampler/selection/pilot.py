"""A short chain, run in the caller's thread, from which selection learns."""

import time
from collections.abc import Callable

from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.models.model import Model
from sampler.runtime.cores import BATCH_SECONDS, core

Progress = Callable[[float], None]
"""Takes the share of the work that is done. It may raise an exception to stop the work."""


def run_pilot(model: Model, check: Callable[[], None], earlier: Chain | None = None) -> Chain:
    """Run to the end of the model's iterations, afresh or from an earlier pilot's state.

    `check` is called between batches, so that the pilot can be stopped.
    """
    chain = earlier.under(model.settings) if earlier else Chain.first(model, 0)
    algorithm, batch = workspace(model), 1
    while chain.iteration < chain.end:
        check()
        with core():
            began, before = time.perf_counter(), chain.iteration
            chain = chain.advanced(algorithm, None, batch)
        batch = max(1, int((chain.iteration - before) * BATCH_SECONDS / (time.perf_counter() - began)))
    return chain

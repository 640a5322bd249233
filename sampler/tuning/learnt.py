"""What the chains have learnt of the Gaussian model's priors."""

from typing import NamedTuple

import numpy as np

from sampler.runtime.snapshot import Snapshot
from sampler.tuning.prior import rounded


class LearntPrior(NamedTuple):
    """The draws of all chains, with their median and their central 95% interval."""

    draws: np.ndarray
    median: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: np.ndarray) -> LearntPrior:
        return cls(draws, *map(rounded, np.quantile(draws, [0.5, 0.025, 0.975])))

    def __str__(self) -> str:
        return f"{self.median:g} (95%: {self.low:g} to {self.high:g})"


def learnt_priors(snapshot: Snapshot) -> dict[str, LearntPrior]:
    """The posterior of each prior that is being learnt, by its name. Empty until there are draws."""
    trace = snapshot.kept_trace().ravel()
    return {name: LearntPrior.of(trace[name]) for name in snapshot.model.learnt if trace.size}

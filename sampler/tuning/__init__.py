"""Choosing priors: what one means, what two results differ in, and many fits at once."""

from sampler.tuning.cohort import fit_cohort, read_cohort
from sampler.tuning.comparison import Comparison, Outcome, compare
from sampler.tuning.grid import Sweep, sweep
from sampler.tuning.learnt import learnt_priors
from sampler.tuning.prior import cluster_prior, expect_clusters, expect_width

__all__ = [
    "Comparison",
    "Outcome",
    "Sweep",
    "cluster_prior",
    "compare",
    "expect_clusters",
    "expect_width",
    "fit_cohort",
    "learnt_priors",
    "read_cohort",
    "sweep",
]

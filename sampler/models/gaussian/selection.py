"""The choices that make one likelihood for measurements."""

from dataclasses import dataclass

from sampler.models.model import Selection


@dataclass(frozen=True, kw_only=True)
class GaussianSelection(Selection):
    """The defaults are the paper's model."""

    SETTINGS = ("algorithm", "standardise", "ignore_uncertainty", "outliers", "learn_priors", "covariance")

    origin: tuple[float, ...]
    """mu0, for each column."""
    unit: tuple[float, ...]
    """The root of the mean of the columns' variances, or of each column's own if they are standardised."""
    standardised: bool
    scale_ratio: float
    """The greatest standard deviation of a column over the least."""
    wild_values: int = 0
    """The number of values that had no part in `origin` and `unit`."""
    learns_priors: bool = False
    """Whether those of kappa0, alpha0 and beta0 that the user has not set are sampled."""
    correlated: bool = False

"""The choices that make one likelihood for read counts."""

from dataclasses import dataclass

from sampler.models.counts.reads import Threshold
from sampler.models.counts.tables import PositionPrior
from sampler.models.model import Selection
from sampler.settings import BINOMIAL_ONLY


@dataclass(frozen=True, kw_only=True)
class CountsSelection(Selection):
    """The defaults are the paper's model."""

    SETTINGS = ("algorithm", *BINOMIAL_ONLY)

    prior: PositionPrior = PositionPrior()
    precision: float | None = None
    """The beta-binomial's precision, or None for the binomial."""
    purity: tuple[float, ...] | None = None
    """The purity used for each sample, or None if positions are VAFs."""
    multiplicity: str = "one"
    """As the setting, but never "auto"."""
    allele_loss: bool = False
    threshold: Threshold = Threshold(2, 0.0)
    """What the caller seems to have asked of a mutation."""
    censored: bool = False
    """Whether a missing entry fell short of the threshold, or was not measured."""
    tail_limits: tuple[float, ...] = ()
    """The highest position that each sample's tail reaches."""

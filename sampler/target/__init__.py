"""From data and settings to the posterior that the chains explore."""

from sampler.data import Data
from sampler.settings import Settings
from sampler.target.base import Learnt, Target
from sampler.target.counts import CountsTarget
from sampler.target.gaussian import GaussianTarget

__all__ = ["CountsTarget", "GaussianTarget", "Learnt", "Target", "target_for"]


def target_for(data: Data, settings: Settings, learnt: Learnt | None = None) -> Target:
    """`settings` must be resolved. What an earlier target has `learnt` is held, where it still applies."""
    return (GaussianTarget if settings.model == "gaussian" else CountsTarget)(data, settings, learnt)

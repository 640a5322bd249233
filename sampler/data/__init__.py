"""Validated inputs: read counts, and measurements with their variances."""

from sampler.data.base import Data, match_names
from sampler.data.counts import COPY_NUMBER_BOUNDS, MAX_DEPTH, CopyNumber, Counts
from sampler.data.measurements import Measurements

__all__ = ["COPY_NUMBER_BOUNDS", "MAX_DEPTH", "CopyNumber", "Counts", "Data", "Measurements", "match_names"]

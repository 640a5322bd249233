"""The centre and the scale of the prior for measurements."""

import numpy as np

from sampler.data import Counts, Data
from sampler.errors import InputError
from sampler.models.gaussian.model import GaussianSelection
from sampler.settings import Settings

UNLIKE_SCALES = 5
"""The ratio of two columns' standard deviations beyond which one beta0 cannot suit both."""


def select(data: Data, settings: Settings) -> GaussianSelection:
    values = np.ma.masked_invalid(data.values)
    origin, varies = values.mean(axis=0).filled(0), values.ptp(axis=0).filled(0) > 0
    if not varies.any():
        raise InputError(
            "The values do not vary, so the Gaussian model has no scale for its prior. "
            "Give at least two items that differ."
        )
    reach = abs(values - origin).max(axis=0).filled(0)  # Squares of the values themselves could overflow.
    deviations = reach * ((values - origin) / np.where(varies, reach, 1)).std(axis=0, ddof=1)
    widest = float(deviations.max())
    ratio = widest / float(deviations[varies].min())
    common = widest * np.sqrt(((deviations / widest) ** 2).mean())
    unlike = ratio > UNLIKE_SCALES and not isinstance(data, Counts)
    standardised = settings.standardise == "always" or (settings.standardise == "auto" and unlike)
    unit = np.where(varies & standardised, deviations.filled(0), common)
    return GaussianSelection(
        made_under=GaussianSelection.settings_of(settings),
        origin=tuple(origin.tolist()),
        unit=tuple(unit.tolist()),
        standardised=standardised,
        scale_ratio=ratio,
    )

"""The centre and the scale of the prior for measurements, and whether any of them is an outlier."""

import numpy as np

from sampler.data import Counts, Data
from sampler.errors import InputError
from sampler.models.backgrounds import Background
from sampler.models.gaussian.selection import GaussianSelection
from sampler.settings import Settings

UNLIKE_SCALES = 5
"""The ratio of two columns' standard deviations beyond which one beta0 cannot suit both."""
WILD = 5
"""A value is wild if it is this many times further from its column's median than the middle 80% are wide."""
VAGUE = 5
"""A wild value is no outlier if it is within this many of its own standard deviations of the median."""
MOST_CORRELATED = 12
"""The most dimensions in which full covariance is tried unasked. Its cost grows with their cube."""


def propose(data: Data, settings: Settings) -> GaussianSelection:
    """What the settings fix and the values show. Whatever is left to pilot chains is off so far."""
    extended, values = settings.algorithm != "published", np.ma.masked_invalid(data.values)
    outliers = settings.outliers == "on"
    if extended and settings.outliers != "off" and not isinstance(data, Counts):
        distances, wild = _wild(values)
        noise = 0 if settings.ignore_uncertainty else np.sqrt(data.variances)
        outliers |= bool((wild & (distances > VAGUE * noise)).any())
        values = np.ma.masked_where(wild, values)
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
        pending=extended and (settings.learn_priors == "auto" or may_be_correlated(data, settings)),
        origin=tuple(origin.tolist()),
        unit=tuple(unit.tolist()),
        standardised=standardised,
        scale_ratio=ratio,
        wild_values=int(np.ma.count_masked(values) - np.isnan(data.values).sum()),
        backgrounds=(Background.OUTLIER,) if extended and outliers else (),
        learns_priors=extended and settings.learn_priors == "on",
        correlated=extended and settings.covariance == "full",
    )


def may_be_correlated(data: Data, settings: Settings) -> bool:
    return settings.covariance == "auto" and 2 <= data.shape[1] <= MOST_CORRELATED


def _wild(values: np.ma.MaskedArray) -> tuple[np.ndarray, np.ndarray]:
    """Each value's distance from its column's median, and whether it is wild."""
    seen = np.where(values.mask.all(axis=0), 0, values.filled(np.nan))
    low = np.nanquantile(seen, 0.1, axis=0, method="higher")
    high = np.nanquantile(seen, 0.9, axis=0, method="lower")
    distances, widths = abs(seen - np.nanmedian(seen, axis=0)), high - low
    return distances, (distances / WILD > widths) & (widths > 0) & (values.count(axis=0) >= 10)

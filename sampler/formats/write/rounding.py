"""A result's tables with the digits that mean something. `to_tsv` is also quicker with fewer values."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sampler.data import Counts

if TYPE_CHECKING:
    from sampler.result import Result

PROBABILITY_DECIMALS = 4
NARROWEST_FRACTION = 0.001
"""The interval of a clone that is in all cells or in none can have next to no width."""


def assignments(result: Result) -> pd.DataFrame:
    return result.assignments.round({"probability": PROBABILITY_DECIMALS})


def clusters(result: Result) -> pd.DataFrame:
    """A position and its interval end at the third figure of that interval's width."""
    table = result.clusters.copy()
    for first in range(2, 2 + 3 * len(result.data.samples), 3):
        names = table.columns[first : first + 3]
        widths = table[names[2]] - table[names[1]]
        if isinstance(result.data, Counts):
            widths = widths.clip(lower=NARROWEST_FRACTION)
        for name in names:
            table[name] = to_figures(table[name], 3, of=widths)
    return table.assign(
        **{name: to_figures(table[name], 3) for name in ("observed_spread", "expected_spread")}
    )


def fitted(result: Result) -> pd.DataFrame:
    """Four figures of each column's range. What is expected has the digits of what was observed."""
    table = result.fitted.copy()
    for name in table.select_dtypes(float):
        like = result.fitted[
            name.removesuffix("_expected") + "_observed" if name.endswith("_expected") else name
        ]
        width = like.max() - like.min() or abs(like.max())
        if 1e-250 < width < 1e250:
            table[name] = table[name].round(4 - int(np.ceil(np.log10(width))))
    return table


def trace(result: Result) -> pd.DataFrame:
    table = result.trace.round({"log_posterior": 2, "entropy": 4})
    return table.assign(alpha=to_figures(table["alpha"], 4))


def to_figures(values: pd.Series, figures: int, of: pd.Series | None = None) -> pd.Series:
    """Round each value at that significant figure of itself, or of its partner in `of`."""
    with np.errstate(divide="ignore"):
        decimals = figures - 1 - np.floor(np.log10(abs(values if of is None else of)))
    pairs = zip(values.tolist(), decimals.tolist(), strict=True)
    return pd.Series([round(v, int(d)) + 0.0 if np.isfinite(d) else v for v, d in pairs], values.index, float)

"""Whether expression values are logged, and the intensities behind them."""

import numpy as np

from sampler.errors import InputError

BASES = {"log2": 2.0, "ln": np.e, "log10": 10.0}
SCALES = ("auto", "linear", *BASES)
LOG2_PEAK = (12, 40)
"""Where the largest value of a log2 matrix lies. The natural log of a 16-bit intensity stays below 12."""


def intensities(values: np.ndarray, scale: str) -> tuple[np.ndarray, str]:
    """Gene x sample values with any log undone, and a sentence that says what they were taken for."""
    if scale not in SCALES:
        raise InputError(f"scale must be one of {', '.join(SCALES)}, not {scale!r}.")
    peak = np.nanmax(values)
    reason = "as asked"
    if scale == "auto":
        scale, reason = _evident_scale(values), f"since they run from {np.nanmin(values):.4g} to {peak:,.6g}"
    if scale == "linear":
        return values, f"The values were taken as not logged, {reason}."
    if peak * np.log10(BASES[scale]) > 30:
        raise InputError(f"The values reach {peak:,.6g}, which is too large for {scale}. Correct the scale.")
    return BASES[scale] ** values, f"The values were taken as {scale}, {reason}, and the log was undone."


def _evident_scale(values: np.ndarray) -> str:
    low, high, top = np.nanquantile(values, [0.1, 0.9, 0.99], axis=0)
    peak = np.nanmax(values)
    if top.min() > LOG2_PEAK[1] and peak > 100:
        return "linear"
    long_tailed = peak - high.mean() > 3 * (high - low).mean()
    if LOG2_PEAK[0] <= peak <= LOG2_PEAK[1] and not long_tailed and (values % 1 > 0).any():
        return "log2"
    raise InputError(
        f"The values run from {np.nanmin(values):.4g} to {peak:,.6g}, and do not show whether they are "
        f"logged in every sample. Set the scale to one of {', '.join(SCALES[1:])}, "
        "or switch the transform off."
    )

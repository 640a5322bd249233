"""The variance-stabilising transform of Huber et al. (2002), fitted as vsn2 fits it.

Gene k in sample i follows arsinh(a_i + b_i y_ki) = mu_k + e_ki, with e_ki ~ N(0, sigma^2). Profiling out
mu and sigma leaves, for n values with Y = a_i + b_i y_ki and residual sum of squares R,

    -log L = (n / 2) log R - sum log(b_i / sqrt(1 + Y^2)).

Genes that really differ between samples are trimmed: each round keeps the best-fitting genes in each
fifth of the genes, ranked by expression, and fits again. The lowest fifth is kept whole, as in `vsnLTS`.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, minimize

from sampler.errors import InputError

KEPT_SHARE, SLICES, ROUNDS, MIN_GENES = 0.9, 5, 7, 42
"""vsn2's defaults: the share of genes kept, the bands of expression, the rounds, and the fewest genes."""
MAX_SEARCHES = 50
BLOCK_VALUES = 30_000
"""Genes are taken in blocks that fit the processor's cache."""


class Calibration(NamedTuple):
    offsets: np.ndarray  # a, one for each sample
    factors: np.ndarray  # b

    def __call__(self, intensities: np.ndarray) -> np.ndarray:
        """The generalised log, which approaches log2 of a typical sample's high intensities."""
        transformed = np.arcsinh(self.offsets + self.factors * intensities)
        return transformed / np.log(2) - np.log2(2 * self.factors).mean()


def calibrate(intensities: np.ndarray) -> Calibration:
    """From gene x sample intensities that are not logged. NaN is a missing one."""
    # Values piled at a floor, such as counts of zero, would make the likelihood unbounded.
    usable = intensities > np.fmin.reduce(intensities)
    genes = usable.sum(axis=1) >= max(2, usable.shape[1] / 2)
    y = np.ascontiguousarray(np.where(usable, intensities, np.nan)[genes])
    if usable[genes].sum(axis=0).min() < MIN_GENES:
        raise InputError(
            f"The transform needs at least {MIN_GENES} expressed genes in every sample. "
            "Give the whole matrix, without empty samples, or switch the transform off."
        )
    low, high = np.nanquantile(y, [0.1, 0.75], axis=0)
    if (low == high).any():
        raise InputError("Most of a sample's values are equal. Remove it, or switch the transform off.")
    fit = Calibration(-low / (high - low), 1 / (high - low))
    kept = np.ones(len(y), bool)
    for _ in range(ROUNDS):
        fit = _most_likely(y[kept], fit)
        kept, before = _best_fitting(fit(y)), kept
        if (kept == before).all():
            break
    return fit


def _best_fitting(transformed: np.ndarray) -> np.ndarray:
    misfit, kept = np.nanvar(transformed, axis=1, ddof=1), np.ones(len(transformed), bool)
    ranks = pd.Series(np.nanmean(transformed, axis=1)).rank().to_numpy()
    slices = np.ceil(ranks * SLICES / len(ranks))
    for number in np.unique(slices[slices > 1]):
        genes = slices == number
        kept[genes] = misfit[genes] <= np.quantile(misfit[genes], KEPT_SHARE)
    return kept


def _most_likely(y: np.ndarray, fit: Calibration) -> Calibration:
    for _ in range(MAX_SEARCHES):
        fit, converged = _local_search(y, fit)
        if converged:
            return fit
    raise InputError("The transform did not converge. Check the scale, or switch the transform off.")


def _local_search(y: np.ndarray, start: Calibration) -> tuple[Calibration, bool]:
    """A better fit near the start, and whether it is the optimum.

    With x the start's Y, Y = exp(scale) (x + shift). Steps are scaled to have equal effects on the
    transformed values. That scaling holds only nearby, and so the search is short and bounded.
    """
    present = ~np.isnan(y)
    x = np.where(present, start.offsets + start.factors * y, 0)
    slope = present / (1 + x * x)
    both = (slope * x).sum(axis=0)
    information = np.array([[slope.sum(axis=0), both], [both, (slope * x * x).sum(axis=0)]]).T
    steps = np.linalg.inv(np.linalg.cholesky(information / present.sum()))
    count = 1 + x.size // BLOCK_VALUES
    blocks = list(zip(np.array_split(x, count), np.array_split(present.astype(float), count), strict=True))

    def parameters(point: np.ndarray) -> np.ndarray:
        return np.einsum("sij,si->js", steps, point.reshape(-1, 2))

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = _loss(blocks, *parameters(point))
        return value, np.einsum("sij,js->si", steps, gradient).ravel()

    max_step, options = 1 / np.sqrt(len(steps)), {"maxiter": 40, "maxcor": 20, "ftol": 1e-9}
    origin, bounds = np.zeros(2 * len(steps)), Bounds(-max_step, max_step)
    found = minimize(objective, origin, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    shift, scale = parameters(found.x)
    fit = Calibration(np.exp(scale) * (start.offsets + shift), np.exp(scale) * start.factors)
    return fit, found.nit < options["maxiter"] and np.abs(found.x).max() < max_step


def _loss(blocks: list[tuple], shift: np.ndarray, scale: np.ndarray) -> tuple[float, np.ndarray]:
    """-log L for each value, and its gradient as (shift, scale) x sample."""
    factor, counts = np.exp(scale), np.zeros(len(scale))
    squares, log_roots = 0.0, 0.0
    by_squares, by_roots = np.zeros((2, 2, len(scale)))
    for x, present in blocks:
        calibrated = factor * (x + shift)
        root = np.sqrt(1 + calibrated * calibrated)
        h = np.copysign(np.log(np.abs(calibrated) + root), calibrated) * present
        residuals = (h - (h.sum(axis=1) / present.sum(axis=1))[:, None]) * present
        squares += np.einsum("ks,ks->", residuals, residuals)
        log_roots += np.einsum("ks,ks->", np.log(root), present)
        counts += present.sum(axis=0)
        for total, slope in ((by_squares, residuals / root), (by_roots, present * calibrated / root**2)):
            total[0] += slope.sum(axis=0) * factor
            total[1] += np.einsum("ks,ks->s", slope, calibrated)
    by_roots[1] -= counts
    value = np.log(squares) / 2 + (log_roots - counts @ scale) / counts.sum()
    return value, by_squares / squares + by_roots / counts.sum()

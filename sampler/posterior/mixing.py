"""R-hat and the bulk effective sample size of Vehtari et al. (2021), for a chain x draw array.

ArviZ has both, and the tests compare them with it. Importing it takes longer than a small fit does.
"""

import numpy as np
from scipy.special import ndtri


def rhat(values: np.ndarray) -> float:
    """The larger of the R-hats for location and for spread. It is infinite for chains stuck apart."""
    halves = _split(values)
    location, spread = _normal_scores(halves), _normal_scores(abs(halves - np.median(halves)))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = [_pooled_variance(scores) / _within(scores) for scores in (location, spread)]
    return float(np.sqrt(np.fmax.reduce(ratios)))


def effective_sample_size(values: np.ndarray) -> float:
    """Autocorrelations are summed in pairs while those stay positive, and never rise (Geyer 1992)."""
    scores = _normal_scores(_split(values))
    draws = scores.shape[1]
    if not np.ptp(scores):
        return float(scores.size)
    spectrum = np.fft.rfft(scores - scores.mean(axis=1, keepdims=True), 2 * draws)
    covariances = np.fft.irfft(abs(spectrum) ** 2)[:, :draws].mean(axis=0) / draws
    correlations = 1 - (_within(scores) - covariances) / _pooled_variance(scores)
    correlations[0] = 1
    pairs = correlations[: draws // 2 * 2].reshape(-1, 2).sum(axis=1)
    autocorrelation_time = 2 * np.minimum.accumulate(pairs).clip(0).sum() - 1
    return float(scores.size / max(autocorrelation_time, 1 / np.log10(scores.size)))


def _split(values: np.ndarray) -> np.ndarray:
    half = values.shape[1] // 2
    return np.vstack([values[:, :half], values[:, -half:]])


def _normal_scores(values: np.ndarray) -> np.ndarray:
    """Each value's rank, as a normal quantile. Ties share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = counts.cumsum() - (counts - 1) / 2
    return ndtri((ranks - 3 / 8) / (values.size + 1 / 4))[places].reshape(values.shape)


def _within(scores: np.ndarray) -> float:
    return scores.var(axis=1, ddof=1).mean()


def _pooled_variance(scores: np.ndarray) -> float:
    return scores.var(axis=1).mean() + scores.mean(axis=1).var(ddof=1)

"""Whether to trust the draws, judged on quantities that do not depend on the labels."""

import math
from dataclasses import dataclass

import numpy as np

from sampler.posterior import mixing
from sampler.runtime.snapshot import Snapshot

QUANTITIES = {
    "clusters": "the number of clusters",
    "alpha": "α",
    "log_posterior": "the log posterior",
    "entropy": "the entropy of the cluster sizes",
}
MAX_RHAT = 1.05
MIN_ESS = 100
MIN_AGREEMENT = 0.95
MIN_DRAWS = 8
HUGE_RHAT = 10
"""Chains that each rest at a value of their own have an infinite R-hat, or a huge one after rounding."""


@dataclass(frozen=True)
class Diagnostics:
    rhat: dict[str, float]  # rank-normalised and split; NaN for a constant or very short trace
    ess: dict[str, float]  # bulk
    agreement: float  # the least adjusted Rand index between two chains' own point estimates, or NaN
    p_one_cluster: float
    verdict: str
    advice: str


def diagnose(snapshot: Snapshot, agreement: float = math.nan) -> Diagnostics:
    trace = snapshot.kept_trace()
    rhat, ess = {}, {}
    for name in QUANTITIES:
        rhat[name], ess[name] = _mixing(trace["log_alpha" if name == "alpha" else name])
    p_one = float((trace["clusters"] == 1).mean()) if trace.size else math.nan
    return Diagnostics(rhat, ess, agreement, p_one, *_verdict(snapshot, trace, rhat, ess, agreement))


def spell_rhat(rhat: float) -> str:
    return f"over {HUGE_RHAT}" if rhat > HUGE_RHAT else f"{rhat:.3f}"


def _mixing(values: np.ndarray) -> tuple[float, float]:
    # Sums over clusters differ in their last digits with the order of the clusters.
    values = np.round(values, 7)
    if values.shape[1] < MIN_DRAWS or not np.ptp(values):
        return math.nan, math.nan
    chains = values if len(values) > 1 else values[:, values.shape[1] % 2 :].reshape(2, -1)
    return mixing.rhat(chains), mixing.effective_sample_size(values)


def _verdict(
    snapshot: Snapshot, trace: np.ndarray, rhat: dict[str, float], ess: dict[str, float], agreement: float
) -> tuple[str, str]:
    settings = snapshot.settings
    longer = "Run more iterations." if snapshot.status == "finished" else "Let it run on."
    if snapshot.burning_in:
        return "burning in", "These draws come from before the end of burn-in. Let it run on."
    if trace.shape[1] < MIN_DRAWS:
        return "not converged", f"There are too few draws to judge. {longer}"
    capped = (trace["clusters"] == settings.max_clusters).mean()
    if capped > 0.01 and settings.max_clusters < len(snapshot.data.ids):
        return "at the cap", (
            f"{capped:.0%} of draws have the most clusters allowed, {settings.max_clusters}. "
            "Raise C (max_clusters) unless you mean to limit them."
        )
    if agreement < MIN_AGREEMENT:
        return "chains disagree", (
            f"The chains' point estimates differ (adjusted Rand index {agreement:.2f}), so another seed may "
            f"give other clusters. {longer} If they still differ, rely on the similarity matrix."
        )
    for name, words in QUANTITIES.items():
        if rhat[name] > MAX_RHAT:
            found = spell_rhat(rhat[name])
            return "not converged", f"R-hat of {words} is {found}, and should be under {MAX_RHAT}. {longer}"
        if ess[name] < MIN_ESS:
            return "not converged", f"ESS of {words} is {ess[name]:.0f}, below {MIN_ESS}. {longer}"
    compared = "The chains agree and" if agreement >= MIN_AGREEMENT else "The chains"
    return "converged", f"{compared} have mixed well."

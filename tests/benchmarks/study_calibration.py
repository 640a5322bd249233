"""Why the study's similarities are cautious: the R package, the paper's script, and data from the prior"""

import numpy as np
import pandas as pd

import sampler
from tests.benchmarks import peers, study_fits
from tests.benchmarks.common import heading, row
from tests.benchmarks.study import print_calibration
from tests.benchmarks.study_fits import PAIR_COLUMNS, by_decile, fit

CASES = [case for case in study_fits.CASES if case[2] == 1]
PRIOR_SEEDS = range(100)


def as_in_the_script(case):
    """The paper's script draws a variance for each value, where its text has one for each point."""
    (noise, uncertainty, _), example = case, study_fits.simulated(case)
    rng, centres = np.random.default_rng([*case, 2]), example.positions[example.truth - 1]
    variances = uncertainty * rng.chisquare(1, centres.shape)
    return sampler.Measurements(rng.normal(centres, np.sqrt(noise + variances)), variances), example.truth


def from_the_prior(seed, items=30):
    """A partition and clusters as the paper's priors expect them, with errors of about a cluster's width."""
    rng = np.random.default_rng([seed, 3])
    alpha, truth = rng.gamma(3, 1 / 4), [0]
    for item in range(1, items):
        truth.append(max(truth) + 1 if rng.random() < alpha / (alpha + item) else truth[rng.integers(item)])
    rho2, variances = 0.2 / rng.gamma(2, size=(items, 2)), 0.2 * rng.chisquare(1, (items, 2))
    centres = rng.normal(0, np.sqrt(rho2 / 0.5))
    return sampler.Measurements(
        rng.normal(centres[truth], np.sqrt(rho2[truth] + variances)), variances
    ), truth


def main():
    rows, gaps = [], []
    for case in CASES:
        example = study_fits.simulated(case)
        ours = fit(example.data, "DPMUnc", case[2]).psm()
        rows += by_decile(case, "dpscope", ours, example.truth)
        if found := peers.dpmunc_draws(example.data, 10_000, 10):
            draws = found[0][500:]
            theirs = (draws[:, :, None] == draws[:, None, :]).mean(axis=0)
            rows += by_decile(case, "The R package", theirs, example.truth)
            gaps += [(ours - theirs)[np.triu_indices(len(ours), 1)]]
        data, truth = as_in_the_script(case)
        rows += by_decile(case, "A variance for each value", fit(data, "DPMUnc", case[2]).psm(), truth)
    for seed in PRIOR_SEEDS:
        data, truth = from_the_prior(seed)
        rows += by_decile([0], "Data from the prior", fit(data, "DPMUnc", seed).psm(), truth)
    print_calibration(pd.DataFrame(rows, columns=PAIR_COLUMNS))
    if gaps:
        print()
        heading("Data sets", "Mean similarity, ours less R's", "Mean absolute difference")
        row(len(gaps), float(np.mean(gaps)), float(np.abs(gaps).mean()))

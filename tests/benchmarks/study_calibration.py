"""Why the study's similarities are cautious: the R package, and the paper's own script"""

import numpy as np
import pandas as pd

import sampler
from tests.benchmarks import peers, study_fits
from tests.benchmarks.common import heading, row
from tests.benchmarks.study import print_calibration
from tests.benchmarks.study_fits import PAIR_COLUMNS, by_decile, fit

CASES = [case for case in study_fits.CASES if case[2] == 1]


def as_in_the_script(case):
    """The paper's script draws a variance for each value, where its text has one for each point."""
    (noise, uncertainty, _), example = case, study_fits.simulated(case)
    rng, centres = np.random.default_rng([*case, 2]), example.positions[example.truth - 1]
    variances = uncertainty * rng.chisquare(1, centres.shape)
    return sampler.Measurements(rng.normal(centres, np.sqrt(noise + variances)), variances), example.truth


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
    print_calibration(pd.DataFrame(rows, columns=PAIR_COLUMNS))
    if gaps:
        print()
        heading("Data sets", "Mean similarity, ours less R's", "Mean absolute difference")
        row(len(gaps), float(np.mean(gaps)), float(np.abs(gaps).mean()))

"""Whole algorithms against posteriors that are known exactly."""

import json

import numpy as np
import pytest

import sampler
from tests import exact
from tests.exact_counts import PAPER, Tumour

PRIOR = {"alpha_shape": 3, "alpha_rate": 4}
ALT = [[1, 8, 0], [4, 6, 0], [5, 5, 1], [10, 0, 0], [7, 3, 2], [0, 2, 0]]
DEPTH = [[18, 22, 9], [20, 15, 12], [14, 19, 10], [21, 0, 7], [17, 16, 11], [12, 25, 0]]
VALUES = [[0.3, 1.0], [0.9, 0.1], [2.0, 2.5], [3.1, np.nan], [1.2, 1.9], [-0.8, 2.2]]
VARIANCES = [[0.1, 0.0], [0.4, 0.1], [0.02, 0.3], [0.5, np.nan], [3.0, 5.0], [0.2, 0.9]]

ALGORITHMS = pytest.mark.parametrize("algorithm", ["fast", "published"])


def draw(data, iterations=200_000, **settings):
    return sampler.fit(data, iterations=iterations, burn_in=0.01, **({"thin": 1} | PRIOR | PAPER | settings))


def cluster_shares(result):
    return np.bincount(result.trace["clusters"], minlength=len(result.data.ids) + 1)[1:] / len(result.trace)


@pytest.mark.parametrize(
    ("case", "algorithm"), [(c, "fast") for c in range(4)] + [(c, "published") for c in (0, 2, 3)]
)
def test_reference_posteriors(shared, case, algorithm):
    case = json.loads((shared / "reference/exact-posteriors.json").read_text())[case]
    if case["model"] == "binomial":
        data = sampler.Counts(case["alt"], case["depth"])
    else:
        data = sampler.Measurements(case["values"], case["variances"])
    priors = {name: case[name] for name in (*PRIOR, "kappa0", "alpha0", "beta0_scale") if name in case}
    result = draw(data, algorithm=algorithm, max_clusters=40, **priors)
    assert cluster_shares(result) == pytest.approx(case["p_clusters"], abs=0.01)
    assert result.psm() == pytest.approx(np.array(case["psm"]), abs=0.01)


@ALGORITHMS
@pytest.mark.parametrize("split_merge", [True, False])
def test_counts(algorithm, split_merge):
    result = draw(
        sampler.Counts(ALT, DEPTH), 400_000, algorithm=algorithm, split_merge=split_merge, max_clusters=40
    )
    assert exact.distance(result.draws, exact.posterior(exact.binomial_marginal(ALT, DEPTH), 6, 3, 4)) < 0.01


@pytest.mark.parametrize(
    ("algorithm", "split_merge"), [("fast", True), ("fast", False), ("published", False)]
)
@pytest.mark.parametrize("prior", [{}, {"kappa0": 0.05, "alpha0": 0.7, "beta0_scale": 0.02}])
def test_measurements(algorithm, split_merge, prior):
    data = sampler.Measurements(VALUES, VARIANCES)
    result = draw(data, 800_000, thin=2, algorithm=algorithm, split_merge=split_merge, **prior)
    truth = exact.posterior(exact.gaussian_marginal(VALUES, VARIANCES, **prior), 6, 3, 4)
    assert exact.distance(result.draws, truth) < 0.01


def test_ignoring_uncertainty_is_the_posterior_of_exact_values():
    result = draw(sampler.Measurements(VALUES, VARIANCES), ignore_uncertainty=True)
    truth = exact.posterior(exact.gaussian_marginal(VALUES, np.zeros((6, 2))), 6, 3, 4)
    assert exact.distance(result.draws, truth) < 0.01


@pytest.mark.parametrize("cap", [2, 3])
def test_a_binding_cap_restricts_the_posterior(cap):
    for data, marginal in (
        (sampler.Counts(ALT, DEPTH), exact.binomial_marginal(ALT, DEPTH)),
        (sampler.Measurements(VALUES, VARIANCES), exact.gaussian_marginal(VALUES, VARIANCES)),
    ):
        result = draw(data, max_clusters=cap, alpha_rate=0.5)
        assert exact.distance(result.draws, exact.posterior(marginal, 6, 3, 0.5, cap)) < 0.01
        assert result.diagnostics.verdict == "at the cap"


@pytest.mark.parametrize("depth", [100_000, 100_000_000])
def test_deep_coverage(depth):
    alt = np.round(0.3 * depth + np.array([[0, 1.5, 3, 5, 6.5, 9]]).T * np.sqrt(0.21 * depth))
    depths = np.full((6, 1), depth)
    result = draw(sampler.Counts(alt, depths), split_merge=False)
    assert exact.distance(result.draws, exact.posterior(exact.binomial_marginal(alt, depths), 6, 3, 4)) < 0.01


def test_more_clusters_and_dimensions_than_one_vector_holds():
    rng = np.random.default_rng(1)
    values, variances = rng.normal(size=(10, 11)), rng.uniform(0, 0.5, (10, 11))
    alt, depth = rng.binomial(3, rng.uniform(size=(10, 11))), np.full((10, 11), 3)
    for data, marginal in (
        (sampler.Counts(alt, depth), exact.binomial_marginal(alt, depth)),
        (sampler.Measurements(values, variances), exact.gaussian_marginal(values, variances)),
    ):
        truth = exact.cluster_posterior(marginal, 10, 16, 4)
        assert truth[8:].sum() > 0.02
        for algorithm in ("fast", "published"):
            result = draw(data, 100_000, algorithm=algorithm, alpha_shape=16, max_clusters=56)
            assert cluster_shares(result) == pytest.approx(truth, abs=0.01), algorithm


def test_a_changed_prior_reaches_the_new_posterior():
    run = sampler.start(sampler.Counts(ALT, DEPTH), iterations=1000, alpha_shape=50, alpha_rate=1, **PAPER)
    run.wait()
    run.update(iterations=200_000, burn_in=0.01, thin=1, max_clusters=3, **PRIOR)
    truth = exact.posterior(exact.binomial_marginal(ALT, DEPTH), 6, 3, 4, cap=3)
    assert exact.distance(run.result().draws, truth) < 0.01


def test_log_posterior_is_that_of_the_partition():
    result = draw(sampler.Counts(ALT, DEPTH), 200, chains=1)
    truth = exact.posterior(exact.binomial_marginal(ALT, DEPTH), 6, 3, 4)
    logs = [np.log(truth @ exact.frequencies(labels)) for labels in result.draws[0]]
    assert np.ptp(logs) > 1
    assert np.ptp(result.trace["log_posterior"] - logs) < 1e-6


@pytest.mark.parametrize(
    ("precision", "prior", "split_merge"),
    [(None, "uniform", True), (30, "uniform", False), (30, "sparse", True)],
)
def test_cell_fractions(precision, prior, split_merge):
    major, minor = np.array([[1, 2, 3, 2, 1, 1]]).T, np.array([[1, 0, 1, 2, 0, 0]]).T
    copies = sampler.CopyNumber(major, minor, np.array([[2, 2, 2, 2, 2, 1]]).T, [0.9, 0.6, 1], 0.01)
    options = {"overdispersion": precision or "none", "position_prior": prior, "split_merge": split_merge}
    result = draw(sampler.Counts(ALT, DEPTH, copies), 300_000, multiplicity="any", **options)
    tumour = Tumour(ALT, DEPTH, copies, multiplicity="any", precision=precision)
    marginal = tumour.marginal(shape=0.5 if prior == "sparse" else 1)
    assert exact.distance(result.draws, exact.posterior(marginal, 6, 3, 4)) < 0.01


def test_overdispersed_vafs():
    result = draw(sampler.Counts(ALT, DEPTH), 300_000, overdispersion=20, max_clusters=3)
    marginal = Tumour(ALT, DEPTH, precision=20).marginal()
    assert exact.distance(result.draws, exact.posterior(marginal, 6, 3, 4, cap=3)) < 0.01


def test_the_sparse_prior():
    result = draw(sampler.Counts(ALT, DEPTH), 400_000, position_prior="sparse")
    truth = exact.posterior(exact.binomial_marginal(ALT, DEPTH, a=0.5), 6, 3, 4)
    assert exact.distance(result.draws, truth) < 0.01

"""Full covariance, learnt priors and outliers, against enumeration and by simulation-based calibration."""

import numpy as np
import pytest
from scipy import stats

import sampler
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.models.gaussian import hyperprior
from sampler.selection import select
from tests import exact
from tests import exact_measurements as reference
from tests.exact_measurements import PAPER_PRIOR

SHAPE, RATE = 6, 4
PLAIN = {"alpha_shape": SHAPE, "alpha_rate": RATE, "max_clusters": 24}
PLAIN |= {"covariance": "diagonal", "learn_priors": "off", "outliers": "off"}
VALUES = np.array([[0.3, 1.0, 0.2], [0.9, 1.3, -0.5], [2.0, 2.5, -0.9], [2.6, 1.1, 0.4], [-0.8, 0.2, 1.1]])
GAPPED = np.where(VALUES == 2.5, np.nan, VALUES)
VARIANCES = np.array([[0.1, 0, 0.3], [0.4, 0.1, 0.05], [0.02, np.nan, 0.3], [3, 5, 0.2], [0.2, 0.9, 0.1]])
NOISY, EXACT = (GAPPED, VARIANCES), (VALUES, np.zeros((5, 3)))
OTHER_PRIOR = {"kappa0": 0.1, "alpha0": 1.2, "beta0_scale": 0.4}
TOLERANCE = 0.012


def draw(data, **settings):
    settings = {"iterations": 150_000, "burn_in": 0.01, "thin": 1, "chains": 1} | PLAIN | settings
    return sampler.fit(sampler.Measurements(*data), **settings)


@pytest.mark.parametrize(("prior", "split_merge"), [(PAPER_PRIOR, True), (OTHER_PRIOR, False)])
@pytest.mark.parametrize("data", [EXACT, NOISY], ids=["exact", "noisy"])
def test_full_covariance(data, prior, split_merge):
    values, variances = reference.in_prior_units(*data)
    if data is EXACT:
        marginal = reference.wishart_marginal(values, **prior)
    else:
        marginal = reference.noisy_wishart_marginal(values, variances, **prior)
    truth = exact.posterior(marginal, 5, SHAPE, RATE)
    diagonal = exact.posterior(exact.gaussian_marginal(*data, **prior), 5, SHAPE, RATE)
    assert abs(truth - diagonal).sum() / 2 > 2 * TOLERANCE, "the data cannot tell the two models apart"
    result = draw(data, covariance="full", split_merge=split_merge, **prior)
    assert exact.distance(result.draws, truth) < TOLERANCE


@pytest.mark.parametrize(
    ("covariance", "data", "held"),
    [("diagonal", NOISY, {}), ("diagonal", EXACT, {"alpha0": 3}), ("full", EXACT, {})],
)
def test_learnt_priors(covariance, data, held):
    values, variances = reference.in_prior_units(*data)
    grid, log_hyperprior = reference.hyperprior_grid(held)
    if covariance == "full":
        marginal = reference.wishart_marginal(values, **grid)
    else:
        marginal = reference.diagonal_marginal(values, variances, **grid)
    truth = reference.joint_posterior(marginal, log_hyperprior, 5, SHAPE, RATE)
    result = draw(data, covariance=covariance, learn_priors="on", iterations=200_000, **held)
    assert exact.distance(result.draws, truth.sum(axis=(1, 2, 3))) < TOLERANCE
    for name in grid.keys() - held.keys():
        expected = (truth * np.log(grid[name])).sum()
        assert np.log(result.trace[name]).mean() == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
def test_outliers(covariance):
    scaled = reference.in_prior_units(*NOISY)
    if covariance == "full":
        marginal = reference.noisy_wishart_marginal(*scaled, **PAPER_PRIOR)
    else:
        marginal = exact.gaussian_marginal(*scaled)
    truth = exact.labelled_posterior(marginal, reference.outlier_background(*scaled), SHAPE, RATE)
    result = draw(NOISY, covariance=covariance, outliers="on", iterations=400_000)
    labels = np.where(result.draws == 0, reference.OUTLIER, result.draws - 1)
    assert exact.labelled_distance(labels, truth) < TOLERANCE


ITEMS, REPEATS = 20, 150
NARROW = np.array([1.0, 0.4, 1.0])
"""The hyperprior's log deviations for calibration. Short chains cannot cross the real ones."""


def simulate(rng, covariance, learn_priors):
    """Data from the prior, and the statistics of the truth."""
    alpha, labels = rng.gamma(SHAPE, 1 / RATE), [0]
    for item in range(1, ITEMS):
        is_new = rng.random() < alpha / (alpha + item)
        labels.append(max(labels) + 1 if is_new else labels[rng.integers(item)])
    prior = np.array([*PAPER_PRIOR.values()]) * np.exp(rng.normal(0, NARROW * (learn_priors == "on")))
    (kappa0, alpha0, beta0), clusters = prior, max(labels) + 1
    if covariance == "full":
        sigmas = stats.invwishart.rvs(2 * alpha0 + 2, 2 * beta0 * np.eye(3), clusters, rng).reshape(-1, 3, 3)
    else:
        sigmas = beta0 / rng.gamma(alpha0, size=(clusters, 3, 1)) * np.eye(3)
    roots, variances = np.linalg.cholesky(sigmas), rng.gamma(0.5, 0.2, (ITEMS, 3))
    centres = np.matvec(roots, rng.normal(size=(clusters, 3))) / np.sqrt(kappa0)
    latents = centres[labels] + np.matvec(roots[labels], rng.normal(size=(ITEMS, 3)))
    values = np.where(rng.random((ITEMS, 3)) < 0.05, np.nan, rng.normal(latents, np.sqrt(variances)))
    truth = {"alpha": alpha, "clusters": clusters, "size": labels.count(0), "centre": centres[0, 2]}
    truth |= {"variance": sigmas[0, 2, 2]} | ({"covariance": sigmas[0, 2, 1]} if covariance == "full" else {})
    truth |= dict(zip(PAPER_PRIOR, prior, strict=True)) if learn_priors == "on" else {}
    return sampler.Measurements(values, np.where(np.isnan(values), np.nan, variances)), truth


@pytest.mark.parametrize(
    ("covariance", "learn_priors"), [("diagonal", "on"), ("full", "off"), ("full", "on")]
)
def test_ranks_are_uniform(covariance, learn_priors, monkeypatch):
    monkeypatch.setattr(hyperprior, "LOG_DEVIATIONS", NARROW)
    rng, ranks = np.random.default_rng(0), []
    settings = PLAIN | {"covariance": covariance, "learn_priors": learn_priors}
    for seed in range(REPEATS):
        data, truth = simulate(rng, covariance, learn_priors)
        model = select(data, sampler.Settings(iterations=600, burn_in=0.2, seed=seed, **settings))
        model.values, model.variances = data.values, data.variances  # The prior's units, whatever the data
        chain, compiled = Chain.first(model, 0).ready_for(model, 0), workspace(model)
        while chain.iteration < chain.end:
            chain = chain.advanced(compiled, 12, chain.end)
        kept = chain.draws
        first = kept.positions[kept.offsets + kept.labels[:, 0]]
        drawn = {name: kept.trace[name] for name in kept.trace.dtype.names}
        drawn |= {"size": (kept.labels == kept.labels[:, :1]).sum(axis=1), "centre": first[:, 0, 2]}
        drawn |= {"variance": first[:, 1, 2], "covariance": first[:, -1, 1]}
        gaps = np.array([drawn[name] - value for name, value in truth.items()])
        below, ties = (gaps < 0).sum(axis=1), (gaps == 0).sum(axis=1)
        ranks.append((below + rng.uniform(size=len(truth)) * (ties + 1)) / (len(kept) + 1))
    assert stats.kstest(np.array(ranks), "uniform", axis=0).pvalue.min() > 0.001

"""Measurements that break the paper's model get their true clusters by default, and others keep that
model."""

import numpy as np
import pytest

import sampler
from sampler import simulate
from sampler.posterior.matching import ari
from sampler.selection import select
from tests import hard_measurements


@pytest.mark.parametrize("case", hard_measurements.CASES)
def test_hard_cases(case):
    data, truth = hard_measurements.CASES[case](np.random.default_rng(2))
    result = sampler.fit(data, iterations=500)
    assert result.labels.max() == truth.max() + 1 and ari(result.labels, truth) > 0.9


def test_a_wild_value_is_named_and_does_not_set_the_scale():
    data, _ = hard_measurements.wild_value(np.random.default_rng(2))
    result = sampler.fit(data, iterations=200)
    assert result.assignments["note"][7] == "outlier" and result.labels[7] == 0
    assert max(result.snapshot.model.selection.unit) < 5


def test_clean_data_keep_the_papers_model():
    data = simulate.traits().data
    default, published = (
        select(data, sampler.Settings(algorithm=name)).selection for name in ("fast", "published")
    )
    assert not (default.learns_priors or default.correlated or default.backgrounds)
    assert (default.origin, default.unit) == (published.origin, published.unit)


def test_a_prior_that_is_set_stands_even_at_the_papers_value():
    data, _ = hard_measurements.one_cluster(np.random.default_rng(2), 30, 20)
    run = sampler.start(data, iterations=200, alpha0=2.0)
    assert {"kappa0", "beta0_scale"} <= set(run.result().trace) and "alpha0" not in run.result().trace
    run.update(kappa0=0.5)
    assert "kappa0" not in run.result().trace and run.result().trace["beta0_scale"].nunique() > 10


def test_a_saved_run_with_learnt_priors_and_correlation_goes_on_unchanged(tmp_path):
    data, _ = hard_measurements.correlated(np.random.default_rng(2), 60, 3)
    settings = {"iterations": 60, "covariance": "full", "learn_priors": "on", "outliers": "on"}
    run = sampler.start(data, paused=True, **settings)
    run.step(40)
    run.wait()
    run.save(tmp_path / "half.dpscope")
    loaded = sampler.load(tmp_path / "half.dpscope")
    loaded.resume()
    assert loaded.result().trace.equals(sampler.fit(data, **settings).trace)


def test_covariance_can_change_while_the_chains_run():
    data, _ = hard_measurements.correlated(np.random.default_rng(2), 200, 4)
    run = sampler.start(data, iterations=200, covariance="diagonal")
    assert run.result().labels.max() > 1
    run.update(covariance="full")
    assert run.result().labels.max() == 1
    run.update(covariance="diagonal")
    assert run.result().labels.max() > 1

"""The default likelihood gives the right clones, and says what it is."""

import numpy as np
import pandas as pd
import pytest

import sampler
from sampler import simulate
from sampler.mcmc.workspace import workspace
from sampler.models.counts.binomial import Binomial
from sampler.models.model import Quantity
from sampler.posterior.matching import ari
from sampler.selection import select
from tests import labelled


def model_of(data, **settings):
    model = select(data, sampler.Settings(**settings))
    return model, workspace(model)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("mixing", 0.96),
        ("aml28", 0.95),
        ("aml1", 0.96),
        ("microdissections", 0.91),
        ("breast-a7", 0.85),
        ("ball", 0.847),
    ],
)
def test_public_data_with_default_settings(shared, name, least):
    data, labels = labelled.load(shared / "data", name)
    assert labels.notna().mean() > 0.7
    assert labelled.score(sampler.fit(data).labels, labels) >= least


@pytest.mark.parametrize("key", ["tumour", "microdissections"])
def test_binomial_data_keep_the_conjugate_model(key):
    model, algorithm = model_of(simulate.EXAMPLES[key].make().data)
    assert isinstance(algorithm.model, Binomial) and model.description()["name"] == "binomial"
    assert ("sparse" in model.description()["reason"]) == (key == "microdissections")


def test_the_example_with_copy_number_is_recovered_within_its_intervals():
    example = simulate.EXAMPLES["aneuploid-tumour"].make()
    result = sampler.fit(example.data)
    likelihood = result.summary()["likelihood"]
    assert likelihood["name"] == "beta-binomial on cell fractions" and 150 < likelihood["precision"] < 400
    assert result.labels.max() == 6 and ari(result.labels, example.truth) > 0.85
    truth = example.positions[pd.crosstab(result.labels, example.truth).idxmax(axis=1) - 1]
    low, high = (result.clusters.filter(like=end).to_numpy() for end in ("_low", "_high"))
    assert ((low <= truth) & (truth <= high)).mean() > 0.8
    spreads = result.clusters["observed_spread"] / result.clusters["expected_spread"]
    assert spreads.between(0.7, 1.2).all()


def test_the_choice_can_be_overridden_and_published_stays_the_papers():
    data = simulate.aneuploid_tumour(items=60).data
    assert model_of(data, overdispersion=77)[0].description()["precision"] == 77
    assert model_of(data, overdispersion="none")[0].description()["name"] == "binomial on cell fractions"
    model, algorithm = model_of(data, algorithm="published", overdispersion=77, position_prior="sparse")
    assert (model.quantity, algorithm.model.a, algorithm.model.b) == (Quantity.VAF, 1, 1)
    assert "does not use copy number" in model.description()["reason"]


@pytest.mark.parametrize(("prior", "survives"), [("auto", True), ("uniform", False)])
def test_a_private_clone_of_thirty_among_two_hundred_samples(prior, survives):
    rng = np.random.default_rng(1)
    truth = np.repeat(np.arange(6), [30, 30, 200, 200, 200, 200])
    depth = rng.poisson(35, (len(truth), 200))
    data = sampler.Counts(rng.binomial(depth, 0.3 * np.eye(6, 200)[truth]), depth)
    assert (ari(sampler.fit(data, iterations=300, position_prior=prior).labels, truth) > 0.99) == survives


def test_a_driver_without_reads_is_flagged_with_its_own_vaf():
    rng = np.random.default_rng(2)
    alt = rng.binomial(40, 0.45, (300, 8))
    alt[7, 3] = 0
    result = sampler.fit(sampler.Counts(alt, np.full_like(alt, 40)), iterations=300, max_clusters=1)
    assert result.assignments["note"][7].startswith("fits its cluster badly in sample 4: 0 against 0.4")
    assert result.summary()["poor_fits"] == 1
    assert result.fitted.loc[7, ["sample 4_observed", "sample 4_expected"]].tolist() == pytest.approx(
        [0, 0.45], abs=0.02
    )


def test_a_cluster_wider_than_its_likelihood_is_flagged():
    data = simulate.aneuploid_tumour(items=200, clones=1, altered=None, precision=50).data
    result = sampler.fit(data, iterations=50, max_clusters=1, overdispersion="none")
    assert result.clusters["note"].tolist() == ["wider than the model expects"]


def test_more_clones_than_a_pilot_first_allows_are_not_taken_for_overdispersion():
    rng, truth = np.random.default_rng(1), np.arange(650) // 5
    depth = np.full((650, 8), 500)
    data = sampler.Counts(rng.binomial(depth, rng.uniform(0.05, 0.5, (130, 8))[truth]), depth)
    result = sampler.fit(data, max_clusters=250, iterations=200)
    assert result.summary()["likelihood"]["name"] == "binomial" and ari(result.labels, truth) == 1
    assert sampler.fit(data, iterations=100).diagnostics.verdict == "at the cap"


def test_small_clones_that_a_pilot_cannot_separate_are_not_overdispersion(shared):
    data = labelled.load(shared / "data", "liver-simulated")[0]
    assert model_of(data.take(np.arange(0, len(data.ids), 2)))[0].description()["name"] == "binomial"

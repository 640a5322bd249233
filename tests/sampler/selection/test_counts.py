"""The default likelihood gives the right clones, and says what it is."""

import numpy as np
import pandas as pd
import pytest

import sampler
from sampler import simulate
from sampler.models.counts.binomial import Binomial
from sampler.posterior.matching import ari
from tests import labelled


def target_of(data, **settings):
    target = sampler.start(data, paused=True, **settings).snapshot().target
    return target, target.workspace()


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("mixing", 0.95),
        ("aml28", 0.95),
        ("aml1", 0.95),
        ("microdissections", 0.9),
        ("breast-a7", 0.85),
        ("ball", 0.75),
    ],
)
def test_public_data_with_default_settings(shared, name, least):
    data, labels = labelled.load(shared / "data", name)
    assert labels.notna().mean() > 0.7
    assert labelled.score(sampler.fit(data).labels, labels) >= least


@pytest.mark.parametrize("key", ["tumour", "microdissections"])
def test_binomial_data_keep_the_conjugate_model(key):
    target, algorithm = target_of(simulate.EXAMPLES[key].make().data)
    assert isinstance(algorithm.model, Binomial) and target.description()["name"] == "binomial"
    assert ("sparse" in target.description()["reason"]) == (key == "microdissections")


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
    assert target_of(data, overdispersion=77)[0].description()["precision"] == 77
    assert target_of(data, overdispersion="none")[0].description()["name"] == "binomial on cell fractions"
    target, algorithm = target_of(data, algorithm="published", overdispersion=77, position_prior="sparse")
    assert (target.quantity, algorithm.model.a, algorithm.model.b) == ("VAF", 1, 1)
    assert "does not use copy number" in target.description()["reason"]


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

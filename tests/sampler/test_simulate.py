import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from sampler import InputError, simulate
from sampler.simulate import EXAMPLES

SHAPES = {
    "tumour": (2_000, 2, 6),
    "aneuploid-tumour": (600, 3, 6),
    "neutral-tail": (1_500, 1, 2),
    "microdissections": (2_000, 15, 12),
    "microdissections-large": (50_000, 15, 21),
    "three-clusters": (30, 2, 3),
    "traits": (60, 13, 5),
    "correlated": (240, 2, 3),
}


@pytest.mark.parametrize("key", EXAMPLES)
def test_an_example_is_what_it_says(key):
    items, samples, clusters = SHAPES[key]
    made = EXAMPLES[key].make()
    assert made.data.shape == (items, samples)
    assert made.positions.shape == (clusters, samples)
    assert set(made.truth) == set(range(key != "neutral-tail", clusters + 1))
    assert EXAMPLES[key].description.startswith("Simulated")
    assert f"{items:,}" in EXAMPLES[key].description


@pytest.mark.parametrize("key", EXAMPLES)
def test_the_seed_decides_the_data(key):
    first, again, other = (EXAMPLES[key].make(seed=seed, items=50).data.values for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("key", ["tumour", "microdissections"])
def test_reads_are_binomial_about_the_true_positions(key):
    made = EXAMPLES[key].make()
    vaf, depth = made.positions[made.truth - 1], made.data.depth
    present = vaf > 0
    z = (made.data.alt - vaf * depth)[present] / np.sqrt(vaf * (1 - vaf) * depth)[present]
    assert not made.data.alt[~present].any()
    assert (z.mean(), z.var()) == pytest.approx((0, 1), abs=0.07)


@pytest.mark.parametrize(("samples", "clones"), [(1, 1), (2, 3), (15, 29), (200, 15)])
def test_microdissected_clones_nest_or_are_apart(samples, clones):
    positions = simulate.microdissections(items=10, samples=samples, clones=clones).positions
    assert len(positions) == clones
    for k, older in enumerate(positions):
        for younger in positions[k + 1 :]:
            assert (younger <= older).all() or not (younger * older).any()


def test_a_neutral_tail_has_as_many_mutations_in_each_step_of_the_reciprocal_vaf():
    made = simulate.neutral_tail(items=10_000, depth=100_000)
    vafs = made.data.values[made.truth == 0, 0]
    assert stats.kstest(1 / vafs, stats.uniform(1 / 0.225, 1 / 0.04 - 1 / 0.225).cdf).pvalue > 0.001


def test_a_tree_cannot_have_more_branches_than_its_samples_allow():
    with pytest.raises(ValueError, match="from 1 to 5"):
        simulate.microdissections(samples=3, clones=6)


def test_three_clusters_follows_the_paper():
    made = simulate.three_clusters(uncertainty=7, noise=9, items=20_000)
    sides = np.linalg.norm(made.positions - np.roll(made.positions, 1, axis=0), axis=1)
    z = (made.data.values - made.positions[made.truth - 1]) / np.sqrt(9 + made.data.variances)
    np.testing.assert_allclose(sides, np.sqrt(200))
    assert stats.kstest(made.data.variances[:, 0], stats.gamma(0.5, scale=14).cdf).pvalue > 0.001
    assert stats.kstest(z.ravel(), "norm").pvalue > 0.001


def test_the_uncertainty_of_traits_varies_by_item():
    by_item = simulate.traits().data.variances.mean(axis=1)
    assert by_item.max() > 100 * by_item.min()


@pytest.mark.parametrize("key", EXAMPLES)
def test_every_option_can_be_typed_and_has_an_effect(key):
    example = EXAMPLES[key]
    plain = example.make(items=40).data.values
    for name in example.defaults:
        options = example.parse_options({"items": "40"} | {name: "0.9" if name == "altered" else "14"})
        assert not np.array_equal(example.make(**options).data.values, plain, equal_nan=True)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"items": "1e12"}, "a whole number from 1 to 1,000,000"),
        ({"items": "2.5"}, "a whole number"),
        ({"depth": "nan"}, "depth must be a number"),
        ({"depth": ""}, "depth must be a number"),
        ({"items": "1000000", "samples": "1000"}, "above the limit of 10,000,000"),
        ({"noise": "1"}, "Its options are: items, samples, clones, depth"),
    ],
)
def test_bad_options_are_refused(texts, message):
    with pytest.raises(InputError, match=message):
        EXAMPLES["microdissections"].parse_options(texts)


def test_a_plain_import_reaches_the_documented_modules():
    script = (
        "import sampler; sampler.simulate.EXAMPLES, sampler.tuning.sweep, sampler.formats.reading.patients,"
        "sampler.formats.expression, sampler.signatures.example; assert not hasattr(sampler, 'absent')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert done.returncode == 0, done.stderr

"""Every extreme gives a finite answer or a clear refusal, with no warning."""

import json

import numpy as np
import param
import pytest

import sampler
from sampler import CopyNumber, Counts, InputError, Measurements, Settings, simulate
from sampler.formats import results
from sampler.formats.write import exports
from tests.exact_counts import PAPER

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ALGORITHMS = pytest.mark.parametrize("algorithm", ["fast", "published"])
TWO_GROUPS = np.r_[np.linspace(0, 0.1, 8), np.linspace(5, 5.1, 8)]
HALVES = [1] * 8 + [2] * 8


def sound(data, iterations=300, **settings):
    result = sampler.fit(data, iterations=iterations, **settings)
    assert np.isfinite(result.trace.to_numpy()).all()
    positions = result.clusters.loc[:, :"observed_spread"].iloc[:, :-1]
    assert np.isfinite(positions.to_numpy()).all()
    assert result.assignments["probability"].between(0, 1).all()
    json.loads(results.files(result, exports.possible(data)[:2])["summary.json"], parse_constant=pytest.fail)
    return result


@ALGORITHMS
@pytest.mark.parametrize(
    ("data", "labels"),
    [
        (Counts([[3, 4]], [[9, 9]]), [1]),
        (Counts([0], [1]), [1]),
        (Counts([[5, 9]] * 16, [[20, 20]] * 16), [1] * 16),
        (Counts([0] * 16, [30] * 16), [1] * 16),
        (Counts([30] * 16, [30] * 16), [1] * 16),
        (Counts([0] * 8 + [30] * 8, [30] * 16), HALVES),
        (Counts([[1, 0]] * 8 + [[25, 0]] * 8, [[50, 0]] * 16), HALVES),
        (Counts([300_000] * 8 + [305_000] * 8, [10**6] * 16), HALVES),
        (Counts([3 * 10**8] * 8 + [4 * 10**8] * 8, [10**9] * 16), HALVES),
        (Counts([100_000] * 8 + [400_000] * 8, [10**6] * 16, CopyNumber()), HALVES),
        (Counts([0] * 16, [10**6] * 16, CopyNumber(1000, 1000, 0.5, 0.001, 0)), [1] * 16),
        (Counts([0] * 8 + [900] * 8, [900] * 16, CopyNumber(1, 0, 1, 1, 0)), HALVES),
        (Measurements(TWO_GROUPS, np.zeros(16)), HALVES),
        (Measurements(TWO_GROUPS, np.full(16, 1e-300)), HALVES),
        (Measurements(TWO_GROUPS * 1e150, np.full(16, 1e297)), HALVES),
        (Measurements(TWO_GROUPS * 1e-149, np.full(16, 1e-300)), HALVES),
        (Measurements(TWO_GROUPS * 1e300, np.ones(16)), HALVES),
        (Measurements(np.c_[TWO_GROUPS, np.full(16, 7)], np.zeros((16, 2))), HALVES),
        (Measurements(np.c_[TWO_GROUPS, np.full(16, np.nan)], np.zeros((16, 2))), HALVES),
        (Measurements(np.c_[TWO_GROUPS, [1] + [np.nan] * 15], np.zeros((16, 2))), HALVES),
    ],
)
def test_extreme_data_with_a_known_answer(data, labels, algorithm):
    assert sound(data, 2000, algorithm=algorithm).labels.tolist() == labels


EXTREME_COUNTS = {
    "one mutation": Counts([[3, 0]], [[9, 0]], CopyNumber([2, 1], [0, 1])),
    "one read": Counts([0], [1]),
    "no variant reads": Counts([[0, 0]] * 8, [[30, 30]] * 8, CopyNumber(2, 0)),
    "only variant reads": Counts([30] * 8, [30] * 8, haploid=True),
    "a tail alone": Counts([2, 2, 3, 2, 4, 2, 3, 7, 2, 5], [100] * 10, CopyNumber(purity=1)),
    "germline alone": Counts([[50, 49]] * 12, [[100, 100]] * 12, CopyNumber(purity=0.3)),
    "a mutation without reads": Counts([[9, 0], [0, 0], [8, 7]], [[20, 0], [0, 0], [20, 20]], CopyNumber(2)),
    "a sample without reads": Counts([[9, 0], [4, 0], [8, 0]], [[20, 0]] * 3, CopyNumber(2, [0, 1])),
    "deep": Counts([[10**5, 0], [4 * 10**5, 9]] * 4, [[10**6, 0], [10**6, 10**6]] * 4, CopyNumber(3, [1, 0])),
}
EVERY_EXTENSION = {"tail": "on", "germline": "on", "noise": "on", "uncalled": "censored"}


@pytest.mark.parametrize("name", EXTREME_COUNTS)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        EVERY_EXTENSION | {"max_clusters": 1},
        EVERY_EXTENSION | {"max_clusters": 250, "multiplicity": "any"},
    ],
    ids=["defaults", "one cluster", "the most clusters"],
)
def test_extreme_counts_under_the_extensions(name, settings):
    assert 1 <= sound(EXTREME_COUNTS[name], **settings).labels.max() <= settings.get("max_clusters", 3)


def test_the_last_cluster_is_not_taken_for_a_background():
    """There are 250 clones. A surplus one would rightly go to the noise, for want of a cluster."""
    bits = (1 + np.arange(300) % 250)[:, None] >> np.arange(9) & 1
    data = Counts(200 * bits, np.full(bits.shape, 400))
    result = sampler.fit(data, iterations=60, max_clusters=250, **PAPER | {"tail": "on", "noise": "on"})
    draws = result.snapshot.kept_labels()
    assert (result.trace["clusters"] == 250).all() and set(range(250)) <= set(draws[0, -1])
    assert (bits[(draws >= 250).any(axis=(0, 1))].sum(axis=1) <= 1).all()


@ALGORITHMS
@pytest.mark.parametrize("samples", [1, 20])
def test_variances_from_the_least_to_the_greatest(algorithm, samples):
    values = np.r_[TWO_GROUPS, 2, 3][:, None].repeat(samples, 1)
    variances = np.r_[np.geomspace(1e-300, 1e-3, 16), 1e150, 1e300][:, None].repeat(samples, 1)
    result = sound(Measurements(values, variances), 2000, algorithm=algorithm)
    assert result.psm()[0, 7] > 0.8 and result.psm()[0, 8] < 0.2
    if algorithm == "fast" or samples == 1:  # In many dimensions a latent point seldom leaves its cluster.
        assert result.psm()[17, [0, 8]] == pytest.approx([0.45, 0.45], abs=0.15)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Counts([0, 0], [0, 0]), "no reads"),
        (lambda: Measurements([1.0], [1.0]), "do not vary"),
        (lambda: Measurements([[1, 2]] * 5, np.ones((5, 2))), "do not vary"),
        (lambda: Counts([1], [2], CopyNumber(major=0)), "major"),
        (lambda: Counts([1], [2], CopyNumber(purity=80)), "purity"),
    ],
)
def test_data_without_an_answer_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        sampler.fit(make())


BOUNDS = [
    (name, end)
    for name in Settings().as_dict()
    if not isinstance(Settings.param[name], param.Selector | param.Boolean)
    for end in Settings.param[name].bounds
    if end < 10**9 or name == "seed"
]


@ALGORITHMS
@pytest.mark.parametrize(("name", "end"), BOUNDS)
def test_every_setting_at_its_bounds(name, end, algorithm):
    for example in (simulate.tumour(items=30), simulate.traits(items=20)):
        result = sound(example.data, **{"algorithm": algorithm, "overdispersion": "none", name: end})
        assert result.labels.max() <= result.settings.max_clusters


def test_thinning_that_leaves_no_draw_is_refused():
    with pytest.raises(InputError, match="thin"):
        sampler.fit(simulate.traits().data, thin=10**9)


def test_ten_million_iterations_keep_a_fixed_number_of_draws():
    run = sampler.start(Counts([1, 9], [20, 20]), iterations=10**7, chains=1, split_merge=False)
    [chain] = run.result().snapshot.chains
    assert chain.iteration == 10**7 and 2500 <= len(chain.draws) <= 5000 and len(chain.history) <= 2048

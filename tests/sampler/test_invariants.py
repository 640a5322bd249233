import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import sampler
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.selection import select

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
algorithms = st.sampled_from(["fast", "published"])


@st.composite
def counts(draw):
    shape = draw(st.tuples(st.integers(1, 25), st.integers(1, 10)))
    depth = draw(arrays(int, shape, elements=st.integers(0, 10**6)))
    depth[0, 0] += 1
    return sampler.Counts(np.floor(depth * draw(arrays(float, shape, elements=st.floats(0, 1)))), depth)


@st.composite
def measurements(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    shape = draw(st.tuples(st.integers(2, 25), st.integers(1, 10)))
    return sampler.Measurements(
        rng.normal(size=shape), draw(arrays(float, shape, elements=st.floats(0, 1e3)))
    )


@st.composite
def fractions(draw):
    data = draw(counts())
    major = draw(arrays(float, data.shape, elements=st.floats(0.5, 6)))
    purity, error = draw(st.floats(0.001, 1)), draw(st.floats(0, 0.25))
    return sampler.Counts(data.alt, data.depth, sampler.CopyNumber(major, major // 2, 2, purity, error))


def run_in_batches(data, batches, **options):
    target = select(data, sampler.Settings(**options))
    chain, compiled = Chain.first(target, 0), workspace(target)
    while chain.iteration < chain.end:
        chain = chain.advanced(compiled, None, batches[chain.iteration % len(batches)])
    return chain, compiled


@quick
@given(counts() | measurements(), algorithms, st.integers(1, 12))
def test_statistics_match_a_recount(data, algorithm, cap):
    chain, compiled = run_in_batches(
        data, [50], iterations=50, algorithm=algorithm, max_clusters=cap, overdispersion="none"
    )
    model, state = compiled.conjugate(), chain.state
    sums = [model.features[state.labels == k].sum(axis=0) for k in range(state.clusters)]
    assert model.stats[: state.clusters] == pytest.approx(np.array(sums), rel=1e-9, abs=1e-9)
    assert list(compiled.common.partition.sizes[: state.clusters]) == list(state.sizes)
    assert state.sizes.min() > 0 and state.clusters <= cap
    assert all(np.isfinite(chain.trace[name]).all() for name in chain.trace.dtype.names)


@quick
@given(
    counts() | fractions() | measurements(), algorithms, st.lists(st.integers(1, 900), min_size=1, max_size=5)
)
def test_batching_does_not_matter(data, algorithm, batches):
    options = {"iterations": 2500, "algorithm": algorithm, "max_clusters": 16}
    whole, _ = run_in_batches(data, [2500], **options)
    pieces, _ = run_in_batches(data, [*batches, 300], **options)
    assert np.array_equal(whole.history.trace, pieces.history.trace)
    assert np.array_equal(whole.draws.labels, pieces.draws.labels)
    assert np.array_equal(whole.draws.positions, pieces.draws.positions)


@quick
@given(measurements(), algorithms, st.floats(-100, 100), st.floats(-100, 100))
def test_shift_and_scale_leave_the_gaussian_posterior_alone(data, algorithm, shift, log_scale):
    scale, shifts = 10**log_scale, shift * np.arange(1, data.shape[1] + 1)
    moved = sampler.Measurements((data.values + shifts) * scale, data.variances * scale**2)
    first, second = (sampler.fit(each, iterations=40, algorithm=algorithm) for each in (data, moved))
    assert np.array_equal(first.draws, second.draws)
    expected = (first.clusters["sample 1"] + shift) * scale
    assert list(second.clusters["sample 1"]) == pytest.approx(list(expected), abs=1e-4 * scale)


@quick
@given(fractions(), st.sampled_from(["none", 1, 300, 10**7]))
def test_sums_of_tables_match_a_recount_exactly(data, overdispersion):
    chain, compiled = run_in_batches(data, [7], iterations=50, overdispersion=overdispersion)
    model, state = compiled.conjugate(), chain.state
    tables = model.table[model.rows].astype(float).reshape(len(data.ids), -1)
    sums = [tables[state.labels == k].sum(axis=0) for k in range(state.clusters)]
    assert np.array_equal(model.stats[: state.clusters], sums)
    assert np.isfinite(chain.trace["log_posterior"]).all()

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import sampler
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.models.backgrounds import FIRST_BACKGROUND, OF_COUNTS
from sampler.selection import select
from tests.exact_counts import LABELS, PAPER

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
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
    minor = major // draw(arrays(int, data.shape, elements=st.sampled_from([2, 9])))
    return sampler.Counts(data.alt, data.depth, sampler.CopyNumber(major, minor, 2, purity, error))


backgrounds = st.fixed_dictionaries(dict.fromkeys(LABELS, st.sampled_from(["on", "off"])))
genotypes = st.fixed_dictionaries(
    {"multiplicity": st.sampled_from(["clonal", "any"]), "allele_loss": st.sampled_from(["auto", "off"])}
)
ALL_ON = PAPER | dict.fromkeys(LABELS, "on") | {"multiplicity": "clonal", "allele_loss": "auto"}


def shallow_tumour(with_copy_number=True):
    """Simulated at so low a depth that labels and genotypes keep changing."""
    rng = np.random.default_rng(0)
    vafs = np.repeat([[0.4, 0.4], [0.6, 0.0], [0.12, 0.0], [0.05, 0.05], [0.5, 0.5]], 12, axis=0)
    copies = sampler.CopyNumber(rng.integers(1, 4, vafs.shape), rng.integers(2, size=vafs.shape), 2, 0.8)
    return sampler.Counts(
        rng.binomial(25, vafs), np.full(vafs.shape, 25), copies if with_copy_number else None
    )


def run_in_batches(data, batches, **options):
    target = select(data, sampler.Settings(**options))
    chain, compiled = Chain.first(target, 0).ready_for(target, 0), workspace(target)
    while chain.iteration < chain.end:
        chain = chain.advanced(compiled, None, batches[chain.iteration % len(batches)])
    return chain, compiled


@quick
@given(counts() | measurements(), algorithms, st.integers(1, 12), backgrounds)
def test_statistics_match_a_recount(data, algorithm, cap, chosen):
    options = PAPER | {"position_prior": "auto", "covariance": "diagonal"} | chosen
    chain, compiled = run_in_batches(
        data, [50], iterations=50, algorithm=algorithm, max_clusters=cap, **options
    )
    model, state = compiled.conjugate(), chain.state
    sums = [model.features[state.labels == k].sum(axis=0) for k in range(state.clusters)]
    assert model.stats[: state.clusters] == pytest.approx(np.array(sums), rel=1e-9, abs=1e-9)
    assert list(compiled.common.partition.sizes[: state.clusters]) == list(state.sizes)
    assert state.sizes.min() > 0 and state.clusters <= cap
    assert all(
        np.isfinite(chain.trace[name]).all() for name in ("alpha", "log_alpha", "log_posterior", "entropy")
    )


@quick
@given(
    counts() | fractions() | measurements(), algorithms, st.lists(st.integers(1, 900), min_size=1, max_size=5)
)
def test_batching_does_not_matter(data, algorithm, batches):
    options = {"iterations": 2500, "algorithm": algorithm, "max_clusters": 16}
    whole, _ = run_in_batches(data, [2500], **options)
    pieces, _ = run_in_batches(data, [*batches, 300], **options)
    assert whole.history.trace.tobytes() == pieces.history.trace.tobytes()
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
@given(fractions(), st.sampled_from(["none", 1, 300, 10**7]), genotypes, backgrounds)
def test_sums_of_tables_match_a_recount_exactly(data, overdispersion, genotypes, backgrounds):
    options = PAPER | genotypes | backgrounds | {"overdispersion": overdispersion, "position_prior": "auto"}
    chain, compiled = run_in_batches(data, [7], iterations=50, **options)
    model, state, tables = compiled.conjugate(), chain.state, compiled.conjugate().tables
    entries = np.concatenate([np.arange(*tables.entry_starts[[g, g + 1]]) for g in model.genotypes]).astype(
        int
    )
    items = np.arange(len(data.ids)).repeat(data.shape[1])
    assert np.array_equal(model.rows[items, tables.entry_samples[entries]], tables.entry_rows[entries])
    rows = tables.table[model.rows].astype(float).reshape(len(data.ids), -1)
    sums = [rows[state.labels == k].sum(axis=0) for k in range(state.clusters)]
    assert np.array_equal(model.stats[: state.clusters], sums)
    assert np.isfinite(chain.trace["log_posterior"]).all()


@pytest.mark.parametrize("with_copy_number", [True, False])
def test_the_state_is_all_that_an_iteration_depends_on(with_copy_number):
    """A workspace holds genotypes and the backgrounds' sizes, and may have run ahead. Neither matters."""
    model = select(shallow_tumour(with_copy_number), sampler.Settings(iterations=300, burn_in=0, **ALL_ON))
    first, used = Chain.first(model, 0).ready_for(model, 0), workspace(model)
    whole, fresh, interrupted = first.advanced(used, 1, 300), first, first
    while fresh.iteration < fresh.end:
        fresh = fresh.advanced(workspace(model), 1, 7)
        interrupted.advanced(used, 1, 2)
        interrupted = interrupted.advanced(used, 1, 7)
    assert set(OF_COUNTS) <= set(whole.draws.labels.ravel())
    for chain in (fresh, interrupted):
        assert whole.draws.trace.tobytes() == chain.draws.trace.tobytes()
        assert np.array_equal(whole.draws.labels, chain.draws.labels)
        assert np.array_equal(whole.draws.positions, chain.draws.positions)


def test_stepping_gives_the_draws_of_an_unbroken_run():
    data, options = shallow_tumour(), ALL_ON | {"iterations": 200}
    run = sampler.start(data, paused=True, **options)
    for iterations in (1, 1, 30, 90):
        run.step(iterations)
        run.wait()
    run.resume()
    assert np.array_equal(
        run.result().snapshot.kept_labels(), sampler.fit(data, **options).snapshot.kept_labels()
    )


@pytest.mark.parametrize("with_copy_number", [True, False])
@pytest.mark.parametrize("cap", [1, 3, 250])
def test_backgrounds_can_be_switched_in_a_running_chain(with_copy_number, cap):
    run = sampler.start(shallow_tumour(with_copy_number), iterations=200, burn_in=0, **PAPER)
    for on in ([], ["tail"], ["germline", "noise"], ["noise"], []):
        run.update(**{kind: "on" if kind in on else "off" for kind in LABELS})
        result = run.result()
        draws = result.snapshot.kept_labels()
        assert set(draws[draws >= FIRST_BACKGROUND]) == {LABELS[kind] for kind in on}
        clusters = [len(set(draw[draw < FIRST_BACKGROUND])) for draw in draws.reshape(-1, draws.shape[2])]
        assert clusters == list(result.trace["clusters"])
        assert np.isfinite(result.trace["log_posterior"]).all()
        run.update(max_clusters=cap)
    assert run.result().snapshot.chains[0].iteration >= 1000

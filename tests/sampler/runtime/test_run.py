import threading

import numpy as np
import pytest

import sampler
from sampler import simulate
from sampler.mcmc.chain import HISTORY_BUDGET, Chain, draw_budget


@pytest.fixture(scope="module")
def data():
    return simulate.EXAMPLES["three-clusters"].make().data


def stepped(run, iterations):
    run.step(iterations)
    run.wait()
    return run.snapshot()


def test_pauses_and_pace_do_not_change_the_result(data):
    run = sampler.start(data, iterations=3000, paused=True)
    assert [chain.iteration for chain in stepped(run, 7).chains] == [7, 7]
    for pace in (None, 2000, None):
        run.pace = pace
        run.resume()
        run.wait(0.005)
        run.pause()
    run.resume()
    assert np.array_equal(run.result().draws, sampler.fit(data, iterations=3000).draws)


def test_seeds_and_chains_differ(data):
    first, second = (sampler.fit(data, iterations=200, seed=seed).draws for seed in (1, 2))
    assert first.shape == (2, 100, 30)
    assert not np.array_equal(first, second) and not np.array_equal(*first)


def test_pause_is_immediate_and_stop_ends_the_threads(data):
    run = sampler.start(data, iterations=10**9)
    while not all(chain.iteration for chain in run.snapshot().chains):
        run.wait(0.01)
    run.pause()
    paused = [chain.iteration for chain in run.snapshot().chains]
    run.wait()
    assert [chain.iteration for chain in run.snapshot().chains] == paused
    run.resume()
    threads = [thread for thread in threading.enumerate() if thread.name.startswith("dpscope-chain")]
    run.stop()
    for thread in threads:
        thread.join(60)
    assert threads and not any(thread.is_alive() for thread in threads)
    assert run.result().diagnostics.verdict == "burning in"


def test_a_new_prior_keeps_the_state_and_discards_the_draws(data):
    run = sampler.start(data, iterations=400, paused=True)
    before = stepped(run, 300)
    run.update(kappa0=0.01)
    after = run.snapshot()
    assert np.array_equal(before.chains[0].state.labels, after.chains[0].state.labels)
    assert after.changes == (({"kappa0": 0.01}, (300, 300)),)
    assert before.kept_trace().size == 200 and after.kept_trace().size == 0
    run.resume()
    assert list(run.result().trace["iteration"].agg(["min", "max"])) == [501, 700]


def test_more_iterations_extend_the_run_without_moving_burn_in(data):
    run = sampler.start(data, iterations=400)
    run.wait()
    run.update(iterations=1000)
    assert np.array_equal(run.result().draws, sampler.fit(data, iterations=1000, burn_in=0.2).draws)


def test_a_new_seed_restarts(data):
    run = sampler.start(data, iterations=400)
    run.wait()
    run.update(seed=5, chains=3)
    assert np.array_equal(run.result().draws, sampler.fit(data, iterations=400, seed=5, chains=3).draws)


def test_lowering_the_cap_merges_clusters(data):
    run = sampler.start(data, paused=True)
    assert run.snapshot().chains[0].state.clusters > 2
    run.update(max_clusters=2)
    assert [len(chain.state.sizes) for chain in run.snapshot().chains] == [2, 2]


@pytest.mark.parametrize(
    "bad", [{"kappa0": -1}, {"kappa0": np.nan}, {"kappa": 1}, {"model": "binomial"}, {"thin": 10**6}]
)
def test_a_bad_setting_leaves_the_run_alone(data, bad):
    run = sampler.start(data, iterations=100)
    settings = run.result().settings
    with pytest.raises(sampler.InputError):
        run.update(**bad)
    assert run.snapshot().settings is settings and run.snapshot().status == "finished"


def test_draws_stay_within_their_budget_and_evenly_spaced(data):
    chain = sampler.fit(data, iterations=60_000, chains=1).snapshot.chains[0]
    assert draw_budget(30) / 2 < len(chain.draws) <= draw_budget(30)
    assert HISTORY_BUDGET / 2 < len(chain.trace) <= HISTORY_BUDGET
    assert set(np.diff(chain.draws.trace["iteration"], prepend=30_000)) == {8}
    assert np.array_equal(chain.draws.labels.max(axis=1) + 1, chain.draws.trace["clusters"])
    assert len(chain.draws.positions) == chain.draws.trace["clusters"].sum()


def test_an_error_in_a_thread_is_reported_and_keeps_the_draws(data, monkeypatch):
    run = sampler.start(data, iterations=100, paused=True)
    stepped(run, 80)
    monkeypatch.setattr(Chain, "advanced", lambda *_: 1 / 0)
    run.resume()
    with pytest.raises(ZeroDivisionError):
        run.result()
    assert run.snapshot().status == "failed" and run.snapshot().kept_trace().size == 60


def test_data_without_variance_are_refused():
    with pytest.raises(sampler.InputError, match="do not vary"):
        sampler.fit(sampler.Measurements([[0.1, 2], [0.1, 2], [0.1, 2]], np.ones((3, 2))))

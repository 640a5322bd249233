"""A run of automatic length."""

from dataclasses import replace

import numpy as np
import pytest

import sampler
from sampler import simulate
from sampler.posterior import stopping

DATA = simulate.three_clusters(uncertainty=1, noise=1).data


@pytest.fixture(scope="module")
def checkpoint():
    """A snapshot of healthy chains at their first checkpoint, which they pass."""
    snapshot = sampler.fit(DATA).snapshot
    assert snapshot.chains[0].end == sampler.Settings().resolved(DATA).iterations
    return replace(snapshot, chains=tuple(replace(chain, doublings=0) for chain in snapshot.chains))


def with_trace(chain, part, name, change):
    trace = getattr(chain, part).trace.copy()
    trace[name] = change(trace)
    draws = getattr(chain, part)
    changed = type(draws)(draws.origin, draws.stride, trace, draws.labels, draws.positions)
    return replace(chain, **{part: changed})


def judged(snapshot, chains):
    return stopping.after_checkpoint(replace(snapshot, chains=tuple(chains)))[0]


def test_precise_chains_stop(checkpoint):
    assert judged(checkpoint, checkpoint.chains).finished


def test_slow_chains_go_on_and_keep_their_draws(checkpoint):
    def slow(trace):
        return np.sin(16 * np.pi * np.arange(len(trace)) / len(trace))

    before = checkpoint.chains[0]
    after = judged(checkpoint, (with_trace(chain, "draws", "entropy", slow) for chain in checkpoint.chains))
    assert (after.burn_in_end, after.end, after.finished) == (before.burn_in_end, 2 * before.end, False)


def test_chains_that_are_apart_burn_in_again_but_not_for_ever(checkpoint):
    first, second = checkpoint.chains
    apart = first, with_trace(second, "draws", "entropy", lambda trace: trace["entropy"] + 10)
    assert judged(checkpoint, apart).burn_in_end == first.end
    assert judged(checkpoint, (replace(c, doublings=stopping.MOST_DOUBLINGS) for c in apart)).finished


def test_chains_that_have_only_just_arrived_together_go_on(checkpoint):
    def late(trace):
        return trace["log_posterior"] - 1000 * (trace["iteration"] < 0.9 * checkpoint.chains[0].burn_in_end)

    chains = (with_trace(chain, "history", "log_posterior", late) for chain in checkpoint.chains)
    assert judged(checkpoint, chains).burn_in_end == checkpoint.chains[0].end


def test_pauses_do_not_change_the_length_and_a_given_number_is_obeyed(monkeypatch):
    whole = sampler.fit(DATA).snapshot.chains[0].end
    monkeypatch.setattr(stopping, "ENOUGH_ESS", whole)
    longer, run = sampler.fit(DATA), sampler.start(DATA, paused=True)
    for iterations in (whole - 1, 1, 7):
        run.step(iterations)
        run.wait()
    run.resume()
    assert longer.snapshot.chains[0].end > whole
    assert np.array_equal(run.result().draws, longer.draws)
    assert sampler.fit(DATA, iterations=30).snapshot.chains[0].end == 30


def test_fewer_iterations_leave_a_finished_run_alone():
    run = sampler.start(DATA, iterations=500)
    draws = run.result().draws
    run.update(iterations=480)
    assert run.snapshot().status == "finished"
    assert np.array_equal(run.result().draws, draws)

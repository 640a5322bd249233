"""Runs, results and data share nothing that can change."""

import threading

import numpy as np
import pytest

import sampler
from sampler import selection, simulate
from sampler.selection import pilot


def test_a_result_keeps_the_settings_that_ran():
    given = sampler.Settings(iterations=50)
    run = sampler.Run(simulate.traits().data, given)
    result = run.result()
    given.kappa0 = 9
    for settings in (result.settings, run.snapshot().settings, run.snapshot().asked):
        with pytest.raises(AttributeError, match="read-only"):
            settings.kappa0 = 9
    run.update(alpha0=3)
    run.stop()
    assert run.snapshot().settings.kappa0 == 0.5 and result.summary()["settings"]["alpha0"] == 2


def test_data_cannot_change_under_a_run():
    purity = np.array([0.8])
    counts = sampler.Counts([20] * 9, [100] * 9, sampler.CopyNumber(purity=purity))
    measurements = simulate.traits().data
    purity[0] = 0.4
    assert (counts.copy_number.purity == 0.8).all()
    for array in (counts.alt, counts.depth, *counts.copy_number, measurements.values, measurements.variances):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    with pytest.raises(AttributeError, match="read-only"):
        counts.copy_number = counts.copy_number._replace(purity=0.4)


def test_two_runs_from_one_snapshot_keep_their_own_draws():
    data = simulate.traits().data
    origin = sampler.start(data, iterations=400, paused=True)
    origin.step(300)
    origin.wait()
    snapshot = origin.snapshot()
    first, second = (sampler.Run(data, snapshot.asked, paused=True, saved=snapshot) for _ in range(2))
    first.resume()
    chain = first.result().snapshot.chains[0]
    trace, labels = chain.trace.copy(), chain.draws.labels.copy()
    second.update(alpha_shape=50)
    second.resume()
    assert second.result().snapshot.chains[0].trace["log_alpha"][399] != trace["log_alpha"][399]
    assert chain.trace.tobytes() == trace.tobytes() and np.array_equal(chain.draws.labels, labels)


def test_selection_reports_progress_and_ends_when_the_run_is_stopped(monkeypatch):
    entered, stopped, pilots = threading.Event(), threading.Event(), []
    build = pilot.workspace

    def held_up(model):
        pilots.append(model)
        if len(pilots) == 3:
            entered.set()
            stopped.wait(300)
        return build(model)

    monkeypatch.setattr(pilot, "workspace", held_up)
    before, data = set(threading.enumerate()), simulate.aneuploid_tumour(items=200).data
    run = sampler.start(data, iterations=100)
    assert entered.wait(300)
    assert run.snapshot().status == "selecting" and 0 < run.snapshot().selection_progress < 1
    [thread] = [each for each in set(threading.enumerate()) - before if each.name.startswith("dpscope")]
    run.stop()
    stopped.set()
    thread.join(60)
    assert not thread.is_alive() and len(pilots) == 3 and run.snapshot().model.selection.pending

    run.resume()
    afresh = selection.select(simulate.aneuploid_tumour(items=200).data, sampler.Settings())
    assert run.result().snapshot.model.selection == afresh.selection

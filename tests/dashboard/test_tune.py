"""What the Tune tab works out for itself."""

from concurrent.futures import Executor, Future

import numpy as np
import pandas as pd
import pytest

import sampler
from dashboard.tabs.tune.compare import _compared
from dashboard.tabs.tune.sensitivity import shortened
from sampler import simulate
from sampler.tuning.comparison import Outcome
from sampler.tuning.grid import Sweep
from sampler.tuning.prior import cluster_width, expect_width

DATA = simulate.three_clusters().data


def test_an_item_that_moves_to_a_cluster_with_its_old_number_says_which_that_was():
    pinned, now = (
        Outcome({}, np.array(labels, np.uint8), {2: 1.0}, "converged")
        for labels in ([1, 1, 1, 1, 1, 2, 2, 2], [1, 3, 2, 2, 2, 1, 1, 1])
    )
    moved = _compared(pinned, now, pd.Index(list("abcdefgh"))).moved
    assert moved.to_numpy().tolist() == [["a", 1, "1 (was 2)"], ["b", 1, "3 (new)"]]


def test_a_map_is_as_long_wherever_an_automatic_run_has_got_to():
    run = sampler.start(DATA, paused=True)
    first = run.snapshot()
    doubled = first.model.with_settings(first.settings.extended_to(8 * first.settings.iterations))
    later = type(first)(doubled, first.asked, first.chains)
    assert shortened(first).iterations == shortened(later).iterations == first.settings.iterations
    run.update(iterations=10_000)
    assert shortened(run.snapshot()).iterations == 2_000


def edited_run():
    """One point has been dragged far enough to change the scale that a fresh fit would take."""
    run, values = sampler.start(DATA, iterations=100), DATA.values.copy()
    run.wait()
    values[0] += 30
    run.edit(
        sampler.Measurements(*(pd.DataFrame(t, DATA.ids, DATA.samples) for t in (values, DATA.variances)))
    )
    run.wait()
    return run


def test_a_width_asked_for_after_an_edit_is_the_width_in_force():
    run = edited_run()
    run.pause()
    model = run.snapshot().model
    run.update(**expect_width(model.data, 2, held=model.selection))
    assert cluster_width(run.snapshot().model) == pytest.approx(2, rel=0.01)


class Busy(Executor):
    def submit(self, *_):
        return Future()


def test_a_cancelled_fit_has_not_failed():
    swept = Sweep(DATA, {"kappa0": [0.1, 1]}, sampler.Settings(), Busy())
    swept.jobs.cancel()
    assert swept.table()["verdict"].tolist() == ["cancelled"] * 2

"""The header and the address tell the run's length as it stands."""

import numpy as np
import pytest

import sampler
from dashboard.app.length import progress_fields, to_repeat
from sampler.simulate import EXAMPLES

DATA = EXAMPLES["traits"].make().data


@pytest.mark.parametrize(
    ("first", "done", "then"),
    [(200, 200, 700), (200, 200, 150), (200, 30, 333), (None, 2_500, 3_000), (200, 200, None)],
)
def test_a_run_whose_length_was_changed_is_the_one_that_its_address_gives(first, done, then):
    run = sampler.start(DATA, paused=True, iterations=first)
    run.step(done)
    run.wait()
    run.update(iterations=then)
    run.resume()
    result = run.result()
    assert np.array_equal(result.draws, sampler.fit(DATA, **to_repeat(result.snapshot).to_repeat()).draws)


def test_the_count_and_the_bar_start_from_the_last_change_of_prior():
    run = sampler.start(DATA, paused=True)
    assert progress_fields(run.snapshot())["length"] == "length may double"
    run.step(73)
    run.wait()
    run.update(kappa0=0.1, iterations=200)
    run.step(50)
    run.wait()
    assert progress_fields(run.snapshot()) == {
        "iteration": "50 of 200",
        "length": "after 73 earlier",
        "progress": 0.25,
    }

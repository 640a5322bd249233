from itertools import pairwise

import numpy as np
import pytest

import sampler
from sampler import simulate
from sampler.runtime.walkthrough import moves


@pytest.mark.parametrize("data", [simulate.tumour(items=200).data, simulate.three_clusters().data])
def test_a_walkthrough_foretells_the_iteration_and_leaves_the_draws_alone(data):
    settings = {"iterations": 40, "burn_in": 0}
    run = sampler.start(data, paused=True, **settings)
    snapshots = []
    for _ in range(40):
        snapshots.append(run.snapshot())
        run.step()
        run.wait()
    for before, after in pairwise(snapshots[:8]):
        allocation, split_merge, positions = moves(before)
        np.testing.assert_array_equal(positions.state.positions, after.chains[0].state.positions)
        np.testing.assert_array_equal(split_merge.state.labels, after.chains[0].state.labels)
        assert f"α was drawn: {after.chains[0].trace['alpha'][-1]:.2g}" in positions.account
        assert f" {allocation.moved.sum()} item" in allocation.account
    np.testing.assert_array_equal(run.result().draws, sampler.fit(data, **settings).draws)


def test_without_split_merge_the_second_move_does_nothing():
    run = sampler.start(simulate.three_clusters().data, paused=True, split_merge=False)
    allocation, split_merge, _ = moves(run.snapshot())
    assert allocation.moved.any() and not split_merge.moved.any()
    np.testing.assert_array_equal(allocation.state.positions, split_merge.state.positions)

"""Runs of simulated data that release 0.1.0 saved, beside tables that it made of them.

None of the files is ever written again.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sampler
from sampler.cli import checkpoint
from sampler.cli.main import main
from sampler.formats import saved
from sampler.formats.text.source import Upload
from sampler.runtime.snapshot import RENEWED
from sampler.selection import select
from tests.sampler.formats.helpers import finished


def path(name):
    return Path(__file__).with_name(f"version-1-{name}.dpscope")


def table(name):
    return pd.read_csv(Path(__file__).with_name(f"version-1-{name}.tsv"), sep="\t")


@pytest.mark.parametrize(
    ("name", "likelihood"), [("counts", "beta-binomial on cell fractions"), ("measurements", "Gaussian")]
)
def test_the_draws_and_the_changes_are_kept(name, likelihood):
    result = sampler.load(path(name)).result()
    assert result.draws.shape == (2, 10, 12) and result.summary()["likelihood"]["name"] == likelihood
    assert result.snapshot.changes == (({"alpha_rate": 2}, (5, 5)),)
    assert (result.settings.seed, result.settings.loss) == (7, "pear")
    pd.testing.assert_frame_equal(result.trace, table(name))


@pytest.mark.parametrize("name", ["calls", "overdispersed", "published", "measurements"])
def test_a_run_that_used_no_copy_number_ends_as_it_did_in_the_release(name):
    run = sampler.load(path(name))
    run.update()
    result = finished(run)
    pd.testing.assert_frame_equal(result.trace, table(f"{name}-finished"), rtol=1e-9)
    assert not result.snapshot.notice and result.settings.tail == "off"


def test_cell_fractions_open_whole_and_a_finished_run_stays_as_it_is():
    """Most entries of the third sample are missing, and the file has a purity of 1 in those."""
    result = finished(sampler.load(path("gaps")))
    assert result.snapshot.outdated and result.summary()["positions"] == "Cell fraction"
    assert result.snapshot.model.selection.purity == tuple(result.data.copy_number.purity[-1])
    assert result.labels.tolist() == table("gaps-assignments")["cluster"].tolist()
    positions = table("gaps-clusters").filter(regex="^region")
    np.testing.assert_allclose(result.clusters[list(positions)], positions, rtol=1e-6)


@pytest.mark.parametrize("go_on", [sampler.Run.resume, sampler.Run.step])
def test_cell_fractions_go_on_with_a_fresh_burn_in_under_the_present_model(go_on):
    opened = sampler.load(path("counts")).snapshot()
    run = sampler.load(Upload("again.dpscope", saved.to_bytes(opened)))
    assert "Going on discards its draws" in run.snapshot().notice
    go_on(run)
    run.wait()
    snapshot = run.snapshot()
    assert snapshot.changes[-1] == (RENEWED, (35, 35)) and "went on with a fresh burn-in" in snapshot.notice
    assert snapshot.model.selection == select(snapshot.data, snapshot.settings).selection
    assert finished(run).trace["iteration"].unique().tolist() == list(range(56, 76))


def test_a_restart_is_a_new_run():
    run = sampler.load(path("counts"))
    run.restart()
    result = finished(run)
    assert not result.snapshot.notice
    assert np.array_equal(result.draws, sampler.fit(result.data, **result.settings.as_dict()).draws)


@pytest.mark.parametrize("name", ["pending", "pending-copy-number"])
def test_a_selection_that_was_pending_is_finished(name):
    run = sampler.load(path(name))
    assert run.snapshot().model.selection.pending
    result = finished(run)
    assert result.draws.shape == (2, 20, 30) and not result.snapshot.model.selection.censored


def test_the_terminal_announces_the_fresh_burn_in(tmp_path):
    done = CliRunner().invoke(main, ["fit", str(path("gaps")), "-o", str(tmp_path), "--iterations", "60"])
    assert done.exit_code == 0 and "starts a fresh burn-in" in done.stderr
    assert pd.read_csv(tmp_path / "trace.tsv", sep="\t")["iteration"].min() == 71


def test_the_checkpoint_of_a_run_that_went_on_is_known_for_its_own(tmp_path):
    run = sampler.load(path("counts"))
    run.step(2)
    run.wait()
    run.save(tmp_path / "checkpoint.dpscope")
    assert checkpoint.load_if_same(tmp_path / "checkpoint.dpscope", sampler.load(path("counts")).snapshot())

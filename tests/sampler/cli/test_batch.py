import socket
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import LocalCluster

import sampler
from sampler import simulate, tuning
from sampler.cli.main import main
from sampler.runtime import jobs

SWEEP = "sweep", "values.csv", "--variances", "variances.csv", "--iterations", "300"
GRID = "--vary", "kappa0=0.01,0.1,1", "--vary", "beta0-scale=0.05, 20"


def dpscope(*args):
    return CliRunner().invoke(main, args, catch_exceptions=False)


def written(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in Path(folder).rglob("*.tsv")}


@pytest.fixture(autouse=True)
def points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = simulate.three_clusters().data
    for name in ("values", "variances"):
        pd.DataFrame(getattr(data, name), "=" + data.ids, data.samples).to_csv(f"{name}.csv")
    return sampler.read("values.csv", variances="variances.csv")


@pytest.fixture(scope="module")
def scheduler():
    """One worker in a process of its own."""
    with LocalCluster(
        host="127.0.0.1",
        n_workers=1,
        threads_per_worker=2,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster.scheduler_address


def test_a_sweep_writes_its_tables_and_keeps_earlier_ones(points):
    assert dpscope(*SWEEP, *GRID, "-o", "out").exit_code == 0
    swept = tuning.sweep(points, {"kappa0": [0.01, 0.1, 1], "beta0_scale": [0.05, 20]}, iterations=300)
    pd.testing.assert_frame_equal(pd.read_csv("out/sweep.tsv", sep="\t"), swept.table(), check_dtype=False)
    items = pd.read_csv("out/sensitive.tsv", sep="\t")
    assert len(items) and items["id"].tolist() == ("'" + swept.sensitive()["id"]).tolist()

    before, again = written("out"), (*SWEEP, "--vary", "ignore_uncertainty=true,false", "-o", "out")
    assert "--force" in dpscope(*again).stderr and written("out") == before
    assert dpscope(*again, "--force").exit_code == 0
    assert pd.read_csv("out/sweep.tsv", sep="\t")["ignore_uncertainty"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        (["kappa0"], "as in kappa0=0.01,0.1,1"),
        (["kappa0=1,,2"], "missing"),
        (["kappa0=1,nan"], "kappa0 must be a number"),
        (["max_clusters=2.5"], "whole number"),
        (["loss=pear,best"], "one of 'auto', 'credible', 'pear', 'vi'"),
        (["kappa0=1", "kappa0=2"], "varied twice"),
    ],
)
def test_a_bad_vary_is_explained(vary, words):
    done = dpscope(*SWEEP, *(f"--vary={each}" for each in vary), "-o", "out")
    assert done.exit_code == 1 and words in done.stderr and not written("out")


def test_a_failed_combination_is_named_and_the_others_are_written(monkeypatch):
    monkeypatch.setattr(
        jobs, "start", lambda data, **s: sampler.start(data, **s) if s["kappa0"] < 1 else 1 / 0
    )
    done = dpscope(*SWEEP, "--vary", "kappa0=0.1,1", "-o", "out")
    assert done.exit_code == 1 and "kappa0=1: ZeroDivisionError" in done.stderr
    assert pd.read_csv("out/sweep.tsv", sep="\t")["clusters"].notna().tolist() == [True, False]


def test_dask_gives_the_same_files_as_threads(scheduler, monkeypatch):
    assert dpscope(*SWEEP, *GRID, "-o", "threads").exit_code == 0
    monkeypatch.setattr(jobs, "start", None)  # Nothing can be fitted in this process.
    assert dpscope(*SWEEP, *GRID, "-o", "dask", "--scheduler", scheduler).exit_code == 0
    assert written("dask") == written("threads") != {}


def test_a_job_that_fails_on_dask_loses_no_other(scheduler, points):
    with jobs.executor_at(scheduler) as executor:
        fits = [(points, {"kappa0": kappa0, "iterations": 50}) for kappa0 in (1, -1, 2)]
        answers = dict(jobs.Jobs(tuning.Outcome.of, fits, executor))
    assert "kappa0 must be" in answers[1].reason
    assert [answers[place].settings["kappa0"] for place in (0, 2)] == [1, 2]


def test_an_absent_scheduler_or_extra_is_explained(monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        command = *SWEEP, *GRID, "-o", "out", "--scheduler", address
        assert f"No Dask scheduler answers at {address}" in dpscope(*command).stderr
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install distributed" in dpscope(*command).stderr


def test_a_cohort_fits_each_patient_apart_and_outlives_a_bad_one(scheduler):
    patients = ["../P 1", "p_1", "bad", "cohort.tsv"]
    parts = []
    for number, patient in enumerate(patients):
        data = simulate.tumour(seed=number, items=20 + number).data
        for j, sample in enumerate(data.samples):
            names = {"patient_id": patient, "sample_id": f"{sample}{number}", "mutation_id": data.ids}
            reads = {"alt_counts": data.alt[:, j], "ref_counts": data.depth[:, j] - data.alt[:, j]}
            parts.append(pd.DataFrame(names | reads).assign(**{"alt_counts": -1} if patient == "bad" else {}))
    pd.concat(parts).to_csv("reads.csv", index=False)
    command = "cohort", "reads.csv", "--iterations", "200"

    done = dpscope(*command, "-o", "out")
    assert done.exit_code == 1 and "1 fit failed" in done.stderr
    table = pd.read_csv("out/cohort.tsv", sep="\t", index_col="patient")
    assert table.index.tolist() == patients
    assert table["folder"].dropna().tolist() == ["P_1", "p_1-2", "cohort_tsv"]
    assert table["items"].dropna().tolist() == [20, 21, 23]
    assert table.loc["bad", "verdict"] == "failed" and "negative" in table.loc["bad", "note"]
    assert dpscope("fit", *command[1:], "--patient", "p_1", "-o", "alone").exit_code == 0
    assert written("out/p_1-2") == written("alone")

    dpscope(*command, "-o", "dask", "--scheduler", scheduler)
    assert written("dask") == written("out")
    Path("out/cohort.tsv").unlink()
    assert "--force" in dpscope(*command, "--seed", "2", "-o", "out").stderr
    assert written("out/P_1") == written("dask/P_1")


def test_a_cohort_needs_patients():
    assert "No patients are named" in dpscope("cohort", *SWEEP[1:], "-o", "out").stderr

"""Several runs, one after another or at once, in one output folder."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import sampler
from sampler import InputError, simulate
from sampler.cli.main import main
from sampler.formats import results
from sampler.formats.write import trees
from sampler.formats.write.folder import write_files
from sampler.signatures import example

FIT = "fit", "--example", "three-clusters", "--iterations", "200", "--burn-in", "0", "-o", "out"
CHECKPOINT = Path("out/checkpoint.dpscope")
STUCK_WRITER = """
import os, sys
from sampler.formats.write.folder import reserved, write_files
def hang(descriptor):
    print("writing", flush=True)
    sys.stdin.read()
os.fsync = hang
with reserved("out"):
    write_files("out", {"trace.tsv": "half"})
"""


def dpscope(*args):
    return CliRunner().invoke(main, args, prog_name="dpscope", catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def killed():
    """The folder as a kill leaves it, a quarter of the way through FIT."""
    run = sampler.start(simulate.three_clusters().data, iterations=200, burn_in=0, paused=True)
    run.step(50)
    run.wait()
    run.save(CHECKPOINT)
    return run


def test_a_folder_in_use_is_refused_until_its_writer_is_killed():
    reads = {"patient_id": "P", "sample_id": "S", "mutation_id": list("abc"), "alt_counts": 5, "depth": 20}
    pd.DataFrame(reads).to_csv("reads.csv", index=False)
    study = example.simulate(genes=100, samples=16)
    study.expression.to_csv("expression.csv")
    study.groups.to_csv("groups.csv")
    Path("genes.txt").write_text("\n".join(study.signatures["exhaustion"]))
    commands = [
        FIT[:-2],
        ("sweep", "reads.csv", "--vary", "seed=1,2"),
        ("cohort", "reads.csv"),
        ("signatures", "expression.csv", "--genes=genes.txt", "--samples=groups.csv", "--control=healthy"),
    ]
    result = sampler.fit(simulate.three_clusters().data, iterations=20)
    command = [sys.executable, "-c", STUCK_WRITER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout.readline().strip() == b"writing"
            for arguments in commands:
                done = dpscope(*arguments, "-o", "out", "--force")
                assert done.exit_code == 1 and "Another run of dpscope is writing to out" in done.stderr
            with pytest.raises(InputError, match="Another run"):
                results.write(result, "out", force=True)
        finally:
            writer.kill()
    assert any(path.is_dir() for path in Path("out").iterdir())
    assert dpscope(*FIT).exit_code == 0
    for_counts_alone = {"clones.tsv", *trees.FILE_NAMES}
    assert {path.name for path in Path("out").iterdir()} == set(results.FILE_NAMES) - for_counts_alone


def test_a_fit_keeps_its_folder_while_it_samples(monkeypatch):
    result, follow = sampler.fit(simulate.three_clusters().data, iterations=20), sampler.cli.fit._follow

    def intrude(*args):
        with pytest.raises(InputError, match="Another run"):
            results.write(result, "out")
        follow(*args)

    monkeypatch.setattr("sampler.cli.fit._follow", intrude)
    assert dpscope(*FIT).exit_code == 0


def test_of_writers_that_race_for_one_name_only_one_succeeds():
    start = threading.Barrier(8)

    def write(text):
        start.wait()
        write_files("out", {"run.dpscope": text})
        return text

    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(write, str(number)) for number in range(8)]
    assert [f.result() for f in futures if not f.exception()] == [Path("out/run.dpscope").read_text()]
    assert all("already holds" in str(f.exception()) for f in futures if f.exception())
    assert [path.name for path in Path("out").iterdir()] == ["run.dpscope"]


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_repeating_a_killed_command_goes_on_to_the_same_result(killed, force):
    done = dpscope(*FIT, *force)
    assert done.exit_code == 0 and "at 25%" in done.stderr and not CHECKPOINT.exists()
    assert dpscope(*FIT[:-1], "unbroken").exit_code == 0
    assert Path("out/trace.tsv").read_bytes() == Path("unbroken/trace.tsv").read_bytes()


def test_going_on_replaces_only_the_runs_own_results(killed):
    results.write(sampler.fit(simulate.three_clusters(seed=2).data, iterations=20), "out")
    assert "already holds results" in dpscope(*FIT).stderr
    results.write(killed.result(), "out", force=True)
    assert dpscope(*FIT).exit_code == 0
    assert json.loads(Path("out/summary.json").read_text())["complete"]


@pytest.mark.parametrize("other", [("--seed", "2"), ("--example", "three-clusters,noise=5")])
def test_the_checkpoint_of_another_run_is_kept_and_explained(killed, other):
    before, done = CHECKPOINT.read_bytes(), dpscope(*FIT, *other)
    assert done.exit_code == 1 and "dpscope fit out/checkpoint.dpscope -o out" in done.stderr
    assert CHECKPOINT.read_bytes() == before
    done = dpscope(*FIT, *other, "--force")
    assert done.exit_code == 0 and "Going on" not in done.stderr


def test_a_failed_checkpoint_does_not_end_the_run(monkeypatch):
    def refuse(*args, **options):
        raise InputError("No space left on device")

    waits, wait = iter([False]), sampler.Run.wait
    monkeypatch.setattr(sampler.Run, "wait", lambda *args: next(waits, True) and wait(*args))
    monkeypatch.setattr(sampler.Run, "save", refuse)
    monkeypatch.setattr("sampler.cli.fit.CHECKPOINT_SECONDS", -1)
    done = dpscope(*FIT)
    assert done.exit_code == 0 and "could not be written: No space left" in done.stderr
    assert json.loads(Path("out/summary.json").read_text())["complete"]


def test_a_failure_to_write_the_results_keeps_the_draws(monkeypatch):
    def refuse(*args):
        raise InputError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(results, "files", refuse)
        assert dpscope(*FIT).exit_code == 1
    assert "at 100%" in dpscope(*FIT).stderr and Path("out/summary.json").exists()

import json
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

import sampler
from sampler import Settings, simulate
from sampler.cli.main import main
from sampler.spelling import option_name

FIT = ("fit", "alt.csv", "--depth", "depth.csv", "-o", "out")


def dpscope(*args):
    return CliRunner().invoke(main, list(map(str, args)), prog_name="dpscope", catch_exceptions=False)


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


@pytest.fixture
def tumour(tmp_path, monkeypatch):
    """A small pair of files in the working directory."""
    monkeypatch.chdir(tmp_path)
    data = simulate.tumour(items=80).data
    for name, reads in (("alt.csv", data.alt), ("depth.csv", data.depth)):
        pd.DataFrame(reads, data.ids, data.samples).to_csv(name)
    return data


@pytest.fixture
def served(monkeypatch):
    calls = []
    monkeypatch.setattr("dashboard.app.server.serve", lambda *args: calls.append(args))
    return calls


@pytest.mark.parametrize("command", [[], ["fit"], ["serve"]])
def test_help_imports_nothing_heavy(command):
    script = (
        "import sys; from sampler.cli.main import main; main(sys.argv[1:], standalone_mode=False);"
        "sys.exit(' '.join({'numba', 'pandas', 'panel', 'scipy'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script, *command, "--help"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Usage:" in done.stdout


def test_every_setting_is_an_option():
    words = dpscope("fit", "--help").output.split()
    assert {option_name(name) for name in Settings().as_dict()} <= set(words)


def test_no_arguments_serve_the_example(served):
    assert dpscope().exit_code == 0
    [(data, settings, port, show)] = served
    assert (data, settings.as_dict(), port, show) == (None, Settings().as_dict(), 5006, True)


@pytest.mark.parametrize("start", [["serve", "alt.csv", "--depth"], ["alt.csv"], ["--depth=depth.csv"]])
def test_files_and_options_reach_the_server(tumour, served, start):
    last = "alt.csv" if start[0].startswith("-") else "depth.csv"
    assert dpscope(*start, last, "--port", 0, "--no-browser", "--seed", 4, "--no-split-merge").exit_code == 0
    [(source, settings, port, show)] = served
    np.testing.assert_array_equal(source.data.alt, tumour.alt)
    assert (settings.seed, settings.split_merge, port, show) == (4, False, 0, False)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (
            ["fit", "depth.csv", "--depth", "alt.csv", "-o", "out"],
            "depth.csv, row 'mut01', column 'diagnosis'",
        ),
        (["fit", "alt.csv", "-o", "out"], "needs a second file"),
        (["fit", "absent.csv", "--depth", "depth.csv", "-o", "out"], "absent.csv cannot be opened"),
        (["fit", "--example", "tumour,items=5,items=6", "-o", "out"], "items is given twice"),
        (["fit", "--example", "tumor", "-o", "out"], "There is no example 'tumor'"),
        (["fit", "--example", "microdissections,clones=99", "-o", "out"], "clones must be from 1 to 29"),
        ([*FIT, "--chains", "0"], "chains must be a whole number"),
        (["alt.csv", "--variances", "depth.csv", "--model", "binomial"], "needs read counts"),
    ],
)
def test_bad_input_gives_one_line_and_no_folder(tumour, tmp_path, args, message):
    done = dpscope(*args)
    [line] = done.stderr.splitlines()
    assert done.exit_code == 1
    assert message in line
    assert not (tmp_path / "out").exists()


def test_earlier_results_are_found_before_sampling(tumour, tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "trace.tsv").write_text("earlier")
    with monkeypatch.context() as patch:
        patch.setattr(
            "sampler.runtime.run.Run.resume", lambda *args, **settings: pytest.fail("sampling began")
        )
        assert "--force" in dpscope(*FIT).stderr
    assert (tmp_path / "out" / "trace.tsv").read_text() == "earlier"
    assert dpscope(*FIT, "--force", "--iterations", 50).exit_code == 0
    assert len(table("out/trace.tsv")) > 0


def test_force_spares_the_input(tumour, tmp_path):
    labels = tmp_path / "groups.tsv"
    labels.write_text(text := "id,disease\nmut01,stage 1\nmut02,stage 2\n")
    done = dpscope(*FIT[:-1], tmp_path, "--labels", "groups.tsv", "--force")
    assert done.exit_code == 1 and "would replace the input groups.tsv" in done.stderr
    assert dpscope(*FIT[:-1], ".", "--force", "--iterations", 20).exit_code == 0
    assert dpscope("fit", "run.dpscope", "-o", ".", "--force", "--iterations", 30).exit_code == 0
    assert labels.read_text() == text


@pytest.mark.parametrize("stage", ["sampler.cli.fit._follow", "sampler.formats.results.files"])
def test_ctrl_c_twice_keeps_both_the_run_and_earlier_results(tumour, tmp_path, monkeypatch, stage):
    assert dpscope(*FIT, "--iterations", 20).exit_code == 0
    before, save = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}, sampler.Run.save

    def interrupt(run, *_):
        while isinstance(run, sampler.Run) and run.snapshot().progress == 0:
            run.wait(0.01)
        raise KeyboardInterrupt

    def interrupt_and_save(*args, **options):
        signal.raise_signal(signal.SIGINT)
        save(*args, **options)

    monkeypatch.setattr(stage, interrupt)
    monkeypatch.setattr(sampler.Run, "save", interrupt_and_save)
    iterations = 10**9 if stage.endswith("_follow") else 30
    done = dpscope(*FIT, "--force", "--iterations", iterations, "--burn-in", 0, "--export", "pairtree")
    assert done.exit_code == 130 and "--force --export=pairtree" in done.stderr
    assert {path: path.read_bytes() for path in before} == before
    assert sampler.load("out/checkpoint.dpscope").snapshot().progress > 0


def test_the_report_says_why_fractions_may_sum_to_more_than_one(tumour, tmp_path):
    assert dpscope(*FIT, "--iterations", 20, "--report").exit_code == 0
    assert "Clones nest" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert dpscope(*FIT, "--iterations", 20, "--force").exit_code == 0
    assert not (tmp_path / "out" / "report.html").exists()


def test_male_x_shares_the_autosomes_cell_fractions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    on_x, fractions = np.arange(200) >= 150, np.tile([1, 0.4], 100)
    alt = np.random.default_rng(0).binomial(300, 0.7 * fractions / np.where(on_x, 1, 2))
    reads = {"chr": np.where(on_x, "X", "1"), "pos": range(200), "alt_counts": alt, "depth": 300}
    pd.DataFrame(reads).to_csv("male.csv", index=False)
    dpscope("fit", "male.csv", "--sex", "male", "--purity", 0.7, "--iterations", 200, "-o", "out")
    found = table("out/clusters.tsv")["male"][table("out/assignments.tsv")["cluster"]]
    np.testing.assert_allclose(found, fractions, atol=0.02)


@pytest.mark.parametrize("command", [FIT, ("fit", "--example", "tumour,items=80", "-o", "out")])
def test_a_fit_loads_no_plotting_library(tumour, command):
    script = (
        "import sys; from sampler.cli.main import main; main(sys.argv[1:], standalone_mode=False);"
        "sys.exit(' '.join({'dashboard', 'panel', 'bokeh', 'holoviews', 'matplotlib'}"
        " & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script, *command, "--iterations", "20"], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert len(table("out/assignments.tsv")) == 80


def test_fit_writes_what_python_returns(tumour, tmp_path):
    done = dpscope(*FIT, "--iterations", 200, "--seed", 3)
    result = sampler.fit(tumour, iterations=200, seed=3)
    assignments = table("out/assignments.tsv")
    summary = json.loads((tmp_path / "out" / "summary.json").read_text("utf-8"), parse_constant=pytest.fail)
    assert done.exit_code == 0
    assert result.diagnostics.verdict in done.stdout
    assert list(assignments.columns) == ["cluster", "probability", "note"]
    assert list(assignments.index) == list(tumour.ids)
    assert assignments["cluster"].tolist() == result.labels.tolist()
    assert summary["settings"]["seed"] == 3
    np.testing.assert_allclose(table("out/psm.tsv"), result.psm(), atol=1e-4)


def test_the_gwas_traits_fall_into_the_papers_six_groups(shared, tmp_path):
    gwas, reference = shared / "data" / "gwas", shared / "reference"
    assert (
        dpscope("fit", gwas / "values.tsv", "--variances", gwas / "variances.tsv", "-o", tmp_path).exit_code
        == 0
    )
    found, groups = (
        table(tmp_path / "assignments.tsv")["cluster"],
        table(reference / "gwas-groups.tsv")["group"],
    )
    psm, published = table(tmp_path / "psm.tsv"), table(reference / "gwas-psm.tsv")
    assert found.nunique() == 6
    assert adjusted_rand_score(groups[found.index], found) >= 0.95
    np.testing.assert_allclose(psm, published.loc[psm.index, psm.columns], rtol=0, atol=0.06)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_ended_fit_goes_on_from_its_checkpoint(tumour, tmp_path, ending):
    # Checkpoints follow one another without a break, so a kill is likely to land in a save.
    script = (
        "import sys, signal, sampler.cli.fit as fit; from sampler.cli.main import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "fit.CHECKPOINT_SECONDS = fit.WORK_TO_SAVING = 0; main()"
    )
    options = "--iterations", "1000000000", "--burn-in", "0", "--overdispersion", "none"
    process = subprocess.Popen([sys.executable, "-c", script, *FIT, *options], stderr=subprocess.PIPE)
    checkpoint = tmp_path / "out" / "checkpoint.dpscope"
    try:
        while not (checkpoint.exists() and sampler.load(checkpoint).snapshot().progress):
            assert process.poll() is None
            time.sleep(0.1)
        process.send_signal(ending)
        said = process.communicate()[1].decode()
    finally:
        process.kill()
    if ending == signal.SIGINT:
        assert process.returncode == 130 and "dpscope fit out/checkpoint.dpscope -o out --force" in said
        assert not json.loads((tmp_path / "out" / "summary.json").read_text())["complete"]

    kept = sampler.load(checkpoint).snapshot().chains[0]
    direct = sampler.start(tumour, iterations=10**9, burn_in=0, overdispersion="none", paused=True)
    direct.step(kept.iteration)
    direct.wait()
    assert np.array_equal(direct.snapshot().chains[0].draws.labels, kept.draws.labels)
    assert dpscope("fit", checkpoint, "-o", "out", "--force", "--iterations", 40).exit_code == 0
    assert not checkpoint.exists()


def test_a_saved_run_keeps_its_settings_and_can_be_extended(tumour):
    assert dpscope(*FIT, "--iterations", 200, "--seed", 3, "--overdispersion", "none").exit_code == 0
    assert (
        dpscope("fit", "out/run.dpscope", "-o", "more", "--iterations", 300, "--export", "pairtree").exit_code
        == 0
    )
    first, longer = table("out/trace.tsv"), table("more/trace.tsv")
    pd.testing.assert_frame_equal(first, longer[longer["iteration"] <= 200])
    assert longer["iteration"].max() == 300 and len(table("more/pairtree.ssm")) == 80

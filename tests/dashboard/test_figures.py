"""The figures say what the tree says, and their files keep users' text as text."""

import io
import json
from dataclasses import replace
from xml.etree import ElementTree

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import sampler
from dashboard.figures import shares, tree
from dashboard.figures.catalogue import FIGURES
from dashboard.figures.files import figure_files, tree_svg
from dashboard.figures.pen import PAGE, PAPER
from dashboard.figures.subject import Subject
from sampler import simulate
from sampler.cli.fit import fit
from sampler.tree.fractions import Fractions
from sampler.tree.tree import Tree

SAMPLES = ["$$late$$", r"$\nonsense$ <b>"]
DRIVER = "$TP53$ <i>&"


@pytest.fixture(scope="module")
def result():
    made = simulate.tumour(items=300, depth=600)
    alt, depth = (pd.DataFrame(reads, made.data.ids, SAMPLES) for reads in (made.data.alt, made.data.depth))
    drivers = pd.Series({made.data.ids[made.truth == 1][0]: DRIVER})
    return sampler.fit(
        sampler.Counts(alt, depth, drivers=drivers, timepoints=[9, 2]), iterations=100, chains=1
    )


def texts(svg):
    return [
        node.text.strip("\u00a0") for node in ElementTree.fromstring(svg).findall(".//{*}text") if node.text
    ]


def test_every_figure_is_written_with_names_as_they_were_given(result):
    files = figure_files(Subject.of(result), ["svg"])
    assert list(files) == [f"{name}.svg" for name in FIGURES]
    assert DRIVER in texts(tree_svg(result))
    for name in ("composition", "fish", "trajectories"):
        assert [text for text in texts(files[f"{name}.svg"]) if text in SAMPLES] == SAMPLES[::-1]


def test_areas_have_their_clones_colours_on_paper(result):
    subject = Subject.of(result)
    [areas] = hv.render(shares.composition(subject, PAPER), backend="matplotlib").axes[0].collections
    drawn = {"#" + bytes(np.rint(255 * face[:3]).astype(np.uint8)).hex() for face in areas.get_facecolors()}
    assert drawn >= set(subject.colours)


def test_bokeh_is_given_no_tex(result):
    plot = hv.render(shares.composition(Subject.of(result), PAGE), backend="bokeh")
    labels = plot.yaxis[0].major_label_overrides.values()
    assert {label.replace("\u200b", "") for label in labels} == set(SAMPLES)
    assert not any("$$" in label for label in labels)


def test_branches_are_as_long_as_their_mutations_and_paler_in_doubt(result):
    branches = list(tree.tree(Subject.of(result), PAGE))[1].data
    np.testing.assert_array_equal(branches["x1"] - branches["x"], result.clusters["size"])
    expected = tree.FAINTEST + (1 - tree.FAINTEST) * result.tree.edges["probability"]
    np.testing.assert_allclose(branches["opacity"], expected, atol=0.01)


def test_a_cluster_that_fits_no_tree_is_named_and_every_figure_is_drawn(result):
    means = np.array([[1, 1], [0.9, 0.1], [0.1, 0.9], [0.7, 0.7], [0.05, 0], [0, 0.05]])
    odd = Tree(
        Fractions(means, np.full(means.shape, 1e-5), np.array([90, 80, 70, 5, 20, 20])), SAMPLES, draws=100
    )
    assert odd.left_off == [4] and tree.rows(odd.parents)[-1] == 4
    assert "fits no tree" in texts(figure_files(replace(Subject.of(result), tree=odd), ["svg"])["tree.svg"])


def test_a_fish_has_the_fractions_at_each_time_and_nests_between_them():
    parents = np.array([0, 1, 1, 2, 0])
    observed = np.array(
        [[1, 1, 1], [0.8, 0.9, 0.5], [0.8, 0.2, 0], [0, 0.7, 0.4], [0.3, 0.2, 0], [0.2, 0, 0.5]]
    )
    x, lower, upper, _ = shares.bands(parents, [1, 2, 4, 3, 5], observed)
    np.testing.assert_allclose((upper - lower)[:, np.isin(x, [0, 1, 2])], observed, atol=1e-12)
    assert (lower[1:] >= lower[parents] - 1e-12).all() and (upper[1:] <= upper[parents] + 1e-12).all()
    assert (upper[[1, 2]] <= lower[[5, 3]] + 1e-12).all()


def test_a_failed_tree_leaves_the_other_figures(result, monkeypatch):
    monkeypatch.setattr("sampler.result.infer_tree", lambda *_: 1 / 0)
    failed = sampler.Result(result.snapshot)
    assert tree_svg(failed) == ""
    assert list(figure_files(Subject.of(failed), ["svg"])) == [
        "trajectories.svg",
        "pairs.svg",
        "similarity.svg",
    ]


@pytest.mark.parametrize(
    ("example", "names"),
    [
        ("three-clusters", ["trajectories", "pairs", "similarity"]),
        ("neutral-tail,items=200", ["tree", "composition", "trajectories", "similarity"]),
    ],
)
def test_fit_writes_the_figures_that_the_data_allow(tmp_path, example, names):
    ran = CliRunner().invoke(
        fit, ["--example", example, "--iterations", "40", "--figures", "-o", str(tmp_path)]
    )
    assert ran.exit_code == 0, ran.output
    listed = json.loads((tmp_path / "summary.json").read_text())["files"]
    assert [name.removesuffix(".pdf") for name in listed if name.endswith(".pdf")] == names
    assert (tmp_path / "similarity.pdf").read_bytes().startswith(b"%PDF")
    assert round(Image.open(io.BytesIO((tmp_path / "similarity.png").read_bytes())).info["dpi"][0]) == 300


def test_of_many_samples_the_pairs_are_those_that_separate_the_clusters():
    values = np.random.default_rng(1).normal(size=(40, 60))
    values[:20, 36:] += 6
    names = [f"{'telling' if j >= 36 else 'idle'}{j}" for j in range(60)]
    table = pd.DataFrame(values, columns=names)
    result = sampler.fit(sampler.Measurements(table, 0 * table + 0.1), iterations=200)
    drawn = figure_files(Subject.of(result), ["svg"])["pairs.svg"].decode()
    assert [name for name in names if f">{name}<" in drawn] == names[36:]
    assert "The 24 of 60" in drawn

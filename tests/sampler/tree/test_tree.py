"""Trees from reads, their files, and `dpscope tree`."""

import json

import newick
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sampler
from sampler.cli.main import main
from sampler.formats import results
from sampler.tree.fractions import Fractions
from sampler.tree.tree import Tree
from tests import tumours

FRACTIONS = np.array([[1, 1, 1], [0.7, 0.1, 0.4], [0.5, 0, 0.1], [0.2, 0.9, 0.5]])
PARENTS = [0, 1, 2, 1]


def tree_of(fractions, sizes):
    return Tree(
        Fractions(fractions, np.full(fractions.shape, 1e-4), np.array(sizes)), "ABC"[: fractions.shape[1]]
    )


def reads():
    truth = np.repeat(np.arange(4), [80, 60, 40, 20])
    depth = np.full((len(truth), 3), 300)
    return np.random.default_rng(0).binomial(depth, FRACTIONS[truth] / 2), depth, truth


def assert_sum_rule(edges, proportions):
    share, fraction = (
        proportions.pivot(index="cluster", columns="sample", values=name) for name in ("share", "fraction")
    )
    on_tree = edges.dropna(subset="parent")
    children = fraction.loc[on_tree["cluster"]].groupby(on_tree["parent"].to_numpy(int)).sum()
    assert (share >= 0).all(axis=None) and share.sum().to_numpy() == pytest.approx(1, abs=1e-4)
    assert share.add(children, fill_value=0).to_numpy() == pytest.approx(fraction.to_numpy(), abs=1e-4)


def test_a_fit_writes_the_true_tree_and_shares_that_obey_the_sum_rule(tmp_path):
    results.write(sampler.fit(sampler.Counts(*reads()[:2]), iterations=200), tmp_path)
    edges, ancestry, proportions = (
        pd.read_csv(tmp_path / f"{name}.tsv", sep="\t") for name in ("tree", "ancestry", "proportions")
    )
    assert edges["parent"].tolist() == PARENTS and edges["probability"].min() > 0.9
    assert ancestry.set_index("cluster").round().loc[2].tolist() == [0, 0, 1, 0]
    assert_sum_rule(edges, proportions)
    clones = proportions[proportions["cluster"] > 0]
    assert clones["fraction"].to_numpy() == pytest.approx(FRACTIONS.ravel(), abs=0.03)
    assert (clones["fraction_low"] - 0.01 <= FRACTIONS.ravel()).all()
    assert newick.read(tmp_path / "tree.nwk")[0].newick == "(((3:40)2:60,4:20)1:80)0"


def test_a_cluster_that_fits_no_tree_is_named_and_bends_nothing():
    clean = tree_of(FRACTIONS, [500, 200, 200, 200])
    tree = tree_of(np.r_[FRACTIONS, [[1, 0, 1]]], [500, 200, 200, 200, 30])
    assert tree.parents.tolist() == [*PARENTS, -1] and "Cluster 5 would break" in tree.advice
    assert tree.proportions["share"].to_numpy() == pytest.approx(
        clean.proportions["share"].to_numpy(), abs=0.01
    )


def test_one_sample_leaves_alternatives_and_says_so():
    tree = tree_of(np.array([[1], [0.45], [0.3], [0.1]]), [100] * 4)
    assert tree.verdict == "undecided" and "One sample" in tree.advice
    assert sum(each.probability > 0.05 for each in tree.alternatives) > 2


def test_normal_tissue_has_several_roots():
    assert tree_of(0.8 * np.eye(3), [50] * 3).parents.tolist() == [0, 0, 0]


def test_a_failed_tree_does_not_cost_the_clustering(tmp_path, monkeypatch):
    monkeypatch.setattr("sampler.result.infer_tree", lambda *_: 1 / 0)
    results.write(sampler.fit(sampler.Counts(*reads()[:2]), iterations=50), tmp_path)
    assert "ZeroDivisionError" in json.loads((tmp_path / "summary.json").read_text())["tree"]["advice"]
    assert (tmp_path / "clusters.tsv").exists() and not (tmp_path / "tree.tsv").exists()


@pytest.mark.parametrize("layout", ["labels", "pyclone-vi", "pairtree"])
def test_clusters_made_elsewhere(tmp_path, layout):
    alt, depth, truth = reads()
    ids = np.array([f"s{i}" for i in range(len(truth))])
    long = pd.DataFrame({"mutation_id": ids.repeat(3), "sample_id": list("ABC") * len(ids)})
    long.assign(ref_counts=(depth - alt).ravel(), alt_counts=alt.ravel()).to_csv(
        tmp_path / "reads.csv", index=False
    )
    texts = {
        "labels": pd.DataFrame({"id": ids, "Cluster": 5 * truth}).iloc[1:].to_csv(index=False, sep=";"),
        "pyclone-vi": long.assign(cluster_id=truth.repeat(3), cellular_prevalence=alt.ravel() / 150)[
            3:
        ].to_csv(index=False, sep="\t"),
        "pairtree": json.dumps({"clusters": [ids[1:][truth[1:] == k].tolist() for k in range(4)]}),
    }
    (tmp_path / "given").write_text(texts[layout])
    done = CliRunner().invoke(
        main, ["tree", f"{tmp_path}/reads.csv", "--clusters", f"{tmp_path}/given", "-o", f"{tmp_path}/out"]
    )
    assert done.exit_code == 0, done.output
    assert pd.read_csv(tmp_path / "out/tree.tsv", sep="\t")["parent"].tolist() == PARENTS
    assignments = pd.read_csv(tmp_path / "out/assignments.tsv", sep="\t")
    assert assignments["cluster"][1:].tolist() == (truth[1:] + 1).tolist()
    assert assignments["note"][0] == "in none of the given clusters"


@pytest.mark.parametrize("kind", ["called-only", "private-changes"])
def test_the_true_tree_is_credible_from_reads_alone(shared, kind):
    tumour = tumours.simulator().simulate(tumours.simulator().KINDS[kind], 1)
    assert (
        tumours.rank_of_true_tree(tumour, sampler.fit(tumours.read(tumour), iterations=200, chains=1)) < 0.95
    )


def test_tracerx_has_one_trunk(shared):
    [path] = (shared / "data/tracerx").glob("*.tsv")
    result = sampler.fit(sampler.read(path), iterations=200)
    assert result.tree.summary()["roots"] == [result.summary()["trunk"]] and not result.tree.left_off
    assert_sum_rule(result.tree.edges, result.tree.proportions)

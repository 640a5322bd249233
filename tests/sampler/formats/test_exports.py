import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import sampler
from sampler import InputError, simulate
from sampler.formats.text.source import Upload
from sampler.formats.write.exports import export
from tests.sampler.formats.helpers import with_backgrounds


@pytest.fixture(scope="module")
def example():
    return simulate.aneuploid_tumour(items=120, clones=3, precision=None)


def read(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


@pytest.mark.parametrize("algorithm", ["fast", "published"])
def test_pyclone_gets_cell_fractions_and_an_input_that_reads_back(example, algorithm):
    result = sampler.fit(example.data, iterations=200, algorithm=algorithm)
    files = export(result, "pyclone")
    found = read(files["pyclone_results.tsv"])
    assert list(found)[:4] == ["mutation_id", "sample_id", "cluster_id", "cellular_prevalence"]
    errors = found["cellular_prevalence"].to_numpy().reshape(120, 3) - example.positions[example.truth - 1]
    assert np.median(abs(errors)) < 0.03
    again = sampler.read(Upload("input.tsv", files["pyclone_input.tsv"].encode()))
    assert np.array_equal(again.alt, example.data.alt) and np.array_equal(again.depth, example.data.depth)
    np.testing.assert_allclose(again.copy_number, example.data.copy_number)


def test_without_copy_number_a_cell_fraction_is_twice_the_vaf():
    result = sampler.fit(sampler.Counts([[200]] * 9, [[1000]] * 9), iterations=200)
    found = read(export(result, "pyclone")["pyclone_results.tsv"])
    assert found["cellular_prevalence"].tolist() == pytest.approx([0.4] * 9, abs=0.01)
    assert set(read(export(result, "pairtree")["pairtree.ssm"])["var_read_prob"]) == {0.5}


@pytest.mark.parametrize("settings", [{}, {"algorithm": "published"}, {"model": "gaussian"}])
def test_a_haploid_locus_has_one_copy(settings):
    data = sampler.Counts([[200]] * 9 + [[400]] * 9, [[1000]] * 18, haploid=[False] * 9 + [True] * 9)
    result = sampler.fit(data, iterations=200, **settings)
    files = export(result, "pyclone")
    assert read(files["pyclone_results.tsv"])["cellular_prevalence"].tolist() == pytest.approx(
        [0.4] * 18, abs=0.02
    )
    assert read(files["pyclone_input.tsv"])["normal_cn"].tolist() == [2] * 9 + [1] * 9
    assert read(export(result, "pairtree")["pairtree.ssm"])["var_read_prob"].tolist() == [0.5] * 9 + [1] * 9


def test_backgrounds_are_garbage_and_the_purity_is_the_one_used():
    result = sampler.fit(with_backgrounds(), iterations=100, tail="on", germline="on")
    background = np.flatnonzero(result.labels == 0)
    assert len(background) >= 35
    parameters = json.loads(export(result, "pairtree")["pairtree.params.json"])
    assert parameters["garbage"] == [f"s{row}" for row in background]
    assert sum(map(len, parameters["clusters"])) == 70 - len(background)
    given, found = map(read, export(result, "pyclone").values())
    for table in (given, found):
        assert set(table["mutation_id"].astype(str)) == set(result.data.ids[result.labels > 0])
    assert given["tumour_content"][:2].tolist() == pytest.approx([0.7, 0.6], abs=0.03)
    assert found["cellular_prevalence"][:60].min() > 0.95


def test_var_read_prob_follows_multiplicity_and_loss():
    """A clonal mutation is on one copy of three, on two, or on the allele that the second sample has lost."""
    alt = np.repeat([[100, 150], [200, 300], [100, 0]], [10, 10, 4], axis=0)
    data = sampler.Counts(alt, np.full_like(alt, 300), sampler.CopyNumber(2, [1, 0], purity=1))
    chances = read(export(sampler.fit(data, iterations=100), "pairtree")["pairtree.ssm"])["var_read_prob"]
    assert chances.tolist() == ["0.3333,0.5"] * 10 + ["0.6667,1.0"] * 10 + ["0.3333,0.0"] * 4


def test_pairtree_files_read_back_with_their_clusters(example):
    result = sampler.fit(example.data, iterations=200)
    files = export(result, "pairtree")
    clusters = json.loads(files["pairtree.params.json"])["clusters"]
    assert [len(ids) for ids in clusters] == result.clusters["size"].tolist()
    assert "s0" in clusters[result.labels[0] - 1]
    again = sampler.read(*(Upload(name, text.encode()) for name, text in files.items()))
    assert np.array_equal(again.alt, example.data.alt) and again.samples.equals(example.data.samples)
    frequencies = again.values * again.copy_number.normal
    truth = example.positions[example.truth - 1] * example.data.copy_number.purity
    assert np.median(abs(frequencies - truth)) < 0.04


def test_traces_open_as_arviz_groups(tmp_path):
    result = sampler.fit(simulate.traits().data, iterations=100)
    (tmp_path / "trace.nc").write_bytes(export(result, "arviz")["trace.nc"])
    with xr.open_datatree(tmp_path / "trace.nc") as tree:
        assert tree["posterior"]["clusters"].dims == ("chain", "draw")
        assert np.array_equal(tree["sample_stats"]["lp"].to_numpy().ravel(), result.trace["log_posterior"])
    with pytest.raises(InputError, match="Choose from: arviz"):
        export(result, "pairtree")


def test_phyclone_gets_fractions_with_decimal_points_and_chromosomes():
    data = sampler.read(Path(__file__).with_name("phyclone-export.tsv"))
    given = read(export(sampler.fit(data, iterations=20), "pyclone")["pyclone_input.tsv"])
    assert given["tumour_content"].dtype == float and set(given["tumour_content"]) == {1}
    assert "chrom" not in given
    located = sampler.Counts([5, 4], [9, 9], chromosomes=["1", "X"])
    given = read(export(sampler.fit(located, iterations=20), "pyclone")["pyclone_input.tsv"])
    assert given["chrom"].tolist() == ["1", "X"]


@pytest.mark.parametrize("copy_number", [None, sampler.CopyNumber(purity=1, error_rate=0)])
def test_clonevol_gets_the_founder_first_and_each_mutations_own_values(copy_number):
    alt = np.array([[100, 50], [104, 54]] * 6 + [[490, 500], [500, 510]] * 4)
    depth = np.full_like(alt, 1000)
    alt[0, 1] = depth[0, 1] = 0
    data = sampler.Counts(alt, depth, copy_number, drivers={13: "TP53"})
    result = sampler.fit(data, iterations=100, tail="off")
    table = read(export(result, "clonevol")["clonevol.tsv"])
    assert table["cluster"].tolist() == [1] * 8 + [2] * 12
    assert table["dpscope.cluster"].tolist() == [2] * 8 + [1] * 12
    assert table["sample 1.ccf"].tolist() == [98, 100] * 4 + [20, 20.8] * 6
    of_its_cluster = result.clusters["sample 2"][0] * (100 if copy_number else 200)
    assert table["sample 2.ccf"][8] == pytest.approx(of_its_cluster, abs=0.02)
    assert table["gene"][table["is.driver"]].tolist() == ["TP53"]

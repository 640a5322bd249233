import io
import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import sampler
from sampler import InputError, simulate
from sampler.formats.text.source import Upload
from sampler.formats.write.exports import export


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

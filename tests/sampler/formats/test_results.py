import errno
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import sampler
from sampler import InputError
from sampler.formats import results
from sampler.formats.write.folder import check_writable

USUAL = {
    "assignments.tsv",
    "clusters.tsv",
    "clones.tsv",
    "fitted.tsv",
    "trace.tsv",
    "psm.tsv",
    "tree.tsv",
    "ancestry.tsv",
    "proportions.tsv",
    "tree.nwk",
    "summary.json",
    "run.dpscope",
}


def result_for(*ids):
    reads = pd.DataFrame({"size": 10 + np.arange(len(ids)) % 2}, pd.Index(ids))
    return sampler.fit(sampler.Counts(reads, 0 * reads + 40), iterations=20, overdispersion="none")


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@x", " =1"])
def test_formulas_stay_text_in_cells_and_headers(text):
    assert results.to_tsv(pd.DataFrame({text: [text]})) == f"'{text}\n'{text}\n"


def test_numbers_and_missing_cells():
    frame = pd.DataFrame(
        {
            "id": ["007", "-5"],
            "cluster": pd.array([2, None], "Int64"),
            "x": [-1e-300, np.nan],
            "ok": [True, False],
        }
    )
    assert results.to_tsv(frame) == "id\tcluster\tx\tok\n007\t2\t-1e-300\tTrue\n-5\t\t\tFalse\n"


def test_awkward_text_reads_back():
    frame = pd.DataFrame({"id": ["a\tb", 'say "x"', "two\nlines", "é, ß"], "n": range(4)})
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(results.to_tsv(frame)), sep="\t"), frame)


def test_the_folder_and_the_archive_hold_the_same_files(tmp_path):
    result, folder = result_for("id", "b"), tmp_path / "new" / "out"
    results.write(result, folder)
    with zipfile.ZipFile(io.BytesIO(results.zip_of(results.files(result)))) as zipped:
        assert set(zipped.namelist()) == set(contents(folder)) == USUAL
        assert zipped.read("clusters.tsv") == contents(folder)["clusters.tsv"]
    assert (folder / "psm.tsv").read_text().startswith("id\tid\tb\nid\t1\t")
    assert (folder / "clusters.tsv").read_text().startswith("cluster\tsize\tsample size\t")
    assert json.loads((folder / "summary.json").read_text())["items"] == 2


def test_no_sample_is_named_like_anothers_interval():
    reads = pd.DataFrame({"dose": [10, 11], "dose_low": [5, 6]})
    result = sampler.fit(sampler.Counts(reads, 0 * reads + 40), iterations=20, overdispersion="none")
    assert result.clusters.columns.is_unique and "sample dose_low" in result.clusters


def test_earlier_results_are_kept_without_force(tmp_path):
    results.write(result_for("a"), tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="--force"):
        results.write(result_for("b"), tmp_path)
    assert contents(tmp_path) == before


def test_force_leaves_no_stale_similarity_matrix_and_spares_other_files(tmp_path):
    (tmp_path / "groups.tsv").write_text("mine")
    results.write(result_for("a"), tmp_path, export=["pairtree"])
    results.write(result_for(*map(str, range(results.MAX_PSM_ITEMS + 1))), tmp_path, force=True)
    assert set(contents(tmp_path)) == {*USUAL, "groups.tsv"} - {"psm.tsv"}


def test_a_full_disk_leaves_the_earlier_results_whole(tmp_path, monkeypatch):
    results.write(result_for("a"), tmp_path)
    before, calls = contents(tmp_path), []

    def fill_up(descriptor):
        calls.append(descriptor)
        if len(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fill_up)
    with pytest.raises(InputError, match="No space left"):
        results.write(result_for("b"), tmp_path, force=True)
    assert contents(tmp_path) == before


def test_a_file_in_the_folders_place_is_found_early(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="Cannot write to"):
        check_writable(tmp_path / "out", False, [])

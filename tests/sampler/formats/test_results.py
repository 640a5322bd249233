import errno
import io
import json
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from sampler import InputError
from sampler.formats import results


def result_for(*ids):
    """Only what the writers read of a result."""
    return SimpleNamespace(
        data=SimpleNamespace(ids=pd.Index(ids)),
        assignments=pd.DataFrame({"id": ids, "cluster": 1}),
        clusters=pd.DataFrame({"cluster": [1], "size": [len(ids)]}),
        trace=pd.DataFrame({"alpha": [1e-300]}),
        psm=lambda: np.eye(len(ids), dtype=np.float32) * 0.9 + 0.1,
        summary=lambda: {"items": len(ids)},
    )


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
    with zipfile.ZipFile(io.BytesIO(results.archive(result))) as zipped:
        assert {name: zipped.read(name) for name in zipped.namelist()} == contents(folder)
    assert set(contents(folder)) == set(results.FILE_NAMES)
    assert (folder / "psm.tsv").read_text() == "id\tid\tb\nid\t1\t0.1\nb\t0.1\t1\n"
    assert json.loads((folder / "summary.json").read_text()) == {"items": 2}


def test_earlier_results_are_kept_without_force(tmp_path):
    results.write(result_for("a"), tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="--force"):
        results.write(result_for("b"), tmp_path)
    assert contents(tmp_path) == before


def test_force_leaves_no_stale_similarity_matrix_and_spares_other_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    results.write(result_for("a"), tmp_path)
    results.write(result_for(*map(str, range(results.MAX_PSM_ITEMS + 1))), tmp_path, force=True)
    assert set(contents(tmp_path)) == {*results.FILE_NAMES, "notes.txt"} - {"psm.tsv"}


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
        results.check_writable(tmp_path / "out", False, [])

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sampler
from sampler import InputError, simulate
from sampler.formats import saved
from sampler.formats.text.source import Upload


def paused(data, iterations=130, **settings):
    run = sampler.start(data, iterations=300, paused=True, **settings)
    run.step(iterations)
    run.wait()
    return run


def finished(run):
    run.resume()
    return run.result()


def with_copy_number():
    data = simulate.tumour(items=50).data
    roster = pd.Series(["on chromosome X", *[""] * 50], ["=left out", *data.ids])
    alt, depth = (pd.DataFrame(reads, data.ids, data.samples) for reads in (data.alt, data.depth))
    return sampler.Counts(
        alt, depth, sampler.CopyNumber(2, 1, purity=[0.9, 0.8]), roster=roster, notes=["A."]
    )


@pytest.mark.parametrize(
    ("data", "algorithm"),
    [
        (simulate.tumour(items=50).data, "fast"),
        (simulate.tumour(items=50).data, "published"),
        (simulate.traits().data, "fast"),
        (simulate.traits().data, "published"),
        (with_copy_number(), "fast"),
    ],
)
@pytest.mark.parametrize("iterations", [0, 170])
def test_a_saved_run_continues_as_if_never_stopped(tmp_path, data, algorithm, iterations):
    run = paused(data, algorithm=algorithm)
    run.update(alpha_rate=2)
    run.step(iterations)
    run.wait()
    run.save(tmp_path / "run.dpscope")
    first, second = finished(run), finished(sampler.load(tmp_path / "run.dpscope"))
    assert np.array_equal(first.draws, second.draws)
    for table in ("trace", "clusters", "assignments"):
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table), check_exact=True)
    assert first.summary() | {"sampling_seconds": 0} == second.summary() | {"sampling_seconds": 0}
    assert second.data.notes == data.notes


def test_saving_does_not_overwrite(tmp_path):
    path, run = tmp_path / "run.dpscope", paused(simulate.traits().data)
    path.write_text("earlier")
    with pytest.raises(InputError, match="force"):
        run.save(path)
    assert path.read_text() == "earlier"


def test_a_cut_or_altered_file_is_refused_or_unharmed():
    snapshot = paused(simulate.three_clusters().data, 10).snapshot()
    whole = saved.to_bytes(snapshot)
    for cut in range(0, len(whole), 97):
        with pytest.raises(InputError, match="damaged"):
            sampler.load(Upload("run.dpscope", whole[:cut]))
        altered = whole[:cut] + bytes([whole[cut] ^ 255]) + whole[cut + 1 :]
        try:
            loaded = sampler.load(Upload("run.dpscope", altered)).snapshot()
        except InputError:
            continue
        assert np.array_equal(loaded.kept_labels(), snapshot.kept_labels())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record.update(format_version=2), "later dpscope"),
        (lambda record: record["settings"].update(max_clusters=1), "damaged"),
        (lambda record: record["chains"][0]["state"].update(labels={"array": "pickle.npy"}), "damaged"),
        (lambda record: record["chains"][0]["draws"].update(origin=7), "damaged"),
        (lambda record: record["chains"][0]["draws"].update(origin="x"), "damaged"),
        (lambda record: record["chains"][0]["history"].update(stride=3), "damaged"),
        (lambda record: record["chains"][0].update(history=record["chains"][0]["draws"]), "damaged"),
        (lambda record: record["chains"][0].update(burn_in_end=10**6), "damaged"),
        (lambda record: record.update(changes=[[{}, []]]), "damaged"),
        (lambda record: record["data"].update(roster=[["mut01"], [""]]), "damaged"),
        (lambda record: record["learnt"].update(prior_shape=float("nan")), "damaged"),
        (lambda record: record["learnt"].update(precision=-1), "damaged"),
    ],
)
def test_a_file_that_does_not_hold_together_is_refused(change, message):
    buffer = io.BytesIO()
    whole = saved.to_bytes(paused(simulate.tumour(items=50).data).snapshot())
    with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(buffer, "w") as new:
        record = json.loads(old.read("run.json"))
        change(record)
        for name in old.namelist():
            new.writestr(name, json.dumps(record) if name == "run.json" else old.read(name))
        with new.open("pickle.npy", "w") as member:
            np.save(member, np.array([{}], object))
    with pytest.raises(InputError, match=message):
        sampler.load(Upload("run.dpscope", buffer.getvalue()))


@pytest.mark.parametrize(
    ("name", "likelihood"), [("counts", "beta-binomial on cell fractions"), ("measurements", "Gaussian")]
)
def test_version_one_files_open_whole_and_go_on(name, likelihood):
    """The files are of simulated data. They are never written again."""
    run = sampler.load(Path(__file__).with_name(f"version-1-{name}.dpscope"))
    result = run.result()
    assert result.draws.shape == (2, 10, 12) and result.summary()["likelihood"]["name"] == likelihood
    assert result.snapshot.changes == (({"alpha_rate": 2}, (5, 5)),) and result.settings.seed == 7
    expected = pd.read_csv(Path(__file__).with_name(f"version-1-{name}.tsv"), sep="\t")
    pd.testing.assert_frame_equal(result.trace, expected)
    assert finished(run).draws.shape == (2, 20, 12)

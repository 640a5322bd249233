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
from sampler.formats.saved.data import same_data, to_record
from sampler.formats.text.source import Upload
from sampler.models.backgrounds import Background
from tests.sampler.formats.helpers import finished, with_backgrounds

VERSION_2 = Path(__file__).with_name("version-2-backgrounds.dpscope")


def paused(data, iterations=130, **settings):
    run = sampler.start(data, iterations=300, paused=True, **settings)
    run.step(iterations)
    run.wait()
    return run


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
        (sampler.Counts([[20], [22], [41], [5]], [[99]] * 4, haploid=[0, 0, 1, 0]), "fast"),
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


def rewritten(whole, change):
    """The file after `change` has edited its record, in which arrays stand in place of their names."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(buffer, "w") as new:

        def write(array):
            with new.open(name := f"{len(new.filelist)}.npy", "w") as member:
                np.save(member, array)
            return {"array": name}

        record = json.loads(old.read("run.json"), object_hook=saved._array_reader(old))
        change(record)
        new.writestr("run.json", json.dumps(record, default=write))
    return Upload("run.dpscope", buffer.getvalue())


def relabel(labels, old, new):
    assert old in labels
    labels[labels == old] = new


def test_a_later_format_is_refused():
    with pytest.raises(InputError, match="later dpscope"):
        sampler.load(rewritten(VERSION_2.read_bytes(), lambda record: record.update(format_version=3)))


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record["chains"][0]["state"]["sticks"].fill(record["settings"]["max_clusters"]),
        lambda record: record["settings"].update(algorithm="published"),
        lambda record: record["chains"][0]["state"].update(labels=np.array([{}], object)),
        lambda record: relabel(record["chains"][0]["state"]["labels"], Background.TAIL, Background.NOISE),
        lambda record: relabel(record["chains"][0]["state"]["labels"], Background.TAIL, 249),
        lambda record: relabel(record["chains"][0]["draws"]["labels"], Background.TAIL, 255),
        lambda record: relabel(record["chains"][0]["draws"]["labels"], Background.TAIL, 249),
        lambda record: record["chains"][0]["draws"].update(origin=7),
        lambda record: record["chains"][0]["draws"].update(origin="x"),
        lambda record: record["chains"][0]["history"].update(stride=3),
        lambda record: record["chains"][0].update(history=record["chains"][0]["draws"]),
        lambda record: record["chains"][0].update(burn_in_end=10**6),
        lambda record: record.update(changes=[[{}, []]]),
        lambda record: record.update(outdated="no"),
        lambda record: record["data"].update(roster=[["mut01"], [""]]),
        lambda record: record["data"].update(haploid=np.zeros(3, bool)),
        lambda record: record["data"].update(copy_number=None),
        lambda record: record["selection"]["prior"].update(shape=float("nan")),
        lambda record: record["selection"]["prior"].update(absent=0.5, clonal=0.5),
        lambda record: record["selection"]["threshold"].update(reads=2.5),
        lambda record: record["selection"]["threshold"].update(vaf=-1),
        lambda record: record["selection"].update(pending=True),
        lambda record: record["selection"].update(precision=-1),
        lambda record: record["selection"].update(precision=10**400),
        lambda record: record["selection"].update(purity=[0.5]),
        lambda record: record["selection"].update(purity=[0.5, 0]),
        lambda record: record["selection"].update(multiplicity="auto"),
        lambda record: record["selection"].update(censored="no"),
        lambda record: record["selection"].update(backgrounds=[]),
        lambda record: record["selection"].update(backgrounds=["tail", "germline", "tail"]),
        lambda record: record["selection"].update(backgrounds=["tail", "germline", "other"]),
        lambda record: record["selection"].update(tail_limits=[]),
        lambda record: record["selection"].update(unknown=1),
    ],
)
def test_a_file_that_does_not_hold_together_is_refused(change):
    with pytest.raises(InputError, match="damaged"):
        sampler.load(rewritten(VERSION_2.read_bytes(), change))


def test_fields_that_a_file_lacks_take_their_defaults():
    def change(record):
        del record["selection"]["allele_loss"], record["data"]["chromosomes"]

    snapshot = sampler.load(rewritten(VERSION_2.read_bytes(), change)).snapshot()
    assert snapshot.model.selection.allele_loss is False and set(snapshot.data.chromosomes) == {""}


def test_a_version_two_file_opens_whole_and_goes_on():
    """The file is of `with_backgrounds()`. It is never written again."""
    run = sampler.load(VERSION_2)
    result, selection = run.result(), run.snapshot().model.selection
    assert selection.backgrounds == (Background.TAIL, Background.GERMLINE) and selection.censored
    assert same_data(result.data, with_backgrounds()) and np.isnan(result.data.purity[1])
    assert selection.purity[1] == pytest.approx(0.6, abs=0.03)
    assert (result.estimate[:30] == 0).all() and (result.estimate[-5:] == Background.GERMLINE).all()
    pd.testing.assert_frame_equal(result.trace, pd.read_csv(VERSION_2.with_suffix(".tsv"), sep="\t"))
    assert finished(run).draws.shape == (2, 20, 70)


@pytest.mark.parametrize("changes", [{}, {"tail": "off"}, {"tail": "off", "overdispersion": "auto"}])
def test_backgrounds_are_saved_even_just_after_a_change_drops_one(changes):
    run = sampler.load(VERSION_2)
    run.step(3)
    run.wait()
    run.update(**changes)
    assert Background.TAIL in run.snapshot().chains[0].state.labels
    again = sampler.load(Upload("run.dpscope", saved.to_bytes(run.snapshot())))
    assert again.snapshot().model.selection == run.snapshot().model.selection
    first, second = finished(run), finished(again)
    assert np.array_equal(first.draws, second.draws)
    pd.testing.assert_frame_equal(first.trace, second.trace, check_exact=True)


def test_every_attribute_of_the_data_is_saved():
    for data in (with_backgrounds(), simulate.traits().data):
        assert to_record(data).keys() == {name.removeprefix("_") for name in vars(data)} - {"frozen"}


@pytest.mark.parametrize(
    "other",
    [
        {"haploid": True},
        {"chromosomes": "X"},
        {"copy_number": None},
        {"copy_number": sampler.CopyNumber(purity=1)},
    ],
)
def test_data_that_differ_in_any_field_are_not_the_same(other):
    def counts(**keywords):
        return sampler.Counts([[3]], [[9]], **{"copy_number": sampler.CopyNumber()} | keywords)

    assert same_data(counts(), counts(notes=["Another file."])) and not same_data(counts(), counts(**other))

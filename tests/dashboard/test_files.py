"""The files in hand, without a browser."""

import asyncio

import pandas as pd
import pytest

from dashboard.app.session import Session
from dashboard.components.file_drop import FileDrop
from dashboard.sidebar.files import FilesInHand
from sampler import Settings
from sampler.formats.text.source import Upload
from tests.dashboard.test_controls import in_own_loop, load_example
from tests.sampler.formats.samples import FOLDER


def sample(name):
    return Upload(name, (FOLDER / name).read_bytes())


@pytest.fixture
def session():
    session = Session(Settings(iterations=20, chains=1))
    yield session
    session.close()


@pytest.fixture
def files(session):
    return FilesInHand(session)


def add(files, *uploads):
    in_own_loop(files.add([sample(each) if isinstance(each, str) else each for each in uploads]))


def test_settings_labels_and_choices_outlast_a_change_of_the_same_files(session, files):
    add(files, "diagnosis.tsv")
    session.change(alpha_shape=3)
    session.groups = pd.Series("a", session.source.data.ids)
    in_own_loop(files.adjust(purity="0.6", samples=["diagnosis"]))
    add(files, "relapse.tsv")
    data = session.source.data
    assert list(data.samples) == ["diagnosis", "relapse"]
    assert data.purity[0] == 0.6 and pd.isna(data.purity[1])
    assert (session.settings.alpha_shape, session.groups.count()) == (3, 60)

    in_own_loop(files.keep_only(["relapse.tsv"]))
    assert (list(session.source.data.samples), session.settings.alpha_shape) == (["relapse"], 3)
    in_own_loop(files.keep_only([]))
    add(files, "wide.tsv")
    assert (session.settings.alpha_shape, session.groups) == (0.01, None)


def test_choices_do_not_pass_to_files_that_take_the_place_of_theirs(session, files):
    add(files, "wide.tsv")
    in_own_loop(files.adjust(purity="0.6", samples=["diagnosis"]))
    add(files, "values.tsv")
    in_own_loop(files.keep_only(["values.tsv"]))
    add(files, "variances.tsv")
    assert (session.source.files, session.source.choices) == (["values.tsv", "variances.tsv"], {})


def test_nothing_restarts_the_run_unless_it_changes_the_data(session, files):
    add(files, "wide.tsv")
    run, running = session.run, files.attempts.running
    add(files, Upload("wide.tsv", b"%PDF\0"))
    assert "wide.tsv is not a table" in session.problem
    assert files.attempts == (running, running)
    add(files, "values.tsv", "variances.tsv")
    assert files.attempts.latest.separable and files.attempts.adjustable is running
    in_own_loop(files.keep_only(["wide.tsv"]))
    add(files, "wide.tsv")
    in_own_loop(files.adjust(sex=None))
    assert (session.run, session.problem, files.attempts) == (run, "", (running, running))


@pytest.mark.parametrize(
    ("first", "second", "wanted"),
    [
        ("values.tsv", "variances.tsv", "its variances or standard errors"),
        ("variances.tsv", "values.tsv", "its values"),
        ("depth.csv", "alt.csv", "its variant reads"),
        ("samples.tsv", "wide.tsv", "the reads or values"),
    ],
)
def test_the_first_of_two_files_is_no_error(session, files, first, second, wanted):
    add(files, first)
    assert session.problem == ""
    assert files.attempts.latest.error.request.startswith(f"Now add {wanted}")
    add(files, second)
    assert session.source.files == [first, second]


def test_a_pair_that_does_not_match_is_an_error_and_one_of_it_can_be_corrected(session, files):
    add(files, "alt.csv")
    add(files, Upload("depth.csv", b"id,other\nm,30\n"))
    assert session.problem and not files.attempts.latest.separable
    add(files, "depth.csv")
    assert (session.problem, session.source.files) == ("", ["alt.csv", "depth.csv"])


def test_a_refusal_names_no_option_of_the_command_line(session, files):
    add(files, Upload("twice.csv", b"id,alt,ref\nm,1,9\nm,2,9\n"))
    assert session.problem.endswith("Remove or rename the repeat.")


def test_files_that_arrive_while_others_are_being_read_join_them(session, files):
    async def both():
        await asyncio.gather(files.add([sample("diagnosis.tsv")]), files.add([sample("relapse.tsv")]))

    in_own_loop(both())
    assert (session.source.files, session.loading) == (["diagnosis.tsv", "relapse.tsv"], False)
    load_example(session, "traits")
    assert files.attempts.latest.files == []


def test_pieces_of_files_are_joined_in_whatever_order_they_come():
    received = []

    async def receive(uploads):
        received.extend(uploads)

    async def send():
        drop = FileDrop(receive)
        for number, name, content in [(1, "a", b"cd"), (2, "empty", b""), (0, "a", b"ab")]:
            drop._handle_msg({"batch": 1, "pieces": 3, "number": number, "name": name, "content": content})
        while not received:
            await asyncio.sleep(0)

    in_own_loop(send())
    assert received == [Upload("a", b"abcd"), Upload("empty", b"")]

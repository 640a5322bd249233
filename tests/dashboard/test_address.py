from urllib.parse import parse_qs

import pytest

from dashboard.app.address import query
from dashboard.app.session import Session, Source
from dashboard.app.visit import open_address
from sampler import Settings
from tests.dashboard.test_controls import in_own_loop


@pytest.fixture
def opened():
    session = Session(Settings(chains=3))

    def open_(text, data=None):
        in_own_loop(open_address(session, _split(text), data and Source(data, "Given")))
        return session

    yield open_
    session.close()


def _split(text):
    pairs = parse_qs(text, keep_blank_values=True).items()
    return {name: [value.encode() for value in values] for name, values in pairs}


def test_an_address_restores_the_example_its_options_and_the_settings(opened):
    session = opened("example=three-clusters&noise=9.5&theme=dark")
    session.change(kappa0=1e-4, ignore_uncertainty=True, seed=2**32 - 1, loss="vi", iterations=1200)
    source, settings = session.source, session.settings.as_dict()
    text = query(source, session.run.snapshot().asked)
    assert text.startswith("example=three-clusters&uncertainty=5&noise=9.5&")
    opened("example=traits")
    opened(text)
    assert (session.problem, session.settings.as_dict()) == ("", settings)
    assert (session.source.data.values == source.data.values).all()


def test_an_examples_option_is_not_lost_to_a_setting_of_the_same_name():
    text = query(Source.simulate("three-clusters", noise=9), Settings(noise="off"))
    assert parse_qs(text)["noise"] == ["9"]


def test_files_leave_nothing_in_the_address_and_keep_the_servers_settings(opened):
    session = opened("seed=4", Source.simulate("traits").data)
    assert (session.settings.seed, session.settings.chains) == (4, 3)
    assert query(session.source, session.settings) == ""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("example=../alt.csv", "There is no example"),
        ("file=alt.csv", "There is no setting 'file'"),
        ("self=1", "There is no setting 'self'"),
        ("example=tumour&uncertainty=3", "There is no setting 'uncertainty'"),
        ("example=tumour&noise=3", "noise must be one of"),
        ("example=three-clusters&noise=nan", "noise must be"),
        ("example=three-clusters&noise=", "noise must be"),
        ("kappa0=nan", "kappa0 must be"),
        ("chains=1e999", "chains must be"),
        ("seed=1.5", "seed must be"),
        ("split_merge=perhaps", "split_merge must be"),
        ("seed=1&seed=2", "seed is given 2 times"),
        ("iterations=10&thin=100", "thin is 100"),
    ],
)
def test_a_bad_address_is_explained_and_the_page_still_opens(opened, text, cause):
    session = opened(text, Source.simulate("traits").data)
    assert cause in session.problem
    assert session.source.example is None and session.settings.seed == 1

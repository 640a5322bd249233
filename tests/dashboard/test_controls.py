import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dashboard.app.session import Session, Source
from dashboard.components.theme import markup
from dashboard.sidebar.form import SettingsForm
from sampler import Measurements, Settings
from sampler.formats.saved import to_bytes
from sampler.formats.text.source import Upload


@pytest.fixture
def session():
    session = Session(Settings())
    yield session
    session.close()


def in_own_loop(coroutine):
    """Playwright keeps an event loop running in the main thread once a browser test has run."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def load_example(session, example, **options):
    assert in_own_loop(session.load(lambda: Source.simulate(example, **options)))


def test_every_setting_has_a_widget_that_shows_its_resolved_value(session):
    form = SettingsForm(session)
    load_example(session, "tumour")
    assert {name: widget.value for name, widget in form.widgets.items()} == session.settings.as_dict()
    assert form.widgets["kappa0"].disabled


def test_a_default_prior_follows_the_model_and_a_chosen_one_stays(session):
    widgets = SettingsForm(session).widgets
    load_example(session, "tumour")
    widgets["alpha_rate"].value = 7
    widgets["model"].value = "gaussian"
    assert (widgets["alpha_shape"].value, widgets["alpha_rate"].value) == (3, 7)
    widgets["alpha_rate"].value = None
    assert widgets["alpha_rate"].value == session.run.snapshot().settings.alpha_rate == 4


def test_a_refused_value_is_explained_and_undone(session):
    widgets = SettingsForm(session).widgets
    load_example(session, "three-clusters")
    widgets["kappa0"].value = -1
    assert "kappa0 must be" in session.problem
    assert widgets["kappa0"].value == 0.5


def test_typed_text_becomes_a_number_or_goes_back(session):
    typed = SettingsForm(session).widgets["overdispersion"]
    load_example(session, "tumour")
    typed.value = "200"
    assert session.settings.overdispersion == 200
    typed.value = "plenty"
    assert "overdispersion must be" in session.problem
    assert float(typed.value) == 200
    typed.value = " "
    assert (typed.value, session.problem) == ("auto", "")


def test_settings_survive_a_variant_of_the_example_but_not_other_data(session):
    load_example(session, "three-clusters")
    session.change(kappa0=0.01)
    first = session.run
    load_example(session, "three-clusters", noise=9)
    assert session.settings.kappa0 == 0.01
    assert first.snapshot().status == "stopped"
    load_example(session, "traits")
    assert session.settings.kappa0 == 0.5


def test_data_that_the_model_refuses_leave_the_run_alone(session):
    load_example(session, "three-clusters")
    run = session.run
    constant = Source(Measurements(np.ones((5, 2)), np.ones((5, 2))), "constant")
    assert not in_own_loop(session.load(lambda: constant))
    assert session.problem
    assert session.run is run
    assert run.snapshot().status != "stopped"


def test_a_saved_run_opens_paused_and_a_damaged_one_is_refused(session):
    load_example(session, "three-clusters")
    session.change(kappa0=0.01)
    session.command("pause")
    saved = session.run.snapshot()
    assert not in_own_loop(session.load(lambda: Source.load(Upload("a.dpscope", to_bytes(saved)[:-40]))))
    assert "damaged" in session.problem
    assert in_own_loop(session.load(lambda: Source.load(Upload("a.dpscope", to_bytes(saved)))))
    opened = session.run.snapshot()
    assert (opened.status, session.settings.kappa0, session.problem) == ("paused", 0.01, "")
    assert opened.data is session.source.data
    assert opened.chains[0].iteration == saved.chains[0].iteration


def test_a_slow_load_does_not_replace_a_later_one(session):
    released = threading.Event()

    def slow():
        released.wait()
        return Source.simulate("traits")

    async def race():
        first = asyncio.ensure_future(session.load(slow))
        await asyncio.sleep(0)
        await session.load(lambda: Source.simulate("three-clusters"))
        released.set()
        await first

    in_own_loop(race())
    assert session.source.example == "three-clusters"


def test_markup_escapes_texts_but_not_the_template():
    assert markup("<b>{}</b>", '<i a="{}">&') == "<b>&lt;i a=&quot;{}&quot;&gt;&amp;</b>"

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
from sampler.settings import BINOMIAL_ONLY, GAUSSIAN_ONLY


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
    shown = {name: widget.value for name, widget in form.widgets.items()}
    assert shown == session.settings.as_dict() | {"iterations": None}


def test_the_first_checkpoint_can_be_typed_as_a_fixed_length(session):
    box = SettingsForm(session).widgets["iterations"]
    load_example(session, "three-clusters")
    box.value = first = session.settings.iterations
    assert box.value == first and not session.settings.automatic_length
    box.value = None
    assert box.value is None and session.settings.automatic_length


def test_settings_that_are_not_in_use_are_disabled(session):
    widgets = SettingsForm(session).widgets

    def disabled():
        return {name for name, widget in widgets.items() if widget.disabled} - {"model"}

    fractions = {"purity_check", "multiplicity", "allele_loss"}
    load_example(session, "tumour", items=60)
    assert disabled() == {*GAUSSIAN_ONLY, *fractions, "copy_number", "uncalled"}
    load_example(session, "aneuploid-tumour", items=60)
    assert not disabled() & fractions
    session.change(copy_number="off")
    assert fractions <= disabled() and "copy_number" not in disabled()
    session.change(model="gaussian", algorithm="published")
    assert disabled() == {*BINOMIAL_ONLY, "learn_priors", "covariance", "outliers", "split_merge"}


def test_an_emptied_box_goes_back_to_its_default(session):
    widgets = SettingsForm(session).widgets
    load_example(session, "three-clusters")
    for name, other in {"max_clusters": 7, "chains": 1, "seed": 5, "burn_in": 0.2}.items():
        widgets[name].value = other
        widgets[name].value = None
        assert (widgets[name].value, session.problem) == (Settings.param[name].default, "")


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
    assert session.problem == "κ₀ must be a number from 0.0001 to 10,000, not -1."
    assert widgets["kappa0"].value == 0.5


def test_typed_text_becomes_a_number_or_goes_back(session):
    typed = SettingsForm(session).widgets["overdispersion"]
    load_example(session, "tumour")
    typed.value = "200"
    assert session.settings.overdispersion == 200
    typed.value = "plenty"
    assert "Overdispersion must be" in session.problem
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

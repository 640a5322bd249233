import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import sampler
from sampler import InputError, Settings, simulate, tuning
from sampler.runtime import jobs
from sampler.tuning import Comparison, Outcome, Sweep
from sampler.tuning.values import parse_values, spell, suggest_values

DATA = simulate.three_clusters().data
VARY = {"kappa0": [0.05, 0.5], "beta0_scale": [0.02, 0.2, 50]}


def outcome(labels, p_clusters, **settings):
    return Outcome(
        Settings(**settings).resolved(DATA).as_dict(), np.array(labels, np.uint8), p_clusters, "converged"
    )


def test_a_comparison_sees_through_renumbering():
    first = outcome([1, 1, 1, 1, 2, 2, 2, 3], {3: 0.75, 4: 0.25})
    second = outcome([2, 2, 2, 3, 1, 1, 1, 1], {2: 0.5, 3: 0.5}, kappa0=2)
    comparison = Comparison.of(first, second, pd.Index(list("abcdefgh")))
    assert comparison.settings.to_dict("index") == {"kappa0": {"first": 0.5, "second": 2}}
    assert comparison.p_clusters.reset_index().to_numpy().tolist() == [
        [2, 0, 0.5],
        [3, 0.75, 0.5],
        [4, 0.25, 0],
    ]
    assert comparison.ari == pytest.approx(adjusted_rand_score(first.labels, second.labels))
    assert comparison.moved.to_numpy().tolist() == [["d", 1, 3], ["h", 3, 1]]
    assert comparison.flows["items"].tolist() == [3, 1, 3, 1]


def test_results_for_other_items_cannot_be_compared():
    first, second = (sampler.fit(simulate.three_clusters(items=n).data, iterations=20) for n in (8, 9))
    with pytest.raises(InputError, match="same items"):
        tuning.compare(first, second)


def test_each_combination_is_the_fit_under_its_settings():
    swept = tuning.sweep(DATA, VARY, iterations=400, kappa0=0.5, beta0_scale=0.2)
    base = sampler.fit(DATA, iterations=400)
    fits = [sampler.fit(DATA, iterations=400, **combination) for combination in swept.combinations]
    table = swept.table()
    assert list(table) == ["kappa0", "beta0_scale", "clusters", "ari", "verdict"]
    assert table[list(VARY)].to_dict("records") == swept.combinations
    assert table["clusters"].tolist() == [fit.labels.max() for fit in fits]
    assert table["verdict"].tolist() == [fit.diagnostics.verdict for fit in fits]
    assert table["ari"].tolist() == pytest.approx([adjusted_rand_score(base.labels, f.labels) for f in fits])
    assert table["clusters"].nunique() > 1
    assert len(swept.jobs) == 6, "the unvaried settings are also a combination"
    assert len(pickle.dumps(swept.baseline)) < 2000

    moves = pd.concat([tuning.compare(base, fit).moved for fit in fits])["id"].value_counts() / 6
    assert swept.sensitive().set_index("id")["moves"].to_dict() == moves.to_dict()
    assert swept.table(swept.outcomes[0])["ari"][0] == 1


def test_a_failed_combination_loses_no_other(monkeypatch):
    def start(data, **settings):
        if settings["beta0_scale"] == 0.02:
            raise MemoryError("no room")
        return sampler.start(data, **settings)

    monkeypatch.setattr(jobs, "start", start)
    swept = tuning.sweep(DATA, VARY, iterations=100)
    assert (swept.table()["verdict"] == "failed").tolist() == [True, False, False] * 2
    assert swept.table()["ari"].notna().tolist() == [False, True, True] * 2
    assert swept.outcomes[0].reason == "MemoryError: no room"


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ({"kappa0": [1, -1]}, "kappa0 must be"),
        ({"kapa0": [1]}, "no setting 'kapa0'"),
        ({"kappa0": [1, 1.0]}, "twice"),
        ({"kappa0": []}, "at least one"),
        ({"thin": [1, 10**6]}, "thin is 1,000,000"),
        ({"model": ["gaussian", "binomial"]}, "needs read counts"),
        ({"overdispersion": ["none", 100]}, "no effect"),
    ],
)
def test_a_bad_grid_starts_nothing(vary, words):
    with ThreadPoolExecutor(1) as closed:
        pass  # It would raise on being given a job.
    with pytest.raises(InputError, match=words):
        Sweep(DATA, vary, Settings(), closed)


def test_cancelling_stops_combinations_under_way():
    before = set(threading.enumerate())
    with ThreadPoolExecutor(1) as executor:
        swept = Sweep(DATA, VARY, Settings(iterations=10**9), executor)
        while not (
            chains := {t for t in set(threading.enumerate()) - before if "chain" in t.name and t.is_alive()}
        ):
            pass
        assert set(swept.table()["verdict"]) == {"waiting"}
        swept.jobs.cancel()
    for chain in chains:
        chain.join()
    assert {each.reason for each in swept.outcomes} == {"Cancelled."}


def test_an_endless_sweep_does_not_keep_python_from_exiting():
    script = (
        "from sampler import Settings, simulate, tuning;"
        "tuning.Sweep(simulate.three_clusters().data, {'seed': range(9)}, Settings(iterations=10**9))"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


@pytest.mark.parametrize("name", sorted(Settings().as_dict().keys() - {"thin", "burn_in"}))
def test_suggested_values_include_the_present_one_and_read_back(name):
    now = getattr(Settings().resolved(DATA), name)
    values = suggest_values(name, now)
    assert now in values and 2 <= len(set(values)) == len(values) <= 7
    assert parse_values(name, ", ".join(map(spell, values))) == values

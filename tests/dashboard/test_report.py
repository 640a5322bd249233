"""What the report says first, and the order of the heat map."""

import html

import numpy as np
import pandas as pd
import pytest
from holoviews import render

import sampler
from dashboard.export.report import report
from dashboard.export.settings_used import settings_used
from dashboard.plots.scene import Scene
from dashboard.tabs.results.tab import ResultViews
from sampler import simulate

DRIVER = "<b>TP53</b> $x$"
SIZES = [30, 20, 40, 10]
VAFS = [[0.48, 0.48, 0.48], [0.4, 0.05, 0.2], [0.25, 0, 0.05], [0.04, 0.4, 0.1]]
"""The trunk, its child, a larger grandchild and another child: clusters 2, 3, 1 and 4."""


def nested_clones():
    alt = np.random.default_rng(0).binomial(1000, np.repeat(VAFS, SIZES, axis=0))
    alt = pd.DataFrame(alt, [f"m{k}" for k in range(len(alt))], ["a", "b", "c"])
    data = sampler.Counts(alt, alt * 0 + 1000, drivers={"m0": DRIVER, "m99": "KRAS"})
    plain = dict.fromkeys(("tail", "germline", "noise"), "off")
    return sampler.fit(data, iterations=200, overdispersion=5000, **plain)


@pytest.fixture(scope="module")
def result():
    return nested_clones()


def heat_map(result):
    views = ResultViews.of(result, Scene(result.snapshot.model))
    return render(views.plots["Heat map"][0], backend="bokeh")


def from_the_top(plot):
    return [int(name.split()[0]) for name in reversed(plot.y_range.factors)]


def test_the_heat_map_is_in_tree_order_with_its_unit_and_every_label(result):
    plot = heat_map(result)
    assert from_the_top(plot) == result.tree.order == [2, 3, 1, 4]
    assert plot.right[0].title == "VAF"
    assert {type(axis.major_label_policy).__name__ for axis in plot.axis} == {"AllLabels"}


def test_a_cluster_that_fits_no_tree_comes_last_in_the_heat_map(result):
    other = sampler.Result(result.snapshot)
    other.tree.parents, other.tree.order = np.array([-1, 0, 2, 2]), [2, 3, 4]
    assert from_the_top(heat_map(other)) == [2, 3, 4, 1]


def test_the_report_opens_with_the_findings_and_ends_with_the_traces(result):
    page = report(result).split("<footer>")[0]
    parts = ["<dt>Clones", "<dt>Tree", "<dt>Drivers", "<dt>Model fit", "<h3>Clone tree", "<h3>Cluster pos"]
    parts += ["Likelihood: beta-binomial.", "<summary>Settings", "<summary>Items", "<h3>Cluster counts"]
    assert sorted(parts, key=page.index) == parts
    assert f"cluster 2: {html.escape(DRIVER)}; cluster 4: KRAS." in page and DRIVER not in page


def test_a_failed_tree_costs_nothing_else(result, monkeypatch):
    def fail(*_):
        raise MemoryError("no room")

    monkeypatch.setattr("sampler.result.infer_tree", fail)
    failed = sampler.Result(result.snapshot)
    page = report(failed)
    assert "No tree was made: MemoryError: no room" in page and "cluster 4: KRAS" in page
    assert page.count('<div class="plot"') == 7 and "<th>parent</th>" not in page and "<img" not in page
    assert from_the_top(heat_map(failed)) == [1, 2, 3, 4]


def test_only_the_settings_that_bore_on_the_run_are_listed(result):
    used = settings_used(result).set_index("setting")["in this run"]
    assert used[["model", "overdispersion", "tail"]].tolist() == ["beta-binomial", "precision 5,000", "off"]
    assert not {"kappa0", "standardise", "copy_number", "multiplicity", "uncalled"} & set(used.index)
    gaussian = set(settings_used(sampler.fit(simulate.three_clusters().data, iterations=20))["setting"])
    assert "kappa0" in gaussian and not {"tail", "overdispersion"} & gaussian

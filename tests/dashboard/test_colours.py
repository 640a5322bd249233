"""A cluster of the results has one colour, on the page and in its files."""

import re
from base64 import b64decode

import numpy as np

from dashboard.export.downloads import DOWNLOADS
from dashboard.plots.run_plots import RunPlots
from dashboard.plots.scene import Scene
from dashboard.plots.style import PALETTE
from dashboard.tabs.results.tab import ResultViews
from tests.dashboard.test_report import nested_clones


def test_the_live_plots_the_table_and_the_report_agree():
    result = nested_clones()
    scene, plots = Scene(result.snapshot.model), RunPlots()
    # These are ids such as a run's many early clusters leave behind.
    scene.tracker._colours = np.array([6, 0, 5, 2])[result.estimate]
    views = ResultViews.of(result, scene)
    colours = [PALETTE[shade] for shade in (6, 0, 5, 2)]
    assert views.assignments.items["colour"].tolist() == [colours[k] for k in result.estimate]

    scene.tracker._colours = None
    plots.show(scene, (scene.axes[0], scene.axes[1]))
    live = plots.compose(result.snapshot, estimate=result.estimate).shades
    assert np.mean(np.array(PALETTE)[live] == views.assignments.items["colour"]) > 0.95

    page = DOWNLOADS["Report"][1](views.offer)
    assert re.findall(r'<i style="background: (#\w+)">', page) == colours
    tree = b64decode(re.search(r'svg\+xml;base64,([^"]+)"', page)[1]).decode()
    assert {colour for colour in PALETTE if colour in tree} == set(colours)

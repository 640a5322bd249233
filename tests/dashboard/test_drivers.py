import numpy as np

import sampler
from dashboard.plots.run_plots import RunPlots
from dashboard.plots.scene import Scene
from sampler.selection import propose
from sampler.settings import Settings
from tests.sampler.formats.helpers import file


def test_the_hypercube_labels_drivers_and_describes_items():
    text = "id effect gene x x_se y y_se / a silent NA 1 1 2 1 / b stop TP53 3 1 4 1"
    scene = Scene(propose(sampler.read(file(text), drivers=["TP53"]), Settings()))
    plots = RunPlots()
    plots.show(scene, tuple(scene.axes))
    hypercube = plots.hypercube
    assert hypercube.points.data["name"] == ["a · effect: silent", "b · gene: TP53 · effect: stop"]
    hypercube.marks.draw((np.array([1]), np.array([2])), *np.ones((3, 1), np.uint8))
    labels = hypercube.figure.select_one({"name": "drivers"}).data_source.data
    assert (labels["text"], list(labels["x"]), list(labels["y"])) == (["TP53"], [3], [4])

"""Each cluster from sample to sample, with 95% intervals."""

import holoviews as hv
import numpy as np
from scipy.optimize import isotonic_regression

from dashboard.figures.pen import FAINT, Axis, Pen, named_axis
from dashboard.figures.subject import Subject
from sampler.result import Result

WIDTH, HEIGHT = 480, 300
MOST_TOGETHER = 8
"""More clusters than this would be a tangle, so each gets a strip of its own."""
BADGE = 17


def trajectories(subject: Subject, pen: Pen) -> hv.Overlay:
    clusters, quantity, figures = _positions(subject)
    figures, count = figures[..., subject.sample_order], len(clusters)
    names = [subject.samples[sample] for sample in subject.sample_order]
    bottom, top = min(figures.min(), 0), max(figures.max(), 0.01)
    about = [
        f"Cluster {cluster}: {mean:.3g} ({low:.3g} to {high:.3g})"
        for cluster, row in zip(clusters, figures.transpose(1, 2, 0), strict=True)
        for mean, low, high in row
    ]
    x = np.tile(np.arange(len(names), dtype=float), (count, 1))
    if count <= MOST_TOGETHER:
        x += 0.012 * len(names) * (np.arange(count)[:, None] - (count - 1) / 2)
        height, floors = HEIGHT, np.zeros(1)
        keys = _apart(figures[0, :, -1], 1.1 * (top - bottom) * (BADGE + 1) / HEIGHT)
        margin = 0.05 * (top - bottom)
        up = Axis((min(bottom, keys.min()) - margin, max(top, keys.max()) + margin), quantity)
    else:
        height, floors = 26 * count, -np.arange(count, dtype=float)
        figures = 0.8 * (figures - bottom) / (top - bottom) + floors[:, None]
        keys = floors + 0.4
        label = f"{quantity}, from {bottom:.2g} to {top:.2g} in each strip"
        up = Axis((0.8 - count, 1), label, [(floor, "") for floor in floors])
    (mean, low, high), colours = figures, np.array(subject.colours)[clusters - 1, None]
    edge = len(names) - 1 + 0.1 * len(names)
    layers = [
        pen.lines(-0.5, floors, len(names) - 1, floors, FAINT),
        pen.lines(x[:, :-1], mean[:, :-1], x[:, 1:], mean[:, 1:], colours, width=1.5),
        pen.lines(x, low, x, high, colours, width=2.5),
        pen.dots(x, mean, colours, 6 if count <= MOST_TOGETHER else 4, np.reshape(about, x.shape)),
        *pen.badges(edge, keys, clusters, colours[:, 0].tolist(), BADGE),
    ]
    width = max(WIDTH, 18 * len(names))
    across = named_axis(names, (-max(0.07 * len(names), 0.2), edge + 0.04 * len(names)), WIDTH)
    return pen.figure(layers, across, up, (width, height))


def _positions(subject: Subject) -> tuple[np.ndarray, str, np.ndarray]:
    """The clusters' numbers, the quantity, and its (mean, low, high) x cluster x sample."""
    if subject.tree and subject.tree.order:
        clones = np.array(subject.tree.order)
        columns = [subject.proportions(f"fraction{end}")[clones] for end in ("", "_low", "_high")]
        return clones, "Cell fraction on the tree", np.array(columns)
    table = (subject.result or Result(subject.snapshot)).clusters
    # By position, since a sample may itself be called "size" or "note".
    figures = table.iloc[:, 2 : 2 + 3 * len(subject.samples)].to_numpy(float).reshape(len(table), -1, 3)
    return np.arange(1, len(table) + 1), subject.snapshot.model.quantity.value, figures.transpose(2, 0, 1)


def _apart(places: np.ndarray, gap: float) -> np.ndarray:
    """The nearest places, in least squares, that keep their order and lie at least `gap` apart."""
    order, steps = np.argsort(places), gap * np.arange(len(places))
    return (isotonic_regression(places[order] - steps).x + steps)[np.argsort(order)]

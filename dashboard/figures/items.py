"""Figures of the items themselves: in every pair of samples, and how often two share a cluster."""

from itertools import combinations

import holoviews as hv
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from scipy.cluster.hierarchy import leaves_list

from dashboard.figures.pen import Axis, Pen, legible_on
from dashboard.figures.subject import Subject
from dashboard.plots import similarity as live
from dashboard.plots.style import BACKGROUND_COLOURS, INK, extent
from sampler.models.backgrounds import FIRST_BACKGROUND, Background
from sampler.posterior.live import PSM_DRAWS
from sampler.posterior.similarity import dendrogram, similarity

SIDE = 520
PANEL = 0.88
"""The share of its place in the grid that a pair's panel fills."""
MOST_WITH_SCALES = 5
"""With more samples, the panels are too small for numbers on their axes."""
MOST_PAIRED = 24
"""With more samples, a panel would be too small to show its clusters."""
KEY_ROWS = 21


def pairs(subject: Subject, pen: Pen) -> hv.Overlay:
    """A triangle of scatter plots on one scale, with the clusters' key beside it."""
    samples, values = _paired_samples(subject), subject.scene.values
    names, panels = [subject.samples[sample] for sample in samples], len(samples) - 1
    low, high = extent(values)
    places, colours = PANEL * (values[:, samples] - low) / (high - low), _item_colours(subject)
    corners, points, items = [], [], []
    for first, second in combinations(range(len(samples)), 2):
        corners.append((first, panels - second))
        xy = places[:, [first, second]] + corners[-1]
        known = np.flatnonzero(np.isfinite(xy).all(axis=1))
        # Of the items that fall on one pixel, only one could be seen.
        pixels = np.rint(xy[known] * SIDE / panels) @ [1, 2 * SIDE]
        items.append(np.sort(known[np.unique(pixels, return_index=True)[1]]))
        points.append(xy[items[-1]])
    left, bottom = np.transpose(corners)[..., None]
    x, y = left + PANEL * np.array([0, 1, 1, 0, 0]), bottom + PANEL * np.array([0, 0, 1, 1, 0])
    column, row = np.divmod(np.arange(len(subject.colours)), KEY_ROWS)
    step, top = 24 * panels / SIDE, panels - 1 + PANEL
    across, up = np.concatenate(points).T
    layers = [
        pen.lines(x[:, :-1], y[:, :-1], x[:, 1:], y[:, 1:], f"{INK}80"),
        pen.dots(across, up, colours[np.concatenate(items)], float(np.clip(8 / panels, 1.6, 3.5))),
        *pen.badges(
            top + step * (column + 1),
            top - step * (row + 0.5),
            KEY_ROWS * column + row + 1,
            subject.colours,
            17,
        ),
    ]
    quantity, end = subject.scene.quantity.value, top + step * (column.max() + 1.7)
    marks = np.array(MaxNLocator(6 if panels == 1 else 3, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high))
    marks = marks[(marks >= low) & (marks <= high)]
    scale = [(j + PANEL * (mark - low) / (high - low), f"{mark:g}") for j in range(panels) for mark in marks]
    x_ticks = [(j + PANEL / 2, name) for j, name in enumerate(names[:-1])]
    y_ticks = [(j + PANEL / 2, name) for j, name in enumerate(names[:0:-1])]
    if panels == 1:
        x_axis, y_axis = (Axis((0, top), f"{quantity}, {name}", scale) for name in names)
    elif len(samples) <= MOST_WITH_SCALES:
        # A sample's name joins the middle number of its panel.
        x_scale, y_scale = scale.copy(), scale.copy()
        for j, middle in enumerate(range(len(marks) // 2, len(scale), len(marks))):
            place, number = scale[middle]
            x_scale[middle] = place, f"{number}\n{names[j]}"
            y_scale[middle] = place, f"{names[-1 - j]}   {number}"
        x_axis, y_axis = Axis((0, top), quantity, x_scale), Axis((0, top), quantity, y_scale)
    else:
        label = f"{quantity}, from {np.nanmin(values):.2g} to {np.nanmax(values):.2g} in each panel"
        some = f"The {len(samples)} of {len(subject.samples):,} in which the clusters differ most"
        x_axis = Axis((0, top), label, x_ticks, rotation=90)
        y_axis = Axis((0, top), some if len(samples) < len(subject.samples) else "", y_ticks)
    return pen.figure(layers, x_axis._replace(limits=(0, end)), y_axis, (SIDE * end / top, SIDE))


def _paired_samples(subject: Subject) -> list[int]:
    """All of them, or those in which the items' clusters have the most variance, in their usual order."""
    means = pd.DataFrame(subject.scene.values).groupby(subject.labels).transform("mean")
    chosen = means.var(ddof=0).fillna(0).nlargest(MOST_PAIRED).index
    return [sample for sample in subject.sample_order if sample in chosen]


def similarity_matrix(subject: Subject, pen: Pen) -> hv.Overlay:
    """The Live tab's subset of the items, under a strip of their clusters and their dendrogram."""
    snapshot, subset = subject.snapshot, subject.scene.tracker.subset
    psm = similarity(np.concatenate(snapshot.kept_labels(PSM_DRAWS // len(snapshot.chains), subset)))
    linkage = dendrogram(psm)
    assert linkage is not None
    order = leaves_list(linkage)
    x, height = live.dendrogram(linkage, order)
    y, drawn = 1.06 + 0.22 * height, np.isfinite(x[:-1] + x[1:])

    labels, colours = subject.labels[subset[order]], _item_colours(subject)[subset[order]]
    starts = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])
    left, right = starts / len(order), np.r_[starts[1:], len(order)] / len(order)
    strip = [
        ([a, b, b, a], [1.01, 1.01, 1.05, 1.05], colours[start], _name(labels[start]))
        for a, b, start in zip(left, right, starts, strict=True)
    ]
    wide = (right - left > 0.03) & (labels[starts] < FIRST_BACKGROUND)
    numbers, inks = (labels[starts[wide]] + 1).astype(str), [*map(legible_on, colours[starts[wide]])]
    layers = [
        pen.probabilities(psm[np.ix_(order, order)], "Probability of sharing a cluster"),
        pen.areas(strip),
        pen.words((left + right)[wide] / 2, 1.03, numbers, inks, size=10),
        pen.lines(x[:-1][drawn], y[:-1][drawn], x[1:][drawn], y[1:][drawn], pen.ink, width=0.8),
    ]
    shown = f"{len(subset):,} of {len(subject.labels):,} items, in dendrogram order"
    across = Axis((0, 1), shown, [(0, ""), (1, "")])
    return pen.figure(layers, across, Axis((0, 1.29), ticks=[]), (420, 1.29 * 420))


def _item_colours(subject: Subject) -> np.ndarray:
    colours = dict(enumerate(subject.colours)) | {
        int(kind): grey for kind, grey in BACKGROUND_COLOURS.items()
    }
    return np.array([colours[label] for label in subject.labels.tolist()])


def _name(label: int) -> str:
    return f"Cluster {label + 1}" if label < FIRST_BACKGROUND else Background(label).title

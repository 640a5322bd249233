"""The clone tree, with branches as long as their mutations are many."""

import textwrap

import holoviews as hv
import numpy as np

from dashboard.figures.pen import LETTER_WIDTH, Axis, Pen
from dashboard.figures.subject import Subject
from sampler.tree.evidence import OFF
from sampler.tree.tree import depth_first

WIDTH = 520
LINE_LETTERS = 34
LABELS_SHARE = 0.55
"""The most of the width that a line of a label may take."""
CERTAIN = 0.995
"""An edge's probability is written out unless it would round to 1."""
FAINTEST = 0.15
"""The opacity of an edge of no probability."""


def rows(parents: np.ndarray) -> list[int]:
    """The clusters from top to bottom, with 0 for the root if it forks, and those off the tree last.

    Each clone has a row to itself, between its children's subtrees. So the space to its right is free for
    its label, which is not so in the usual layouts, where only the leaves have rows.
    """

    def below(clone: int) -> list[int]:
        subtrees = [below(child) for child in (np.flatnonzero(parents == clone) + 1).tolist()]
        if clone or len(subtrees) > 1:
            subtrees.insert(len(subtrees) // 2, [clone])
        return [each for subtree in subtrees for each in subtree]

    return below(0) + (np.flatnonzero(parents == OFF) + 1).tolist()


def row_height(count: int) -> float:
    return float(np.clip(620 / count, 17, 52))


def tree(subject: Subject, pen: Pen, rank: int = 0, width: int = WIDTH) -> hv.Overlay:
    """The best tree, or the alternative of this rank, with labels that fit a frame of this many pixels."""
    assert subject.tree
    parents, sizes = subject.tree.alternatives[rank].parents, subject.tree.sizes
    order, clusters = rows(parents), np.arange(1, len(parents) + 1)
    height, on_tree = row_height(len(order)), parents != OFF
    x, y = np.zeros((2, len(parents) + 1))  # by cluster's number
    y[order] = -np.arange(len(order))
    if 0 not in order:  # A lone trunk runs straight from the root.
        y[0] = y[clusters[parents == 0]].sum()
    for clone in depth_first(parents):
        x[clone] = x[parents[clone - 1]] + sizes[clone - 1]

    support = subject.tree.parent_probabilities[clusters - 1, parents]
    opacities = np.rint(255 * (FAINTEST + (1 - FAINTEST) * support)).astype(int)
    shaded = np.array([f"{pen.ink}{opacity:02x}" for opacity in opacities])
    line_letters = min(LINE_LETTERS, int(LABELS_SHARE * width / LETTER_WIDTH))
    drivers, labels, about = subject.drivers, [], []
    for cluster, parent, probability in zip(clusters.tolist(), parents, support, strict=True):
        remarks = ["fits no tree"] if parent == OFF else []
        if parent != OFF and probability < CERTAIN:
            remarks.append(f"P = {probability:.2f}")
        if cluster in drivers:
            remarks.append(", ".join(drivers[cluster]))
        labels.append(_wrapped("; ".join(remarks), line_letters, lines=max(1, int(height // 16))))
        about.append("; ".join([f"Cluster {cluster}", f"mutations: {sizes[cluster - 1]:,}", *remarks]))

    # The axis runs on until the longest label fits.
    letters = np.array([max(map(len, label.split("\n"))) for label in labels])
    reach = max((x[1:] / (1 - LETTER_WIDTH * letters / width)).max(), 1)
    child, parent = clusters[on_tree], parents[on_tree]
    layers = [
        pen.lines(x[parent], y[parent], x[parent], y[child], pen.ink),
        pen.lines(x[parent], y[child], x[child], y[child], shaded[on_tree], width=4),
        *pen.badges(x[1:], y[1:], clusters, subject.colours, min(height - 1, 22), about),
        pen.words(x[1:], y[1:], labels, align="left"),
    ]
    across = Axis((-0.03 * reach, 1.02 * reach), "Mutations")
    return pen.figure(layers, across, Axis((0.3 - len(order), 0.7), ticks=[]), (width, height * len(order)))


def _wrapped(label: str, letters: int, lines: int) -> str:
    """The indent clears the clone's dot at any scale."""
    wrapped = textwrap.wrap(label, letters, max_lines=lines, placeholder=" …") or [""]
    return "\n".join("\u00a0" * 4 + line for line in wrapped)

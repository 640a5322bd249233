"""Every figure, by the name that its files have."""

from collections.abc import Callable
from typing import NamedTuple

import holoviews as hv

from dashboard.figures import items, shares, trajectories, tree
from dashboard.figures.subject import Subject


class Figure(NamedTuple):
    draw: Callable[..., hv.Overlay]  # from a subject and a pen
    suits: Callable[[Subject], bool]


FIGURES = {
    "tree": Figure(tree.tree, lambda subject: bool(subject.tree)),
    "composition": Figure(shares.composition, lambda subject: bool(subject.tree)),
    "fish": Figure(shares.fish, lambda subject: bool(subject.tree) and len(subject.times) > 1),
    "trajectories": Figure(trajectories.trajectories, lambda _: True),
    "pairs": Figure(items.pairs, lambda subject: len(subject.samples) > 1),
    "similarity": Figure(items.similarity_matrix, lambda subject: len(subject.labels) > 1),
}

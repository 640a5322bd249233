"""The tree of the chains as they run, and what the tab says about it."""

from dataclasses import replace

import numpy as np

from dashboard.components.theme import markup
from dashboard.figures.subject import Subject
from dashboard.plots.scene import Scene
from sampler.posterior.estimate import point_estimate
from sampler.result import Result
from sampler.runtime.snapshot import Snapshot
from sampler.tree.evidence import OFF
from sampler.tree.tree import Tree, infer_tree

RECENT_DRAWS = 8
"""While the chains run, the clusters are estimated from this many draws in the later half of each."""
TREE_DRAWS = 250
"""And each of the tree's chains keeps only this many, so that the tab keeps up."""
MOST_TREES = 5
MOST_CHANGES = 4
UNSELECTED = "#a4abb4"
"""Opaque, so that a branch does not show through its clone's number."""


def subject_of(snapshot: Snapshot, scene: Scene, result: Result | None) -> Subject:
    """With a result, the tree is the one in its files. Without, it is a quicker one."""
    if result:
        labels, tree = result.estimate, result.tree
    else:
        draws = snapshot.kept_labels(2 * RECENT_DRAWS)
        labels = point_estimate(np.concatenate(draws[:, draws.shape[1] // 2 :]), snapshot.settings.loss)
        tree = infer_tree(snapshot.model, labels, TREE_DRAWS)
    return Subject(snapshot, scene, labels, tree, scene.colours_of(labels), result)


def faded(subject: Subject, selected: np.ndarray | None) -> Subject:
    """A cluster keeps its colour if any of its mutations is selected."""
    if selected is None:
        return subject
    chosen = set(subject.labels[selected].tolist())
    colours = [colour if k in chosen else UNSELECTED for k, colour in enumerate(subject.colours)]
    return replace(subject, colours=colours)


def verdict(subject: Subject) -> str:
    assert subject.tree
    words = markup("<b>{}.</b> {}", subject.tree.verdict.capitalize(), subject.tree.advice)
    if subject.snapshot.burning_in:
        return f"{words} The chains are burning in, so the clusters may change."
    return words if subject.result else f"{words} The chains are still running."


def other_trees(tree: Tree) -> str:
    """A line for each of the next likeliest trees, which says how it differs from the best."""
    lines = []
    for number, (parents, probability) in enumerate(tree.alternatives[1:MOST_TREES], 2):
        changes = [_place(k + 1, parents[k]) for k in np.flatnonzero(parents != tree.parents).tolist()]
        if len(changes) > MOST_CHANGES:
            changes[MOST_CHANGES - 1 :] = [f"and {len(changes) - MOST_CHANGES + 1} more changes"]
        chance = f"P = {probability:.2f}" if probability >= 0.01 else "P < 0.01"
        lines.append(markup("<b>Tree {}</b> ({}): {}.", number, chance, ", ".join(changes)))
    return "<br>".join(lines) or "The chains visited no other tree."


def _place(cluster: int, parent: int) -> str:
    return {OFF: f"{cluster} on no tree", 0: f"{cluster} as a root"}.get(parent, f"{cluster} under {parent}")

"""The clones' shares of the cells: in each sample, and through time."""

import holoviews as hv
import numpy as np

from dashboard.figures.pen import FAINT, Axis, Pen, legible_on, named_axis
from dashboard.figures.subject import Subject

WIDTH = 480
LEAST_NUMBERED = 0.045
"""A thinner share has no room for its clone's number."""
LEAD_IN, RUN_ON = 0.22, 0.04
"""How far the fish reaches before the first time and after the last, as shares of the span between them."""
PERCENTAGES = [(share / 100, f"{share}%") for share in range(0, 101, 25)]


def composition(subject: Subject, pen: Pen) -> hv.Overlay:
    """A bar for each sample, divided among the clones in the tree's order. Cells of no clone come last."""
    assert subject.tree
    samples, clones = subject.sample_order, [*subject.tree.order, 0]
    share, low, high = (
        subject.proportions(name)[clones][:, samples] for name in ("share", "share_low", "share_high")
    )
    ends, colours = share.cumsum(axis=0), [[FAINT, *subject.colours][clone] for clone in clones]
    outlines = []
    for k, row in np.argwhere(share >= min(0.001, share.max())):
        start, end = ends[k, row] - share[k, row], ends[k, row]
        name = f"Clone {clones[k]}" if clones[k] else "No clone"
        about = f"{name}: {share[k, row]:.0%} ({low[k, row]:.0%} to {high[k, row]:.0%})"
        outlines.append(([start, end, end, start], np.repeat([-0.4, 0.4], 2) - row, colours[k], about))
    k, row = np.nonzero(share[:-1] >= LEAST_NUMBERED)
    inks = [legible_on(colours[each]) for each in k]
    numbers = pen.words((ends - share / 2)[k, row], -row, [str(clones[each]) for each in k], inks, size=10)
    names = [(-row, subject.samples[sample]) for row, sample in enumerate(samples)]
    return pen.figure(
        [pen.areas(outlines), numbers],
        Axis((0, 1), "Share of the cells (grey: in no clone)", PERCENTAGES),
        Axis((0.5 - len(samples), 0.5), ticks=names),
        (WIDTH, len(samples) * float(np.clip(500 / len(samples), 17, 44))),
    )


def fish(subject: Subject, pen: Pen) -> hv.Overlay:
    """Each clone as a band inside its parent's (Miller et al. 2016). Samples of one time are averaged."""
    assert subject.tree
    times, order, parents = subject.times, subject.tree.order, subject.tree.parents
    fractions = subject.proportions("fraction")
    observed = np.column_stack([fractions[:, samples].mean(axis=1) for samples in times])
    x, lower, upper, gaps = bands(parents, order, observed)
    outlines = [([x[0], x[-1], x[-1], x[0]], [0, 0, 1, 1], FAINT, "No clone")]
    for clone in order:
        about = f"Clone {clone}: " + ", ".join(f"{fraction:.0%}" for fraction in observed[clone])
        edge = np.r_[lower[clone], upper[clone, ::-1]]
        outlines.append((np.r_[x, x[::-1]], edge, subject.colours[clone - 1], about))

    # A number goes where most of the clone's own colour shows, just beside a sample's line.
    beside = np.searchsorted(x, np.arange(len(times)) - 0.025 * (len(times) - 1))
    clones = np.array([clone for clone in order if gaps[clone, beside].max() >= LEAST_NUMBERED], int)
    at = beside[gaps[clones][:, beside].argmax(axis=1)]
    inks = [legible_on(subject.colours[clone - 1]) for clone in clones]
    layers = [
        pen.areas(outlines),
        pen.lines(np.arange(len(times)), 0, np.arange(len(times)), 1, "#ffffffb0"),
        pen.words(x[at], lower[clones, at] + gaps[clones, at] / 2, clones.astype(str), inks, size=11),
    ]
    names = ["\n".join(subject.samples[sample] for sample in samples) for samples in times]
    up = Axis((0, 1), "Share of the cells", PERCENTAGES)
    return pen.figure(layers, named_axis(names, (x[0], x[-1]), WIDTH), up, (WIDTH, 300))


def bands(parents: np.ndarray, order: list[int], observed: np.ndarray) -> tuple[np.ndarray, ...]:
    """From fractions as cluster's number x time: x, each band's lower and upper edge, and the gap that a
    clone leaves on each side of each child.

    Between two times every clone is the same blend of its two fractions, so the sum rule holds there too.
    Before the first, each generation starts later than its parents.
    """
    last = observed.shape[1] - 1
    x = np.union1d(np.linspace(-LEAD_IN * last, (1 + RUN_ON) * last, 240), np.arange(last + 1))
    before = np.clip(x.astype(int), 0, last - 1)
    blend = _smooth_step(x - before)
    fractions = observed[:, before] * (1 - blend) + observed[:, before + 1] * blend
    generations = np.zeros(len(observed))
    for clone in order:
        generations[clone] = generations[parents[clone - 1]] + 1
    births = x[0] * (1 - (generations[1:, None] - 1) / max(generations.max(), 1))
    fractions[1:] *= _smooth_step(1 - x / births)

    lower, gaps = np.zeros((2, *fractions.shape))
    for clone in (0, *order):
        children = np.flatnonzero(parents == clone) + 1
        gaps[clone] = (fractions[clone] - fractions[children].sum(axis=0)) / (len(children) + 1)
        lower[children] = lower[clone] + (fractions[children] + gaps[clone]).cumsum(axis=0)
        lower[children] -= fractions[children]
    return x, lower, lower + fractions, gaps


def _smooth_step(x: np.ndarray) -> np.ndarray:
    x = x.clip(0, 1)
    return x * x * (3 - 2 * x)
